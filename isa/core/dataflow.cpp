#include "isa/core/dataflow.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tilegauge::core {
namespace {

std::vector<Dataflow::Use> usesOf(const Program& program, const Instruction& instruction) {
  const uint32_t detail = instruction.detail;
  switch (instruction.opcode) {
    case Opcode::Load: return {{detail, false}};
    case Opcode::Store:
    case Opcode::Fill: return {{detail, true}};
    case Opcode::Copy: return {{detail, false}, {detail + 1, true}};
    case Opcode::Product:
      if (const auto first = program.products[detail].accesses) {
        return {{*first, false}, {*first + 1, false}, {*first + 2, true}};
      }
      return {};
    default: return {};
  }
}

Register resultOf(const Dataflow::Node* node) { return node->instruction->result.first; }

}  // namespace

bool isPure(const Program& program, const Instruction& instruction) {
  return instruction.opcode <= Opcode::Pick ||
         (instruction.opcode == Opcode::Product && !program.products[instruction.detail].accesses);
}

std::vector<Register> Dataflow::Node::reads() const {
  std::vector<Register> all = addresses;
  all.insert(all.end(), inputs.begin(), inputs.end());
  return all;
}

Dataflow::Dataflow(const Program& program) : program_(program) {
  for (uint32_t block = 0; block < program.blocks.size(); ++block) {
    blockStarts_.push_back(nodes_.size());
    for (const Instruction& instruction : program.blocks[block]) nodes_.push_back(nodeOf(instruction, block));
  }
  blockStarts_.push_back(nodes_.size());
  for (const Node& node : nodes_) {
    if (node.instruction->result) writers_.push_back(&node);
  }
  std::ranges::sort(writers_, {}, [](const Node* node) { return std::pair(resultOf(node), node); });
  for (Node& node : nodes_) {
    for (Use& use : node.uses) use.memories = memoriesIn(program.accesses[use.access].memory);
  }
}

Dataflow::Node Dataflow::nodeOf(const Instruction& instruction, uint32_t block) const {
  Node node{&instruction, block, {}, {}, usesOf(program_, instruction)};
  const auto add = [&](std::vector<Register>& list, Register first) {
    const Register owner = program_.owners[first];
    if (list.empty() || list.back() != owner) list.push_back(owner);
  };
  const auto addValue = [&](std::vector<Register>& list, Value value) {
    if (value) add(list, value.first);
  };
  for (const Value& operand : instruction.operands) addValue(node.inputs, operand);
  if (instruction.opcode == Opcode::Shuffle) {
    for (const Register lane : program_.shuffles[instruction.detail]) add(node.inputs, lane);
  } else if (instruction.opcode == Opcode::Assert) {
    for (const Value& value : program_.faults[instruction.detail].values) addValue(node.inputs, value);
  } else if (instruction.opcode == Opcode::Call) {
    for (const Call::Argument& argument : program_.calls[instruction.detail].arguments) {
      addValue(node.inputs, argument.value);
      addValue(node.inputs, argument.offset);
    }
  }
  for (const Use& use : node.uses) {
    const Access& access = program_.accesses[use.access];
    add(node.addresses, access.memory);
    add(node.addresses, access.offset);
    for (const auto& [index, size, stride] : access.dimensions) {
      for (const Register part : {index, size, stride}) add(node.addresses, part);
    }
    addValue(node.addresses, access.mask);
    addValue(node.addresses, access.offsets);
  }
  return node;
}

std::span<const Dataflow::Node> Dataflow::nodes(uint32_t begin, uint32_t end) const {
  return nodes().subspan(blockStarts_[begin], blockStarts_[end] - blockStarts_[begin]);
}

std::span<const Dataflow::Node* const> Dataflow::writersOf(Register value) const {
  const auto range = std::ranges::equal_range(writers_, program_.owners[value], {}, resultOf);
  return {range.begin(), range.end()};
}

void Dataflow::close(std::vector<bool>& values) const {
  std::vector<Register> open;
  for (Register value = 0; value < values.size(); ++value) {
    if (values[value]) open.push_back(value);
  }
  while (!open.empty()) {
    const Register value = open.back();
    open.pop_back();
    for (const Node* writer : writersOf(value)) {
      for (const Register read : writer->reads()) {
        if (!values[read]) open.push_back(read);
        values[read] = true;
      }
    }
  }
}

std::vector<uint32_t> Dataflow::memoriesIn(Register holder) const {
  const size_t count = program_.memories.size() + program_.locals.size();
  std::set<uint32_t> found;
  std::set<Register> seen;
  std::vector<Register> open{holder};
  const auto follow = [&](Value value) {
    for (uint32_t lane = 0; lane < value.lanes; ++lane) open.push_back(value.first + lane);
  };
  while (!open.empty()) {
    const Register lane = open.back();
    open.pop_back();
    if (!seen.insert(lane).second) continue;
    if (writersOf(lane).empty() && program_.registers[lane] < count) found.insert(program_.registers[lane]);
    for (const Node* writer : writersOf(lane)) {
      const Instruction& instruction = *writer->instruction;
      if (instruction.opcode == Opcode::Move) {
        follow(instruction.operands[0]);
      } else if (instruction.opcode == Opcode::Select || instruction.opcode == Opcode::Pick) {
        follow(instruction.operands[1]);
        follow(instruction.operands[2]);
      } else if (instruction.opcode == Opcode::Shuffle) {
        open.push_back(program_.shuffles[instruction.detail][lane - instruction.result.first]);
      } else {
        std::vector<uint32_t> all(count);
        std::iota(all.begin(), all.end(), 0);
        return all;
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace tilegauge::core
