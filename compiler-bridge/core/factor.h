#pragma once

#include <array>
#include <optional>

#include "compiler-bridge/core/lowering.h"

namespace tilegauge::compiler::cores {

/// An operand of a multiplication, before it was widened.
struct Factor {
  mlir::Value value;
  bool isUnsigned = false;

  static Factor of(mlir::Value operand) {
    mlir::Operation* cast = operand.getDefiningOp();
    if (!llvm::isa_and_present<mlir::arith::ExtSIOp, mlir::arith::ExtUIOp, mlir::arith::ExtFOp>(cast))
      return {operand};
    return {cast->getOperand(0), isa<mlir::arith::ExtUIOp>(cast)};
  }

  /// Empty if a tile product cannot take it.
  std::optional<numeric::TileProduct::Type> type() const {
    using enum numeric::TileProduct::Type;
    const mlir::Type element = mlir::getElementTypeOrSelf(value);
    if (element.isInteger(8)) return isUnsigned ? U8 : I8;
    if (element.isInteger(16)) return isUnsigned ? U16 : I16;
    if (element.isInteger(32) && !isUnsigned) return I32;
    if (element.isInteger(64) && !isUnsigned) return I64;
    if (element.isF16()) return F16;
    if (element.isBF16()) return BF16;
    return element.isF32() ? std::optional(F32) : std::nullopt;
  }
};

/// With no axes yet.
inline std::optional<core::Product> productOf(Factor a, Factor b, mlir::Value sum) {
  const std::array types{a.type(), b.type(), Factor{sum}.type()};
  if (llvm::is_contained(types, std::nullopt)) return std::nullopt;
  return core::Product{{*types[0], *types[1], *types[2]}};
}

}  // namespace tilegauge::compiler::cores
