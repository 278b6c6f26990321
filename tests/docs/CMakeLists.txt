find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(run ${Python3_EXECUTABLE} -B)

# One test for each page of the manual, and for each page of the catalogue of rules.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/configs/rules/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM LAST_ONLY name)
  if(page MATCHES "/configs/rules/[^/]*$")
    set(name rule.${name})
  endif()
  add_test(NAME docs.${name} COMMAND ${run} ${CMAKE_CURRENT_SOURCE_DIR}/run_pages.py
                                     --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --llvm ${LLVM_TOOLS_BINARY_DIR} ${page})
endforeach()

add_test(NAME docs.catalogue COMMAND ${run} ${CMAKE_CURRENT_SOURCE_DIR}/catalogue.py)
add_test(NAME docs.runner COMMAND ${run} ${CMAKE_CURRENT_SOURCE_DIR}/test_runner.py)
set_tests_properties(docs.runner PROPERTIES ENVIRONMENT TILEGAUGE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
