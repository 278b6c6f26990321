#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isa/aie/kernels/stock.h"
#include "isa/numeric/half.h"
#include "isa/numeric/tile_product.h"

// Matrix products, in the layouts of mlir-aie's aie_kernels and iree-amd-aie's microkernels.
namespace tilegauge::aie::stock {
namespace {

using enum Access::Kind;
using numeric::Rounding;
using numeric::TileProduct;
using Axes = std::vector<TileProduct::Axis>;
using Operands = std::span<const Operand>;
/// m, k and n.
using Sizes = std::array<int64_t, 3>;

constexpr int64_t kMostElements = int64_t{1} << 24;
constexpr int64_t kBfp16Block = 8;

TileProduct::Type productTypeOf(ElementType type) {
  switch (type) {
    case ElementType::I8: return TileProduct::Type::I8;
    case ElementType::U8: return TileProduct::Type::U8;
    case ElementType::I16: return TileProduct::Type::I16;
    case ElementType::U16: return TileProduct::Type::U16;
    case ElementType::F16: return TileProduct::Type::F16;
    case ElementType::BF16: return TileProduct::Type::BF16;
    case ElementType::F32: return TileProduct::Type::F32;
    default: return TileProduct::Type::I32;
  }
}

/// The strides of a matrix that lies as tiles of r x s.
struct Tiling {
  enum class Order { Rows, Columns };

  int64_t tileRow = 0;
  int64_t tileColumn = 0;
  int64_t row = 0;
  int64_t column = 0;

  Tiling(int64_t rows, int64_t columns, int64_t r, int64_t s, Order tiles, Order inside)
      : tileRow(tiles == Order::Rows ? r * columns : r * s),
        tileColumn(tiles == Order::Rows ? r * s : s * rows),
        row(inside == Order::Rows ? s : 1),
        column(inside == Order::Rows ? 1 : r) {}
};

struct Layout {
  Sizes sizes;
  Sizes tile;
  /// For A, B and C.
  std::array<Tiling::Order, 3> tiles{};
  std::array<Tiling::Order, 3> inside{};

  Axes axes() const {
    const auto [m, k, n] = sizes;
    const auto [r, s, t] = tile;
    if (std::max({m * k, k * n, m * n}) > kMostElements) throw Misfit("has operands that fit no tile");
    if (r * s * t == 0 || m % r != 0 || k % s != 0 || n % t != 0) {
      throw Misfit(
          fmt::format("needs sizes that are whole tiles of {}, and they are {}; 'mmul' gives another tile",
                      fmt::join(tile, "x"), fmt::join(sizes, "x")));
    }
    const Tiling a(m, k, r, s, tiles[0], inside[0]);
    const Tiling b(k, n, s, t, tiles[1], inside[1]);
    const Tiling c(m, n, r, t, tiles[2], inside[2]);
    return {{m / r, a.tileRow, 0, c.tileRow},       {r, a.row, 0, c.row},
            {n / t, 0, b.tileColumn, c.tileColumn}, {t, 0, b.column, c.column},
            {k / s, a.tileColumn, b.tileRow, 0},    {s, a.column, b.row, 0}};
  }
};

/// `stride` is 2 where an element offset follows each pointer.
Definition product(const ProductWork& work, const Axes& axes, std::string assumption, size_t stride = 1) {
  if (isFloat(work.operands) != isFloat(work.result)) throw Misfit("does not mix integers and floats");
  const TileProduct::Type operands = productTypeOf(work.operands);
  return {std::move(assumption),
          [=](Arguments arguments) {
            Plan plan{{{Read, 0, work.operands, work.m * work.k},
                       {Read, stride, work.operands, work.k * work.n},
                       {Update, 2 * stride, work.result, work.m * work.n}},
                      work};
            for (Access& access : plan.accesses) {
              if (stride == 2) access.offset = static_cast<uint32_t>(arguments[access.parameter + 1].scalar);
            }
            return plan;
          },
          [product = TileProduct(operands, operands, productTypeOf(work.result), axes)](
              Operands all, Arguments, Rounding& rounding) {
            product.propagate(all[0].marks, all[1].marks, all[2].marks, core::kComputed);
            product.accumulate(all[0].bytes, all[1].bytes, all[2].bytes, rounding);
          }};
}

double toInteger(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return std::nearbyint(value);
    case Rounding::NearestAway: return std::round(value);
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: break;
  }
  return std::ceil(value);
}

/// Each 8 values that are `stride` apart share the largest one's exponent, and keep 7 bits below it.
std::vector<numeric::BF16> throughBfp16(const Operand& operand, int64_t stride, Rounding rounding) {
  constexpr int kMantissaBits = 7;
  constexpr float kLimit = 1 << kMantissaBits;
  std::vector<numeric::BF16> values(operand.elements);
  std::memcpy(values.data(), operand.bytes, operand.size());
  for (int64_t block = 0; block < operand.elements / kBfp16Block; ++block) {
    numeric::BF16* first = &values[block / stride * stride * kBfp16Block + block % stride];
    float largest = 0;
    for (int64_t i = 0; i < kBfp16Block; ++i)
      largest = std::max(largest, std::abs(first[i * stride].value()));
    if (largest == 0 || !std::isfinite(largest)) continue;
    const double unit = std::ldexp(1.0, std::ilogb(largest) + 1 - kMantissaBits);
    for (int64_t i = 0; i < kBfp16Block; ++i) {
      const double units = toInteger(first[i * stride].value() / unit, rounding);
      first[i * stride] =
          numeric::BF16::nearest(static_cast<float>(std::min<double>(units, kLimit - 1) * unit));
    }
  }
  return values;
}

/// `rowStride` is that of B inside a tile: blocks run along k.
void addBfp16(Definition& definition, int64_t rowStride) {
  definition.run = [=, run = definition.run](Operands all, Arguments arguments, Rounding& rounding) {
    std::vector<numeric::BF16> a = throughBfp16(all[0], 1, rounding);
    std::vector<numeric::BF16> b = throughBfp16(all[1], rowStride, rounding);
    std::array operands = {all[0], all[1], all[2]};
    operands[0].bytes = reinterpret_cast<std::byte*>(a.data());
    operands[1].bytes = reinterpret_cast<std::byte*>(b.data());
    run(operands, arguments, rounding);
  };
}

Sizes sizesOf(const Request& request, ElementType operands, ElementType result) {
  const int64_t a = request.elementsOf(0, operands);
  const int64_t b = request.elementsOf(1, operands);
  const int64_t c = request.elementsOf(2, result);
  if (const auto sizes = productSizes(a, b, c)) return *sizes;
  throw Misfit(fmt::format("needs m x k, k x n and m x n elements, and has {}, {} and {}", a, b, c));
}

Sizes instructionOf(const Request& request, ElementType operands) {
  if (request.settings.mmul) return *request.settings.mmul;
  if (request.settings.bfp16) return {kBfp16Block, kBfp16Block, kBfp16Block};
  if (const auto shape = request.target.instructionOf(operands)) return *shape;
  throw Misfit(fmt::format("has no matrix instruction for {}; 'mmul' gives its tile", nameOf(operands)));
}

Definition matmul(const Request& request) {
  request.expect("mmm");
  const KernelSettings& settings = request.settings;
  const bool isTiled = !request.groups[1].matched;
  const ElementType operands = request.namedType(2);
  const ElementType result = request.namedType(3);
  const Sizes sizes = sizesOf(request, operands, result);
  Layout layout{sizes, isTiled ? instructionOf(request, operands) : Sizes{1, 1, 1}};
  if (settings.bColumnMajor) layout.tiles[1] = layout.inside[1] = Tiling::Order::Columns;
  if (settings.cColumnMajor) layout.tiles[2] = layout.inside[2] = Tiling::Order::Columns;
  if (settings.bfp16 && (operands != ElementType::BF16 || layout.tile[1] != kBfp16Block))
    throw Misfit("goes through bfp16 only for bf16, in tiles that are 8 deep");
  const auto order = [](bool isColumnMajor) { return isColumnMajor ? "column" : "row"; };
  Definition definition =
      product({sizes[0], sizes[1], sizes[2], operands, result, isTiled, layout.tile}, layout.axes(),
              fmt::format("m x k x n of {}{}, {}-major B, {}-major C{}", fmt::join(sizes, "x"),
                          isTiled ? fmt::format(" in tiles of {}", fmt::join(layout.tile, "x")) : "",
                          order(settings.bColumnMajor), order(settings.cColumnMajor),
                          settings.bfp16 ? ", through bfp16" : ""));
  if (settings.bfp16) addBfp16(definition, settings.bColumnMajor ? 1 : layout.tile[2]);
  return definition;
}

Axes columnsOfTiles(const Sizes& sizes, const Sizes& tile) {
  return Layout{sizes, tile, {Tiling::Order::Columns, Tiling::Order::Columns, Tiling::Order::Columns}}.axes();
}

/// The name counts tiles, and gives the size of one.
Definition matmulOfTiles(const Request& request) {
  request.expect("mmm");
  const Sizes tile = request.sizes(4);
  Sizes sizes = request.sizes(1);
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] *= tile[i];
  return product({sizes[0], sizes[1], sizes[2], request.namedType(7), request.namedType(8), false},
                 columnsOfTiles(sizes, tile), "tiles in column-major order");
}

Definition microkernel(const Request& request) {
  request.expect("mimimi");
  const auto [m, n, k] = request.sizes(4);
  if (request.groups[1] != request.groups[2]) throw Misfit("has operands of one type");
  return product({m, k, n, request.namedType(1), request.namedType(3)},
                 columnsOfTiles({m, k, n}, request.sizes(7)), "tiles in column-major order", 2);
}

Definition matvec(const Request& request) {
  request.expect("mmm");
  const ElementType operands = request.namedType(2);
  const ElementType result = request.namedType(3);
  const int64_t k = request.elementsOf(1, operands);
  const int64_t m = request.elementsOf(2, result);
  if (request.elementsOf(0, operands) != m * k) throw Misfit("needs m x k, k and m elements");
  if (request.groups[1] == "scalar")
    return product({m, k, 1, operands, result, false}, Layout{{m, k, 1}, {1, 1, 1}}.axes(), "row-major A");
  const auto word = static_cast<int64_t>(sizeof(uint32_t) / bytesOf(operands));
  Definition definition = product({m, k, 1, operands, result}, columnsOfTiles({m, k, 1}, {1, word, 1}),
                                  "A transposed in 32-bit words");
  // One column cannot fill the matrix unit, so this is a loop of vector multiply-adds.
  definition.plan = [=, plan = definition.plan](Arguments arguments) {
    return Plan{plan(arguments).accesses, LoopWork{static_cast<uint64_t>(m * k), operands, 1, 0, 1, 1}};
  };
  return definition;
}

/// A 1x1 convolution of one row. Channels lie in groups of 8: [group][x][8] and [out group][in group][8][8].
Definition pointwiseConvolution(const Request& request) {
  request.expect("mmmiiii");
  constexpr int64_t kGroup = 8;
  const auto sizesOf = [](Arguments arguments) -> Sizes {
    const auto count = [&](size_t i) {
      return std::clamp<int64_t>(static_cast<int32_t>(arguments[i].scalar), 0, kMostElements);
    };
    return {count(3), count(4) / kGroup * kGroup, count(5) / kGroup * kGroup};
  };
  return {"the vector build, which rounds ties away from zero and saturates",
          [=](Arguments arguments) -> Plan {
            const auto [m, k, n] = sizesOf(arguments);
            constexpr ElementType kType = ElementType::I8;
            return {{{Read, 0, kType, m * k}, {Read, 1, kType, k * n}, {Write, 2, kType, m * n}},
                    ProductWork{m, k, n, kType, kType}};
          },
          [=](Operands all, Arguments arguments, Rounding& rounding) {
            if (all[2].elements == 0) return;
            const TileProduct product(TileProduct::Type::I8, TileProduct::Type::I8, TileProduct::Type::I32,
                                      columnsOfTiles(sizesOf(arguments), {1, kGroup, kGroup}));
            std::vector<int32_t> sums(all[2].elements);
            std::vector<uint8_t> marks(sums.size() * sizeof(int32_t));
            product.accumulate(all[0].bytes, all[1].bytes, reinterpret_cast<std::byte*>(sums.data()));
            product.propagate(all[0].marks, all[1].marks, marks.data(), core::kComputed);
            // The kernel leaves the core in this mode.
            rounding = Rounding::NearestAway;
            const auto shift = static_cast<int>(std::clamp<int64_t>(arguments[6].scalar, -32, 64));
            for (int64_t i = 0; i < all[2].elements; ++i) {
              all[2].set(i, std::clamp<double>(std::round(std::ldexp(sums[i], -shift)), INT8_MIN, INT8_MAX),
                         rounding);
              all[2].mark(i, marks[i * sizeof(int32_t)] != 0);
            }
          }};
}

}  // namespace

std::span<const Entry> productKernels() {
  static constexpr auto kEntries = std::to_array<Entry>({
      {R"(matmul_(scalar_)?([a-z]+\d+)_([a-z]+\d+))", "matmul_bf16_f32", matmul},
      {R"(matmul_scalar_(\d{1,3})x(\d{1,3})x(\d{1,3})_(\d{1,3})x(\d{1,3})x(\d{1,3})_([a-z]+\d+)_([a-z]+\d+))",
       "matmul_scalar_2x2x2_4x8x4_i32_i32", matmulOfTiles},
      {R"(matmul_([a-z]+\d+)_([a-z]+\d+)_([a-z]+\d+)_(\d{1,5})x(\d{1,5})x(\d{1,5})_(\d{1,3})x(\d{1,3})x(\d{1,3}))",
       "matmul_bf16_bf16_f32_32x32x32_4x8x4", microkernel},
      {R"(matvec_(scalar|vectorized)_([a-z]+\d+)_([a-z]+\d+))", "matvec_vectorized_i16_i32", matvec},
      {"conv2dk1_i8", "conv2dk1_i8", pointwiseConvolution},
  });
  return kEntries;
}

}  // namespace tilegauge::aie::stock
