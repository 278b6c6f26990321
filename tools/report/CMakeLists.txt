tilegauge_room(report USES sim)
target_compile_options(tilegauge_report PRIVATE -O1)

# The page carries its style sheet with it.
file(READ html/page.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/page.css)
configure_file(html/style.cpp.in style.cpp @ONLY)
target_sources(tilegauge_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/style.cpp)
