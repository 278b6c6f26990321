#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/engine/timing/reason.h"

namespace tilegauge::gpu {

/// What one unit did over time, in a bounded number of pieces.
///
/// It is exact while the pieces fit. Then it doubles its grain as often as it must, and gives each window of
/// that length to the kind that is owed most among those that occur there. A kind's total so stays within a
/// few windows of the truth, where a majority vote would show only the commonest.
class Strip {
 public:
  /// What fills the time between pieces.
  static constexpr uint32_t kGap = 0;

  /// It begins where the one before it ends.
  struct Piece {
    Cycle end = 0;
    uint32_t kind = kGap;
    /// In the caller's numbering.
    uint32_t line = 0;
    uint64_t bytes = 0;
  };

  /// It keeps cycles [begin, end).
  Strip(Cycle begin, Cycle end, size_t mostPieces);

  /// In the order of time. What overlaps earlier pieces is cut off.
  void add(Cycle begin, Piece piece);

  /// The first piece starts at the strip's `begin`. Nothing may be added afterwards.
  std::span<const Piece> finish();

 private:
  struct Account {
    /// The cycles that it has had, less those that it has been shown for.
    int64_t owed = 0;
    uint64_t bytes = 0;
    /// Of the open window: the line that leads, and by how much.
    uint32_t line = 0;
    Cycle lead = 0;
    bool isInWindow = false;
  };

  void feed(Piece piece);
  void credit(const Piece& piece, Cycle cycles);
  void closeWindow();
  void show(uint32_t kind, uint32_t line);
  void coarsen();
  Cycle shownUntil() const { return pieces_.empty() ? begin_ : pieces_.back().end; }

  Cycle begin_;
  Cycle end_;
  size_t mostPieces_;
  Cycle grain_ = 1;
  /// The end of what has been fed.
  Cycle at_;
  std::vector<Piece> pieces_;
  std::vector<Account> accounts_;
};

}  // namespace tilegauge::gpu
