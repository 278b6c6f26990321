# Machines, schemas and the pages of rules are compiled in, so the tools work from any folder.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} machines/*.json schemas/*.json
     rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file IN LISTS files)
  file(READ ${file} text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

tilegauge_room(configs)
target_sources(tilegauge_configs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
