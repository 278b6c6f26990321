#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {
namespace {

uint8_t wordsOf(ptx::Width width) {
  if (width == ptx::Width::Predicate) return 0;
  return width == ptx::Width::Word ? 1 : 2;
}

void addRegisters(Regs& regs, const std::vector<ptx::Value>& values, Reg base) {
  for (const ptx::Value& value : values) {
    if (value.isRegister()) regs.push_back(base + value.id);
  }
}

Nodes translate(const ptx::Kernel& kernel, const ptx::Segment& segment, Reg base) {
  Nodes nodes;
  nodes.reserve(segment.end - segment.first);
  uint32_t accesses = 0;
  for (uint32_t i = segment.first; i < segment.end; ++i) {
    const ptx::Instruction& instruction = kernel.instructions[i];
    Node& node = nodes.emplace_back(Node{.instruction = &instruction});
    addRegisters(node.defs, instruction.results, base);
    addRegisters(node.uses, instruction.sources, base);
    if (instruction.guard.isRegister()) node.guards.push_back(base + instruction.guard.id);
    if (instruction.action == ptx::Action::Return) {
      addRegisters(node.uses, kernel.routines[segment.routine].results, base);
    }
    if (instruction.leavesRecord()) {
      node.access = accesses++;
      node.bytes = instruction.memory.bytes();
      if (!instruction.sources.empty() && instruction.sources[0].isRegister()) node.address = node.uses[0];
    }
  }
  return nodes;
}

/// A guarded instruction passes the old value on in the lanes that are off.
void tieGuardedResults(Body& body) {
  std::vector<uint32_t> definitions(body.words.size());
  for (const Nodes& nodes : body.segments) {
    for (const Node& node : nodes) {
      for (Reg reg : node.defs) ++definitions[reg];
    }
  }
  for (Nodes& nodes : body.segments) {
    for (Node& node : nodes) {
      for (Reg reg : node.defs) {
        if (!node.guards.empty() && definitions[reg] > 1) node.uses.push_back(reg);
      }
    }
  }
}

/// Whether some segment reads each register before writing it.
std::vector<bool> findCrossing(const Body& body) {
  std::vector<bool> crosses(body.words.size());
  std::vector<const Nodes*> writtenIn(body.words.size());
  for (const Nodes& nodes : body.segments) {
    for (const Node& node : nodes) {
      node.forEachInput([&](Reg reg) { crosses[reg] = crosses[reg] || writtenIn[reg] != &nodes; });
      for (Reg reg : node.defs) writtenIn[reg] = &nodes;
    }
  }
  return crosses;
}

void renameLocalValues(Body& body) {
  const std::vector<bool> crosses = findCrossing(body);
  std::vector<const Node*> lastWriter(body.words.size());
  // A segment's last write of a crossing register restores its name, so this needs no reset.
  std::vector<Reg> current(body.words.size());
  for (Reg reg = 0; reg < current.size(); ++reg) current[reg] = reg;

  for (Nodes& nodes : body.segments) {
    for (const Node& node : nodes) {
      for (Reg reg : node.defs) lastWriter[reg] = &node;
    }
    for (Node& node : nodes) {
      for (Reg& reg : node.uses) reg = current[reg];
      for (Reg& reg : node.guards) reg = current[reg];
      if (node.address != kNoReg) node.address = node.uses[0];
      for (Reg& reg : node.defs) {
        current[reg] = crosses[reg] && lastWriter[reg] == &node ? reg : body.newReg(body.words[reg]);
        reg = current[reg];
      }
    }
  }
}

}  // namespace

Body rename(const ptx::Kernel& kernel) {
  Body body{.kernel = kernel};
  std::vector<Reg> bases;
  for (const ptx::Routine& routine : kernel.routines) {
    bases.push_back(body.words.size());
    for (ptx::Width width : routine.registers) body.newReg(wordsOf(width));
  }
  for (const ptx::Segment& segment : kernel.segments) {
    body.segments.push_back(translate(kernel, segment, bases[segment.routine]));
  }
  tieGuardedResults(body);
  renameLocalValues(body);
  return body;
}

}  // namespace tilegauge::gpu::ptxas
