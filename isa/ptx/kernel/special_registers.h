#pragma once

#include <optional>
#include <string_view>

#include "isa/ptx/kernel/instruction.h"

namespace tilegauge::ptx {

std::optional<SpecialRegister> findSpecialRegister(std::string_view name);
bool isUnmodelledSpecialRegister(std::string_view name);

constexpr bool tellsTime(SpecialRegister which) { return which >= SpecialRegister::Clock; }

}  // namespace tilegauge::ptx
