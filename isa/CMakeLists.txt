tilegauge_room(numeric FOLDER numeric)
tilegauge_room(base FOLDER base USES numeric configs PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
tilegauge_room(ptx FOLDER ptx USES base PUBLIC Boost::headers)
