tilegauge_room(driver USES report compiler gpu_engine aie_engine ipu_engine)
target_compile_definitions(tilegauge_driver PRIVATE TILEGAUGE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(tilegauge_driver PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <memory>
                          <optional> <set> <span> <variant> <vector> <fmt/format.h>)
target_compile_options(tilegauge_driver PRIVATE -O1 -fpch-instantiate-templates)
target_compile_features(tilegauge_driver INTERFACE cxx_std_20)
