#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/calibrate/arithmetic/probe/probe.h"

namespace tilegauge::probe {

using Values = std::vector<uint64_t>;

/// The results of one case.
inline Values evaluateAll(const Probe& probe, const Values& sources) {
  Columns columns;
  for (const uint64_t source : sources) columns.push_back({source});
  Values results;
  for (const auto& column : probe.run(columns)) results.push_back(column.front());
  return results;
}

inline Values evaluateAll(const std::string& text, const Values& sources) {
  return evaluateAll(Probe(text), sources);
}

inline uint64_t evaluate(const std::string& text, const Values& sources) {
  return evaluateAll(text, sources).front();
}

inline uint64_t f32(float value) { return std::bit_cast<uint32_t>(value); }
inline uint64_t f64(double value) { return std::bit_cast<uint64_t>(value); }
inline uint64_t s32(int32_t value) { return static_cast<uint32_t>(value); }

}  // namespace tilegauge::probe
