#include "compiler-bridge/tensor/probe.h"

namespace tilegauge::compiler {

Probe::Probe(mlir::Location location, const ValueSet& stored)
    : scratch_(mlir::ModuleOp::create(location)),
      builder_(location),
      elements_(builder_, stored, [this](Value value, const Index& position, const Guard&) {
        accesses_.push_back({value, position});
        return anything(elementOf(value));
      }) {
  builder_.setInsertionPointToEnd(scratch_->getBody());
}

Value Probe::anything(Type type) { return scratch_->getBody()->addArgument(type, builder_.getLoc()); }

Index Probe::unknown(int64_t extent) { return builder_.variable(anything(builder_.getI64Type()), extent); }

Indices Probe::unknowns(ArrayRef<int64_t> extents) {
  Indices point;
  for (const int64_t extent : extents) point.push_back(unknown(extent));
  return point;
}

const Probe::Access* Probe::dominant() const {
  const auto bytes = [](const Access& access) {
    return sizeOf(access.stored) * bytesOf(elementOf(access.stored));
  };
  return accesses_.empty() ? nullptr : &*std::ranges::max_element(accesses_, {}, bytes);
}

Contiguity contiguityOf(linalg::LinalgOp op, ValueRange payloadValues, const ValueSet& stored) {
  Probe probe(op.getLoc(), stored);
  const Indices point = probe.unknowns(op.getStaticLoopRanges());
  mlir::IRMapping known;
  for (const Value output : op.getRegionOutputArgs()) known.map(output, probe.anything(output.getType()));
  probe.elements().inPayload(op, point, std::move(known), payloadValues);
  const Probe::Access* access = probe.dominant();
  if (!access) return {};
  Contiguity found{std::nullopt, bytesOf(elementOf(access->stored))};
  for (const auto& [loop, coordinate] : llvm::enumerate(point)) {
    // A convolution's input is contiguous along both a row and its window. The longer run counts.
    if (std::abs(access->position.strideOf(coordinate)) != 1) continue;
    if (!found.loop || coordinate.max() > point[*found.loop].max()) found.loop = loop;
  }
  return found;
}

}  // namespace tilegauge::compiler
