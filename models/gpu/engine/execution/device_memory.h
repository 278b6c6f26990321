#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/base/buffer.h"
#include "isa/ptx/kernel/windows.h"
#include "isa/ptx/syntax/module.h"
#include "models/gpu/engine/execution/region.h"

namespace tilegauge::gpu {

/// Global and constant memory, from the first call to the last.
class DeviceMemory {
 public:
  /// The buffers must outlive it. For an estimate, the large ones are sparse.
  DeviceMemory(const Buffers& buffers, bool isForEstimate);

  Region& buffer(const std::string& name) { return *buffers_.at(name); }
  /// Loads the module's variables when first asked for one.
  Region& variable(const ptx::Module& module, const ptx::Variable& variable);
  Region& add(std::string name, ptx::Space space, const std::vector<std::byte>& contents);

  /// Null once the heap is full.
  Region* allocate(uint64_t bytes);
  void free(Region& region);

  /// The region whose window holds the address, whether or not the region itself does.
  Region* regionNear(uint64_t address) {
    Region* region = lookUp(address);
    if (region != nullptr && !region->isInUse) [[unlikely]] {
      use(*region);
    }
    return region;
  }

  void makeDense();

  /// The first line that the caches see of each region, and the one after its last.
  std::vector<std::pair<uint64_t, uint64_t>> lineRanges() const;

  size_t regionCount() const { return regions_.size(); }
  /// Takes back regions that `add` has made since there were `count`.
  void dropRegionsFrom(size_t count);

  /// Spares the buffers a history of their reads, but for those that these regions point into, directly or
  /// through a tensor map. That lasts for one launch.
  void expectWritesOnlyThrough(std::vector<Region*> pointers);
  /// Whether one of the others was written.
  bool hadUnexpectedWrites() const;

  /// The end of a launch orders all that came before it.
  void forgetAccesses();

 private:
  Region& add(std::string name, ptx::Space space, sim::Storage storage);
  void load(const ptx::Module& module);
  Region* lookUp(uint64_t address) const {
    const uint64_t index = ptx::windowOf(address) - ptx::kFirstGlobalWindow;
    return index < regions_.size() ? regions_[index].get() : nullptr;
  }
  void use(Region& region);

  std::vector<std::unique_ptr<Region>> regions_;
  std::vector<Region*> writable_;
  /// By this launch, so that its end costs the same however many launches and buffers there are.
  std::vector<Region*> inUse_;
  /// What it is expected to write, if that is known.
  std::optional<std::vector<const Region*>> written_;
  std::map<std::string, Region*> buffers_;
  std::map<const ptx::Variable*, Region*> variables_;
  uint64_t physicalEnd_ = 0;
  uint64_t heapBytes_ = 0;
};

/// What `mov` of a function's name gives.
uint64_t addressOf(const ptx::Module& module, const ptx::Function& function);

}  // namespace tilegauge::gpu
