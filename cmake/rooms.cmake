# tilegauge_room(name [USES room...] [PUBLIC library...] [PRIVATE library...])
#
# Builds the sources under the current folder, or under FOLDER, as the static library tilegauge_<name>.
# A room may include only its own headers and those of the rooms it USES: see check_includes.cmake.
function(tilegauge_room name)
  cmake_parse_arguments(ROOM "" "FOLDER" "USES;PUBLIC;PRIVATE" ${ARGN})
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${ROOM_FOLDER})
  string(REGEX REPLACE "/$" "" folder ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/configs/examples/[^/]+/[^/]+$")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h)
  set(target tilegauge_${name})
  list(TRANSFORM ROOM_USES PREPEND tilegauge_)

  file(RELATIVE_PATH visible ${PROJECT_SOURCE_DIR} ${folder})
  foreach(used IN LISTS ROOM_USES)
    get_target_property(folders ${used} TILEGAUGE_VISIBLE)
    list(APPEND visible ${folders})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  # This room and all that it links, each before those that it uses.
  set(rooms "")
  foreach(used IN LISTS ROOM_USES)
    get_target_property(below ${used} TILEGAUGE_ROOMS)
    list(REMOVE_ITEM rooms ${below})
    list(APPEND rooms ${below})
  endforeach()
  list(PREPEND rooms ${target})

  set(libraries ${ROOM_PUBLIC} ${ROOM_PRIVATE})
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}_includes.cpp)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DVISIBLE=${visible}" "-DLIBRARIES=${libraries}"
            -DSTAMP=${stamp} -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    COMMENT "Checking the includes of ${name}"
    VERBATIM)

  add_library(${target} STATIC ${sources} ${stamp})
  set_source_files_properties(${stamp} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  set_target_properties(${target} PROPERTIES TILEGAUGE_VISIBLE "${visible}" TILEGAUGE_ROOMS "${rooms}")
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${ROOM_USES} ${ROOM_PUBLIC} PRIVATE ${ROOM_PRIVATE})
endfunction()
