// Values against three oracles: upstream's folders, its JIT, and its lowering of linalg to scalar loops.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mlir/IR/TypeUtilities.h>
#include <rapidcheck.h>

#include <numeric>
#include <random>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/parsed.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/reference.h"
#include "isa/base/element.h"
#include "isa/base/file.h"
#include "tests/compiler-bridge/core/core_run.h"

namespace tilegauge::compiler::test {
namespace {

using Kind = core::Request::Kind;
constexpr int kCases = 96;

mlir::Attribute attributeOf(mlir::Type type, uint64_t bits) {
  const llvm::APInt word = llvm::APInt(64, bits).trunc(type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<mlir::FloatType>(type)) {
    return mlir::FloatAttr::get(type, llvm::APFloat(real.getFloatSemantics(), word));
  }
  return mlir::IntegerAttr::get(type, word);
}

/// Any bits, small numbers, and the ends of the range.
Tensor operandsOf(const TensorType& type, uint64_t seed) {
  std::mt19937_64 random(seed);
  Tensor tensor = randomTensor(type, seed);
  const uint64_t sign = uint64_t{1} << (8 * bytesOf(type.element) - 1);
  for (uint64_t i = 0; i < type.elements() / 2; ++i) {
    const std::array<uint64_t, 8> choices{0,        1,       ~uint64_t{0}, sign, sign - 1, random() % 70,
                                          random(), random()};
    storeElement(type.element, tensor.data, i, choices[random() % choices.size()]);
  }
  return tensor;
}

/// `op` makes %r of type `to` from %x and %y of type `from`; "{0}" and "{1}" in it stand for the types. It
/// runs on scalars and on vectors.
void expectFolded(const std::string& op, const std::string& from, const std::string& to) {
  const std::string arguments = fmt::format(
      "%a: memref<{0}x{1}>, %b: memref<{0}x{1}>, %s: memref<{0}x{2}>, %v: memref<{0}x{2}>", kCases, from, to);
  const auto vector = [](const std::string& type) { return fmt::format("vector<{}x{}>", kCases, type); };
  CoreRun run(function(arguments, fmt::format(R"(%n = arith.constant {0} : index
    scf.for %i = %c0 to %n step %c1 {{
      %x = memref.load %a[%i] : memref<{0}x{1}>
      %y = memref.load %b[%i] : memref<{0}x{1}>
      %r = {3}
      memref.store %r, %s[%i] : memref<{0}x{2}>
    }}
    %x = vector.load %a[%c0] : memref<{0}x{1}>, vector<{0}x{1}>
    %y = vector.load %b[%c0] : memref<{0}x{1}>, vector<{0}x{1}>
    %r = {4}
    vector.store %r, %v[%c0] : memref<{0}x{2}>, vector<{0}x{2}>)",
                                              kCases, from, to, fmt::format(fmt::runtime(op), from, to),
                                              fmt::format(fmt::runtime(op), vector(from), vector(to)))));
  run.start({operandsOf(run.memories[0].type, 1), operandsOf(run.memories[1].type, 2)});
  ASSERT_EQ(run.finish().kind, Kind::End);
  mlir::Operation* tested = nullptr;
  run.source.parsed().module.get()->walk([&](mlir::Operation* each) {
    if (toLocation(each->getLoc()).line == 6) tested = each;
  });
  int compared = 0;
  for (int i = 0; i < kCases; ++i) {
    const auto at = [&](size_t memory, mlir::Type type) {
      return attributeOf(type, loadElement(run.memories[memory].type.element, run.memories[memory].data, i));
    };
    llvm::SmallVector<mlir::Attribute> operands;
    for (const auto& [number, type] : llvm::enumerate(tested->getOperandTypes()))
      operands.push_back(at(number, type));
    llvm::SmallVector<mlir::OpFoldResult> folded;
    if (mlir::failed(tested->fold(operands, folded)) || folded.empty()) continue;
    const mlir::Attribute want = dyn_cast<mlir::Attribute>(folded[0]);
    const auto real = dyn_cast_or_null<mlir::FloatAttr>(want);
    if (!real && !llvm::isa_and_present<mlir::IntegerAttr>(want)) continue;
    ++compared;
    for (const size_t memory : {2, 3}) {
      const mlir::Attribute got = at(memory, tested->getResult(0).getType());
      if (real && real.getValue().isNaN() && cast<mlir::FloatAttr>(got).getValue().isNaN()) continue;
      ASSERT_EQ(printed(got), printed(want))
          << op << " of " << printed(operands[0]) << ", " << printed(operands.back());
    }
  }
  EXPECT_GT(compared, 0) << op << " on " << from;
}

TEST(CoreValues, IntegersAgreeWithTheFolders) {
  for (const std::string type : {"i13", "i32", "i64"}) {
    for (const std::string op :
         {"addi", "subi", "muli", "divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi",
          "andi", "ori",  "xori", "shli",  "shrsi", "shrui", "minsi", "minui",     "maxsi",     "maxui"}) {
      expectFolded("arith." + op + " %x, %y : {0}", type, type);
    }
    for (const std::string op : {"absi", "ctlz", "cttz", "ctpop"})
      expectFolded("math." + op + " %x : {0}", type, type);
  }
  for (const std::string predicate : {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}) {
    expectFolded("arith.cmpi " + predicate + ", %x, %y : {0}", "i16", "i1");
  }
}

TEST(CoreValues, FloatsAgreeWithTheFolders) {
  for (const std::string type : {"f8E4M3FN", "bf16", "f16", "f32", "f64"}) {
    for (const std::string op : {"addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"}) {
      expectFolded("arith." + op + " %x, %y : {0}", type, type);
    }
  }
  for (const std::string op :
       {"absf", "floor", "ceil", "trunc", "round", "roundeven", "sqrt", "exp", "log", "tanh"}) {
    expectFolded("math." + op + " %x : {0}", "f64", "f64");
  }
  for (const std::string op : {"isnan", "isinf", "isfinite", "isnormal"})
    expectFolded("math." + op + " %x : {0}", "f16", "i1");
  for (const std::string predicate : {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
                                      "uge", "ult", "ule", "une", "uno", "true"}) {
    expectFolded("arith.cmpf " + predicate + ", %x, %y : {0}", "f32", "i1");
  }
}

TEST(CoreValues, ConversionsAgreeWithTheFolders) {
  const std::vector<std::array<std::string, 3>> casts{
      {"extsi", "i8", "i48"},    {"extui", "i8", "i32"},      {"extui", "i1", "i8"},
      {"trunci", "i64", "i5"},   {"extf", "bf16", "f32"},     {"extf", "f16", "f64"},
      {"truncf", "f32", "bf16"}, {"truncf", "f64", "f8E5M2"}, {"sitofp", "i64", "f32"},
      {"sitofp", "i32", "bf16"}, {"uitofp", "i16", "f16"},    {"fptosi", "f32", "i8"},
      {"fptoui", "f64", "i32"},  {"bitcast", "f32", "i32"},   {"bitcast", "i16", "bf16"}};
  for (const auto& [op, from, to] : casts) expectFolded("arith." + op + " %x : {0} to {1}", from, to);
}

std::vector<Tensor> contentsFor(const CoreRun& run, uint64_t seed) {
  std::vector<Tensor> contents;
  contents.reserve(run.memories.size());
  for (const Tensor& memory : run.memories)
    contents.push_back(randomTensor(memory.type, seed + contents.size()));
  return contents;
}

/// Its time is the same without values and is all accounted for, and it says what it wrote.
void expectConsistent(CoreRun& run, const std::vector<Tensor>& contents) {
  run.start(contents, false);
  ASSERT_EQ(run.finish().kind, Kind::End);
  const uint64_t estimate = run.cycles;
  run.start(contents);
  const core::Request& last = run.finish();
  ASSERT_EQ(last.kind, Kind::End) << last.fault->message;
  EXPECT_EQ(run.cycles, estimate);
  const std::vector<uint64_t> lines = run.interpreter->tally().cycles;
  EXPECT_EQ(std::accumulate(lines.begin(), lines.end(), uint64_t{0}), run.cycles);
  std::vector<Tensor> patched = contents;
  for (const auto& [touch, location] : run.touches) {
    if (!touch.isWrite) continue;
    std::copy_n(&run.memories[touch.memory].data[touch.begin], touch.end - touch.begin,
                &patched[touch.memory].data[touch.begin]);
  }
  for (size_t i = 0; i < contents.size(); ++i) {
    EXPECT_EQ(patched[i].data, run.memories[i].data);
    EXPECT_EQ(std::ranges::count(run.marks[i], 0), run.marks[i].size());
  }
}

class CorePrograms : public testing::TestWithParam<const char*> {};

TEST_P(CorePrograms, AgreeWithTheHost) {
  const std::string text = readFile(
      fmt::format(TILEGAUGE_SOURCE_DIR "/tests/compiler-bridge/core/programs/{}.mlir", GetParam()), 1 << 20);
  CoreRun run(text);
  const std::vector<Tensor> contents = contentsFor(run, 7);
  expectConsistent(run, contents);
  const Reference reference = runOnHost(run.source, "f", contents);
  for (size_t i = 0; i < contents.size(); ++i) {
    const ElementType type = contents[i].type.element;
    for (uint64_t at = 0; at < contents[i].type.elements(); ++at) {
      EXPECT_EQ(valueOf(type, loadElement(type, run.memories[i].data, at)),
                valueOf(type, loadElement(type, reference.memrefs[i].tensor.data, at)))
          << "element " << at << " of argument " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, CorePrograms, testing::Values("control", "memrefs", "vectors", "linalg"));

/// A generic on windows of three memories, with random sizes, orders, broadcasts and reductions.
std::string randomGeneric() {
  const int loops = *rc::gen::inRange(1, 5);
  std::vector<int> sizes(loops);
  for (int& size : sizes) size = *rc::gen::element(1, 2, 3, 4, 8);
  sizes[0] = *rc::gen::element(sizes[0], sizes[0], 37, 300);
  const bool isDynamic = *rc::gen::element(false, false, true);
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::vector<std::string> arguments, maps, types, iterators(loops, "\"reduction\"");
  std::string body = fmt::format(
      "%n = scf.for %i = %c0 to %c9 step %c1 iter_args(%k = %c0) -> index {{ %s = arith.constant {} : index "
      "scf.yield %s : index }}\n",
      sizes[0]);
  for (int operand = 0; operand < 3; ++operand) {
    std::vector<int> order(loops);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    if (operand > 0) order.resize(random() % (loops + 1));
    std::string whole, part;
    std::vector<std::string> indices, counts;
    std::vector<int> strides(order.size());
    for (const int loop : order) {
      const bool isOpen = isDynamic && loop == 0;
      whole += fmt::format("{}x", sizes[loop] + 1);
      part += isOpen ? "?x" : fmt::format("{}x", sizes[loop]);
      counts.push_back(isOpen ? "%n" : std::to_string(sizes[loop]));
      indices.push_back(fmt::format("d{}", loop));
      if (operand == 2) iterators[loop] = "\"parallel\"";
    }
    for (int d = order.size() - 1, stride = 1; d >= 0; stride *= sizes[order[d--]] + 1) strides[d] = stride;
    const char* element = operand == 2 ? "i32" : "i8";
    arguments.push_back(fmt::format("%m{}: memref<{}{}>", operand, whole, element));
    types.push_back(
        fmt::format("memref<{}{}, strided<[{}], offset: 0>>", part, element, fmt::join(strides, ", ")));
    body += fmt::format(
        "%v{0} = memref.reinterpret_cast %m{0} to offset: [0], sizes: [{1}], strides: [{2}] : memref<{3}{4}> "
        "to {5}\n",
        operand, fmt::join(counts, ", "), fmt::join(strides, ", "), whole, element, types.back());
    maps.push_back(fmt::format("affine_map<({}) -> ({})>",
                               std::string("d0, d1, d2, d3").substr(0, 4 * loops - 2),
                               fmt::join(indices, ", ")));
  }
  body += fmt::format(
      R"(linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} ins(%v0, %v1 : {}, {}) outs(%v2 : {}) {{
    ^bb0(%a: i8, %b: i8, %c: i32):
      %x = arith.extsi %a : i8 to i32
      %y = arith.extui %b : i8 to i32
      %i = linalg.index 0 : index
      %j = arith.index_cast %i : index to i32
      {}
      linalg.yield %r : i32 }})",
      fmt::join(maps, ", "), fmt::join(iterators, ", "), types[0], types[1], types[2],
      *rc::gen::element<std::string>("%p = arith.muli %x, %y : i32 %r = arith.addi %c, %p : i32",
                                     "%p = arith.subi %x, %j : i32 %r = arith.maxsi %p, %c : i32",
                                     "%p = arith.muli %c, %y : i32 %r = arith.subi %x, %p : i32",
                                     "%r = arith.xori %x, %j : i32"));
  return function(fmt::format("{}", fmt::join(arguments, ", ")), body);
}

TEST(CoreValues, LinalgAgreesWithItsScalarLoops) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = randomGeneric();
    RC_LOG(text);
    CoreRun run(text);
    const std::vector<Tensor> contents = contentsFor(run, 3);
    expectConsistent(run, contents);
    mlir::ModuleOp module = *run.source.parsed().module;
    runPipeline(module, "func.func(convert-linalg-to-loops)");
    CoreRun loops(printed(module));
    loops.start(contents);
    RC_ASSERT(loops.finish().kind == Kind::End);
    RC_ASSERT(loops.memories[2].data == run.memories[2].data);
  }));
}

}  // namespace
}  // namespace tilegauge::compiler::test
