#include "compiler-bridge/aie/design/reading.h"

#include <fmt/format.h>
#include <mlir/IR/TypeUtilities.h>

#include <algorithm>

#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/frontend/entries.h"

namespace tilegauge::compiler {
namespace {

/// More than any tile holds, so such a buffer is refused whatever is in it.
constexpr int64_t kMostInitialBytes = 4 << 20;

}  // namespace

int32_t narrowed(int64_t number) {
  constexpr int64_t kAbsurd = 1 << 30;
  return std::clamp(number, -kAbsurd, kAbsurd);
}

int64_t elementBitsOf(mlir::Type memref, mlir::Operation* op) {
  const mlir::Type element = mlir::getElementTypeOrSelf(memref);
  if (const auto known = elementTypeOf(element)) return 8 * bytesOf(*known);
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() > 0) return element.getIntOrFloatBitWidth();
  if (auto vector = mlir::dyn_cast<mlir::VectorType>(element)) {
    return pattern::times(vector.getNumElements(), elementBitsOf(vector, op));
  }
  unsupported(op, fmt::format("buffers of {} are not modelled", printed(element)));
}

Contents contentsOf(mlir::Type memref, mlir::Operation* op) {
  const auto type = mlir::cast<mlir::ShapedType>(memref);
  if (!type.hasStaticShape()) {
    refuse(op, "invalid-ir", fmt::format("a buffer needs a static shape, and {} has none", printed(memref)));
  }
  Contents contents = {.elements = 1, .elementBits = elementBitsOf(memref, op)};
  for (const int64_t size : type.getShape()) contents.elements = pattern::times(contents.elements, size);
  if (const auto known = elementTypeOf(type.getElementType())) {
    contents.type = {*known, Shape(type.getShape().begin(), type.getShape().end())};
  } else {
    contents.type = {ElementType::U8,
                     {pattern::plus(pattern::times(contents.elements, contents.elementBits), 7) / 8}};
  }
  return contents;
}

std::vector<std::byte> initialBytes(mlir::Attribute value, const Contents& contents, mlir::Operation* op) {
  if (sizeOf(contents.type) > kMostInitialBytes) return {};
  const auto dense = mlir::dyn_cast<mlir::DenseIntOrFPElementsAttr>(value);
  if (!dense || !dense.getElementType().isIntOrIndexOrFloat()) {
    unsupported(op, "an initial value must be dense integers or floats");
  }
  const int64_t bits = elementBitsOf(dense.getType(), op);
  if (dense.getNumElements() != contents.elements || bits != contents.elementBits) {
    refuse(op, "invalid-ir",
           fmt::format("an initial value of type {} where {} is needed", printed(dense.getType()),
                       toString(contents.type)));
  }
  std::vector<std::byte> bytes(sizeOf(contents.type));
  int64_t position = 0;
  const auto append = [&](const llvm::APInt& element) {
    for (unsigned bit = 0; bit < element.getBitWidth(); ++bit) {
      if (element[bit]) bytes[(position + bit) / 8] |= std::byte{1} << ((position + bit) % 8);
    }
    position += bits;
  };
  if (dense.getElementType().isFloat()) {
    for (const llvm::APFloat& element : dense.getValues<llvm::APFloat>()) append(element.bitcastToAPInt());
  } else {
    for (const llvm::APInt& element : dense.getValues<llvm::APInt>()) append(element);
  }
  return bytes;
}

}  // namespace tilegauge::compiler
