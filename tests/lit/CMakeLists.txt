find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# One CTest test for each folder.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    add_test(NAME lit.${entry}
             COMMAND ${LIT} --verbose --workers 1 --param bin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                     --param llvm=${LLVM_TOOLS_BINARY_DIR} --param scratch=${CMAKE_CURRENT_BINARY_DIR}/${entry}.out
                     ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
  endif()
endforeach()
