tilegauge_room(aie_spec FOLDER spec USES aie)
tilegauge_room(aie_engine FOLDER engine USES aie_spec sim PRIVATE systemc)
