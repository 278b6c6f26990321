#pragma once

#include <cstdint>
#include <memory>

namespace tilegauge::sim {

/// A sparse vector clock: a time for each key, 0 if it has none.
///
/// Clocks are immutable and share their structure, so a copy costs nothing and a join costs the size of
/// the difference. That is what lets a lock pass through thousands of threads.
class Clock {
 public:
  Clock() = default;
  Clock(uint64_t key, uint32_t time);

  uint32_t operator[](uint64_t key) const;
  bool isEmpty() const { return root_ == nullptr; }
  /// True only for copies of one clock.
  bool isCopyOf(const Clock& other) const { return root_ == other.root_; }

  /// The later time for each key.
  friend Clock operator|(const Clock& a, const Clock& b) { return Clock(join(a.root_, b.root_)); }
  Clock& operator|=(const Clock& other) { return other.isEmpty() ? *this : *this = *this | other; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  explicit Clock(Tree root) : root_(std::move(root)) {}
  static Tree join(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace tilegauge::sim
