#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <vector>

#include "isa/ptx/kernel/kernel.h"
#include "models/gpu/spec/machine_code.h"

// The steps that imitate ptxas work on dependences alone. They decide no value, so an inexact step costs
// accuracy and nothing else.
namespace tilegauge::gpu::ptxas {

/// A register of any routine, or a temporary.
using Reg = uint32_t;
inline constexpr Reg kNoReg = ~Reg{0};
/// A long kernel has many of these, nearly all short.
using Regs = boost::container::small_vector<Reg, 2>;

// clang-format off
enum class Unit : uint8_t {
  Fp32, Fp64, Fp16, Logic,
  /// An add or a move, which either integer pipe can do.
  Either,
  Multiply, Special, Constant, Shuffle, Load, Store, Atomic, Fence, Branch, Barrier, Sleep,
  /// A branch inside an expansion that is always taken.
  Skip,
  /// Takes an issue slot and nothing else.
  Control,
  Tensor,
  /// Starts, groups or awaits work that completes later. These keep their order.
  Async,
};
// clang-format on

/// A PTX instruction at first; after `select`, a machine instruction.
struct Node {
  const ptx::Instruction* instruction = nullptr;
  Regs defs;
  Regs uses;
  Regs guards;
  /// The register in the brackets, which is among the uses.
  Reg address = kNoReg;
  /// Its place among the accesses of its segment, and its bytes for each lane.
  uint32_t access = 0;
  uint32_t bytes = 0;
  /// The instruction that was fused into this one.
  const ptx::Instruction* absorbed = nullptr;
  Unit unit = Unit::Control;
  uint8_t part = 0;
  bool isRemoved = false;

  template <typename Visit>
  void forEachInput(Visit visit) const {
    for (Reg reg : uses) visit(reg);
    for (Reg reg : guards) visit(reg);
  }
};

using Nodes = std::vector<Node>;

inline void permute(Nodes& nodes, const std::vector<uint32_t>& order) {
  Nodes permuted;
  permuted.reserve(nodes.size());
  for (uint32_t at : order) permuted.push_back(std::move(nodes[at]));
  nodes = std::move(permuted);
}

struct Body {
  const ptx::Kernel& kernel;
  /// One for each of the kernel's.
  std::vector<Nodes> segments;
  /// The 32-bit registers that each Reg takes: none for a predicate.
  std::vector<uint8_t> words;

  Reg newReg(uint8_t size) {
    words.push_back(size);
    return words.size() - 1;
  }

  void sweep() {
    for (Nodes& nodes : segments) std::erase_if(nodes, [](const Node& node) { return node.isRemoved; });
  }
};

inline bool computes(const Node& node, ptx::Operation operation) {
  return node.instruction->action == ptx::Action::Compute &&
         node.instruction->arithmetic.operation == operation;
}

/// Gives each value that stays within its segment a register of its own.
Body rename(const ptx::Kernel& kernel);

/// Merges shared loads, and shared stores, of adjacent words whose alignment is known.
void widenSharedAccesses(Body& body);

/// Removes what costs nothing on the machine: copies, constants, operand modifiers, address offsets and dead
/// code. Fuses the pairs that are one instruction there.
void fold(Body& body);

/// Replaces each node by its machine instructions. Returns each segment's work.
std::vector<Work> select(const Spec& spec, Body& body);

/// For each segment, the registers that are live at its end, in rising order.
std::vector<std::vector<Reg>> findLiveOut(const Body& body);

/// Segments from `head` on that become one block once their short branches are predicates.
struct Region {
  uint32_t head = 0;
  uint32_t parts = 0;
  Nodes nodes;
};

std::vector<Region> predicateBranches(const Body& body);

}  // namespace tilegauge::gpu::ptxas
