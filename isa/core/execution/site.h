#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/core/execution/touch_log.h"
#include "isa/core/step.h"

namespace tilegauge::core {

/// One axis of a walk over two places at once.
struct Run {
  int64_t count = 1;
  int64_t first = 0;
  int64_t second = 0;
};

/// The same walk with the fewest axes, and at least one.
std::vector<Run> merged(std::span<const Run> runs);

/// Calls `row` with the start of each innermost run.
template <typename Row>
void walk(std::span<const Run> runs, int64_t first, int64_t second, const Row& row) {
  if (runs.size() == 1) return row(first, second, runs[0]);
  for (int64_t i = 0; i < runs[0].count; ++i) {
    walk(runs.subspan(1), first + i * runs[0].first, second + i * runs[0].second, row);
  }
}

/// One access of the program, with what is worked out once for as long as its strides stay the same.
class Site {
 public:
  /// Where one execution of it lies.
  struct Place {
    const Memory* memory = nullptr;
    /// Of the first lane, in bytes.
    int64_t at = 0;
  };
  /// A dimension of constant size and stride. One that is left as it is here has no effect.
  struct Term {
    Register index = 0;
    /// From this index on, the access does not fit.
    uint64_t end = 1;
    uint64_t bytes = 0;
  };
  static constexpr size_t kTerms = 6;
  static constexpr int64_t kMaskedOff = -1;

  Site(const Access& access, const Instruction& instruction, uint32_t number, bool isWrite);

  /// Fills in `terms`, if the lanes are consecutive elements of a view whose shape is constant.
  bool makeDirect(const Execution& execution);

  /// Checks the bounds and logs the touches. Empty if the access cannot be made: that is a fault unless data
  /// that the run lacks is to blame.
  std::optional<Place> locate(Execution& execution);
  /// The same for an access with a mask or offsets. Gives `addresses` one for each lane, or kMaskedOff.
  const Memory* locateLanes(Execution& execution, std::vector<int64_t>& addresses);
  /// For a write that was not made: without values, it may have gone anywhere in its memory.
  void forgetContents(Execution& execution) const;

  /// Opens its trail on a memory.
  void open(Execution& execution, uint64_t memory);

  /// For each axis, in bytes.
  std::span<const int64_t> strides() const { return strides_; }
  /// Over the bytes of memory and the numbers of the lanes.
  std::span<const Run> laneRuns() const { return laneRuns_; }

  const Access& access;
  TouchLog::Trail trail;
  /// Of the memory that the trail is open on. Consecutive lanes may start below `limit`.
  std::byte* bytes = nullptr;
  uint8_t* undefined = nullptr;
  uint64_t limit = 0;
  uint64_t lanes;
  std::array<Term, kTerms> terms;

 private:
  /// What the axes add to an index or an address, at least and at most.
  struct Reach {
    int64_t low = 0;
    int64_t high = 0;

    void extend(int64_t count, int64_t stride);
  };

  std::optional<Place> origin(Execution& execution);
  /// The same, if the access also stays inside its view.
  std::optional<Place> checkedOrigin(Execution& execution);
  void reshape(const uint64_t* values);
  bool isInView(Execution& execution, std::span<const Reach> reaches) const;
  bool isInMemory(Execution& execution, int64_t begin, int64_t end) const;

  const Instruction& instruction_;
  std::vector<Reach> reaches_;
  /// Where its indices, sizes and strides are all constants: from the view's offset to the first lane, once
  /// they have been checked.
  std::optional<int64_t> fixedBytes_;
  std::optional<bool> isFixed_;

  std::optional<std::vector<uint64_t>> dimensionStrides_;
  std::vector<int64_t> strides_;
  std::vector<Run> laneRuns_;
  Reach byteReach_;
  /// The bytes that it touches are rows of this length.
  int64_t rowBytes_ = 0;
  std::vector<Run> rows_;
};

}  // namespace tilegauge::core
