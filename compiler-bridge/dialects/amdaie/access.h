#pragma once

#include <mlir/IR/OpDefinition.h>

#include <array>
#include <optional>

#include "isa/pattern/symbolic.h"

namespace tilegauge::amdaie {

enum class Side : uint8_t { Target, Source };
inline constexpr std::array kSides{Side::Target, Side::Source};

/// "target" or "source".
llvm::StringRef nameOf(Side side);

/// A pattern as an op writes it: outermost first, and each offset counts strides. An empty one leaves the
/// addressing to the other op on the connection, or takes each object in order.
struct Access {
  llvm::SmallVector<mlir::OpFoldResult> offsets;
  llvm::SmallVector<mlir::OpFoldResult> sizes;
  llvm::SmallVector<mlir::OpFoldResult> strides;

  size_t rank() const { return sizes.size(); }
  bool empty() const { return sizes.empty(); }
};

/// A symbol is the opaque pointer of a value.
pattern::Symbolic symbolicOf(const Access& access);
Access accessOf(mlir::MLIRContext* context, const pattern::Symbolic& pattern);
Access accessOf(mlir::MLIRContext* context, const pattern::Strided& pattern);

/// Nothing if an entry is not a constant. `valueOf` may know more values than `arith.constant` gives.
std::optional<pattern::Strided> stridedOf(
    const Access& access, llvm::function_ref<std::optional<int64_t>(mlir::Value)> valueOf = nullptr);

/// One side of an `npu.dma_cpy_nd`. The values may be null.
struct TaskSide {
  mlir::Value fifo;
  Access access;
  mlir::Value bdId;
  bool issuesToken = false;
};

}  // namespace tilegauge::amdaie
