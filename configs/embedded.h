#pragma once

#include <map>
#include <string_view>

namespace tilegauge::configs {

/// The text of each machine and schema, by its path under `configs/`.
const std::map<std::string_view, std::string_view>& embeddedFiles();

}  // namespace tilegauge::configs
