# Fails if a file under FOLDER includes a header from outside VISIBLE, or SystemC without it in LIBRARIES.
# MLIR needs no check: its headers are on the include path only of the targets that link it.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
list(FILTER files EXCLUDE REGEX "/configs/examples/[^/]+/[^/]+$")
list(JOIN VISIBLE "|" visible)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include")
  foreach(include IN LISTS includes)
    if(include MATCHES "\"(isa|sim|models|compiler-bridge|configs|tools|tests)/" AND NOT include MATCHES "\"(${visible})/")
      message(FATAL_ERROR "${file}: ${include} is outside the rooms that it may use (${VISIBLE})")
    elseif(include MATCHES "<(systemc|tlm)" AND NOT systemc IN_LIST LIBRARIES)
      message(FATAL_ERROR "${file}: this room may not use SystemC")
    endif()
  endforeach()
endforeach()
file(TOUCH ${STAMP})
