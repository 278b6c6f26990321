tilegauge_room(sim USES base PUBLIC systemc Boost::headers)
target_link_options(tilegauge_sim INTERFACE -Wl,--undefined=sc_main)
