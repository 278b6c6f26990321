#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "isa/pattern/swizzle.h"
#include "isa/ptx/tensor_map/box.h"
#include "models/gpu/engine/execution/addressing.h"
#include "models/gpu/engine/execution/async/copies.h"
#include "models/gpu/engine/execution/async/mbarrier.h"
#include "models/gpu/engine/execution/async/mover.h"
#include "models/gpu/engine/execution/async/tensor_map_fetch.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::CopyMode;
using ptx::Space;

constexpr uint32_t kBoxAlignment = 128;
constexpr size_t kFirstCoordinate = 4;

/// One lane's copy. A copy of a range is a box of one row, with no swizzle.
class BulkCopy {
 public:
  BulkCopy(const Issue& issue, uint32_t lane, Record& record)
      : issue_(issue),
        lane_(lane),
        record_(record),
        instruction_(*issue.step.instruction),
        block_(issue.warp.block),
        mode_(static_cast<CopyMode>(instruction_.variant)),
        rows_(block_.launch.scratch.boxRows),
        payload_(block_.launch.scratch.payload) {}

  void run() {
    const uint64_t from = genericAddress(issue_, lane_, 1, instruction_.transfer.source);
    const uint64_t to = mode_ == CopyMode::Prefetch ? 0 : genericAddress(issue_, lane_);
    const uint64_t global = mode_ == CopyMode::ToGlobal ? to : from;
    if (instruction_.action == ptx::Action::TensorCopy) {
      describeBox(global);
    } else {
      describeRange(global);
    }
    if (mode_ == CopyMode::Prefetch) {
      prefetch();
    } else if (mode_ == CopyMode::ToGlobal) {
      store(from);
    } else {
      load(to, from);
    }
  }

 private:
  uint64_t operand(size_t index) const { return issue_.frame.read(issue_.step.sources[index], lane_); }

  [[noreturn]] void fault(const char* rule, const std::string& what) const {
    block_.launch.reporter.fault(rule, issue_, lane_, what);
  }

  void describeRange(uint64_t global) {
    const uint32_t bytes = operand(kFirstCoordinate);
    if (bytes % kChunkBytes != 0)
      fault("misaligned",
            fmt::format("copies {} bytes in bulk, where a multiple of {} is needed", bytes, kChunkBytes));
    shape_ = {1, bytes, bytes};
    rows_.assign(1, {global, 0, bytes});
  }

  void describeBox(uint64_t mapAddress) {
    constexpr uint64_t kLargestBox = 1 << 20;
    std::array<int32_t, ptx::kMaxTensorRank> corner = {};
    const size_t rank = issue_.step.sources.size() - kFirstCoordinate;
    for (size_t i = 0; i < rank; ++i) corner[i] = static_cast<int32_t>(operand(kFirstCoordinate + i));
    map_ = fetchTensorMap(issue_, lane_, mapAddress, rank);
    shape_ = ptx::shapeOfBox(*map_);
    if (shape_.extent() > kLargestBox)
      fault("gpu.tensor-map",
            fmt::format("copies a box of {} bytes, which no shared memory holds", shape_.extent()));
    const int64_t start = int64_t{corner[0]} * map_->elementBytes();
    if (start % kChunkBytes != 0) {
      fault("misaligned",
            fmt::format("copies a box that starts at byte {} of its rows, where a multiple of {} is needed",
                        start, kChunkBytes));
    }
    ptx::boxRows(*map_, std::span(corner).first(rank), rows_);
  }

  uint32_t swizzleBytes() const { return map_ ? map_->swizzleBytes() : 0; }

  /// Whether the tile has no gaps. Its swizzle is then applied to the payload, which moves in one stretch.
  bool isDense() const { return shape_.pitch == shape_.rowBytes; }

  void swizzleIfDense(const RegionOffset& tile) {
    if (isDense() && swizzleBytes() != 0) payload_.swizzle(tile.region.address + tile.offset, swizzleBytes());
  }

  RegionOffset resolveTile(uint64_t address, bool writes) const {
    const RegionOffset tile = resolveRange({issue_, lane_, shape_.extent(), writes}, address, Space::Shared,
                                           map_ ? kBoxAlignment : kChunkBytes);
    const uint32_t width = swizzleBytes();
    if (width != 0 && address % pattern::swizzlePeriod(width) != 0)
      block_.launch.reporter.misalignedTile(issue_, lane_, tile.place(), address, width);
    return tile;
  }

  /// Calls `visit` with each stretch of the tile: its offset in the region, its size, and its place in the
  /// payload.
  template <typename Visit>
  void forEachStretch(const RegionOffset& tile, Visit visit) const {
    const uint32_t width = swizzleBytes();
    if (isDense()) {
      visit(tile.offset, shape_.bytes(), 0);
      return;
    }
    const auto base = static_cast<uint32_t>(tile.region.address);
    for (uint32_t row = 0; row < shape_.rows; ++row) {
      for (uint32_t at = 0; at < shape_.rowBytes; at += kChunkBytes) {
        visit(pattern::swizzle(base + tile.offset + row * shape_.pitch + at, width) - base, kChunkBytes,
              row * shape_.rowBytes + at);
      }
    }
  }

  /// Calls `visit` with the part of each row that is in global memory, and its place in the payload.
  template <typename Visit>
  void forEachRow(bool writes, Visit visit) const {
    for (size_t i = 0; i < rows_.size(); ++i) {
      const ptx::BoxRow& row = rows_[i];
      const uint32_t bytes = row.end - row.begin;
      if (bytes == 0) continue;
      const RegionOffset range =
          resolveRange({issue_, lane_, bytes, writes}, row.address, Space::Global, map_ ? 1 : kChunkBytes);
      record_.touch(range.region, range.offset, bytes);
      if (issue_.step.movesValues) visit(range, bytes, i * shape_.rowBytes + row.begin);
    }
  }

  void prefetch() const {
    record_.access.space = Space::Global;
    for (const ptx::BoxRow& row : rows_) {
      const Region* region = block_.launch.memory.regionNear(row.address);
      if (region == nullptr) continue;
      const auto offset = static_cast<int64_t>(row.address - region->address);
      if (region->holds(offset, offset + row.end - row.begin))
        record_.touch(*region, offset, row.end - row.begin);
    }
  }

  void reduceIfAsked(Mover& mover) const {
    const std::string_view operation = instruction_.transfer.reduction;
    if (operation.empty()) return;
    ptx::Type type = map_ ? map_->type() : instruction_.memory.type;
    const bool isBitwise = operation == "and" || operation == "or" || operation == "xor";
    if (isBitwise && !isFloat(type) && bitsOf(type) >= 32)
      type = bitsOf(type) == 32 ? ptx::Type::B32 : ptx::Type::B64;
    if (operation == "add" && type == ptx::Type::S64) type = ptx::Type::U64;
    const ptx::AtomicFunction combine =
        selectAtomic(operation, type, mode_ == CopyMode::ToGlobal ? Space::Global : Space::Shared);
    if (combine == nullptr)
      fault("gpu.tensor-map",
            fmt::format("reduces by .{}, which a map of .{} elements lacks", operation, nameOf(type)));
    mover.reduceBy({combine, bitsOf(type) / 8});
  }

  /// The tile must stay until the mover has read it.
  void readTile(const RegionOffset& tile, Mover& mover) {
    if (block_.launch.checksValues) block_.tenancy.noteOutgoing(mover.flight());
    if (!issue_.step.movesValues) return;
    payload_.reset(shape_.bytes());
    forEachStretch(tile, [&](uint64_t offset, uint64_t bytes, size_t at) {
      if (bytes != 0) mover.fetch(tile.region, offset, bytes, payload_, at);
    });
    swizzleIfDense(tile);
  }

  void store(uint64_t from) {
    const uint32_t warp = issue_.warp.index;
    Mover reader(issue_, lane_, Channel::ofWarp(Channel::Kind::BulkReads, warp), block_.time);
    readTile(resolveTile(from, false), reader);
    Mover writer(issue_, lane_, Channel::ofWarp(Channel::Kind::BulkWrites, warp), block_.time);
    reduceIfAsked(writer);
    record_.access.space = Space::Global;
    forEachRow(true, [&](const RegionOffset& range, uint32_t bytes, size_t at) {
      writer.deliver(range.region, range.offset, bytes, payload_, at);
    });
  }

  /// The rows of a box lie too far apart for the host to foresee them.
  void prefetchOnHost() const {
    constexpr uint32_t kHostLineBytes = 64;
    Region* region = block_.launch.memory.regionNear(map_->address);
    if (region == nullptr || region->sparse || region->isFreed) return;
    const std::byte* data = region->storage.data();
    for (const ptx::BoxRow& row : rows_) {
      const uint64_t begin = row.address - region->address;
      const uint64_t end = std::min(begin + row.end - row.begin, region->storage.size());
      for (uint64_t at = begin; at < end; at += kHostLineBytes) __builtin_prefetch(data + at);
    }
  }

  void readGlobal(Mover& mover) {
    record_.access.space = Space::Global;
    if (issue_.step.movesValues) payload_.reset(shape_.bytes());
    if (issue_.step.movesValues && map_) prefetchOnHost();
    forEachRow(false, [&](const RegionOffset& range, uint32_t bytes, size_t at) {
      mover.fetch(range.region, range.offset, bytes, payload_, at);
    });
    if (!map_ || !issue_.step.movesValues) return;
    const bool isRounded = map_->element >= ptx::TensorMap::Element::TF32;
    std::vector<std::byte> inside;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].end - rows_[i].begin == shape_.rowBytes && !isRounded) continue;
      const auto row = std::span(payload_.bytes).subspan(i * shape_.rowBytes, shape_.rowBytes);
      inside.assign(row.begin(), row.end());
      ptx::loadRow(*map_, rows_[i], inside.data() + rows_[i].begin, row);
    }
  }

  /// The ranks that a multicast reaches. Without one, a single bit that stands for the address as it is.
  uint32_t destinations() const {
    if (!issue_.step.sources[3]) return 1;
    const uint32_t mask = operand(3) & 0xFFFF;
    const size_t blocks = block_.cluster->blocks.size();
    if (mask >> blocks != 0)
      fault("out-of-bounds",
            fmt::format("multicasts to the blocks {:#06x}, where the cluster has {}", mask, blocks));
    return mask;
  }

  void load(uint64_t to, uint64_t from) {
    const uint64_t signal = genericAddress(issue_, lane_, 2, instruction_.transfer.mbarrier);
    const uint32_t ranks = destinations();
    for (const uint32_t rank : ptx::Lanes(ranks)) {
      const auto addressThere = [&](uint64_t address) {
        return issue_.step.sources[3] ? addressInBlock(block_, address, rank) : address;
      };
      const RegionOffset tile = resolveTile(addressThere(to), true);
      MBarrier& barrier = findMBarrier(issue_, lane_, addressThere(signal));
      requireSameBlock(issue_, lane_, barrier, tile.region);
      Mover mover(issue_, lane_, barrier.channel(), block_.time);
      if (instruction_.transfer.source.space == Space::Shared) {
        readTile(resolveTile(from, false), mover);
      } else if (rank == ptx::firstLane(ranks)) {
        readGlobal(mover);
        if (issue_.step.movesValues) swizzleIfDense(tile);
      }
      reduceIfAsked(mover);
      if (issue_.step.movesValues) {
        forEachStretch(tile, [&](uint64_t offset, uint64_t bytes, size_t at) {
          mover.deliver(tile.region, offset, bytes, payload_, at);
        });
      }
      land(issue_, barrier, mover.flight(), shape_.bytes(), record_);
    }
  }

  const Issue& issue_;
  uint32_t lane_;
  Record& record_;
  const ptx::Instruction& instruction_;
  Block& block_;
  CopyMode mode_;
  std::optional<ptx::TensorMap> map_;
  ptx::BoxShape shape_;
  std::vector<ptx::BoxRow>& rows_;
  Payload& payload_;
};

/// CUTLASS has every lane of a warp issue the same store, which is then made once.
bool repeatsFirstLane(const Issue& issue, uint32_t lane) {
  const ptx::Instruction& instruction = *issue.step.instruction;
  const uint32_t first = ptx::firstLane(issue.active);
  return lane != first && static_cast<CopyMode>(instruction.variant) != CopyMode::ToShared &&
         instruction.transfer.reduction.empty() &&
         std::ranges::all_of(issue.step.sources, [&](Operand source) {
           return !source || issue.frame.read(source, lane) == issue.frame.read(source, first);
         });
}

}  // namespace

void copyBulk(const Issue& issue, Record& record) {
  for (const uint32_t lane : ptx::Lanes(issue.active)) {
    if (!repeatsFirstLane(issue, lane)) BulkCopy(issue, lane, record).run();
  }
}

}  // namespace tilegauge::gpu
