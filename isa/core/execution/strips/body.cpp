#include "isa/core/execution/strips/body.h"

#include <array>
#include <vector>

namespace tilegauge::core {
namespace {

/// With the inner loops written out.
constexpr size_t kMostInstructions = 400;
/// A longer loop has strips of its own.
constexpr int64_t kMostInnerTrips = 7;

bool isScalar(const Program& program, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Move:
      if (instruction.operands[0].type.bits != instruction.result.type.bits) return false;
      [[fallthrough]];
    case Opcode::Compute:
    case Opcode::Select: return instruction.result.lanes == 1;
    case Opcode::Load:
    case Opcode::Store: {
      const Access& access = program.accesses[instruction.detail];
      return access.lanes() == 1 && !access.mask && !access.offsets &&
             access.element.bits == 8 * access.element.bytes();
    }
    case Opcode::Assert:
    case Opcode::Spend:
    case Opcode::Enter:
    case Opcode::Jump:
    case Opcode::Branch:
    case Opcode::Loop:
    case Opcode::Next: return true;
    default: return false;
  }
}

std::set<uint32_t> blocksLeadingTo(const Program& program, uint32_t first, uint32_t last) {
  std::set<uint32_t> blocks = {last};
  for (uint32_t block = last; block-- > first;) {
    const Instruction& end = program.blocks[block].back();
    const bool jumps = end.opcode == Opcode::Jump || end.opcode == Opcode::Branch;
    const bool fallsThrough = end.opcode != Opcode::Jump && end.opcode != Opcode::End;
    if ((jumps && blocks.contains(end.detail)) || (fallsThrough && blocks.contains(block + 1)))
      blocks.insert(block);
  }
  return blocks;
}

/// Zero unless its bounds are small constants that give it a few.
uint64_t fewTripsOf(const Program& program, const Dataflow& flow, const Instruction& entry) {
  std::array<int64_t, 3> bounds{};
  for (size_t i = 0; i < bounds.size(); ++i) {
    const Register bound = entry.operands[i].first;
    bounds[i] = static_cast<int64_t>(program.registers[bound]);
    if (!flow.writersOf(bound).empty() || bounds[i] != static_cast<int16_t>(bounds[i])) return 0;
  }
  const auto [lower, upper, step] = bounds;
  if (step <= 0 || upper <= lower || (program.loops[entry.detail].isUnsigned && lower < 0)) return 0;
  const int64_t trips = (upper - lower + step - 1) / step;
  return trips <= kMostInnerTrips ? trips : 0;
}

/// False unless each inner loop lies wholly in the body and has a few trips, and all is not too long.
bool findInnerLoops(const Program& program, const Dataflow& flow, ScalarBody& body) {
  const uint32_t last = *body.blocks.rbegin();
  size_t count = 0;
  std::vector<uint64_t> times = {1};
  for (const uint32_t block : body.blocks) {
    const Instruction& end = program.blocks[block].back();
    count += times.back() * program.blocks[block].size();
    if (count > kMostInstructions) return false;
    if (end.opcode == Opcode::Loop) {
      const auto [first, exit, isUnsigned] = program.loops[end.detail];
      const uint64_t trips = body.innerTrips[end.detail] = fewTripsOf(program, flow, end);
      if (trips == 0 ||
          std::distance(body.blocks.lower_bound(first), body.blocks.upper_bound(exit)) != exit - first + 1)
        return false;
      times.push_back(times.back() * trips);
    } else if (end.opcode == Opcode::Next && block != last) {
      if (!body.innerTrips.contains(end.detail)) return false;
      times.pop_back();
    }
  }
  return true;
}

/// Those that only the end of a trip writes, with their sum with what no trip changes.
void findCounters(const Block& last, const std::multiset<Register>& written, ScalarBody& body) {
  for (const Instruction& move : last) {
    const Register counter = move.result.first;
    const Register next = move.operands[0].first;
    if (move.opcode != Opcode::Move || written.count(counter) != 1 || written.count(next) != 1) continue;
    const Instruction& sum = *body.writers.at(next);
    if (sum.opcode != Opcode::Compute || sum.operation != Operation::Add) continue;
    for (size_t i = 0; i < 2; ++i) {
      const Register step = sum.operands[1 - i].first;
      if (sum.operands[i].first == counter && !written.contains(step) && !body.counters.contains(step))
        body.counters[counter] = {step, sum.result.type};
    }
  }
}

}  // namespace

std::optional<ScalarBody> scalarBodyOf(const Program& program, const Dataflow& flow, uint32_t last) {
  const Instruction& end = program.blocks[last].back();
  const bool isCounted = end.opcode == Opcode::Next;
  const uint32_t first = isCounted ? program.loops[end.detail].body : end.detail;
  ScalarBody body = {blocksLeadingTo(program, first, last)};
  if (!body.blocks.contains(first) || (isCounted && body.blocks.size() != last - first + 1))
    return std::nullopt;
  if (!findInnerLoops(program, flow, body)) return std::nullopt;

  std::multiset<Register> written;
  for (const uint32_t block : body.blocks) {
    for (const Instruction& instruction : program.blocks[block]) {
      if (!isScalar(program, instruction)) return std::nullopt;
      if (instruction.opcode == Opcode::Store)
        body.storedMemories.insert(program.accesses[instruction.detail].memory);
      if (!instruction.result) continue;
      body.writers[instruction.result.first] = &instruction;
      written.insert(instruction.result.first);
    }
  }
  if (isCounted) {
    const Instruction& entry = entryOf(program, end.detail);
    if (written.contains(entry.operands[2].first)) return std::nullopt;
    if (entry.result) body.counters[entry.result.first] = {entry.operands[2].first, entry.result.type};
  }
  findCounters(program.blocks[last], written, body);
  return body;
}

}  // namespace tilegauge::core
