#include "isa/core/execution/sketch.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "isa/core/interpreter.h"

namespace tilegauge::core {
namespace {

using Node = Dataflow::Node;

bool isChoice(const Instruction& i) { return i.opcode == Opcode::Branch || i.opcode == Opcode::Loop; }
bool isJump(const Instruction& i) { return i.opcode == Opcode::Jump || i.opcode == Opcode::Branch; }

/// The instructions whose execution depends on a choice: those up to where its paths meet again.
std::span<const Node> governedBy(const Program& program, const Dataflow& flow, const Node& choice) {
  const Instruction& instruction = *choice.instruction;
  uint32_t begin = choice.block + 1;
  if (instruction.opcode == Opcode::Loop) return flow.nodes(begin, program.loops[instruction.detail].exit);
  uint32_t end = instruction.detail;
  for (uint32_t block = begin; block < end; ++block) {
    const Instruction& last = program.blocks[block].back();
    if (!isJump(last)) continue;
    end = std::max(end, last.detail);
    if (last.detail < begin) {
      begin = last.detail;
      block = begin - 1;
    }
  }
  return flow.nodes(begin, end);
}

/// Values and memories, with all that they depend on.
class Slice {
 public:
  Slice(const Program& program, const Dataflow& flow, std::vector<bool> kept)
      : values(program.registers.size()), memories(std::move(kept)), program_(program), flow_(flow) {
    memories.resize(program.memories.size() + program.locals.size());
  }

  /// Takes in the operands of requests, and of all choices or only of those that govern the slice.
  void grow(bool takesAllChoices) {
    for (bool hasGrown = true; hasGrown;) {
      hasGrown = false;
      for (const auto& node : std::views::reverse(flow_.nodes())) {
        const Instruction& instruction = *node.instruction;
        const bool isTaken = isChoice(instruction) && (takesAllChoices || isGovernedBy(node));
        if (isTaken || isWrittenBy(node) ||
            (isRequest(instruction.opcode) && instruction.opcode != Opcode::Put)) {
          hasGrown |= add(node);
        }
      }
    }
  }

  bool isStoredBy(const Node& node) const {
    return !node.uses.empty() && node.uses.back().isWrite &&
           std::ranges::any_of(node.uses.back().memories, [&](uint32_t m) -> bool { return memories[m]; });
  }

  bool isGovernedBy(const Node& choice) const {
    return std::ranges::any_of(governedBy(program_, flow_, choice), [&](const Node& node) {
      return isRequest(node.instruction->opcode) || isWrittenBy(node);
    });
  }

  std::vector<bool> values;
  std::vector<bool> memories;

 private:
  bool isWrittenBy(const Node& node) const {
    return (node.instruction->result && values[node.instruction->result.first]) || isStoredBy(node);
  }

  bool add(const Node& node) {
    bool isNew = false;
    const auto set = [&](std::vector<bool>& flags, size_t index) {
      isNew |= !flags[index];
      flags[index] = true;
    };
    for (const Register value : node.reads()) set(values, value);
    for (const Dataflow::Use& use : node.uses) {
      if (use.isWrite) continue;
      for (const uint32_t memory : use.memories) set(memories, memory);
    }
    return isNew;
  }

  const Program& program_;
  const Dataflow& flow_;
};

/// Whether a needed value passes from one trip to the next.
bool carries(std::span<const Node> body, const std::vector<bool>& needed) {
  std::set<Register> written;
  std::set<Register> incoming;
  for (const Node& node : body) {
    for (const Register value : node.reads()) {
      if (needed[value] && !written.contains(value)) incoming.insert(value);
    }
    if (!node.instruction->result) continue;
    if (incoming.contains(node.instruction->result.first)) return true;
    written.insert(node.instruction->result.first);
  }
  return false;
}

bool pathDependsOn(Register induction, std::span<const Node> body) {
  std::set<Register> varying{induction};
  for (size_t known = 0; known != varying.size();) {
    known = varying.size();
    for (const Node& node : body) {
      if (std::ranges::none_of(node.reads(), [&](Register value) { return varying.contains(value); }))
        continue;
      if (isChoice(*node.instruction)) return true;
      if (node.instruction->result) varying.insert(node.instruction->result.first);
    }
  }
  return false;
}

bool isUniform(const Instruction& entry, std::span<const Node> body, const Slice& slice) {
  const bool hasEffects = std::ranges::any_of(body, [&](const Node& node) {
    const Instruction& instruction = *node.instruction;
    return isRequest(instruction.opcode) || slice.isStoredBy(node) ||
           (isJump(instruction) && instruction.detail <= node.block);
  });
  return !hasEffects && !carries(body, slice.values) &&
         !(entry.result && pathDependsOn(entry.result.first, body));
}

}  // namespace

Sketch sketchOf(const Program& program, const Dataflow& flow, const std::vector<bool>& kept) {
  Slice requests(program, flow, {});
  requests.grow(false);
  Slice needed(program, flow, kept);
  needed.grow(true);

  // Addresses and assertions are checked where they can be known, but no memory is kept for them.
  for (const Node& node : flow.nodes()) {
    const bool isAssertion = node.instruction->opcode == Opcode::Assert;
    for (const Register value : isAssertion ? node.inputs : node.addresses) needed.values[value] = true;
  }
  flow.close(needed.values);

  Sketch sketch{needed.values, needed.memories, std::vector<bool>(program.loops.size()),
                std::vector<bool>(program.blocks.size())};
  for (const Node& node : flow.nodes()) {
    const Instruction& instruction = *node.instruction;
    if (isChoice(instruction)) sketch.decidingBlocks[node.block] = requests.isGovernedBy(node);
    if (instruction.opcode == Opcode::Loop) {
      sketch.uniformLoops[instruction.detail] =
          isUniform(instruction, governedBy(program, flow, node), needed);
    }
  }
  return sketch;
}

void keepDecidingMemories(const Program& program, std::vector<bool>& kept) {
  const Dataflow flow(program);
  Slice slice(program, flow, kept);
  slice.grow(true);
  std::copy_n(slice.memories.begin(), kept.size(), kept.begin());
}

}  // namespace tilegauge::core
