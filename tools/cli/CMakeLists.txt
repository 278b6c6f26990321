file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilegauge ${sources})
target_link_libraries(tilegauge PRIVATE tilegauge_driver CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
