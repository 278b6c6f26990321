#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "isa/base/error.h"
#include "isa/base/machine_file.h"
#include "models/gpu/engine/simulate.h"
#include "tests/compiler-bridge/gpu/compiled.h"

namespace tilegauge::compiler {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string sumOf(int rows, int columns, int axis) {
  return fmt::format(R"(func.func @main(%x: tensor<{0}x{1}xf32>, %s: tensor<{2}xf32>) -> tensor<{2}xf32> {{
  %r = linalg.reduce {{ arith.addf }} ins(%x : tensor<{0}x{1}xf32>) outs(%s : tensor<{2}xf32>) dimensions = [{3}]
  return %r : tensor<{2}xf32>
}})",
                     rows, columns, axis == 0 ? columns : rows, axis);
}

/// `count` products in a row, each of the one before.
std::string chainOfProducts(int count) {
  std::string text = "!t = tensor<16x16xi32>\nfunc.func @main(%v0: !t, %w: !t) -> !t {\n";
  for (int i = 0; i < count; ++i) {
    text += fmt::format("  %v{} = linalg.matmul ins(%v{}, %w : !t, !t) outs(%w : !t) -> !t\n", i + 1, i);
  }
  return text + fmt::format("  return %v{} : !t\n}}\n", count);
}

sim::Outcome simulateOnA100(const Executable& executable) {
  return gpu::simulate(gpu::readSpec(loadMachine("a100")), executable, {});
}

TEST(Reduction, ReadsEachSectorOnceAlongEitherAxis) {
  for (const int axis : {0, 1}) {
    const Compiled compiled(sumOf(128, 256, axis));
    // The first values are loaded by every warp of a team.
    EXPECT_LE(counter(compiled.expectHostValues(), "gpu.global_load_sectors"), 128 * 256 / 8 + 256) << axis;
  }
}

TEST(Reduction, NeedsSharedMemoryOnlyAcrossWarps) {
  const Compiled inWarps(sumOf(64, 128, 1));
  EXPECT_THAT(inWarps.ptx(), HasSubstr("shfl.sync.bfly"));
  EXPECT_THAT(inWarps.ptx(), Not(HasSubstr(".shared")));
  const Compiled inBlocks(sumOf(4, 4096, 1));
  EXPECT_THAT(inBlocks.ptx(), HasSubstr("shfl.sync.bfly"));
  EXPECT_THAT(inBlocks.ptx(), HasSubstr("ld.shared"));
}

TEST(Reduction, ArgmaxTreatsNanAsItsLoopDoes) {
  std::vector<float> values(3 * 200, 1.0F);
  values[77] = values[150] = values[200] = NAN;
  values[40] = values[300] = values[333] = 2.0F;
  for (const char* mode : {"PROPAGATE", "IGNORE"}) {
    const Compiled compiled(
        fmt::format(R"(func.func @main(%x: tensor<3x200xf32>) -> (tensor<3xi32>, tensor<3x1xf32>) {{
  %i = tosa.argmax %x {{axis = 1 : i32, nan_mode = {0}}} : (tensor<3x200xf32>) -> tensor<3xi32>
  %m = tosa.reduce_max %x {{axis = 1 : i32, nan_mode = {0}}} : (tensor<3x200xf32>) -> tensor<3x1xf32>
  return %i, %m : tensor<3xi32>, tensor<3x1xf32>
}})",
                    mode),
        {.values = {{"a0", values}}});
    EXPECT_EQ(compiled.launches(), "reduce");
    compiled.expectHostValues();
  }
}

TEST(Fusion, DoesNotRepeatWorkExponentially) {
  // Each step reads the one before at two places, so the last would hold 2^24 copies of the first.
  std::string text = "func.func @main(%v0: tensor<64xi32>) -> tensor<40xi32> {\n";
  for (int i = 0; i < 24; ++i) {
    for (const int shift : {0, 1}) {
      text += fmt::format(
          "  %s{0}.{1} = tensor.extract_slice %v{0}[{1}] [{2}] [1] : tensor<{3}xi32> to tensor<{2}xi32>\n", i,
          shift, 63 - i, 64 - i);
    }
    text += fmt::format("  %v{0} = arith.subi %s{1}.0, %s{1}.1 : tensor<{2}xi32>\n", i + 1, i, 63 - i);
  }
  const Compiled compiled(text + "  return %v24 : tensor<40xi32>\n}\n");
  EXPECT_LE(compiled.executable().calls.size(), 8);
  EXPECT_LE(compiled.ptx().size(), 100'000);
  compiled.expectHostValues();
}

TEST(Fusion, TakesAChainOfAnyLength) {
  std::string text = "!t = tensor<1xf32>\nfunc.func @main(%v0: !t, %w: !t) -> !t {\n";
  for (int i = 0; i < 600; ++i) text += fmt::format("  %v{} = arith.addf %v{}, %w : !t\n", i + 1, i);
  const Compiled compiled(text + "  return %v600 : !t\n}\n", {.values = {{"a0", {7.0F}}, {"a1", {2.0F}}}});
  EXPECT_EQ(compiled.launches(), "map");
  const Buffer expected{{ElementType::F32, {1}}, Buffer::Fill{std::bit_cast<uint32_t>(1207.0F)}};
  EXPECT_EQ(simulateOnA100(compiled.executable()).buffers.at("r0").tensor.data, toTensor(expected).data);
}

TEST(Placement, ReusesDeadTemporaries) {
  const Compiled compiled(chainOfProducts(6));
  EXPECT_EQ(compiled.executable().buffers.size(), 3 + 2);
  compiled.expectHostValues();
}

TEST(Placement, AvoidsNamesThatAreTaken) {
  const Source source(chainOfProducts(2), "test.mlir");
  const TensorType type{ElementType::I32, {16, 16}};
  Executable executable{.buffers = {{"_temporary.0", {type, Buffer::Fill{1}}}, {"r", {type}}}};
  const Argument argument{Argument::Pointer{"_temporary.0"}};
  for (int call = 0; call < 2; ++call) {
    compileForGpu(source, {{.arguments = {argument, argument}}, {"r"}}, gpu::readSpec(loadMachine("a100")),
                  {}, executable);
  }
  EXPECT_EQ(executable.buffers.size(), 4);
  EXPECT_EQ(executable.calls.back().program, 1);
  EXPECT_EQ(simulateOnA100(executable).buffers.at("_temporary.0").tensor.data,
            toTensor(executable.buffers.at("_temporary.0")).data);
}

TEST(Placement, LetsAResultReplaceAnArgument) {
  const Compiled accumulator(sumOf(30, 50, 1), {.aliases = {{"r0", "a1"}}});
  EXPECT_EQ(accumulator.launches(), "reduce copy");
  accumulator.expectHostValues();
  const Compiled operand(chainOfProducts(1), {.aliases = {{"r0", "a0"}}});
  EXPECT_EQ(operand.launches(), "product copy");
  operand.expectHostValues();
  const Compiled dead(chainOfProducts(2), {.aliases = {{"r0", "a0"}}});
  EXPECT_EQ(dead.launches(), "product product");
  dead.expectHostValues();
}

TEST(Placement, TouchesOnlyWhatAFunctionWritesOfAMemref) {
  const Source source(R"(func.func @main(%y: memref<8xi32>) {
  %one = arith.constant 1 : i32
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %start = memref.subview %y[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>>
  linalg.fill ins(%one : i32) outs(%start : memref<2xi32, strided<[1]>>)
  affine.for %i = 2 to 8 {
    %early = arith.cmpi ult, %i, %c4 : index
    scf.if %early {
      %before = affine.load %y[%i - 1] : memref<8xi32>
      affine.store %before, %y[%i] : memref<8xi32>
    }
  }
  memref.store %one, %y[%c6] : memref<8xi32>
  return
})",
                      "test.mlir");
  Executable executable{.buffers = {{"y", {{ElementType::I32, {8}}}}}};
  compileForGpu(source, {{.arguments = {{Argument::Pointer{"y"}}}}}, gpu::readSpec(loadMachine("a100")), {},
                executable);
  const sim::Outcome outcome = simulateOnA100(executable);
  EXPECT_TRUE(outcome.verdict.findings.empty());
  EXPECT_THAT(outcome.buffers.at("y").unwritten, testing::ElementsAre(0, 0, 0, 0, 1, 1, 0, 1));
}

TEST(Compile, IsDeterministic) {
  EXPECT_EQ(Compiled(chainOfProducts(2)).ptx(), Compiled(chainOfProducts(2)).ptx());
}

TEST(Compile, AnAccumulatorThatWasNeverFilledIsFoundAtItsOp) {
  const Compiled compiled(R"(func.func @main(%x: tensor<8x8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %r = linalg.reduce { arith.addf } ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8xf32>) dimensions = [1]
  return %r : tensor<8xf32>
})");
  const std::vector<Finding> findings = simulateOnA100(compiled.executable()).verdict.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "uninitialized-read");
  EXPECT_TRUE(std::ranges::any_of(findings[0].locations,
                                  [](const Location& l) { return l.file == "test.mlir" && l.line == 3; }));
}

TEST(Compile, RefusesAtItsPlaceWhatItCannotLower) {
  const auto refusal = [](const std::string& body) -> std::string {
    try {
      Compiled("func.func @main(%x: memref<8xf32>, %y: memref<8xf32>, %i: memref<index>) {\n" + body +
               "\nreturn\n}");
    } catch (const Unsupported& error) {
      return fmt::format("{}: {}", error.where().line, error.what());
    }
    return "compiled";
  };
  EXPECT_THAT(refusal("%n = memref.load %i[] : memref<index>\n"
                      "%v = memref.subview %x[0] [%n] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>\n"
                      "%f = arith.constant 1.0 : f32\n"
                      "linalg.fill ins(%f : f32) outs(%v : memref<?xf32, strided<[1]>>)"),
              HasSubstr("5: the sizes of tensor<?xf32>"));
  EXPECT_THAT(
      refusal("%a = memref.subview %x[0] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1]>>\n"
              "%b = memref.subview %x[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>\n"
              "linalg.exp ins(%a : memref<7xf32, strided<[1]>>) outs(%b : memref<7xf32, strided<[1], offset: "
              "1>>)"),
      HasSubstr("4: this op may read elements"));
  EXPECT_THAT(refusal("%n = memref.load %i[] : memref<index>\nvector.print %n : index"),
              HasSubstr("3: the compiler cannot lower vector.print"));
}

}  // namespace
}  // namespace tilegauge::compiler
