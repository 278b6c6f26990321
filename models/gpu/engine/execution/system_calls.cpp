#include "models/gpu/engine/execution/system_calls.h"

#include <fmt/core.h>

#include "isa/ptx/kernel/printf.h"
#include "models/gpu/engine/execution/addressing.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/execution/parcel.h"

namespace tilegauge::gpu {
namespace {

class SystemCall {
 public:
  SystemCall(const Issue& issue, uint32_t lane)
      : issue_(issue), lane_(lane), block_(issue.warp.block), launch_(block_.launch) {}

  void print() {
    if (!launch_.checksValues) return;
    const ptx::Printed printed =
        ptx::formatPrintf(argument(0), argument(1), [this](uint64_t address) { return readByte(address); });
    if (launch_.options.print) launch_.options.print(printed.text);
    give(printed.arguments);
  }

  [[noreturn]] void failAssertion() {
    const auto text = [&](size_t index) {
      return ptx::readString(argument(index), [this](uint64_t address) { return readByte(address); });
    };
    if (const std::string message = text(0); message.starts_with(kBoundsAssertion)) {
      launch_.reporter.fault("out-of-bounds", issue_, lane_, message.substr(kBoundsAssertion.size()));
    }
    // MLIR's lowering gives this where it has no name.
    const std::string function = text(3) == "(unknown)" ? "" : ", in " + text(3);
    launch_.reporter.fault("gpu.assertion", issue_, lane_,
                           fmt::format("fails the assertion `{}` at {}:{}{}", text(0), text(1),
                                       static_cast<uint32_t>(argument(2)), function));
  }

  void allocate() {
    const Region* region = launch_.memory.allocate(argument(0));
    give(region == nullptr ? 0 : region->address);
    noteChange(issue_.warp);
  }

  void free() {
    const uint64_t address = argument(0);
    if (address == 0) return;
    Region* region = launch_.memory.regionNear(address);
    if (region == nullptr || !region->isHeap || region->isFreed || region->address != address) {
      const bool isTwice = region != nullptr && region->isFreed;
      launch_.reporter.fault(
          "out-of-bounds", issue_, lane_,
          isTwice ? "frees a block that has been freed" : "frees an address that malloc did not give");
    }
    launch_.memory.free(*region);
    noteChange(issue_.warp);
  }

 private:
  uint64_t argument(size_t index) {
    const Parcel parcel = {issue_.frame, issue_.step.sources[index + 1]};
    if (const Undefined undefined = parcel.undefined(lane_))
      launch_.reporter.undefinedUse(issue_, lane_, undefined.origin, Use::Address);
    return parcel.read(lane_);
  }

  void give(uint64_t value) {
    if (!issue_.step.results.empty()) Parcel{issue_.frame, issue_.step.results[0]}.write(lane_, value);
  }

  uint8_t readByte(uint64_t address) {
    if (const auto local = findLocal(issue_.frame, address, 1))
      return readByte(local->frame.locals, local->frame.placeOf(local->offset, lane_), local->place());
    Region* region = findRegionNear(block_, address);
    const auto offset = static_cast<int64_t>(region == nullptr ? 0 : address - region->address);
    if (region == nullptr || !region->holds(offset, offset + 1)) {
      launch_.reporter.fault(
          "out-of-bounds", issue_, lane_,
          fmt::format("prints from address {:#x}, which is in no buffer or variable", address));
    }
    region->makeDense();
    return readByte(region->storage, offset, {region, nullptr, offset});
  }

  uint8_t readByte(sim::Storage& storage, uint64_t offset, const Place& place) {
    const auto byte = static_cast<uint8_t>(storage.data()[offset]);
    if (launch_.checksValues && storage.undefinedBytes(offset, 1) != 0) {
      uint32_t origin = storage.originOf(offset);
      if (origin == 0)
        origin = block_.addOrigin({Origin::Kind::Unwritten, issue_.step.site, issue_.thread(lane_), place});
      launch_.reporter.undefinedUse(issue_, lane_, origin, Use::Output);
    }
    return byte;
  }

  const Issue& issue_;
  uint32_t lane_;
  Block& block_;
  KernelLaunch& launch_;
};

}  // namespace

void callSystem(ptx::CallSite::Kind kind, const Issue& issue, uint32_t lane) {
  SystemCall call(issue, lane);
  switch (kind) {
    case ptx::CallSite::Kind::Printf: call.print(); break;
    case ptx::CallSite::Kind::Assert: call.failAssertion();
    case ptx::CallSite::Kind::Malloc: call.allocate(); break;
    default: call.free();
  }
}

}  // namespace tilegauge::gpu
