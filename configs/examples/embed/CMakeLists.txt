# A project of a user's: it embeds the library, and has a workload among its tests.
cmake_minimum_required(VERSION 3.20)
project(best_machine CXX)

find_package(tilegauge 0.2 REQUIRED)

add_executable(best-machine best_machine.cpp)
target_link_libraries(best-machine PRIVATE tilegauge::driver)

enable_testing()
tilegauge_add_test(NAME dot WORKLOAD ${tilegauge_CONFIGS_DIR}/examples/dot/workload.json MACHINE a100)
