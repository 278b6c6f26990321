tilegauge_room(gpu_spec FOLDER spec USES ptx)
tilegauge_room(gpu_engine FOLDER engine USES gpu_spec sim PRIVATE systemc)
