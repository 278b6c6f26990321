#include "models/aie/engine/fabric/semaphore.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilegauge::aie {
namespace {

template <typename Pointer>
void addOnce(std::vector<Pointer>& units, Pointer unit) {
  if (std::ranges::find(units, unit) == units.end()) units.push_back(unit);
}

}  // namespace

Semaphore::Semaphore(const Design& design, size_t index, Scheduler& scheduler, Cycle handoverCycles)
    : lock_(design.locks[index]),
      index_(index),
      scheduler_(scheduler),
      handoverCycles_(handoverCycles),
      value_(lock_.initial),
      ring_(1, Token{.count = lock_.initial}) {}

bool Semaphore::tryAcquire(Unit& unit, LockAction action, int64_t value) {
  if (!allows(action, value)) {
    addOnce(waiters_, &unit);
    return false;
  }
  if (action == LockAction::Acquire) {
    for (size_t age = 0; age < tokens_; ++age) see(token(age), unit);
  } else if (value > 0) {
    pop(value, &unit);
    pokeWaiters();
  }
  return true;
}

void Semaphore::release(const Unit& unit, int64_t value, const Location& location) {
  const int64_t change = std::clamp(value, -value_, kMostValue - value_);
  if (change != value && !overflow_) {
    overflow_ = {.rule = "aie.lock-overflow",
                 .message = fmt::format("{} takes {} from {} to {}, where a lock holds 0 to {}", unit.name(),
                                        lock_.name, value_, value_ + value, kMostValue),
                 .locations = {location, lock_.location}};
    overflow_->locations.back().note = "the lock";
  }
  if (change == 0) return;
  if (change > 0) {
    push(unit, change);
  } else {
    pop(-change, nullptr);
  }
  pokeWaiters();
}

void Semaphore::set(const Unit& unit, int64_t value) {
  tokens_ = 0;
  value_ = 0;
  push(unit, std::clamp<int64_t>(value, 0, kMostValue));
  pokeWaiters();
}

void Semaphore::expect(const Unit& unit, LockAction action) {
  addOnce(action == LockAction::Release ? releasers_ : acquirers_, &unit);
}

std::optional<Wait> Semaphore::wait(const Unit& unit, const LockUse& use, const Outlook& outlook) const {
  if (allows(use.action, use.value)) return std::nullopt;
  const bool isEqual = use.action == LockAction::Acquire;
  Wait wait = {isEqual ? fmt::format("needs {} to equal {} and finds {}", lock_.name, use.value, value_)
                       : fmt::format("needs {} of {} and finds {}", use.value, lock_.name, value_),
               {use.location},
               releasers_};
  if (isEqual) wait.helpers.insert(wait.helpers.end(), acquirers_.begin(), acquirers_.end());
  wait.add(outlook.willSet(index_));
  if (wait.helpers.empty()) wait.add(outlook.willStartOn(lock_.tile));
  if (wait.helpers.empty()) wait.what += ", and nothing releases that lock";
  if (wait.helpers.size() > 1) std::erase(wait.helpers, &unit);
  return wait;
}

std::optional<Finding> Semaphore::overflow() const { return acquirers_.empty() ? std::nullopt : overflow_; }

void Semaphore::push(const Unit& unit, int64_t count) {
  if (tokens_ > mask_) {
    std::ranges::rotate(ring_, ring_.begin() + oldest_);
    oldest_ = 0;
    ring_.resize(2 * ring_.size());
    mask_ = ring_.size() - 1;
  }
  Token& newest = token(tokens_++);
  newest.count = count;
  newest.time = unit.time();
  newest.reason = unit.asSupplier();
  newest.clock = unit.clock;
  value_ += count;
}

void Semaphore::pop(int64_t count, Unit* taker) {
  value_ -= count;
  while (count > 0) {
    Token& oldest = token(0);
    if (taker != nullptr) see(oldest, *taker);
    const int64_t taken = std::min(count, oldest.count);
    count -= taken;
    oldest.count -= taken;
    if (oldest.count > 0) return;
    oldest_ = (oldest_ + 1) & mask_;
    --tokens_;
  }
}

void Semaphore::see(const Token& seen, Unit& unit) const {
  unit.clock |= seen.clock;
  unit.charge(seen.reason, seen.time + handoverCycles_);
}

void Semaphore::pokeWaiters() {
  for (Unit* waiter : waiters_) scheduler_.poke(*waiter);
  waiters_.clear();
}

}  // namespace tilegauge::aie
