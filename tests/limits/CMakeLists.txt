find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(group files buffers mlir ptx steps memory outputs)
  add_test(NAME limits.${group} COMMAND ${Python3_EXECUTABLE} -B -m unittest test_${group}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(limits.${group} PROPERTIES
    ENVIRONMENT "TILEGAUGE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:${LLVM_TOOLS_BINARY_DIR};TILEGAUGE_SANITIZE=${TILEGAUGE_SANITIZE}")
endforeach()
