#include "tools/driver/plan/footprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "isa/base/text.h"
#include "sim/crew.h"

namespace tilegauge::driver {
namespace {

bool hasChanged(const Buffer& before, const sim::FinalBuffer& after, sim::Crew& crew) {
  if (before.isUnwritten()) return after.unwritten.empty() || std::ranges::count(after.unwritten, false) != 0;
  constexpr size_t kChunkBytes = size_t{1} << 20;
  const std::vector<std::byte>& data = after.tensor.data;
  const size_t chunks = (data.size() + kChunkBytes - 1) / kChunkBytes;
  std::vector<std::vector<std::byte>> scratch(crew.threads());
  std::atomic<bool> differs = false;
  crew.share(chunks, chunks, [&](size_t number, uint32_t member) {
    const size_t at = number * kChunkBytes;
    std::vector<std::byte>& chunk = scratch[member];
    chunk.resize(std::min(kChunkBytes, data.size() - at));
    materialize(before, chunk, at / bytesOf(before.type.element));
    if (std::memcmp(chunk.data(), &data[at], chunk.size()) != 0) differs = true;
    return !differs;
  });
  return differs;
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

report::Copies copiesOf(const Plan& plan, const FinalBuffers* buffers, uint32_t threads) {
  sim::Crew crew(threads);
  report::Copies copies;
  if (buffers != nullptr) copies.fromDevice = 0;
  for (const auto& [name, buffer] : plan.buffers) {
    if (!buffer.isUnwritten()) copies.toDevice += buffer.type.bytes();
    if (buffers != nullptr && plan.names.contains(name) && hasChanged(buffer, buffers->at(name), crew))
      *copies.fromDevice += buffer.type.bytes();
  }
  return copies;
}

}  // namespace tilegauge::driver
