#include <algorithm>
#include <optional>
#include <utility>

#include "models/gpu/spec/ptxas/def_use.h"
#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {
namespace {

using ptx::Action;
using ptx::Operation;

const std::string& opcodeOf(const Node& node) { return node.instruction->statement->opcode; }
bool isFloat(const Node& node) { return ptx::isFloat(node.instruction->arithmetic.type); }

/// Removes nodes, and lets the readers of their results read their sources instead.
class Forwarder {
 public:
  explicit Forwarder(Body& body) : body_(body), flow_(body), sources_(body.words.size()) {}

  /// `isFree` is asked about each node that could go, in order. It sees the node's final sources.
  template <typename Rule>
  void run(Rule isFree) {
    for (uint32_t position = 0; position < flow_.nodes.size(); ++position) {
      Node& node = *flow_.nodes[position];
      resolve(node);
      if (!canForward(node, position) || !isFree(flow_, position)) continue;
      for (Reg reg : node.defs) sources_[reg] = node.uses;
      node.isRemoved = true;
    }
    for (Node* node : flow_.nodes) resolve(*node);
    body_.sweep();
  }

 private:
  void resolve(Regs& regs) const {
    Regs resolved;
    const auto add = [&](Reg reg) {
      if (std::ranges::find(resolved, reg) == resolved.end()) resolved.push_back(reg);
    };
    for (Reg reg : regs) {
      if (sources_[reg]) {
        std::ranges::for_each(*sources_[reg], add);
      } else {
        add(reg);
      }
    }
    regs = std::move(resolved);
  }

  void resolve(Node& node) const {
    resolve(node.uses);
    resolve(node.guards);
    if (node.address != kNoReg && sources_[node.address]) {
      node.address = sources_[node.address]->empty() ? kNoReg : sources_[node.address]->front();
    }
  }

  bool canForward(const Node& node, uint32_t position) const {
    constexpr size_t kMostSources = 4;
    if (node.defs.empty() || !node.guards.empty() || node.uses.size() > kMostSources) return false;
    uint32_t lastRead = position;
    for (Reg reg : node.defs) {
      if (flow_.writers[reg].size() != 1) return false;
      if (!flow_.readers[reg].empty()) lastRead = std::max(lastRead, flow_.readers[reg].back());
    }
    return std::ranges::all_of(node.uses, [&](Reg reg) {
      const DefUse::Positions& writers = flow_.writers[reg];
      return writers.size() == 1 ? writers[0] < position : !DefUse::anyBetween(writers, position, lastRead);
    });
  }

  Body& body_;
  DefUse flow_;
  std::vector<std::optional<Regs>> sources_;
};

template <typename Test>
bool allReaders(const DefUse& flow, const Node& node, Test test) {
  return node.defs.size() == 1 &&
         std::ranges::all_of(flow.readers[node.defs[0]], [&](uint32_t at) { return test(*flow.nodes[at]); });
}

bool isLaunchConstant(ptx::SpecialRegister which) {
  using enum ptx::SpecialRegister;
  return (which >= NtidX && which <= NtidZ) || (which >= NctaidX && which <= NctaidZ) ||
         (which >= NclusterIdX && which <= NclusterIdZ) ||
         (which >= ClusterNctaidX && which <= ClusterNctaidZ) || which == DynamicSmemSize;
}

/// Copies, and whatever an instruction can take from the constant bank or as a modifier of an operand.
bool isOperand(const DefUse& flow, uint32_t position) {
  const Node& node = *flow.nodes[position];
  const ptx::Instruction& instruction = *node.instruction;
  if (instruction.isImplicit || instruction.action == Action::AddressOf) return true;
  if (instruction.action == Action::ReadSpecial) {
    return isLaunchConstant(static_cast<ptx::SpecialRegister>(instruction.variant));
  }
  if (instruction.action == Action::Load) {
    const ptx::Space space = instruction.memory.space;
    return (space == ptx::Space::Param || space == ptx::Space::Const) && node.uses.empty();
  }
  if (instruction.action != Action::Compute) return false;
  if (computes(node, Operation::Move) || opcodeOf(node) == "cvta") return true;
  if (computes(node, Operation::Convert)) {
    const ptx::Type from = instruction.arithmetic.sources[0];
    const ptx::Type to = instruction.arithmetic.type;
    if (ptx::isFloat(from) || ptx::isFloat(to) || instruction.statement->has("sat")) return false;
    return ptx::bitsOf(to) <= ptx::bitsOf(from) || from == ptx::Type::U32;
  }
  const std::string& opcode = opcodeOf(node);
  return (opcode == "neg" || opcode == "not" || (opcode == "abs" && isFloat(node))) &&
         allReaders(flow, node, [](const Node& reader) {
           return reader.instruction->action == Action::Compute ||
                  reader.instruction->action == Action::Branch;
         });
}

bool isAdd(const Node& node) {
  return computes(node, Operation::Add) && (opcodeOf(node) == "add" || opcodeOf(node) == "sub") &&
         !node.instruction->arithmetic.writesCarry;
}

bool isBitwise(const Node& node) {
  const std::string& opcode = opcodeOf(node);
  return node.instruction->action == Action::Compute &&
         (opcode == "and" || opcode == "or" || opcode == "xor");
}

/// An explicit rounding mode forbids contraction into an FMA.
bool mayContract(const Node& node) {
  const ptx::Statement& statement = *node.instruction->statement;
  return !statement.has("rn") && !statement.has("rz") && !statement.has("rm") && !statement.has("rp");
}

bool isAddressOffset(const DefUse& flow, const Node& node) {
  if (!isAdd(node) || node.uses.size() > 1) return false;
  // A global address has room for an immediate. A shared one has room for a uniform base too.
  const bool hasImmediate = !node.instruction->sources[1].isRegister();
  return allReaders(flow, node, [&](const Node& reader) {
    if (hasImmediate && reader.instruction->action == Action::Copy) return true;
    return reader.address == node.defs[0] &&
           (hasImmediate || reader.instruction->memory.space == ptx::Space::Shared);
  });
}

/// FFMA, IMAD, LEA, IADD3, LOP3, and a comparison that also combines predicates.
bool canAbsorb(const Node& reader, const Node& node, bool isOnlyReader) {
  if (reader.absorbed != nullptr || reader.instruction->action != Action::Compute) return false;
  const std::string& opcode = opcodeOf(node);
  if (isBitwise(reader)) return isOnlyReader && (isBitwise(node) || opcode == "setp");
  if (!isAdd(reader) || isFloat(reader) != isFloat(node)) return false;
  if (isFloat(node)) return opcode == "mul" && mayContract(node) && mayContract(reader);
  if (opcode == "shl") return !node.instruction->sources[1].isRegister();
  if (opcode == "mul") return isOnlyReader || node.instruction->statement->has("wide");
  return isOnlyReader && isAdd(node);
}

bool fuseIntoReaders(const DefUse& flow, uint32_t position) {
  const Node& node = *flow.nodes[position];
  if (node.instruction->action != Action::Compute || node.absorbed != nullptr || node.defs.size() != 1)
    return false;
  if (isAddressOffset(flow, node)) return true;
  const DefUse::Positions& readers = flow.readers[node.defs[0]];
  const bool fits = std::ranges::all_of(readers, [&](uint32_t at) {
    return flow.segmentOf[at] == flow.segmentOf[position] && at > position &&
           canAbsorb(*flow.nodes[at], node, readers.size() == 1);
  });
  if (!fits) return false;
  for (uint32_t at : readers) flow.nodes[at]->absorbed = node.instruction;
  return true;
}

bool hasEffect(const ptx::Instruction& instruction) {
  if (instruction.action == Action::Load) return instruction.memory.semantics != ptx::Semantics::Weak;
  return instruction.action != Action::Compute && instruction.action != Action::ReadSpecial &&
         instruction.action != Action::AddressOf;
}

void removeDeadCode(Body& body) {
  const DefUse flow(body);
  std::vector<bool> isNeeded(body.words.size());
  std::vector<Node*> work;
  for (Node* node : flow.nodes) {
    node->isRemoved = !hasEffect(*node->instruction);
    if (!node->isRemoved) work.push_back(node);
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    node->forEachInput([&](Reg reg) {
      if (isNeeded[reg]) return;
      isNeeded[reg] = true;
      for (uint32_t at : flow.writers[reg]) {
        if (std::exchange(flow.nodes[at]->isRemoved, false)) work.push_back(flow.nodes[at]);
      }
    });
  }
  body.sweep();
}

/// A value that is copied into a loop-carried or merged register is computed there, unless that is in use.
void coalesceCopies(Body& body) {
  const DefUse flow(body);
  std::vector<Reg> homes(body.words.size(), kNoReg);
  for (uint32_t position = 0; position < flow.nodes.size(); ++position) {
    Node& node = *flow.nodes[position];
    if (!computes(node, Operation::Move) || node.defs.size() != 1 || node.uses.size() != 1) continue;
    const Reg to = node.defs[0];
    const Reg from = node.uses[0];
    if (!node.guards.empty() || homes[from] != kNoReg || flow.writers[from].size() != 1) continue;
    const uint32_t written = flow.writers[from][0];
    if (flow.writers[to].size() < 2 || written > position || body.words[from] != body.words[to] ||
        DefUse::anyBetween(flow.readers[to], written, position) ||
        DefUse::anyBetween(flow.writers[to], written, position) ||
        DefUse::anyBetween(flow.writers[to], position, flow.readers[from].back())) {
      continue;
    }
    homes[from] = to;
    node.isRemoved = true;
  }
  for (Node* node : flow.nodes) {
    for (Regs* regs : {&node->defs, &node->uses, &node->guards}) {
      for (Reg& reg : *regs) reg = homes[reg] == kNoReg ? reg : homes[reg];
    }
  }
  body.sweep();
}

}  // namespace

void fold(Body& body) {
  Forwarder(body).run(isOperand);
  removeDeadCode(body);
  Forwarder(body).run(fuseIntoReaders);
  coalesceCopies(body);
}

}  // namespace tilegauge::gpu::ptxas
