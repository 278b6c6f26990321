#pragma once

#include <cstdint>
#include <string>

namespace tilegauge {

/// The bytes that this computer can still give: what is free, with swap and within the process's control
/// group. Caches are given back on demand and some are counted as used, so it is at least half of all.
/// `root` stands for "/".
uint64_t memoryAtHand(const std::string& root = "");

/// Makes an allocation fail once this process holds `moreBytes` more than now. Without that, the system
/// grants more than it has, and kills the process that touches it. A lower limit stays.
void limitMemory(uint64_t moreBytes);

}  // namespace tilegauge
