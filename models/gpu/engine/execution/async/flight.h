#pragma once

#include <array>
#include <cstdint>

#include "sim/order.h"

// A copy or a `wgmma` takes effect here as it is issued, but its bytes stay in flight for each thread until
// that thread has learnt of its completion. Completions have keys of their own in the clocks that order
// ordinary accesses, so every barrier, lock and flag passes them on.
namespace tilegauge::gpu {

/// Operations of one block that complete in the order of their issue.
class Channel {
 public:
  enum class Kind : uint8_t { Copies, BulkReads, BulkWrites, Products, MBarrier };

  Channel() = default;
  static Channel ofThread(Kind kind, uint32_t thread) { return {kind, thread}; }
  /// It stands for those of all the warp's threads.
  static Channel ofWarp(Kind kind, uint32_t warp) { return {kind, kMostThreads + warp}; }
  static Channel ofWarpgroup(uint32_t warpgroup) { return {Kind::Products, warpgroup}; }
  static Channel ofMBarrier(uint32_t rank, uint32_t address) {
    return {Kind::MBarrier, rank << 18 | address / 8};
  }

  Kind kind() const { return static_cast<Kind>(bits_ >> kKindAt); }
  bool operator==(const Channel&) const = default;
  bool hasThreads() const { return kind() < Kind::Products; }
  /// No thread, warp or block has such a key: theirs have a unit other than All.
  uint64_t key(uint32_t block) const {
    return sim::Stamp(block, 0, 1).key(sim::Reach::Group) | uint64_t{bits_} << 2 | uint64_t{3};
  }

 private:
  static constexpr uint32_t kKindAt = 24;
  static constexpr uint32_t kMostThreads = 1024;

  Channel(Kind kind, uint32_t detail) : bits_(static_cast<uint32_t>(kind) << kKindAt | detail) {}

  uint32_t bits_ = 0;
};

/// One asynchronous access. It has completed for a thread whose clock has a later time for its channel.
struct Flight {
  /// Strong for a reduction. The time of a `wgmma` is the number of its group.
  sim::Stamp issuer;
  uint32_t site = 0;
  Channel channel;

  explicit operator bool() const { return static_cast<bool>(issuer); }
  bool operator==(const Flight&) const = default;
  uint64_t key() const { return channel.key(issuer.group()); }
  bool isKnownTo(const sim::Clock& clock) const {
    return issuer.time() < clock[key()] ||
           (channel.hasThreads() &&
            issuer.time() < clock[Channel::ofThread(channel.kind(), issuer.agent()).key(issuer.group())]);
  }
};

/// The unit of bulk copies and of a matrix's rows.
inline constexpr uint32_t kChunkBytes = 16;

/// What a warp has lately looked up in its clocks. They only grow, so an entry never becomes false.
struct LandedCache {
  struct Entry {
    uint64_t key = 0;
    uint32_t time = 0;
    /// Those that know it.
    uint32_t lanes = 0;
    /// Whether every thread that can reach the flights' bytes knows it.
    bool isSettled = false;
  };

  static constexpr int kBits = 5;

  Entry& at(uint64_t key) { return entries[key * 0x9E3779B97F4A7C15U >> (64 - kBits)]; }

  std::array<Entry, 1 << kBits> entries;
};

}  // namespace tilegauge::gpu
