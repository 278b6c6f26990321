#include "sim/storage.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace tilegauge::sim {
namespace {

RC_GTEST_PROP(Storage, KnowsEachUndefinedByte, ()) {
  constexpr int kBytes = 200;
  Storage storage(kBytes);
  storage.data();
  std::vector<bool> defined(kBytes);
  for (int round = 0; round < 12; ++round) {
    const int begin = *rc::gen::inRange(0, kBytes);
    const int end = *rc::gen::inRange(begin + 1, kBytes + 1);
    RC_ASSERT(storage.isDefined(begin, end) ==
              (std::count(defined.begin() + begin, defined.begin() + end, false) == 0));
    if (round % 3 == 2) {
      storage.undefine(begin, 1, round);
      defined[begin] = false;
      RC_ASSERT(storage.originOf(begin) == static_cast<uint32_t>(round));
    } else {
      storage.define(begin, end);
      std::fill(defined.begin() + begin, defined.begin() + end, true);
    }
  }
  for (int byte = 0; byte < kBytes; ++byte)
    RC_ASSERT((storage.undefinedBytes(byte, 1) == 0) == defined[byte]);
}

}  // namespace
}  // namespace tilegauge::sim
