# Built here too, so that the lint knows how to compile it.
add_library(embed_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/configs/examples/embed/best_machine.cpp)
target_link_libraries(embed_example PRIVATE tilegauge::driver)

add_test(NAME package.installed
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.py --build ${PROJECT_BINARY_DIR})
set_tests_properties(package.installed PROPERTIES TIMEOUT 300 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
