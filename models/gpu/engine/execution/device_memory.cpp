#include "models/gpu/engine/execution/device_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/base/error.h"
#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/arguments.h"

namespace tilegauge::gpu {
namespace {

/// A region starts this far into its window, so that a negative index stays in the window too.
constexpr uint64_t kLeadIn = ptx::startOfWindow(1) / 4;
constexpr uint64_t kMostRegions = 1 << 20;
/// As `cudaMalloc` aligns.
constexpr uint64_t kAlignment = 256;
/// CUDA's default for `cudaLimitMallocHeapSize`.
constexpr uint64_t kHeapBytes = 8 << 20;
constexpr uint64_t kMostDenseBytes = 4 << 20;

bool isResident(const ptx::Variable& variable) {
  return variable.space == ptx::Space::Global || variable.space == ptx::Space::Const;
}

}  // namespace

DeviceMemory::DeviceMemory(const Buffers& buffers, bool isForEstimate) {
  for (const auto& [name, buffer] : buffers) {
    Region& region = add(name, ptx::Space::Global, sim::Storage(buffer));
    region.elementBytes = bytesOf(buffer.type.element);
    if (isForEstimate && buffer.type.bytes() > kMostDenseBytes)
      region.sparse = std::make_unique<SparseContents>(buffer);
    buffers_[name] = &region;
  }
}

Region& DeviceMemory::add(std::string name, ptx::Space space, sim::Storage storage) {
  if (regions_.size() == kMostRegions)
    throw Unsupported({}, fmt::format("more than {} allocations on the device", kMostRegions));
  const uint64_t address = ptx::startOfWindow(ptx::kFirstGlobalWindow + regions_.size()) + kLeadIn;
  Region& region =
      *regions_.emplace_back(std::make_unique<Region>(std::move(name), space, address, std::move(storage)));
  if (region.isWritable()) writable_.push_back(&region);
  region.physicalAddress = physicalEnd_;
  physicalEnd_ += (region.storage.size() + kAlignment - 1) / kAlignment * kAlignment;
  return region;
}

Region& DeviceMemory::add(std::string name, ptx::Space space, const std::vector<std::byte>& contents) {
  Region& region = add(std::move(name), space, sim::Storage(contents.size()));
  std::ranges::copy(contents, region.storage.data());
  region.storage.define(0, contents.size());
  return region;
}

Region& DeviceMemory::variable(const ptx::Module& module, const ptx::Variable& variable) {
  if (!variables_.contains(&variable)) load(module);
  const auto found = variables_.find(&variable);
  if (found == variables_.end()) {
    throw Unsupported(
        module.locate(variable.position),
        fmt::format("'{}' is not in .global or .const memory, so it is not modelled", variable.name));
  }
  return *found->second;
}

void DeviceMemory::load(const ptx::Module& module) {
  std::map<std::string_view, uint64_t> addresses;
  for (const ptx::Function& function : module.functions)
    addresses[function.name] = addressOf(module, function);
  for (const auto& [alias, name] : module.aliases) addresses[alias] = addresses[name];
  std::vector<const ptx::Variable*> variables;
  const auto place = [&](const ptx::Variable& variable) {
    if (!isResident(variable) || variables_.contains(&variable)) return;
    Region& region = add(readableName(variable.name), variable.space, sim::Storage(variable.bytes));
    std::ranges::copy(variable.initializer, region.storage.data());
    region.storage.define(0, variable.bytes);
    variables_[&variable] = &region;
    addresses[variable.name] = region.address;
    variables.push_back(&variable);
  };
  std::ranges::for_each(module.variables, place);
  for (const ptx::Function& function : module.functions) std::ranges::for_each(function.variables, place);

  for (const ptx::Variable* variable : variables) {
    for (const ptx::Relocation& relocation : variable->relocations) {
      const auto found = addresses.find(relocation.symbol);
      if (found == addresses.end()) {
        throw InputError(
            module.locate(variable->position),
            fmt::format("'{}' holds the address of '{}', which is no function and not in .global or .const",
                        variable->name, relocation.symbol));
      }
      const uint64_t bits = (found->second + relocation.addend) >> (8 * relocation.firstByte);
      std::memcpy(variables_[variable]->storage.data() + relocation.offset, &bits, relocation.bytes);
    }
  }
}

Region* DeviceMemory::allocate(uint64_t bytes) {
  if (bytes > kHeapBytes - heapBytes_) return nullptr;
  heapBytes_ += bytes;
  Region& region = add("malloc", ptx::Space::Global, sim::Storage(bytes));
  region.isHeap = true;
  return &region;
}

void DeviceMemory::free(Region& region) {
  heapBytes_ -= region.storage.size();
  region.isFreed = true;
  region.storage = sim::Storage(region.storage.size());
  region.history.drop();
}

void DeviceMemory::makeDense() {
  for (const auto& [name, region] : buffers_) region->makeDense();
}

std::vector<std::pair<uint64_t, uint64_t>> DeviceMemory::lineRanges() const {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  ranges.reserve(writable_.size());
  for (const Region* region : writable_) {
    const uint64_t end = region->physicalAddress + region->storage.size();
    ranges.emplace_back(region->physicalAddress / kLineBytes, (end + kLineBytes - 1) / kLineBytes);
  }
  return ranges;
}

void DeviceMemory::dropRegionsFrom(size_t count) {
  for (; regions_.size() > count; regions_.pop_back()) {
    physicalEnd_ = regions_.back()->physicalAddress;
    if (regions_.back()->isWritable()) writable_.pop_back();
  }
}

void DeviceMemory::expectWritesOnlyThrough(std::vector<Region*> pointers) {
  std::vector<const Region*>& reached = written_.emplace();
  while (!pointers.empty()) {
    sim::Storage& holder = pointers.back()->storage;
    pointers.pop_back();
    for (uint64_t at = 0; at + sizeof(uint64_t) <= holder.size(); at += sizeof(uint64_t)) {
      uint64_t address = 0;
      std::memcpy(&address, holder.data() + at, sizeof address);
      Region* region = lookUp(address);
      if (region == nullptr || std::ranges::find(reached, region) != reached.end()) continue;
      reached.push_back(region);
      if (region->isTensorMap) pointers.push_back(region);
    }
  }
}

void DeviceMemory::use(Region& region) {
  region.isInUse = true;
  inUse_.push_back(&region);
  const bool isBuffer = region.elementBytes != 0;
  if (isBuffer && written_ && std::ranges::find(*written_, &region) == written_->end())
    region.history.expectNoWrites();
}

bool DeviceMemory::hadUnexpectedWrites() const {
  return std::ranges::any_of(inUse_,
                             [](const Region* region) { return region->history.wasWrittenUnexpectedly(); });
}

void DeviceMemory::forgetAccesses() {
  for (Region* region : std::exchange(inUse_, {})) {
    region->isInUse = false;
    region->history.drop();
    region->flights.reset();
    region->released = decltype(region->released)();
    region->sleepers.clear();
  }
  written_.reset();
}

uint64_t addressOf(const ptx::Module& module, const ptx::Function& function) {
  constexpr uint64_t kSpacing = 16;
  return ptx::startOfWindow(ptx::kFunctionWindow) + (&function - module.functions.data()) * kSpacing;
}

}  // namespace tilegauge::gpu
