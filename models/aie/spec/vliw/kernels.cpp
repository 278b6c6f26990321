// The time of tile products and of streaming loops. What does not use the matrix unit is written as a
// program, and costs what any program would.

#include <algorithm>
#include <cmath>

#include "isa/core/builder.h"
#include "isa/core/interpreter.h"
#include "models/aie/spec/vliw/demand.h"
#include "models/aie/spec/vliw/timing.h"

namespace tilegauge::aie {
namespace {

using core::Operation;
using core::Value;
using vliw::divideUp;
using Axis = numeric::TileProduct::Axis;
using Layout = ProductShape::Layout;

/// Of the vectors in a loop over rows, as in the stock kernels.
constexpr int64_t kLanes = 32;
constexpr int64_t kAnySize = int64_t{1} << 48;

/// A program of loops over memories that hold nothing.
class Draft {
 public:
  core::Access access(Value memory, ElementType type, Value index, int64_t lanes, bool mayAlias = false) {
    core::Access access{.element = core::Type::of(type),
                        .memory = memory.first,
                        .offset = b.constant(0).first,
                        .mayAlias = mayAlias};
    access.dimensions.push_back({index.first, b.constant(kAnySize).first, b.constant(1).first});
    if (lanes > 1) access.axes.push_back({lanes, {1}});
    return access;
  }

  void repeat(int64_t trips, const std::function<void(Value)>& body) {
    if (trips == 1) return body(b.constant(0));
    b.loop(b.constant(0), b.constant(trips), b.constant(1), body);
  }

  /// Every loop is taken to run for the trips that it was given.
  uint64_t cycles(const Spec& spec) && {
    const core::Program program = std::move(b).finish();
    const core::Costs costs = costsOf(spec, program);
    uint64_t cycles = 0;
    std::vector<uint64_t> executions{1};
    for (size_t block = 0; block < program.blocks.size(); ++block) {
      const core::Instruction& last = program.blocks[block].back();
      cycles += executions.back() * costs.blocks[block];
      if (last.opcode == core::Opcode::Next) executions.pop_back();
      if (last.opcode != core::Opcode::Loop) continue;
      cycles += executions.back() * costs.loops[last.detail];
      executions.push_back(executions.back() * program.registers[last.operands[1].first]);
    }
    return cycles;
  }

  core::Builder b;
};

/// The kernel holds a square block of C in its accumulators for the whole of k. Between blocks it stores one,
/// and waits for the loads of the next.
uint64_t packedCycles(const VliwSpec& vliw, const MatrixSpec& matrix, const ProductShape& product) {
  const auto padded = [&](int64_t size, size_t i) {
    return divideUp(size, matrix.shape[i]) * matrix.shape[i];
  };
  const int64_t m = padded(product.m, 0);
  const int64_t k = padded(product.k, 1);
  const int64_t n = padded(product.n, 2);
  const auto accumulators = divideUp(vliw.accumulatorBytes, std::max<int64_t>(bytesOf(product.result), 4));
  const auto side = static_cast<int64_t>(std::sqrt(accumulators));
  const int64_t operandBytes =
      k * (m * divideUp(n, side) + n * divideUp(m, side)) * bytesOf(product.operands);
  const int64_t resultBytes = m * n * bytesOf(product.result);
  const auto multiplying =
      static_cast<int64_t>(std::ceil(static_cast<double>(m * k * n) / matrix.macsPerCycle));
  return std::max(multiplying, divideUp(operandBytes, vliw.loadSlots * vliw.loadBytes)) +
         divideUp(resultBytes, vliw.loadBytes) + divideUp(resultBytes, vliw.storeBytes) +
         divideUp(m * n, accumulators) * vliw.loadLatency + vliw.macLatency;
}

uint64_t loopCycles(const Spec& spec, const ProductShape& product) {
  const int64_t columns = product.layout == Layout::Rows ? std::min(product.n, kLanes) : 1;
  const int64_t depth = product.layout == Layout::Dots ? std::min(product.k, kLanes) : 1;
  const bool isReal = isFloat(product.operands);
  const core::Type sum = isReal ? core::kF32 : core::Type::of(product.result);
  const Operation widen = isReal ? Operation::ConvertF : Operation::Resize;
  const Operation add = isReal ? Operation::AddF : Operation::Add;
  Draft draft;
  core::Builder& b = draft.b;
  const std::array memories{b.addMemory("A"), b.addMemory("B"), b.addMemory("C")};
  draft.repeat(product.m * divideUp(product.n, columns), [&](Value place) {
    const core::Access c = draft.access(memories[2], product.result, place, columns);
    const core::Variable total{b.allocate(sum, columns * depth)};
    b.write(total, b.broadcast(b.convert(widen, b.load(c), sum), columns * depth));
    draft.repeat(divideUp(product.k, depth), [&](Value k) {
      const Value x = b.convert(widen, b.load(draft.access(memories[0], product.operands, k, depth)), sum);
      const Value y =
          b.convert(widen, b.load(draft.access(memories[1], product.operands, k, columns * depth)), sum);
      b.write(total,
              b.compute(add, total.registers, b.compute(isReal ? Operation::MulF : Operation::Mul, x, y)));
    });
    const Value result = depth > 1 ? b.reduce(add, b.constant(0, sum), total.registers) : total.registers;
    b.store(c, b.convert(widen, result, c.element));
  });
  return std::move(draft).cycles(spec);
}

bool isRow(const Axis& axis) { return axis.c != 0 && axis.b == 0; }
bool isColumn(const Axis& axis) { return axis.c != 0 && axis.a == 0 && axis.b != 0; }
bool isDepth(const Axis& axis) { return axis.c == 0; }

/// Whether the innermost elements of each operand are one of the instruction's tiles, or its transpose.
bool isPacked(std::span<const Axis> axes, const MatrixSpec& matrix) {
  const auto [r, s, t] = matrix.shape;
  const auto isTile = [](int64_t rowStride, int64_t columnStride, int64_t rows, int64_t columns) {
    return (rowStride == columns && columnStride == 1) || (rowStride == 1 && columnStride == rows);
  };
  for (const Axis& m : axes) {
    for (const Axis& k : axes) {
      for (const Axis& n : axes) {
        if (isRow(m) && isDepth(k) && isColumn(n) && m.size % r == 0 && k.size % s == 0 && n.size % t == 0 &&
            isTile(m.a, k.a, r, s) && isTile(k.b, n.b, s, t) && isTile(m.c, n.c, r, t)) {
          return true;
        }
      }
    }
  }
  return false;
}

/// Of one batch, with the best of the layouts that the axes have.
ProductShape shapeOf(const Spec& spec, const core::Product& product, std::span<const Axis> axes) {
  ProductShape shape{
      .operands = product.operandType(), .result = product.resultType(), .layout = Layout::Scalar};
  for (const Axis& axis : axes) {
    if (isRow(axis)) shape.m *= axis.size;
    if (isColumn(axis)) shape.n *= axis.size;
    if (isDepth(axis)) shape.k *= axis.size;
  }
  const auto matrix = spec.matrixOf(shape.operands);
  const auto row =
      std::ranges::find_if(axes, [](const Axis& x) { return isColumn(x) && x.b == 1 && x.c == 1; });
  if (matrix && isPacked(axes, *matrix)) {
    shape.layout = Layout::Packed;
  } else if (row != axes.end()) {
    shape.m *= shape.n / row->size;
    shape.n = row->size;
    shape.layout = Layout::Rows;
  } else if (std::ranges::any_of(axes, [](const Axis& x) { return isDepth(x) && x.a == 1 && x.b == 1; })) {
    shape.layout = Layout::Dots;
  }
  return shape;
}

}  // namespace

uint64_t productCycles(const Spec& spec, const ProductShape& product) {
  if (product.m <= 0 || product.k <= 0 || product.n <= 0) return 0;
  if (product.layout != Layout::Packed) return loopCycles(spec, product);
  if (const auto matrix = product.bfp16 && spec.bfp16 ? spec.bfp16 : spec.matrixOf(product.operands)) {
    return packedCycles(spec.vliw, *matrix, product);
  }
  ProductShape rows = product;
  rows.layout = Layout::Rows;
  return loopCycles(spec, rows);
}

uint64_t streamCycles(const Spec& spec, const StreamShape& stream) {
  if (stream.elements <= 0) return 0;
  const int64_t lanes =
      stream.isVector ? std::max<int64_t>(kLanes, spec.vliw.vectorBytes / bytesOf(stream.type)) : 1;
  Draft draft;
  core::Builder& b = draft.b;
  const core::Variable total{b.allocate(core::Type::of(stream.type), lanes)};
  draft.repeat(divideUp(stream.elements, lanes), [&](Value index) {
    const auto access = [&] {
      return draft.access(b.addMemory(""), stream.type, index, lanes, stream.mayAlias);
    };
    std::vector<Value> inputs;
    inputs.reserve(stream.inputs + 1);
    for (int32_t i = 0; i < stream.inputs; ++i) inputs.push_back(b.load(access()));
    inputs.push_back(total.registers);
    Value value = inputs[0];
    for (size_t i = 0; i < stream.operations.size(); ++i) {
      const Operation operation = stream.operations[i];
      const Value other = inputs[std::min(i + 1, inputs.size() - 1)];
      value = b.compute(operation, value, other, operation == Operation::Fma ? other : Value{});
    }
    for (int32_t i = 0; i < stream.outputs; ++i) b.store(access(), value);
    if (stream.outputs == 0) b.write(total, value);
  });
  if (stream.outputs == 0 && !stream.operations.empty()) {
    const Value sum = b.reduce(stream.operations.back(), total.registers.slice(0), total.registers);
    b.store(draft.access(b.addMemory(""), stream.type, b.constant(0), 1), sum);
  }
  return std::move(draft).cycles(spec);
}

vliw::Demand vliw::demandOf(const Spec& spec, const core::Product& product) {
  std::vector<Axis> exchanged = product.axes;
  for (Axis& axis : exchanged) std::swap(axis.a, axis.b);
  const auto matrix = spec.matrixOf(product.operandType());
  uint64_t fewest = UINT64_MAX;
  for (const auto& axes : {product.axes, exchanged}) {
    const ProductShape shape = shapeOf(spec, product, axes);
    const uint64_t batches = product.macs() / (shape.m * shape.k * shape.n);
    if (product.accesses || !matrix) {
      fewest = std::min(fewest, batches * productCycles(spec, shape));
      continue;
    }
    // In registers, each instruction takes its time however little of its tile is filled.
    const auto [r, s, t] = matrix->shape;
    const auto tiles = batches * divideUp(shape.m, r) * divideUp(shape.k, s) * divideUp(shape.n, t);
    fewest =
        std::min<uint64_t>(fewest, std::ceil(static_cast<double>(tiles * r * s * t) / matrix->macsPerCycle));
  }
  if (product.accesses || !matrix) return Demand::routine(fewest);
  return Demand::on(kMatrix, fewest, spec.vliw.macLatency);
}

}  // namespace tilegauge::aie
