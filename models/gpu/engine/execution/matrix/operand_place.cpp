#include "models/gpu/engine/execution/matrix/operand_place.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "isa/ptx/matrix/fragment.h"

namespace tilegauge::gpu {
namespace {

/// A descriptor, and what else decides the place.
using Key = std::pair<uint64_t, uint32_t>;

struct Hash {
  size_t operator()(const Key& key) const { return key.first ^ uint64_t{key.second} << 46; }
};

}  // namespace

const std::vector<Patch>& OperandPlace::patchesAt(uint64_t offset) {
  if (offset == offset_ && !patches_.empty()) return patches_;
  offset_ = offset;
  patches_.clear();
  for (const uint32_t row : rows) {
    const Patch chunk = FlightCells().patchOf(offset + row, kChunkBytes);
    auto patch = std::ranges::find(patches_, chunk.page, &Patch::page);
    if (patch == patches_.end()) patch = patches_.insert(patch, chunk);
    patch->cells |= chunk.cells;
  }
  return patches_;
}

OperandPlace& placeOfOperand(const ptx::MatrixForm& form, ptx::MatrixRole role, uint64_t descriptor,
                             uint32_t warp) {
  constexpr size_t kMostKept = 1024;
  thread_local std::array<std::unordered_map<Key, OperandPlace, Hash>, 2> known;
  const bool isA = role == ptx::MatrixRole::A;
  auto& places = known[isA ? 0 : 1];
  // Every form has 32 bytes along k, and 16 rows for a warp.
  const Key key = {descriptor,
                   2 * (isA ? warp : form.n) + ((isA ? form.transposesA : form.transposesB) ? 1 : 0)};
  if (const auto found = places.find(key); found != places.end()) return found->second;

  if (places.size() == kMostKept) places.clear();
  OperandPlace& place = places[key];
  ptx::operandRows(form, role, ptx::MatrixDescriptor::decode(descriptor), warp, place.rows);
  const auto [lowest, highest] = std::ranges::minmax(place.rows);
  place.lowest = lowest;
  place.extent = highest + ptx::kMatrixRowBytes - lowest;
  for (uint32_t& row : place.rows) row -= lowest;
  return place;
}

}  // namespace tilegauge::gpu
