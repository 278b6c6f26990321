#include "tools/driver/plan/footprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/base/text.h"

namespace tilegauge::driver {
namespace {

bool hasChanged(const Buffer& before, const sim::FinalBuffer& after) {
  if (before.isUnwritten()) return after.unwritten.empty() || std::ranges::count(after.unwritten, false) != 0;
  constexpr size_t kChunkBytes = size_t{1} << 18;
  std::vector<std::byte> chunk;
  for (size_t at = 0; at < after.tensor.data.size(); at += kChunkBytes) {
    chunk.resize(std::min(kChunkBytes, after.tensor.data.size() - at));
    materialize(before, chunk, at / bytesOf(before.type.element));
    if (std::memcmp(chunk.data(), &after.tensor.data[at], chunk.size()) != 0) return true;
  }
  return false;
}

}  // namespace

std::string describeExcess(const Plan& plan) {
  double total = 0;
  for (const auto& [name, buffer] : plan.buffers) total += buffer.type.bytes();
  if (total <= kMaxRunBytes) return "";
  const auto& [name, largest] = *std::ranges::max_element(
      plan.buffers, {}, [](const auto& buffer) { return buffer.second.type.bytes(); });
  return fmt::format(
      "the buffers take {:.1f} GiB, past the limit of {} GiB for a run with values; the largest is {}, which "
      "is {}",
      total / 0x1p30, kMaxRunBytes >> 30, quote(name), toString(largest.type));
}

report::Copies copiesOf(const Plan& plan, const FinalBuffers* buffers) {
  report::Copies copies;
  if (buffers != nullptr) copies.fromDevice = 0;
  for (const auto& [name, buffer] : plan.buffers) {
    if (!buffer.isUnwritten()) copies.toDevice += buffer.type.bytes();
    if (buffers != nullptr && plan.names.contains(name) && hasChanged(buffer, buffers->at(name)))
      *copies.fromDevice += buffer.type.bytes();
  }
  return copies;
}

}  // namespace tilegauge::driver
