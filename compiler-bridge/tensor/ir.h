#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/IRMapping.h>

#include <cstdint>

// The part of MLIR's vocabulary that the back ends use everywhere.
namespace tilegauge::compiler {

namespace arith = mlir::arith;
namespace linalg = mlir::linalg;
namespace memref = mlir::memref;
namespace scf = mlir::scf;
namespace tensor = mlir::tensor;

using llvm::ArrayRef;
using llvm::cast;
using llvm::divideCeilSigned;
using llvm::dyn_cast;
using llvm::function_ref;
using llvm::isa;
using llvm::SmallVector;
using mlir::Block;
using mlir::Operation;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;

using Values = SmallVector<Value>;
using ValueSet = llvm::DenseSet<Value>;

inline bool isTensor(Value value) { return isa<mlir::TensorType>(value.getType()); }

/// A scalar counts as a tensor of rank 0.
inline ArrayRef<int64_t> shapeOf(Value value) {
  auto shaped = dyn_cast<mlir::ShapedType>(value.getType());
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

inline int64_t sizeOf(Value value) { return mlir::ShapedType::getNumElements(shapeOf(value)); }

inline Type elementOf(Value value) { return mlir::getElementTypeOrSelf(value); }

inline unsigned bitsOf(Type scalar) { return scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth(); }

/// In memory, an element takes a power of two of bytes.
inline int64_t bytesOf(Type scalar) { return std::max<int64_t>(1, llvm::PowerOf2Ceil(bitsOf(scalar)) / 8); }

/// i1, index and the narrow floats are integers of whole bytes in memory.
inline Type storageOf(Type element) {
  const bool isNative = element.isF64() || element.isF32() || element.isF16() || element.isBF16();
  return isNative ? element : mlir::IntegerType::get(element.getContext(), bytesOf(element) * 8);
}

inline bool isReshape(Operation* op) {
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp, tensor::CastOp>(op);
}

inline bool dividesIntegers(Operation* op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
             arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
}

inline bool isControlFlow(Operation* op) { return isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op); }

}  // namespace tilegauge::compiler
