#include "compiler-bridge/frontend/isolate.h"

#include <csignal>

#include "tests/support/scratch.h"

namespace tilegauge::compiler::test {
namespace {

TEST(Isolation, EndlessWorkEndsAtItsLimit) {
  const auto spin = [] {
    for (volatile bool goesOn = true; goesOn;) continue;
    return Reply();
  };
  EXPECT_EQ(refusalOf([&] { runIsolated({{"p.mlir"}, "reading", 1}, spin); }),
            "unsupported: p.mlir: reading passed its limit of 1 s of processor time");
}

TEST(Isolation, ACrashIsARefusal) {
  const auto crash = [] { return Reply(std::raise(SIGSEGV)); };
  EXPECT_EQ(refusalOf([&] { runIsolated({{"p.mlir"}, "reading"}, crash); }),
            "unsupported: p.mlir: reading crashed (Segmentation fault)");
}

}  // namespace
}  // namespace tilegauge::compiler::test
