#include <fmt/format.h>
#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Dialect/Affine/Transforms/Transforms.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Rewrite/PatternApplicator.h>

#include "compiler-bridge/core/lowering.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace cores {
namespace {

constexpr int64_t kMaxLanes = 1 << 16;
constexpr size_t kMaxOps = 500'000;
/// Of regions and calls together.
constexpr int kMaxDepth = 256;

/// Calls `visit` with each register of the view that the type leaves open.
template <typename Visit>
void forEachOpenPart(mlir::MemRefType type, View& view, const Visit& visit) {
  visit(view.memory);
  visit(view.base);
  visit(view.start);
  const SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (int64_t d = 0; d < type.getRank(); ++d) {
    if (type.isDynamicDim(d)) visit(view.sizes[d]);
    if (mlir::ShapedType::isDynamic(strides[d])) visit(view.strides[d]);
  }
}

/// With what the type says, and no more.
View viewOfType(Lowering& l, mlir::MemRefType type) {
  if (!type.isStrided())
    l.refuse(fmt::format("a core cannot address {}, which is not strided", printed(type)));
  View view{l.laneOf(type)};
  for (const int64_t size : type.getShape()) view.sizes.push_back(l.b.constant(size));
  for (const int64_t stride : type.getStridesAndOffset().first) view.strides.push_back(l.b.constant(stride));
  return view;
}

}  // namespace

core::Access View::at(ArrayRef<core::Value> indices) const {
  core::Access access{.element = element,
                      .isPart = isPart,
                      .memory = memory.first,
                      .offset = start.first,
                      .mayAlias = mayAlias};
  for (size_t d = 0; d < sizes.size(); ++d) {
    access.dimensions.push_back({indices[d].first, sizes[d].first, strides[d].first});
  }
  return access;
}

void Lowering::refuse(const std::string& message) const { throw Unsupported(b.location(), message); }

core::Type Lowering::laneOf(mlir::Type type) {
  const mlir::Type lane = mlir::getElementTypeOrSelf(type);
  if (lane.isIndex()) return core::kIndex;
  if (lane.isInteger() && lane.getIntOrFloatBitWidth() > 0 && lane.getIntOrFloatBitWidth() <= 64) {
    return core::Type::integer(lane.getIntOrFloatBitWidth());
  }
  if (lane.isF64()) return core::kF64;
  if (lane.isF32()) return core::kF32;
  if (lane.isF16()) return core::Type::of(ElementType::F16);
  if (lane.isBF16()) return core::Type::of(ElementType::BF16);
  if (isa<mlir::Float8E4M3FNType>(lane)) return core::Type::of(ElementType::F8E4M3);
  if (isa<mlir::Float8E5M2Type>(lane)) return core::Type::of(ElementType::F8E5M2);
  refuse(fmt::format("a core cannot do this with {}", printed(type)));
}

core::Value Lowering::layoutOf(mlir::Type type) {
  const auto vector = dyn_cast<mlir::VectorType>(type);
  if (isa<mlir::ShapedType>(type) && (!vector || vector.isScalable())) {
    refuse(fmt::format("a core's registers cannot hold {}", printed(type)));
  }
  const mlir::Type lane = mlir::getElementTypeOrSelf(type);
  const bool isWide =
      lane.isInteger() && lane.getIntOrFloatBitWidth() > 64 && lane.getIntOrFloatBitWidth() % 64 == 0;
  int64_t lanes = isWide ? lane.getIntOrFloatBitWidth() / 64 : 1;
  for (const int64_t size : vector ? vector.getShape() : ArrayRef<int64_t>()) {
    lanes = std::min(lanes, kMaxLanes + 1) * std::min(size, kMaxLanes + 1);
  }
  if (lanes > kMaxLanes)
    refuse(fmt::format("{} has more than the {} lanes of a value", printed(type), kMaxLanes));
  return {0, static_cast<uint32_t>(lanes), isWide ? core::Type::integer(64) : laneOf(type)};
}

Bound Lowering::boundOf(mlir::Value value) {
  if (const auto known = bound_.find(value); known != bound_.end()) return known->second;
  if (hooks.bindOutside(value, *this)) return bound_.lookup(value);
  mlir::Operation* op = value.getDefiningOp();
  if (op == nullptr || !(mlir::isPure(op) || isa<mlir::memref::AllocOp, mlir::memref::AllocaOp>(op))) {
    refuse(fmt::format("a core cannot use this {} from outside it", printed(value.getType())));
  }
  lower(op);
  Bound bound = bound_.lookup(value);
  // What is computed here is not there yet on every path to its next use.
  if (op->getNumOperands() != 0) {
    for (const mlir::Value result : op->getResults()) bound_.erase(result);
  }
  return bound;
}

Bounds Lowering::boundsOf(mlir::ValueRange values) {
  return llvm::map_to_vector<2>(values, [&](mlir::Value value) { return boundOf(value); });
}

SmallVector<core::Value> Lowering::valuesOf(mlir::ValueRange values) {
  return llvm::map_to_vector(values, [&](mlir::Value value) { return valueOf(value); });
}

core::Value Lowering::indexOf(mlir::OpFoldResult index) {
  if (const auto value = dyn_cast<mlir::Value>(index)) return valueOf(value);
  return b.constant(*mlir::getConstantIntValue(index));
}

View Lowering::viewOf(mlir::Value memref) {
  Bound bound = boundOf(memref);
  if (!bound.view) refuse(fmt::format("a core cannot address {}", printed(memref.getType())));
  return std::move(*bound.view);
}

void Lowering::bind(mlir::ValueRange values, ArrayRef<Bound> bounds) {
  for (const auto& [value, bound] : llvm::zip(values, bounds)) bound_[value] = bound;
}

View Lowering::viewAt(core::Type element, core::Value memory, core::Value base, ArrayRef<core::Value> sizes) {
  View view{element, memory, base, base, llvm::to_vector(sizes), SmallVector<core::Value>(sizes.size())};
  core::Value stride = b.constant(1);
  for (size_t d = sizes.size(); d-- > 0;) {
    view.strides[d] = stride;
    stride = b.compute(core::Operation::Mul, stride, sizes[d]);
  }
  return view;
}

void Lowering::bindMemory(mlir::Value memref, core::Value memory) {
  const auto type = cast<mlir::MemRefType>(memref.getType());
  View view = viewOfType(*this, type);
  const auto [strides, offset] = type.getStridesAndOffset();
  if (!type.hasStaticShape() || mlir::ShapedType::isDynamic(offset) ||
      mlir::ShapedType::isDynamicShape(strides)) {
    refuse(fmt::format("a core's memory needs a static shape and layout, and this is {}", printed(type)));
  }
  view.memory = memory;
  view.base = b.constant(0);
  view.start = b.constant(static_cast<int64_t>(static_cast<uint64_t>(offset) * view.element.bytes()));
  bind(memref, std::move(view));
}

mlir::Operation* Lowering::lookUp(mlir::Operation* user, mlir::FlatSymbolRefAttr symbol) {
  for (mlir::Operation* scope = user; scope != nullptr; scope = scope->getParentOp()) {
    if (!scope->hasTrait<mlir::OpTrait::SymbolTable>()) continue;
    if (mlir::Operation* found = symbols_.lookupSymbolIn(scope, symbol)) return found;
  }
  return nullptr;
}

SmallVector<core::Value> Lowering::allocateParts(mlir::TypeRange types) {
  SmallVector<core::Value> parts;
  for (const mlir::Type type : types) {
    if (const auto memref = dyn_cast<mlir::MemRefType>(type)) {
      View view = viewOfType(*this, memref);
      forEachOpenPart(memref, view, [&](core::Value) { parts.push_back(b.allocate(core::kIndex, 1)); });
    } else {
      const core::Value layout = layoutOf(type);
      parts.push_back(b.allocate(layout.type, layout.lanes));
    }
  }
  return parts;
}

SmallVector<core::Value> Lowering::partsOf(mlir::TypeRange types, ArrayRef<Bound> bounds) {
  SmallVector<core::Value> parts;
  for (const auto& [type, bound] : llvm::zip(types, bounds)) {
    if (const auto memref = dyn_cast<mlir::MemRefType>(type)) {
      View view = *bound.view;
      forEachOpenPart(memref, view, [&](core::Value part) { parts.push_back(part); });
    } else {
      if (!bound.value) refuse(fmt::format("a core's registers cannot hold {}", printed(type)));
      parts.push_back(bound.value);
    }
  }
  return parts;
}

Bounds Lowering::fromParts(mlir::TypeRange types, ArrayRef<core::Value> parts) {
  Bounds bounds;
  for (const mlir::Type type : types) {
    if (const auto memref = dyn_cast<mlir::MemRefType>(type)) {
      View view = viewOfType(*this, memref);
      view.isPart = !memref.getLayout().isIdentity();
      forEachOpenPart(memref, view, [&](core::Value& part) { part = parts.consume_front(); });
      bounds.push_back({{}, std::move(view)});
    } else {
      bounds.push_back({parts.consume_front()});
    }
  }
  return bounds;
}

void Lowering::lower(mlir::Operation* op) {
  const Location outer = b.location();
  if (const Location own = toLocation(op->getLoc()); !own.file.empty()) b.setLocation(own);
  if (++depth_ > kMaxDepth) refuse(fmt::format("a core's regions and calls may nest {} deep", kMaxDepth));
  if (++lowered_ > kMaxOps) refuse(fmt::format("a core may have {} ops once its calls are inlined", kMaxOps));
  for (const mlir::Type type : op->getResultTypes()) {
    if (isa<mlir::VectorType, mlir::TensorType>(type)) layoutOf(type);
  }
  if (!hooks.lower(op, *this) && !lowerArithmetic(*this, op) && !lowerMemRef(*this, op) &&
      !lowerControl(*this, op) && !lowerVectorAccess(*this, op) && !lowerVectorShape(*this, op) &&
      !lowerVectorReduction(*this, op) && !lowerLinalg(*this, op) && !lowerByPatterns(op)) {
    refuse(fmt::format("a core cannot execute '{}'", printed(op->getName())));
  }
  --depth_;
  b.setLocation(outer);
}

void Lowering::lowerBody(mlir::Block& block) {
  for (mlir::Operation& op : block) {
    if (!op.hasTrait<mlir::OpTrait::IsTerminator>()) lower(&op);
  }
}

bool Lowering::lowerRewritten(
    mlir::Operation* op,
    llvm::function_ref<mlir::LogicalResult(mlir::PatternRewriter&, mlir::Operation*)> rewrite) {
  op->getContext()
      ->loadDialect<mlir::arith::ArithDialect, mlir::memref::MemRefDialect, mlir::scf::SCFDialect,
                    mlir::vector::VectorDialect>();
  // The copy stands beside the op for a while, so that it sees the same symbols.
  mlir::PatternRewriter rewriter(op->getContext());
  rewriter.setInsertionPoint(op);
  const mlir::OwningOpRef holder(
      mlir::scf::ExecuteRegionOp::create(rewriter, op->getLoc(), op->getResultTypes()));
  mlir::Region& region = holder.get().getRegion();
  rewriter.createBlock(&region);
  mlir::Operation* copy = rewriter.clone(*op);
  mlir::scf::YieldOp::create(rewriter, op->getLoc(), copy->getResults());
  rewriter.setInsertionPoint(copy);
  if (mlir::failed(rewrite(rewriter, copy))) return false;
  bind(op->getResults(), lowerRegion(*this, region, op->getResultTypes()));
  return true;
}

bool Lowering::lowerByPatterns(mlir::Operation* op) {
  if (!patterns_) {
    mlir::RewritePatternSet patterns(op->getContext());
    mlir::populateAffineToStdConversionPatterns(patterns);
    mlir::populateAffineToVectorConversionPatterns(patterns);
    mlir::affine::populateAffineExpandIndexOpsPatterns(patterns);
    mlir::vector::populateVectorScanLoweringPatterns(patterns);
    patterns_.emplace(std::move(patterns));
  }
  if (!patterns_->getOpSpecificNativePatterns().contains(op->getName())) return false;
  mlir::PatternApplicator applicator(*patterns_);
  applicator.applyDefaultCostModel();
  const Diagnostics quiet(op->getContext());
  return lowerRewritten(op, [&](mlir::PatternRewriter& rewriter, mlir::Operation* copy) {
    return applicator.matchAndRewrite(copy, rewriter);
  });
}

}  // namespace cores

core::Program lowerCore(mlir::Region& region, CoreHooks& hooks) {
  cores::Lowering lowering(hooks);
  lowering.b.setLocation(toLocation(region.getLoc()));
  if (const mlir::Attribute rounding = region.getParentOp()->getAttr(kRoundingAttribute)) {
    const auto name = dyn_cast<mlir::StringAttr>(rounding);
    const auto mode = name ? mlir::arith::symbolizeRoundingMode(name.getValue()) : std::nullopt;
    if (!mode) {
      throw InputError(
          lowering.b.location(),
          fmt::format("{} is {}, where a mode of arith.truncf is needed, such as \"to_nearest_even\"",
                      kRoundingAttribute.data(), printed(rounding)));
    }
    lowering.b.setRounding(cores::roundingOf(*mode));
  }
  if (!region.empty()) cores::lowerRegion(lowering, region, {});
  return std::move(lowering.b).finish();
}

}  // namespace tilegauge::compiler
