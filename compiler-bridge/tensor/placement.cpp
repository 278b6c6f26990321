#include "compiler-bridge/tensor/placement.h"

#include <fmt/format.h>

namespace tilegauge::compiler {
namespace {

/// Types that a workload cannot name are kept as integers of their size.
ElementType bufferTypeOf(Type element) {
  if (element.isF64()) return ElementType::F64;
  if (element.isF32()) return ElementType::F32;
  if (element.isF16()) return ElementType::F16;
  if (element.isBF16()) return ElementType::BF16;
  switch (bytesOf(element)) {
    case 1: return ElementType::I8;
    case 2: return ElementType::I16;
    case 4: return ElementType::I32;
    default: return ElementType::I64;
  }
}

Buffer::Data dataOf(mlir::ElementsAttr values) {
  const int64_t width = bytesOf(values.getElementType());
  auto dense = dyn_cast<mlir::DenseElementsAttr>(values);
  if (dense && bitsOf(values.getElementType()) == 8 * width) {
    const auto bytes = std::as_bytes(std::span(dense.getRawData().data(), dense.getRawData().size()));
    return std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  }
  auto data = std::make_shared<std::vector<std::byte>>();
  data->reserve(values.getNumElements() * width);
  const auto append = [&](const llvm::APInt& bits) {
    for (int64_t i = 0; i < width; ++i)
      data->push_back(static_cast<std::byte>(bits.getZExtValue() >> (8 * i)));
  };
  if (values.getElementType().isFloat()) {
    for (const llvm::APFloat& value : values.getValues<llvm::APFloat>()) append(value.bitcastToAPInt());
  } else {
    llvm::for_each(values.getValues<llvm::APInt>(), append);
  }
  return data;
}

}  // namespace

Place Placement::of(Value value) {
  if (const auto known = places_.find(value); known != places_.end()) return known->second;
  const Type element = elementOf(value);
  if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
    Buffer table{{bufferTypeOf(element), {sizeOf(value)}},
                 dataOf(cast<mlir::ElementsAttr>(constant.getValue()))};
    return places_[value] = {addBuffer("constant", std::move(table)), 0, sizeOf(value), element};
  }
  return places_[value] = {addBuffer("empty", {{bufferTypeOf(element), {1}}}), 0, 1, element, true};
}

Place Placement::zeros(Type element, int64_t size) {
  return {addBuffer("constant", {{bufferTypeOf(element), {size}}, Buffer::Fill{}}), 0, size, element};
}

Place Placement::temporary(Type element, int64_t size) {
  const TensorType type{bufferTypeOf(element), {std::max<int64_t>(size, 1)}};
  const auto distance = [&](const std::string& name) {
    const TensorType& theirs = buffers_.at(name).type;
    const bool holds = reuse_ == Reuse::Growing || theirs.shape[0] >= size;
    return theirs.element == type.element && holds ? std::abs(theirs.shape[0] - size) : INT64_MAX;
  };
  const auto nearest = std::ranges::min_element(free_, {}, distance);
  if (nearest == free_.end() || distance(*nearest) == INT64_MAX) {
    taken_.push_back(addBuffer("temporary", {type}));
  } else {
    taken_.push_back(*nearest);
    free_.erase(nearest);
    int64_t& capacity = buffers_.at(taken_.back()).type.shape[0];
    capacity = std::max(capacity, size);
  }
  return {taken_.back(), 0, size, element};
}

bool Placement::isLast(const Place& place) const {
  return llvm::is_contained(taken_, place.buffer) ||
         std::cmp_equal(place.offset + place.size, buffers_.at(place.buffer).type.elements());
}

void Placement::release(const Place& place) {
  if (std::erase(taken_, place.buffer) > 0) free_.push_back(place.buffer);
}

void Placement::releaseSince(size_t mark) {
  free_.insert(free_.end(), taken_.begin() + static_cast<ptrdiff_t>(mark), taken_.end());
  taken_.resize(mark);
}

std::string Placement::addBuffer(const std::string& stem, Buffer buffer) {
  const auto nameOf = [&](size_t number) { return fmt::format("_{}.{}", stem, number); };
  // Earlier calls have taken a run of numbers, which is passed in long strides.
  size_t& next = nextNumber_[stem];
  while (buffers_.contains(nameOf(next))) {
    size_t stride = 1;
    while (buffers_.contains(nameOf(next + 2 * stride - 1))) stride *= 2;
    next += stride;
  }
  std::string name = nameOf(next++);
  buffers_.emplace(name, std::move(buffer));
  return name;
}

}  // namespace tilegauge::compiler
