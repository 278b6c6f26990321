#include "models/aie/engine/units/survey.h"

#include <algorithm>

#include "sim/kernel.h"

namespace tilegauge::aie {
namespace {

using core::Opcode;

/// The registers that no instruction writes.
class Constants {
 public:
  explicit Constants(const core::Program& program) : program_(program), isWritten_(program.registers.size()) {
    for (const core::Block& block : program.blocks) {
      for (const core::Instruction& instruction : block)
        std::fill_n(isWritten_.begin() + instruction.result.first, instruction.result.lanes, true);
    }
  }

  std::optional<int64_t> operator[](core::Value value) const {
    return isWritten_[value.first] ? std::nullopt : std::optional<int64_t>(program_.registers[value.first]);
  }

 private:
  const core::Program& program_;
  std::vector<bool> isWritten_;
};

/// It has more trips than a run can have cycles: that is how designs spell "for ever".
bool isEndless(const core::Instruction& loop, const Constants& constants) {
  const auto lower = constants[loop.operands[0]];
  const auto upper = constants[loop.operands[1]];
  const auto step = constants[loop.operands[2]];
  return lower >= 0 && upper > lower && step > 0 &&
         static_cast<sim::Cycle>((*upper - *lower) / *step) > sim::Kernel::kLastCycle;
}

std::vector<bool> reachableBlocks(const core::Program& program, const Constants& constants) {
  std::vector<bool> isReached(program.blocks.size());
  for (std::vector<uint32_t> open = {0}; !open.empty();) {
    const uint32_t block = open.back();
    open.pop_back();
    if (isReached[block]) continue;
    isReached[block] = true;
    const core::Instruction& last = program.blocks[block].back();
    if (last.opcode == Opcode::Jump || last.opcode == Opcode::Branch) open.push_back(last.detail);
    if (last.opcode == Opcode::Loop && !isEndless(last, constants))
      open.push_back(program.loops[last.detail].exit);
    if (last.opcode == Opcode::Branch || last.opcode == Opcode::Loop || core::isRequest(last.opcode))
      open.push_back(block + 1);
  }
  return isReached;
}

}  // namespace

Survey::Survey(const Core& core) : unnamed(core.locks.begin(), core.locks.end()) {
  const core::Program& program = *core.program;
  const Constants constants(program);
  const std::vector<bool> isReached = reachableBlocks(program, constants);
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    const core::Instruction& last = program.blocks[block].back();
    if (last.opcode == Opcode::Put || last.opcode == Opcode::Get) {
      ports.emplace(static_cast<core::Port>(last.detail), last.opcode == Opcode::Put);
    } else if (core::isRequest(last.opcode) && last.opcode != Opcode::Call) {
      const std::optional<int64_t> known = constants[last.operands[0]];
      for (const size_t lock : known ? std::vector{static_cast<size_t>(*known)} : core.locks) {
        unnamed.erase(lock);
        if (isReached[block]) (last.opcode == Opcode::Release ? released : acquired).insert(lock);
      }
    }
  }
}

}  // namespace tilegauge::aie
