add_executable(tilegauge-opt main.cpp)
target_link_libraries(tilegauge-opt PRIVATE tilegauge_compiler mlir)
