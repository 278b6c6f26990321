# tilegauge_tablegen(file.td output generator [option...]), called from a dialect's tablegen.cmake.
#
# Generates <output>.h.inc and <output>.cpp.inc with -gen-<generator>-decls and -defs. They are included by the
# path that they would have beside the .td file.
function(tilegauge_tablegen source output generator)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR})
  set(folder ${PROJECT_BINARY_DIR}/generated/${folder})
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(parts decls defs)
  set(extensions h cpp)
  foreach(part extension IN ZIP_LISTS parts extensions)
    set(file ${folder}/${output}.${extension}.inc)
    add_custom_command(
      OUTPUT ${file}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen -gen-${generator}-${part} ${ARGN} ${includes}
              -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/${source} --write-if-changed -o ${file} -d ${file}.d
      DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${source}
      DEPFILE ${file}.d
      VERBATIM)
    target_sources(tilegauge_compiler PRIVATE ${file})
  endforeach()
endfunction()
