tilegauge_room(report USES sim)
target_compile_options(tilegauge_report PRIVATE -O1)
