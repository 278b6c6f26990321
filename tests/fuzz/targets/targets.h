#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "isa/base/error.h"

// Each target takes any bytes, and returns whether its reader accepted them. It throws where an invariant
// does not hold.
namespace tilegauge::fuzz {

bool readsPtx(std::string_view bytes);
bool readsNpy(std::string_view bytes);
bool readsWorkload(std::string_view bytes);
bool encodesDescriptor(std::string_view bytes);

struct Target {
  std::string_view name;
  bool (*accepts)(std::string_view bytes);
};

inline constexpr std::array<Target, 4> kTargets = {
    {{"ptx", readsPtx}, {"npy", readsNpy}, {"workload", readsWorkload}, {"descriptor", encodesDescriptor}}};

inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(std::string("does not hold: ") + invariant);
}

/// What every refusal of `text`, which was read as `file`, owes its user.
void checkRefusal(const Error& error, std::string_view text, const std::string& file);

/// As Windows would save it.
std::string withBomAndCrlf(std::string_view text);

}  // namespace tilegauge::fuzz
