#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "compiler-bridge/aie/amdaie/workgroup.h"
#include "compiler-bridge/compile.h"

// The pipeline `pack-peel-4-level-tiling`.
namespace tilegauge::compiler {

/// A batch of matrices in the host's memory, from `place.offset`. A stride of 0 is a broadcast.
struct Matrix {
  /// Without a buffer, only `place.element` and which strides are 0 count: the matrix has yet to be made.
  Place place;
  int64_t batchStride = 0;
  int64_t rowStride = 0;
  int64_t columnStride = 0;
};

/// result = finish(start + lhs x rhs), summed in i32 or f32.
struct Product {
  /// Builds scalar code for one element, from that element of each extra. It reads no memory.
  using Start = std::function<Value(Builder&, ValueRange extras)>;
  using Finish = std::function<Value(Builder&, Value sum, ValueRange extras)>;

  static constexpr size_t kLhs = 0;
  static constexpr size_t kRhs = 1;
  static constexpr size_t kResult = 2;
  static constexpr size_t kFirstExtra = 3;

  int64_t batch = 1;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  /// The two operands, of one type; the result; and any extras, which are m x n like it: a bias, an initial
  /// C. The result overlaps none of the others. Every element type fills its bytes.
  std::vector<Matrix> matrices;
  /// Whether each operand is an unsigned integer.
  std::array<bool, 2> isUnsigned{};
  /// Null for zero.
  Start start;
  /// Null for the sum itself.
  Finish finish;
};

/// How a product is spread over the array. Pairs are along m and along n.
struct ProductTiling {
  /// The matrix instruction's m, n and k.
  std::array<int64_t, 3> instruction{};
  /// Level 3: a core's m, n and k.
  std::array<int64_t, 3> core{};
  /// The left operand's tile comes in this many slices along m. With fewer of its rows in L1, k can be
  /// longer.
  int64_t slices = 1;
  /// Level 2: how much of k a memory tile holds. It is a whole number of a core's trips.
  int64_t depth = 0;
  /// Level 1: the rows and columns of cores, which make one pass of the array.
  std::array<int64_t, 2> cores{};
  /// Level 0: the passes that make one block. An operand that several of them use stays in L2.
  std::array<int64_t, 2> passes{};
  /// How many rows or columns of cores get their operand through one shim, for longer runs in DRAM.
  std::array<int64_t, 2> group{};
  /// The copies in L1 of each operand's tile, and of the result's.
  int64_t stages = 2;
  int64_t resultStages = 1;
};

struct ProductPlan {
  ProductTiling tiling;
  /// With padding.
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  /// For each matrix that the DMAs cannot take as it lies: the batch, rows and columns of a dense copy in
  /// row-major order, padded with zeros, that must stand in for it.
  std::vector<std::optional<std::array<int64_t, 3>>> copies;
  /// For each matrix, or its copy: the strides of the batch, the rows and the columns.
  std::vector<std::array<int64_t, 3>> strides;
};

/// Throws InputError at `call` for choices that make no sense on an AIE array, and Unsupported for those that
/// are not built.
void checkAieChoices(const Choices& choices, const Location& call);

/// The fastest plan by a model of the machine, copies included. Empty if the matrix unit cannot multiply the
/// type, or no tile fits. Throws InputError at `call` if the chosen tile sizes do not fit.
std::optional<ProductPlan> planProduct(const Product& product, const aie::Spec& spec, const Choices& choices,
                                       const Location& call);

/// `product` is the one that was planned, with the places of the copies. Its strides are not read.
ArrayProgram buildProduct(const Product& product, const ProductPlan& plan, const std::string& name,
                          mlir::Location location, const aie::Spec& spec, const Buffers& buffers);

}  // namespace tilegauge::compiler
