#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "tests/fuzz/targets/targets.h"

namespace {

const tilegauge::fuzz::Target* chosen = nullptr;

}  // namespace

// libFuzzer leaves the options that start with two dashes alone.
// NOLINTNEXTLINE(readability-identifier-naming, readability-non-const-parameter): libFuzzer's signature.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const tilegauge::fuzz::Target& target : tilegauge::fuzz::kTargets) {
      if (argument == "--target=" + std::string(target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  std::fputs("usage: tilegauge-fuzz --target=ptx|npy|workload|descriptor [libFuzzer's arguments]\n", stderr);
  std::exit(2);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
