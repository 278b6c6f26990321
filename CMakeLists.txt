cmake_minimum_required(VERSION 3.25)
project(tilegauge VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/rooms.cmake)
include(cmake/tablegen.cmake)

add_subdirectory(configs)
add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(models)
add_subdirectory(compiler-bridge)
add_subdirectory(tools)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
