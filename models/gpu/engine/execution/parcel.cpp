#include "models/gpu/engine/execution/parcel.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tilegauge::gpu {
namespace {

constexpr uint32_t kWord = 8;

bool isVariable(const Parcel& parcel) { return parcel.operand.bank == Operand::Bank::Variable; }

/// One lane's bytes of a variable.
struct Span {
  sim::Storage& storage;
  uint64_t offset;
  uint32_t size;

  Span(const Parcel& parcel, uint32_t lane)
      : storage(parcel.frame.locals),
        offset(parcel.frame.placeOf(parcel.frame.routine->variables[parcel.operand.index].offset, lane)),
        size(parcel.frame.routine->variables[parcel.operand.index].bytes) {}

  std::byte* data() const { return storage.data() + offset; }
};

}  // namespace

uint64_t Parcel::read(uint32_t lane) const {
  if (!isVariable(*this)) return frame.read(operand, lane);
  const Span span(*this, lane);
  uint64_t value = 0;
  std::memcpy(&value, span.data(), std::min(span.size, kWord));
  return value;
}

Undefined Parcel::undefined(uint32_t lane) const {
  if (!isVariable(*this)) return frame.undefined.at(operand, lane);
  const Span span(*this, lane);
  span.data();
  const uint32_t bytes = span.storage.undefinedBytes(span.offset, std::min(span.size, kWord));
  const uint32_t origin = bytes == 0 ? 0 : span.storage.originOf(span.offset + std::countr_zero(bytes));
  return {origin == 0 ? 0 : bitsOfBytes(bytes), origin};
}

void Parcel::write(uint32_t lane, uint64_t value, Undefined undefined) const {
  if (!isVariable(*this)) {
    frame.write(operand, lane, value);
    frame.undefined.set(operand, lane, undefined);
    return;
  }
  const Span span(*this, lane);
  const uint32_t size = std::min(span.size, kWord);
  std::memcpy(span.data(), &value, size);
  span.storage.define(span.offset, span.offset + size);
  if (undefined) span.storage.undefine(span.offset, bytesOfBits(undefined.bits, size), undefined.origin);
}

void copyParcel(const Parcel& from, const Parcel& to, ptx::LaneMask lanes) {
  for (const uint32_t lane : ptx::Lanes(lanes)) {
    if (!isVariable(from) || !isVariable(to)) {
      to.write(lane, from.read(lane), from.undefined(lane));
      continue;
    }
    const Span source(from, lane);
    const Span target(to, lane);
    const uint32_t size = std::min(source.size, target.size);
    std::copy_n(source.data(), size, target.data());
    target.storage.define(target.offset, target.offset + size);
    if (source.storage.isDefined(source.offset, source.offset + size)) continue;
    for (uint32_t byte = 0; byte < size; ++byte) {
      target.storage.undefine(target.offset + byte, source.storage.undefinedBytes(source.offset + byte, 1),
                              source.storage.originOf(source.offset + byte));
    }
  }
}

}  // namespace tilegauge::gpu
