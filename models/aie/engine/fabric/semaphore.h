#pragma once

#include <vector>

#include "isa/aie/design.h"
#include "models/aie/engine/fabric/unit.h"

namespace tilegauge::aie {

/// A lock. Its value is a queue of tokens, each with the cycle and the clock of its release, so that an
/// acquire comes after exactly the releases that it uses up.
class Semaphore {
 public:
  static constexpr int64_t kMostValue = 63;

  /// `handoverCycles` pass between a release and an acquire that waited for it.
  Semaphore(const Design& design, size_t index, Scheduler& scheduler, Cycle handoverCycles);

  /// Charges the unit its wait. If that fails, the unit is poked at the next change.
  bool tryAcquire(Unit& unit, LockAction action, int64_t value);
  void release(const Unit& unit, int64_t value, const Location& location);
  void set(const Unit& unit, int64_t value);

  /// Says that the unit may do so at some time.
  void expect(const Unit& unit, LockAction action);
  /// Of an acquire that has failed. Empty if it would not now.
  std::optional<Wait> wait(const Unit& unit, const LockUse& use, const Outlook& outlook) const;
  /// `aie.lock-overflow`, if a release took the value out of its range and anything acquires the lock.
  std::optional<Finding> overflow() const;

 private:
  struct Token {
    int64_t count = 0;
    Cycle time = 0;
    Reason reason = Reason::Idle;
    sim::VectorClock clock;
  };

  bool allows(LockAction action, int64_t value) const {
    return action == LockAction::Acquire ? value_ == value : value_ >= value;
  }
  Token& token(size_t age) { return ring_[(oldest_ + age) & mask_]; }
  void push(const Unit& unit, int64_t count);
  /// Takes the oldest tokens, and has `taker` see them if there is one.
  void pop(int64_t count, Unit* taker);
  void see(const Token& seen, Unit& unit) const;
  void pokeWaiters();

  const Lock& lock_;
  size_t index_;
  Scheduler& scheduler_;
  Cycle handoverCycles_;
  int64_t value_;
  /// Places are used again, and with them the storage of their clocks.
  std::vector<Token> ring_;
  /// Its size, a power of two, less one.
  size_t mask_ = 0;
  size_t oldest_ = 0;
  size_t tokens_ = 1;
  std::vector<Unit*> waiters_;
  std::vector<const Unit*> acquirers_;
  std::vector<const Unit*> releasers_;
  std::optional<Finding> overflow_;
};

}  // namespace tilegauge::aie
