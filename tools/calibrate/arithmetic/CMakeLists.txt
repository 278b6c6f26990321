tilegauge_room(probe FOLDER probe USES ptx)

add_executable(tilegauge-probe main.cpp card.cpp)
target_link_libraries(tilegauge-probe PRIVATE tilegauge_probe ${CMAKE_DL_LIBS})
