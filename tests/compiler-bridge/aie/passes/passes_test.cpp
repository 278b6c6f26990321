#include "compiler-bridge/aie/passes/passes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <mlir/IR/Verifier.h>

#include <random>

#include "compiler-bridge/aie/passes/rules.h"
#include "compiler-bridge/aie/passes/sequences.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/read.h"

namespace tilegauge::amdaie {
namespace {

/// %c0 and %c1 take tasks from the host, %c2 is a ring on both sides, and %c3 takes tasks from a memory tile.
std::string programOf(const std::string& controlCode, const std::string& element = "i32") {
  return fmt::format(R"(
    !host = !amdaie.logicalobjectfifo<memref<65536x{0}>>
    !l2 = !amdaie.logicalobjectfifo<memref<4096x{0}, 1>>
    !l1 = !amdaie.logicalobjectfifo<memref<1024x{0}, 2>>
    func.func @f(%a: !host, %b: !host, %l2: !l2, %l1: !l1) {{
      %i0 = arith.constant 0 : index
      %i1 = arith.constant 1 : index
      %i2 = arith.constant 2 : index
      %i3 = arith.constant 3 : index
      %i4 = arith.constant 4 : index
      amdaie.workgroup {{
        %c0 = amdaie.connection(%l2, %a) : (!l2, !host)
        %c1 = amdaie.connection(%l2, %b) : (!l2, !host)
        %c2 = amdaie.connection(%l1, %l2) : (!l1, !l2)
        %c3 = amdaie.connection(%l1, %l2) : (!l1, !l2)
        amdaie.controlcode {{
          {1}
          amdaie.end
        }}
      }}
      return
    }})",
                     element, controlCode);
}

/// Control code whose neighbouring copies often continue each other, as a tiler's do.
class Generator {
 public:
  /// iree-amd-aie's subsumption is wrong where a variable moves two offsets, or a task has no pattern.
  Generator(uint64_t seed, bool staysInUpstreamsDomain) : random_(seed), isTame_(staysInUpstreamsDomain) {}

  std::string block() {
    std::string text;
    for (int64_t ops = pick({1, 1, 2, 3}); ops > 0; --ops) {
      const int64_t kind = pick({0, 0, 0, 1, 1, 2});
      text += kind == 0 || variables_.size() > 2 ? copies() : loop(kind == 2);
      if (chance(16)) text += "amdaie.npu.barrier\n";
    }
    return text;
  }

 private:
  struct Pattern {
    std::vector<std::string> offsets;
    std::vector<int64_t> sizes;
    std::vector<int64_t> strides;

    std::string text() const {
      return fmt::format("[{}] [{}] [{}]", fmt::join(offsets, ", "), fmt::join(sizes, ", "),
                         fmt::join(strides, ", "));
    }
  };

  int64_t pick(std::initializer_list<int64_t> choices) { return choices.begin()[random_() % choices.size()]; }
  bool chance(uint64_t oneIn) { return random_() % oneIn == 0; }
  std::string fresh() { return fmt::format("%v{}", names_++); }

  std::string loop(bool isForall) {
    const size_t outer = variables_.size();
    const std::string i = variables_.emplace_back(fresh());
    std::string text = fmt::format("scf.for {} = %i{} to %i{} step %i{} {{\n", i, pick({0, 0, 1}),
                                   pick({0, 1, 2, 3, 4, 4}), pick({1, 1, 2}));
    if (isForall)
      text = fmt::format("scf.forall ({}, {}) in ({}, {}) {{\n", i, variables_.emplace_back(fresh()),
                         pick({1, 2}), pick({1, 3}));
    text += block() + "}\n";
    variables_.resize(outer);
    return text;
  }

  Pattern anyPattern(std::string& prelude) {
    Pattern pattern;
    std::vector<std::string> unused = variables_;
    for (int64_t rank = pick({1, 1, 2, 2, 3, 4}); rank > 0; --rank) {
      pattern.sizes.push_back(rank == 1 ? pick({1, 4, 8, 8, 8, 600, 2048}) : pick({1, 1, 2, 3, 4}));
      pattern.strides.push_back(rank == 1 ? pick({1, 1, 1, 1, 2}) : pick({0, 4, 8, 16, 32, 64}));
      std::string& offset = pattern.offsets.emplace_back(std::to_string(pick({0, 0, 0, 4})));
      if (unused.empty() || chance(2)) continue;
      const auto variable = unused.begin() + random_() % unused.size();
      offset = *variable;
      if (chance(2)) {
        offset = fresh();
        prelude += fmt::format("{} = affine.apply affine_map<(d0, d1) -> (d0 * {} + {}{})>({}, {})\n", offset,
                               pick({4, 8}), pick({0, 4}), chance(4) ? " + d1 * 16" : "", *variable,
                               variables_.back());
      }
      if (isTame_) unused.erase(variable);
    }
    return pattern;
  }

  std::string copies() {
    std::string text;
    const int64_t connection = pick({0, 0, 1, 2, 2, 3});
    Pattern source = !isTame_ && chance(12) ? Pattern() : anyPattern(text);
    const std::string target = connection >= 2 && chance(2) ? anyPattern(text).text() : Pattern().text();
    const int64_t step = pick({0, 4, 8, 32});
    const bool hasToken = chance(2);
    for (int64_t copy = 0, count = pick({1, 1, 2, 3, 4}); copy < count; ++copy) {
      if (!source.offsets.empty() && source.offsets.back()[0] != '%')
        source.offsets.back() = std::to_string(copy * step);
      if (connection == 2) {
        text += fmt::format("amdaie.npu.circular_dma_cpy_nd %c2({}, {})\n", target, source.text());
        continue;
      }
      const bool isOther = connection == 0 && chance(4);
      const std::string token = fresh();
      text += fmt::format(
          "{} %c{}({}, {}{}){}\n",
          hasToken ? token + " = amdaie.npu.dma_cpy_nd async_source" : "amdaie.npu.dma_cpy_nd", connection,
          target, isOther ? "%b" : "", source.text(), isOther ? " : source_type = !host" : "");
      if (hasToken) text += fmt::format("amdaie.npu.dma_wait({} : !amdaie.async_source_token)\n", token);
    }
    return text;
  }

  std::mt19937_64 random_;
  bool isTame_;
  std::vector<std::string> variables_;
  int names_ = 0;
};

class DmaPasses : public testing::Test {
 protected:
  mlir::func::FuncOp read(const std::string& program) {
    modules_.push_back(compiler::readModule(program, "test.mlir", *context_));
    return *modules_.back()->getOps<mlir::func::FuncOp>().begin();
  }

  static int64_t copiesIn(mlir::Operation* root) {
    int64_t count = 0;
    root->walk(
        [&](mlir::Operation* op) { count += op->getName().getStringRef().ends_with("dma_cpy_nd") ? 1 : 0; });
    return count;
  }

  static std::string differenceOf(const Sequences& a, mlir::func::FuncOp b) {
    const std::optional<Finding> finding = firstDifference(a, sequencesOf(b));
    return finding ? finding->message : "";
  }

  /// `--gtest_random_seed=N` tries other programs.
  void checkRandomPrograms(void (*pass)(mlir::Operation*, const DmaOptions&)) {
    const uint64_t first = uint64_t{1000} * GTEST_FLAG_GET(random_seed);
    int changed = 0;
    for (uint64_t seed = first; seed < first + 200 && !HasFailure(); ++seed) {
      const DmaOptions options{.isExact = seed % 2 == 0,
                               .boundsCircular = seed % 7 == 0,
                               .onlyZeroStrideOnOuterDim = seed % 3 != 0,
                               .isHardwareAware = seed % 11 != 0};
      const std::string text =
          programOf(Generator(seed, !options.isExact).block(), seed % 5 == 0 ? "i8" : "i32");
      const mlir::func::FuncOp function = read(text);
      const std::string written = compiler::printed(function);
      const Sequences before = sequencesOf(function);
      const bool wasLegal = !checkCopies(function).hasError();
      pass(function, options);
      SCOPED_TRACE(fmt::format("seed {}\n{}\n{}", seed, text, compiler::printed(function)));
      ASSERT_TRUE(mlir::succeeded(mlir::verify(function)));
      EXPECT_EQ(differenceOf(before, function), "");
      if (wasLegal && options.isExact && options.isHardwareAware) {
        for (const Finding& finding : checkCopies(function).findings)
          EXPECT_EQ(finding.rule, "aie.resource") << finding.message;
      }
      changed += compiler::printed(function) != written ? 1 : 0;
    }
    EXPECT_GT(changed, 20);
  }

 private:
  std::unique_ptr<mlir::MLIRContext> context_ = compiler::makeContext();
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> modules_;
};

TEST_F(DmaPasses, CombiningKeepsTheSequences) { checkRandomPrograms(combineStridedOps); }
TEST_F(DmaPasses, SubsumptionKeepsTheSequences) { checkRandomPrograms(subsumeLoops); }
TEST_F(DmaPasses, CanonicalizingKeepsTheSequences) { checkRandomPrograms(canonicalizeStridedOps); }
TEST_F(DmaPasses, CompositionKeepsTheSequences) { checkRandomPrograms(composeDmas); }

TEST_F(DmaPasses, ThousandsOfCopiesBecomeOne) {
  std::string text;
  for (int row = 0; row < 64; ++row) {
    for (int tile = 0; tile < 64; ++tile)
      text += fmt::format("amdaie.npu.dma_cpy_nd %c0([] [] [], [0, {}] [4, 4] [256, 1])\n",
                          row * 1000 + tile * 8);
  }
  const mlir::func::FuncOp function = read(programOf(text));
  const Sequences before = sequencesOf(function);
  composeDmas(function, {.isExact = true});
  EXPECT_EQ(copiesIn(function), 1);
  EXPECT_EQ(differenceOf(before, function), "");
}

TEST_F(DmaPasses, ADifferenceNamesThePlaceAndBothAddresses) {
  const auto copy = [&](const std::string& rest) {
    return read(programOf("amdaie.npu.dma_cpy_nd %c1([] [] [], " + rest));
  };
  const Sequences rows = sequencesOf(copy("[0, 0] [2, 4] [16, 1])"));
  EXPECT_EQ(differenceOf(rows, copy("[0] [8] [1])")),
            "after 4 elements, the source of connection 1 visits element 16 of argument 1 in one program and "
            "element 4 of argument 1 in the other");
  EXPECT_THAT(differenceOf(rows, copy("[0] [4] [1])")), testing::HasSubstr("and nothing more in the other"));
  EXPECT_THAT(differenceOf(rows, copy("%a[0, 0] [2, 4] [16, 1]) : source_type = !host")),
              testing::HasSubstr("element 0 of argument 0 in the other"));
}

}  // namespace
}  // namespace tilegauge::amdaie
