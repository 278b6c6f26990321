#include "sim/clock.h"

#include <array>
#include <bit>

namespace tilegauge::sim {

/// A big-endian Patricia tree (Okasaki and Gill, "Fast Mergeable Integer Maps", 1998).
struct Clock::Node {
  /// A leaf's key. For a branch, any key beneath it: all agree above `bit`.
  uint64_t key = 0;
  /// 0 for a leaf.
  uint64_t bit = 0;
  uint32_t time = 0;
  std::array<Tree, 2> children;

  size_t sideOf(uint64_t other) const { return (other & bit) != 0 ? 1 : 0; }
};

Clock::Clock(uint64_t key, uint32_t time) : root_(std::make_shared<Node>(Node{.key = key, .time = time})) {}

uint32_t Clock::operator[](uint64_t key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->children[node->sideOf(key)].get();
  return node->key == key ? node->time : 0;
}

Clock::Tree Clock::join(const Tree& a, const Tree& b) {
  if (a == b || a == nullptr) return b;
  if (b == nullptr) return a;
  if (a->bit < b->bit) return join(b, a);

  const uint64_t differing = std::bit_floor(a->key ^ b->key);
  if (differing > a->bit) {
    const bool aIsHigh = (a->key & differing) != 0;
    return std::make_shared<Node>(Node{a->key, differing, 0, {aIsHigh ? b : a, aIsHigh ? a : b}});
  }
  if (a->bit == 0) return a->time > b->time ? a : b;

  std::array<Tree, 2> children = a->children;
  if (a->bit == b->bit) {
    children = {join(children[0], b->children[0]), join(children[1], b->children[1])};
    if (children == b->children) return b;
  } else {
    children[a->sideOf(b->key)] = join(children[a->sideOf(b->key)], b);
  }
  if (children == a->children) return a;
  return std::make_shared<Node>(Node{a->key, a->bit, 0, std::move(children)});
}

}  // namespace tilegauge::sim
