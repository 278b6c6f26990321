#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace tilegauge::sim {

/// A sparse vector clock: a time for each key, 0 if it has none.
///
/// Clocks are immutable and share their structure, so a copy costs nothing and a join costs the size of
/// the difference. That is what lets a lock pass through thousands of threads. Those that share it belong to
/// one thread of the host.
class Clock {
 public:
  Clock() = default;
  Clock(uint64_t key, uint32_t time);
  Clock(const Clock& other) : Clock(other.root_) {}
  Clock(Clock&& other) noexcept : root_(std::exchange(other.root_, nullptr)) {}
  Clock& operator=(Clock other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~Clock() {
    if (root_ != nullptr && --root_->owners == 0) destroy(root_);
  }

  uint32_t operator[](uint64_t key) const;
  bool isEmpty() const { return root_ == nullptr; }
  /// True only for copies of one clock.
  bool isCopyOf(const Clock& other) const { return root_ == other.root_; }

  /// The later time for each key.
  friend Clock operator|(const Clock& a, const Clock& b) { return Clock(join(a.root_, b.root_)); }
  Clock& operator|=(const Clock& other) {
    return other.isEmpty() || isCopyOf(other) ? *this : *this = *this | other;
  }

 private:
  /// A big-endian Patricia tree (Okasaki and Gill, "Fast Mergeable Integer Maps", 1998).
  struct Node {
    /// A leaf's key. For a branch, any key beneath it: all agree above `bit`.
    uint64_t key = 0;
    /// 0 for a leaf.
    uint64_t bit = 0;
    uint32_t time = 0;
    /// The clocks and nodes that point to it. An atomic count would take most of the time of a join.
    uint32_t owners = 0;
    std::array<Node*, 2> children{};

    size_t sideOf(uint64_t other) const { return (other & bit) != 0 ? 1 : 0; }
  };

  explicit Clock(Node* root) : root_(root) {
    if (root != nullptr) ++root->owners;
  }
  /// One of the two, or a new tree that has no owner yet.
  static Node* join(Node* a, Node* b);
  static void destroy(Node* node);

  Node* root_ = nullptr;
};

}  // namespace tilegauge::sim
