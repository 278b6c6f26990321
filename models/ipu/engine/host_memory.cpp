#include "models/ipu/engine/host_memory.h"

#include <algorithm>

#include "sim/pages.h"

namespace tilegauge::ipu {
namespace {

/// What one thread fills at a time.
constexpr size_t kPieceBytes = size_t{1} << 20;

}  // namespace

HostMemory::Contents::Contents(const Buffer& buffer, sim::Crew& crew)
    : bytes(sim::zeroedBytes(buffer.type.bytes(), crew)),
      region(bytes, buffer.isUnwritten() ? kUnwrittenOnHost : 0) {
  if (buffer.isUnwritten()) return;
  const size_t pieces = (bytes.size() + kPieceBytes - 1) / kPieceBytes;
  crew.share(pieces, pieces, [&](size_t piece, uint32_t) {
    const size_t first = piece * kPieceBytes;
    materialize(buffer, region.bytes.subspan(first, std::min(kPieceBytes, bytes.size() - first)),
                first / bytesOf(buffer.type.element));
    return true;
  });
}

Region& HostMemory::regionOf(const Variable& variable, sim::Crew& crew) {
  buffers_.try_emplace(variable.name, Buffer{variable.type});
  return contentsOf(variable.name, crew).region;
}

HostMemory::Contents& HostMemory::contentsOf(const std::string& name, sim::Crew& crew) {
  return contents_.try_emplace(name, buffers_.at(name), crew).first->second;
}

std::map<std::string, sim::FinalBuffer> HostMemory::release() && {
  std::map<std::string, sim::FinalBuffer> finals;
  sim::Crew alone(1);
  for (const auto& [name, buffer] : buffers_) {
    auto& [bytes, region] = contentsOf(name, alone);
    sim::FinalBuffer& last = finals[name];
    if (region.firstMarked(0, bytes.size())) {
      const size_t width = bytesOf(buffer.type.element);
      last.unwritten.resize(buffer.type.elements());
      for (size_t byte = 0; byte < bytes.size(); ++byte) {
        if (region.markAt(byte) != 0) last.unwritten[byte / width] = true;
      }
    }
    last.tensor = {buffer.type, std::move(bytes)};
  }
  return finals;
}

}  // namespace tilegauge::ipu
