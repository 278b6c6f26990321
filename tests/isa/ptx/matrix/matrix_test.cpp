#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "isa/pattern/swizzle.h"
#include "isa/ptx/matrix/descriptor.h"
#include "isa/ptx/matrix/product.h"
#include "isa/ptx/matrix/tiled_product.h"
#include "isa/ptx/matrix/wide_product.h"
#include "tests/isa/ptx/matrix/registers.h"
#include "tests/isa/ptx/syntax/parse.h"

namespace tilegauge::ptx {
namespace {

using enum MatrixRole;
using matrix_test::Registers;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// `rest` is the modifiers after `.sync.aligned`, and any operands.
MatrixForm formOf(const std::string& opcode, const std::string& rest) {
  return readMatrixForm(syntax_test::parseBody(opcode + ".sync.aligned." + rest + ";").statements.at(0), {});
}

/// Small integers that every type holds, scattered by a seed.
auto valuesOf(MatrixType type, uint64_t seed) {
  const bool isUnsigned = type == MatrixType::U8 || type == MatrixType::U4;
  return [=](uint32_t product, uint32_t row, uint32_t column) -> double {
    const uint64_t index = ((seed + product) << 20) + (row << 10) + column;
    const auto hash = static_cast<int>((index * index + index) * 0x9E3779B97F4A7C15 >> 40);
    return type == MatrixType::B1 ? hash % 2 : hash % 8 - (isUnsigned ? 0 : 4);
  };
}

std::vector<MatrixForm> manyProducts() {
  std::vector<MatrixForm> forms;
  for (const char* rest :
       {"m8n8k4.row.col.f16.f16.f16.f16", "m8n8k4.col.row.f32.f16.f16.f16", "m8n8k4.col.col.f32.f16.f16.f32",
        "m16n8k8.row.col.f16.f16.f16.f16", "m16n8k16.row.col.f32.f16.f16.f32",
        "m16n8k8.row.col.f32.bf16.bf16.f32", "m16n8k4.row.col.f32.tf32.tf32.f32",
        "m16n8k8.row.col.f32.tf32.tf32.f32", "m16n8k16.row.col.f16.e5m2.e4m3.f16",
        "m16n8k32.row.col.f32.e4m3.e5m2.f32", "m8n8k16.row.col.s32.u8.s8.s32",
        "m16n8k32.row.col.satfinite.s32.s8.u8.s32", "m8n8k32.row.col.s32.s4.u4.s32",
        "m16n8k64.row.col.s32.u4.s4.s32", "m8n8k128.row.col.s32.b1.b1.s32.and.popc",
        "m16n8k256.row.col.s32.b1.b1.s32.xor.popc", "m8n8k4.row.col.f64.f64.f64.f64",
        "m16n8k16.row.col.f64.f64.f64.f64"}) {
    forms.push_back(formOf("mma", rest));
  }
  for (const char* rest :
       {"m16n16k16.f32.f16", "m32n8k16.f16.f32", "m8n32k16.f32.f32", "m32n8k16.f32.bf16.bf16.f32",
        "m8n32k16.s32.s8.s8.s32", "m16n16k8.f32.tf32.tf32.f32"}) {
    forms.push_back(formOf("wmma.mma", std::string("row.col.") + rest));
  }
  for (const char* rest :
       {"m64n256k16.f32.bf16.bf16 d, a, b, p, 1, 1, 0, 0", "m64n24k32.s32.s8.u8 d, {a}, b, p",
        "m64n40k16.f16.f16.f16 d, {a}, b, p, 1, -1, 0"}) {
    forms.push_back(formOf("wgmma.mma_async", rest));
  }
  return forms;
}

TEST(MatrixProduct, EveryKindOfFormAgreesWithThreeLoops) {
  for (const MatrixForm& form : manyProducts()) {
    SCOPED_TRACE(fmt::format("m{}n{}k{}.{}", form.m, form.n, form.k, nameOf(form.a)));
    const auto left = valuesOf(form.a, 1);
    const auto right = valuesOf(form.b, 11);
    const auto before = valuesOf(form.c, 21);
    Registers a(form, A);
    Registers b(form, B);
    Registers c(form, C);
    Registers d(form, D);
    multiplyMatrices(form, d.pointers, a.fill(left).pointers, b.fill(right).pointers,
                     c.fill(before).pointers);
    std::vector<int> seen(4 * form.m * form.n);
    d.forEach([&](uint32_t product, uint32_t row, uint32_t column, uint32_t reg, uint32_t bit) {
      double sum = 0;
      for (uint32_t k = 0; k < form.k; ++k) {
        const double x = left(product, row, k);
        const double y = right(product, k, column);
        sum += form.countsDifferences ? std::abs(x - y) : x * y;
      }
      ASSERT_EQ(d.valueAt(reg, bit), (form.negates ? -sum : sum) + before(product, row, column));
      ASSERT_EQ(seen.at((product * form.m + row) * form.n + column)++, 0);
    });
    if (form.c != form.d) continue;
    multiplyMatrices(form, c.pointers, a.pointers, b.pointers, c.pointers);
    EXPECT_TRUE(c == d) << "in place";
  }
}

TEST(MatrixProduct, WideVectorsGiveTheSameBits) {
  if (!hasWideProduct(formOf("mma", "m16n8k16.row.col.f32.f16.f16.f32")))
    GTEST_SKIP() << "this host lacks AVX-512";
  std::vector<MatrixForm> forms = manyProducts();
  for (const char* rest :
       {"m64n24k16.f32.f16.f16 d, a, b, p, -1, 1, 0, 1", "m64n64k16.f32.bf16.bf16 d, a, b, p, 1, 1, 1, 1",
        "m64n16k8.f32.tf32.tf32 d, a, b, p, 1, -1"})
    forms.push_back(formOf("wgmma.mma_async", rest));
  std::erase_if(forms, std::not_fn(hasWideProduct));
  EXPECT_TRUE(rc::check([&](uint32_t seed, bool hasSum) {
    const MatrixForm form = *rc::gen::elementOf(forms);
    std::mt19937 random(seed);
    // Mostly of like sizes, so that the order of a sum shows, and now and then any bits at all.
    const auto anyWord = [&] {
      return static_cast<uint32_t>(random() % 64 == 0 ? random() : (random() & 0x81FF'81FF) | 0x3E00'3E00);
    };
    const auto filled = [&](MatrixRole role) {
      Registers registers(form, role);
      for (void* reg : registers.pointers) std::generate_n(static_cast<uint32_t*>(reg), 32, anyWord);
      return registers;
    };
    const Registers a = filled(A);
    const Registers b = filled(B);
    const Registers c = filled(C);
    const ConstFragment sum = hasSum ? ConstFragment(c.pointers) : ConstFragment();
    const Registers want(form, D);
    const Registers got(form, D);
    multiplyTiles(form, want.pointers, a.pointers, b.pointers, sum);
    multiplyWide(form, got.pointers, a.pointers, b.pointers, sum);
    RC_ASSERT(got == want);
    if (form.kind != MatrixForm::Kind::Wgmma) return;

    std::vector<uint32_t> rows;
    operandRows(form, B, {.leadingOffset = 128, .strideOffset = 256}, 0, rows);
    std::vector<std::byte> memory(std::ranges::max(rows) + kMatrixRowBytes);
    storeMatrices(b.pointers, memory.data(), rows, form.transposesB);
    const Registers direct(form, D);
    multiplyWide(form, direct.pointers, a.pointers, memory.data(), rows.data(), sum);
    RC_ASSERT(direct == want);
  }));
}

TEST(MatrixProduct, AResultMayReplaceAnyInput) {
  const MatrixForm form = formOf("mma", "m16n8k16.row.col.f32.f16.f16.f32");
  Registers a(form, A);
  Registers b(form, B);
  Registers c(form, C);
  Registers d(form, D);
  multiplyMatrices(form, d.pointers, a.fill(valuesOf(form.a, 1)).pointers,
                   b.fill(valuesOf(form.a, 2)).pointers, c.fill(valuesOf(form.c, 3)).pointers);
  const std::vector<void*> mixed = {c.pointers[3], b.pointers[0], a.pointers[1], c.pointers[0]};
  multiplyMatrices(form, mixed, a.pointers, b.pointers, c.pointers);
  for (size_t i = 0; i < mixed.size(); ++i) EXPECT_EQ(std::memcmp(mixed[i], d.pointers[i], 128), 0) << i;
}

/// D's first element, where each operand has one value throughout.
double uniformProduct(const std::string& rest, double x, double y, double before) {
  const MatrixForm form = formOf("mma", rest);
  Registers d(form, D);
  multiplyMatrices(form, d.pointers, Registers(form, A).fillWith(x).pointers,
                   Registers(form, B).fillWith(y).pointers, Registers(form, C).fillWith(before).pointers);
  return d.valueAt(0, 0);
}

TEST(MatrixProduct, EdgesOfTheTypes) {
  // Added one at a time, each product would be lost.
  EXPECT_EQ(uniformProduct("m16n8k16.row.col.f32.f16.f16.f32", 0.5, 1, 0x1p24), 0x1p24 + 8);
  EXPECT_EQ(uniformProduct("m16n8k16.row.col.f16.f16.f16.f16", 256, 256, 0), INFINITY);
  EXPECT_EQ(uniformProduct("m16n8k32.row.col.f32.e4m3.e5m2.f32", 448, 57344, 0), 32.0 * 448 * 57344);
  EXPECT_EQ(uniformProduct("m16n8k32.row.col.f32.e4m3.e5m2.f32", 0x1p-9, -0x1p-16, 0), -0x1p-20);
  EXPECT_TRUE(std::isnan(uniformProduct("m16n8k32.row.col.f32.e4m3.e4m3.f32", NAN, 1, 0)));
  EXPECT_EQ(uniformProduct("m16n8k32.row.col.s32.u8.s8.s32", 255, -128, 0), -32 * 255 * 128);
  EXPECT_EQ(uniformProduct("m16n8k32.row.col.s32.s8.s8.s32", 1, 1, INT32_MAX), INT32_MIN + 31);
  EXPECT_EQ(uniformProduct("m16n8k32.row.col.satfinite.s32.s8.s8.s32", 1, 1, INT32_MAX), INT32_MAX);
}

TEST(MatrixProduct, Tf32IgnoresItsLowBits) {
  const MatrixForm form = formOf("mma", "m16n8k4.row.col.f32.tf32.tf32.f32");
  std::array<uint32_t, 32> almostOne;
  almostOne.fill(std::bit_cast<uint32_t>(1.0F) + 0x1FFF);
  const std::vector<void*> inputs(2, almostOne.data());
  Registers d(form, D);
  multiplyMatrices(form, d.pointers, inputs, std::span(inputs).first(1), {});
  EXPECT_EQ(d.valueAt(3, 0), 4);
}

TEST(MatrixProduct, AMarkReachesItsRowOrItsColumn) {
  for (const MatrixForm& form : manyProducts()) {
    const auto only = [](uint32_t row, uint32_t column) {
      return
          [=](uint32_t product, uint32_t i, uint32_t j) { return product == 0 && i == row && j == column; };
    };
    Registers d(form, D);
    spreadMarks(form, d.pointers, Registers(form, A).fill(only(5, 3)).pointers,
                Registers(form, B).fill(only(2, 6)).pointers, Registers(form, C).fill(only(1, 1)).pointers);
    d.forEach([&](uint32_t product, uint32_t row, uint32_t column, uint32_t reg, uint32_t bit) {
      ASSERT_EQ(d.bitsAt(reg, bit) != 0,
                product == 0 && (row == 5 || column == 6 || (row == 1 && column == 1)));
    });
  }
}

// The formulas are those of the PTX manual, in which i counts a lane's elements.
TEST(Fragment, LayoutsAreTheManuals) {
  const auto expect = [](const char* rest, MatrixRole role, auto place) {
    const MatrixForm form = formOf("mma", rest);
    const uint32_t parts = partsOf(form.typeOf(role));
    for (uint32_t lane = 0; lane < 32; ++lane) {
      for (uint32_t i = 0; i < form.registersOf(role) * parts; ++i)
        ASSERT_EQ(elementAt(form, role, i / parts, lane, i % parts), place(lane / 4, lane % 4, i)) << rest;
    }
  };
  using U = uint32_t;
  const char* half = "m16n8k16.row.col.f32.f16.f16.f32";
  expect(half, A,
         [](U g, U t, U i) { return MatrixIndex{g + (i & 2) * 4, t * 2 + (i & 1) + (i < 4 ? 0 : 8)}; });
  expect(half, B, [](U g, U t, U i) { return MatrixIndex{t * 2 + (i & 1) + (i < 2 ? 0 : 8), g}; });
  expect(half, C, [](U g, U t, U i) { return MatrixIndex{g + (i < 2 ? 0 : 8), t * 2 + (i & 1)}; });
  const char* byte = "m16n8k32.row.col.s32.s8.s8.s32";
  expect(byte, A,
         [](U g, U t, U i) { return MatrixIndex{g + (i & 4) * 2, t * 4 + (i & 3) + (i < 8 ? 0 : 16)}; });
  expect(byte, B, [](U g, U t, U i) { return MatrixIndex{t * 4 + (i & 3) + (i < 4 ? 0 : 16), g}; });
  const char* word = "m16n8k8.row.col.f32.tf32.tf32.f32";
  expect(word, A, [](U g, U t, U i) { return MatrixIndex{g + i % 2 * 8, t + (i < 2 ? 0 : 4)}; });
  expect(word, B, [](U g, U t, U i) { return MatrixIndex{t + 4 * i, g}; });
  expect("m8n8k4.col.col.f16.f16.f16.f16", A,
         [](U g, U t, U i) { return MatrixIndex{i + (g < 4 ? 0 : 4), t}; });
}

std::vector<std::byte> randomBytes(size_t count) {
  std::minstd_rand random(count);
  std::vector<std::byte> bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() >> 8);
  return bytes;
}

uint64_t bitsIn(const std::vector<std::byte>& memory, size_t bit, uint32_t bits) {
  uint64_t word = 0;
  std::memcpy(&word, &memory.at(bit / 8), (bits + 7) / 8);
  return word >> bit % 8 & ~uint64_t{0} >> (64 - bits);
}

TEST(Fragment, WmmaLoadsAndStoresEachElementInItsPlace) {
  for (const auto& [role, rest] : std::vector<std::pair<std::string, std::string>>{{"a", "row.m16n16k16.f16"},
                                                                                   {"a", "col.m32n8k16.bf16"},
                                                                                   {"a", "col.m8n32k16.s8"},
                                                                                   {"a", "row.m8n8k32.s4"},
                                                                                   {"b", "row.m8n32k16.f16"},
                                                                                   {"b", "col.m32n8k16.f16"},
                                                                                   {"b", "row.m16n16k8.tf32"},
                                                                                   {"b", "col.m8n8k128.b1"},
                                                                                   {"c", "col.m32n8k16.f16"},
                                                                                   {"c", "row.m8n32k16.f32"},
                                                                                   {"c", "col.m8n8k4.f64"}}) {
    const MatrixForm form = formOf("wmma.load." + role, rest);
    const WmmaRuns runs = runsOf(form);
    const std::vector<std::byte> memory = randomBytes(runs.count * runs.bytes);
    Registers loaded(form, form.role);
    loadFragment(form, loaded.pointers, memory.data());
    loaded.forEach([&](uint32_t, uint32_t row, uint32_t column, uint32_t reg, uint32_t bit) {
      if (form.transposes) std::swap(row, column);
      const uint32_t bits = bitsOf(form.a);
      ASSERT_EQ(loaded.bitsAt(reg, bit), bitsIn(memory, row * runs.bytes * 8 + column * bits, bits)) << rest;
    });
    std::vector<std::byte> stored(memory.size());
    storeFragment(form, loaded.pointers, stored.data());
    EXPECT_EQ(stored, memory) << rest;
  }
}

TEST(Fragment, ATransposedStoreIsAMoveAndThenAStore) {
  const std::vector<std::byte> memory = randomBytes(128);
  const std::array<uint32_t, 8> rows = {32, 0, 112, 16, 48, 96, 64, 80};
  std::array<uint16_t, 64> halves;
  const std::array<void*, 1> reg = {halves.data()};
  loadMatrices(reg, memory.data(), rows, false);
  transposeMatrix(reg[0], reg[0]);
  EXPECT_EQ(halves[8 * 5 + 2], bitsIn(memory, (rows[2] + 2 * 5) * 8, 16));
  std::vector<std::byte> stored(memory.size());
  storeMatrices(reg, stored.data(), rows, true);
  EXPECT_EQ(stored, memory);
}

// The offsets are the canonical layouts of the PTX manual.
RC_GTEST_PROP(MatrixDescriptor, EachElementComesFromItsCanonicalPlace, (bool isA, bool isTransposed)) {
  const auto below = [](uint32_t end) { return *rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, end)); };
  static const std::vector<std::byte> memory = randomBytes(1 << 16);
  const MatrixDescriptor at = {below(64) * 16, below(64) * 16, below(64) * 16, 0,
                               *rc::gen::element(0U, 32U, 64U, 128U)};
  const uint32_t warp = below(4);
  const MatrixForm form = formOf(
      "wgmma.mma_async", fmt::format("m64n72k16.f32.f16.f16 d, a, b, p, 1, 1, {0:d}, {0:d}", isTransposed));
  std::vector<uint32_t> rows;
  operandRows(form, isA ? A : B, MatrixDescriptor::decode(at.encode()), warp, rows);
  Registers loaded(form, isA ? A : B);
  loadMatrices(loaded.pointers, memory.data(), rows, isTransposed);
  bool agrees = true;
  loaded.forEach([&](uint32_t, uint32_t row, uint32_t column, uint32_t reg, uint32_t bit) {
    const uint32_t mn = isA ? 16 * warp + row : column;
    const uint32_t k = isA ? column : row;
    const uint32_t width = at.swizzle;
    uint32_t offset = mn / 8 * at.strideOffset + k / 8 * at.leadingOffset +
                      (isTransposed ? k % 8 * 16 + mn % 8 * 2 : mn % 8 * 16 + k % 8 * 2);
    if (width != 0) {
      offset = isTransposed ? 2 * mn % width + 2 * mn / width * at.leadingOffset + k % 8 * width +
                                  k / 8 * at.strideOffset
                            : mn % 8 * width + mn / 8 * at.strideOffset + 2 * k;
    }
    agrees = agrees &&
             loaded.bitsAt(reg, bit) == bitsIn(memory, 8 * pattern::swizzle(at.start + offset, width), 16);
  });
  RC_ASSERT(agrees);
}

TEST(MatrixDescriptor, ABaseOffsetMovesThePattern) {
  EXPECT_EQ((MatrixDescriptor{.start = 1024, .strideOffset = 2048, .swizzle = 128}.encode()),
            0x4000'0080'0000'0040);
  const MatrixForm form = formOf("wgmma.mma_async", "m64n8k8.f32.tf32.tf32 d, a, b, p, 1, 1");
  std::vector<uint32_t> rows;
  operandRows(form, B, MatrixDescriptor::decode(0x4000'0000'0000'0008), 0, rows);
  EXPECT_THAT(std::span(rows).first(2), testing::ElementsAre(144, 288));
  operandRows(form, B, MatrixDescriptor::decode(0x4002'0000'0000'0008), 0, rows);
  EXPECT_THAT(std::span(rows).first(2), testing::ElementsAre(128, 272));
}

TEST(MatrixForm, RefusesWhatPtxLacks) {
  for (const auto& [opcode, rest, message] : std::vector<std::array<std::string, 3>>{
           {"mma", "m16n8k32.row.col.f32.f16.f16.f32", "its shapes for .f16 are .m8n8k4 .m16n8k8 .m16n8k16"},
           {"mma", "m16n8k16.row.row.f32.f16.f16.f32", "only .row.col"},
           {"mma", "m16n8k16.row.col.f32.f16.bf16.f32", ".f16 cannot be multiplied by .bf16"},
           {"mma", "m16n8k16.row.col.f16.bf16.bf16.f16", "cannot be summed in .f16"},
           {"mma", "m16n8k16.row.col.f32.f16.f16", "a type for C"},
           {"mma", "m16n8k16.row.col.satfinite.f32.f16.f16.f32", "no .satfinite"},
           {"wmma.load.a", "row.m16n16k16.f32", "no form for .f32"},
           {"wmma.store.c", "row.m16n16k16.f32", "it needs .d"},
           {"ldmatrix", "m8n8.x3.b16", ".x1 or .x2 or .x4"},
           {"wgmma.mma_async", "m64n264k16.f32.f16.f16 d, a, b, p, 1, 1, 0, 0", "multiple of 8 up to 256"},
           {"wgmma.mma_async", "m64n8k8.f32.tf32.tf32 d, a, b, p, 1, 1, 0, 1", "8 operands where it takes 6"},
           {"wgmma.mma_async", "m64n8k8.f32.tf32.tf32 d, a, b, p, 2, 1", "operand 5 must be 1 or -1"}}) {
    EXPECT_THAT([&] { formOf(opcode, rest); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
  EXPECT_THROW(formOf("mma.sp", "m16n8k32.row.col.f32.f16.f16.f32"), Unsupported);
}

}  // namespace
}  // namespace tilegauge::ptx
