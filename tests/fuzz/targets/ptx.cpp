#include <algorithm>
#include <optional>
#include <set>

#include "isa/ptx/analysis/live_ranges.h"
#include "isa/ptx/analysis/slices.h"
#include "isa/ptx/analysis/wait_loops.h"
#include "isa/ptx/kernel/kernel.h"
#include "tests/fuzz/targets/targets.h"

namespace tilegauge::fuzz {
namespace {

using ptx::Instruction;
using ptx::Kernel;
using ptx::Routine;
using ptx::Value;

constexpr const char* kFile = "k.ptx";

/// Execution indexes by all of these without looking.
void checkInstruction(const Instruction& instruction, const Routine& routine, const Kernel& kernel) {
  const auto checkValue = [&](const Value& value) {
    require(value.kind != Value::Kind::Symbol || value.id < kernel.symbols.size(), "a symbol exists");
    if (!value.isRegister()) return;
    require(value.id < routine.registers.size(), "a register exists");
    require(value.width == routine.registers[value.id], "a register has one width");
  };
  std::ranges::for_each(instruction.sources, checkValue);
  std::ranges::for_each(instruction.results, checkValue);
  checkValue(instruction.guard);
  require(!instruction.guard || instruction.guard.width == ptx::Width::Predicate, "a guard is a predicate");
  for (const Value& result : instruction.results)
    require(result.kind != Value::Kind::Immediate, "no result is a number");
  for (const uint32_t target : instruction.targets)
    require(target >= routine.firstSegment && target < routine.endSegment, "a branch stays in its routine");
  require(instruction.action != ptx::Action::Call || instruction.call < kernel.calls.size(), "a call exists");
  require(instruction.statement != nullptr, "an instruction has a statement");
}

void checkRoutine(const Routine& routine, const Kernel& kernel, const std::vector<ptx::FlowPlace>& flow) {
  const ptx::LiveRanges live = ptx::findLiveRanges(kernel, routine, flow);
  for (uint32_t index = routine.firstSegment; index < routine.endSegment; ++index) {
    const ptx::Segment& segment = kernel.segments[index];
    for (const uint32_t next : segment.successors)
      require(next >= routine.firstSegment && next < routine.endSegment, "no path leaves a routine's end");
    if (flow[index].isHeader()) ptx::sliceLoop(kernel, flow, index);
    for (uint32_t at = segment.first; at < segment.end; ++at) {
      const Instruction& instruction = kernel.instructions[at];
      checkInstruction(instruction, routine, kernel);
      require(instruction.targets.empty() || at + 1 == segment.end, "a branch ends its segment");
      ptx::forEachRead(instruction, [&](uint32_t id) {
        require(live.ranges[id].first <= at && at <= live.ranges[id].last, "what is read is live");
      });
      if (instruction.testsMBarrier()) ptx::retriesUntilItPasses(kernel, at);
    }
  }
}

void checkKernel(const Kernel& kernel) {
  uint32_t end = 0;
  for (const ptx::Segment& segment : kernel.segments) {
    require(segment.first == end && segment.end > end, "segments follow each other");
    end = segment.end;
  }
  require(end == kernel.instructions.size(), "segments cover the instructions");

  const std::vector<ptx::FlowPlace> flow = ptx::orderFlow(kernel);
  std::set<uint32_t> ranks;
  for (const ptx::FlowPlace& place : flow) ranks.insert(place.rank);
  require(ranks.size() == kernel.segments.size(), "each segment has a rank of its own");
  for (const Routine& routine : kernel.routines) checkRoutine(routine, kernel, flow);
  require(ptx::slicePath(kernel, true).instructions.size() == end, "a slice decides on each instruction");
  ptx::findGuesses(kernel);
  kernel.staticSharedBytes();
}

/// Each statement with its line.
std::string outline(const ptx::Module& module) {
  std::string text;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Statement& statement : function.statements)
      text += statement.mnemonic() + std::to_string(statement.position.line) + ';';
  }
  return text;
}

std::optional<ptx::Module> parse(std::string_view text) {
  try {
    return ptx::parseModule(text, kFile);
  } catch (const Error& error) {
    checkRefusal(error, text, kFile);
    return std::nullopt;
  }
}

}  // namespace

bool readsPtx(std::string_view bytes) {
  const std::optional<ptx::Module> module = parse(bytes);
  if (!module) return false;
  if (bytes.find_first_of("\r\xEF") == std::string_view::npos) {
    const std::optional<ptx::Module> saved = parse(withBomAndCrlf(bytes));
    require(saved && outline(*saved) == outline(*module), "a mark and CRLF change nothing");
  }
  bool decodesAll = true;
  for (const ptx::Function& function : module->functions) {
    for (const ptx::Statement& statement : function.statements)
      require(module->locate(statement).at(0).line != 0, "a statement has a line");
    if (!function.isEntry) continue;
    std::optional<Kernel> kernel;
    try {
      kernel = ptx::decodeKernel(*module, function);
    } catch (const Error& error) {
      checkRefusal(error, bytes, kFile);
      decodesAll = false;
    }
    if (kernel) checkKernel(*kernel);
  }
  return decodesAll;
}

}  // namespace tilegauge::fuzz
