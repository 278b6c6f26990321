#include "sim/clock.h"

#include <bit>

namespace tilegauge::sim {

Clock::Clock(uint64_t key, uint32_t time) : Clock(new Node{.key = key, .time = time}) {}

void Clock::destroy(Node* node) {
  for (Node* child : node->children) {
    if (child != nullptr && --child->owners == 0) destroy(child);
  }
  delete node;
}

uint32_t Clock::operator[](uint64_t key) const {
  const Node* node = root_;
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->children[node->sideOf(key)];
  return node->key == key ? node->time : 0;
}

Clock::Node* Clock::join(Node* a, Node* b) {
  if (a == b || a == nullptr) return b;
  if (b == nullptr) return a;
  if (a->bit < b->bit) std::swap(a, b);
  const auto branch = [a](uint64_t bit, std::array<Node*, 2> children) {
    for (Node* child : children) ++child->owners;
    return new Node{.key = a->key, .bit = bit, .children = children};
  };

  const uint64_t differing = std::bit_floor(a->key ^ b->key);
  if (differing > a->bit)
    return branch(differing, (a->key & differing) != 0 ? std::array{b, a} : std::array{a, b});
  if (a->bit == 0) return a->time > b->time ? a : b;

  std::array<Node*, 2> children = a->children;
  if (a->bit == b->bit) {
    children = {join(children[0], b->children[0]), join(children[1], b->children[1])};
    if (children[0] == b->children[0] && children[1] == b->children[1]) return b;
  } else {
    children[a->sideOf(b->key)] = join(children[a->sideOf(b->key)], b);
  }
  return children[0] == a->children[0] && children[1] == a->children[1] ? a : branch(a->bit, children);
}

}  // namespace tilegauge::sim
