file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
add_library(tilegauge_fuzz_targets OBJECT ${targets})
target_link_libraries(tilegauge_fuzz_targets PUBLIC tilegauge_driver)
target_compile_options(tilegauge_fuzz_targets PRIVATE $<IF:$<BOOL:${TILEGAUGE_SANITIZE}>,-O1,-O0>)

add_executable(fuzz_test replay_test.cpp)
set_target_properties(fuzz_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(fuzz_test PRIVATE tilegauge_test_main tilegauge_fuzz_targets)
target_precompile_headers(fuzz_test REUSE_FROM tilegauge_test_main)
gtest_discover_tests(fuzz_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(NOT TILEGAUGE_SANITIZE)
  # Every build compiles the entry points, and only one with the sanitizers' runtimes can link them.
  target_sources(fuzz_test PRIVATE libfuzzer.cpp)
  return()
endif()

add_executable(tilegauge-fuzz libfuzzer.cpp)
target_link_libraries(tilegauge-fuzz PRIVATE tilegauge_fuzz_targets)
target_link_options(tilegauge-fuzz PRIVATE -fsanitize=fuzzer)

# Counting edges slows code down, so only the readers do.
function(tilegauge_count_edges room)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources ${ARGN})
  set_property(SOURCE ${sources} TARGET_DIRECTORY tilegauge_${room} APPEND PROPERTY COMPILE_OPTIONS
               -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endfunction()
tilegauge_count_edges(base isa/base/json*.cpp isa/base/text.cpp)
tilegauge_count_edges(ptx isa/ptx/syntax/*.cpp isa/ptx/kernel/*.cpp isa/ptx/analysis/*.cpp isa/ptx/matrix/read_form.cpp
                      isa/ptx/matrix/shapes.cpp isa/ptx/arithmetic/arithmetic.cpp isa/ptx/arithmetic/form.cpp
                      isa/ptx/arithmetic/modifiers.cpp)
tilegauge_count_edges(pattern isa/pattern/addresses.cpp isa/pattern/rewrite.cpp)
tilegauge_count_edges(aie isa/aie/*.cpp)
tilegauge_count_edges(driver tools/driver/data/npy.cpp tools/driver/data/contents.cpp tools/driver/workload/*.cpp)
