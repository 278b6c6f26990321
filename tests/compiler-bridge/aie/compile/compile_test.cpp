#include <fmt/format.h>
#include <gmock/gmock.h>

#include "compiler-bridge/design.h"
#include "isa/base/error.h"
#include "isa/base/machine_file.h"
#include "models/aie/engine/simulate.h"
#include "models/aie/spec/configure.h"
#include "tests/compiler-bridge/aie/compile/compiled.h"

namespace tilegauge::compiler {
namespace {

using testing::HasSubstr;

std::string sumOf(const std::string& type) {
  return fmt::format(R"(func.func @main(%x: {0}, %y: {0}) -> {0} {{
  %r = arith.addi %x, %y : {0}
  return %r : {0}
}})",
                     type);
}

std::string refusalOf(const std::string& text) {
  try {
    const CompiledForAie compiled(text);
  } catch (const Unsupported& error) {
    return fmt::format("{}: {}", error.where().line, error.what());
  }
  return "compiled";
}

TEST(AieCompile, SpreadsALargeOpOverManyCoresAndMovesEachByteOnce) {
  const sim::Outcome outcome = CompiledForAie(sumOf("tensor<512x1024xi32>")).expectHostValues();
  EXPECT_GE(counter(outcome, "aie.cores_used"), 12);
  EXPECT_EQ(counter(outcome, "aie.dram_read_bytes"), 2 * 512 * 1024 * 4);
  EXPECT_EQ(counter(outcome, "aie.dram_write_bytes"), 512 * 1024 * 4);
}

TEST(AieCompile, LetsAResultReplaceAnArgument) {
  const CompiledForAie compiled(sumOf("tensor<30x1001xi8>"), {.aliases = {{"r0", "a1"}}});
  EXPECT_EQ(compiled.launches(), "map");
  compiled.expectHostValues();
}

TEST(AieCompile, KeepsTheBytesThatShareAWordWithAnArgument) {
  const Source source(R"(func.func @main(%y: memref<6xi8>) {
  %seven = arith.constant 7 : i8
  linalg.fill ins(%seven : i8) outs(%y : memref<6xi8>)
  return
})",
                      "test.mlir");
  const aie::Spec spec = aie::readSpec(loadMachine("npu1"));
  Buffers buffers{{"y", {{ElementType::I8, {11}}, Buffer::Fill{1}}}};
  std::vector<aie::Configuration> designs;
  for (aie::Design& design :
       compileForAie(source, {{.arguments = {{Argument::Pointer{"y", 3}}}}}, spec, {}, buffers)) {
    designs.push_back(aie::configure(spec, std::move(design)));
    ASSERT_TRUE(designs.back().verdict.findings.empty());
  }
  const sim::Outcome outcome = aie::simulate(spec, designs, buffers, {});
  EXPECT_TRUE(outcome.verdict.findings.empty());
  std::string digits;
  for (const std::byte byte : outcome.buffers.at("y").tensor.data)
    digits += std::to_string(static_cast<int>(byte));
  EXPECT_EQ(digits, "11177777711");
}

TEST(AieCompile, AnAccumulatorThatWasNeverFilledIsFoundAtItsOp) {
  const CompiledForAie compiled(R"(func.func @main(%x: tensor<8x8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %r = linalg.reduce { arith.addf } ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8xf32>) dimensions = [1]
  return %r : tensor<8xf32>
})");
  const std::vector<Finding> findings = compiled.simulate().verdict.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "uninitialized-read");
  EXPECT_EQ(findings[0].locations.front().line, 3);
}

TEST(AieCompile, RefusesAtItsPlaceWhatItCannotLower) {
  EXPECT_THAT(refusalOf(R"(func.func @main(%x: tensor<40000xi32>, %count: tensor<i32>) -> tensor<40000xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = tensor.extract %count[] : tensor<i32>
  %r = scf.for %i = %zero to %n step %one iter_args(%v = %x) -> tensor<40000xi32> : i32 {
    %next = arith.muli %v, %x : tensor<40000xi32>
    scf.yield %next : tensor<40000xi32>
  }
  return %r : tensor<40000xi32>
})"),
              HasSubstr("5: this scf.for must run in one core"));
  EXPECT_THAT(refusalOf(sumOf("tensor<100000x100000xi32>")),
              HasSubstr("2: this op cannot be cut into at most"));
}

}  // namespace
}  // namespace tilegauge::compiler
