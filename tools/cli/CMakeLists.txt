file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilegauge ${sources})
target_link_libraries(tilegauge PRIVATE tilegauge_driver CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tilegauge)
set_source_files_properties(examples.cpp PROPERTIES COMPILE_DEFINITIONS TILEGAUGE_DATA_FROM_BIN="${data}")
