#pragma once

#include <cstdint>
#include <string_view>

namespace tilegauge::report {

/// FNV-1a. It is kept in users' files, so unlike std::hash it must be the same in every build.
constexpr uint64_t stableDigest(std::string_view text) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char letter : text) digest = (digest ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return digest;
}

}  // namespace tilegauge::report
