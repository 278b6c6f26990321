find_package(benchmark REQUIRED)

add_executable(tilegauge-bench hot_loops.cpp)
target_compile_definitions(tilegauge-bench PRIVATE TILEGAUGE_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(tilegauge-bench PRIVATE tilegauge_gpu_engine benchmark::benchmark)
