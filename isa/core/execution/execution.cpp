#include "isa/core/execution/execution.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>
#include <utility>

#include "isa/core/semantics.h"

namespace tilegauge::core {
namespace {

constexpr uint64_t kStepsBetweenQuestions = 1 << 18;

/// So that a budget bounds the host's time, long instructions count for more than one.
uint64_t stepsOf(const Program& program, const Dataflow::Node& node) {
  const Instruction& instruction = *node.instruction;
  if (instruction.opcode == Opcode::Product) return 1 + program.products[instruction.detail].macs() / 256;
  return 1 +
         (node.uses.empty() ? instruction.result.lanes : program.accesses[node.uses[0].access].lanes()) / 16;
}

/// The type of the wider factor, before any was widened. A constant takes the type of the other.
ElementType factorTypeOf(const Dataflow& flow, const Instruction& multiplication) {
  Type widest = kBool;
  for (const Value& factor : std::span(multiplication.operands).first(2)) {
    for (const Dataflow::Node* writer : flow.writersOf(factor.first)) {
      const Instruction& source = *writer->instruction;
      const bool isWidened = source.opcode == Opcode::Compute && source.operation >= Operation::Resize &&
                             source.operation <= Operation::ConvertF &&
                             source.operands[0].type.bits < factor.type.bits;
      widest = std::ranges::max(widest, isWidened ? source.operands[0].type : factor.type, {}, &Type::bits);
    }
  }
  return (widest == kBool ? multiplication.result.type : widest).element();
}

std::optional<std::pair<ElementType, uint64_t>> macsOf(const Program& program, const Dataflow& flow,
                                                       const Instruction& instruction) {
  if (instruction.opcode == Opcode::Product) {
    const Product& product = program.products[instruction.detail];
    return std::pair(product.operandType(), product.macs());
  }
  const Effort effort = effortOf(instruction.operation);
  if (instruction.opcode != Opcode::Compute || instruction.result.type == kIndex ||
      (effort != Effort::Multiply && effort != Effort::FloatMultiply)) {
    return std::nullopt;
  }
  return std::pair(factorTypeOf(flow, instruction), instruction.result.lanes);
}

}  // namespace

Execution::Execution(const Program& program, const Costs& costs, std::span<const Memory> shared,
                     bool hasValues, numeric::Rounding rounding)
    : program(program),
      costs(costs),
      flow(program),
      values(program.registers),
      marks(values.size()),
      memories(shared.begin(), shared.end()),
      rounding(rounding),
      blocks(program.blocks.size()),
      loops(program.loops.size()),
      products(program.products.size()),
      log(shared.size() + program.locals.size(), shared.size()),
      strips(program.blocks.size()) {
  if (!hasValues) {
    std::vector<bool> kept(shared.size());
    for (size_t i = 0; i < shared.size(); ++i) kept[i] = shared[i].bytes != nullptr;
    sketch = sketchOf(program, flow, kept);
  }
  allocateLocals();
  initializeLocals();
  allowStrips();
  decode();
  firstMarks_ = marks;
  request.kind = Request::Kind::BudgetUsed;
}

void Execution::restart(std::span<const Memory> shared) {
  std::ranges::copy(shared, memories.begin());
  initializeLocals();
  allowStrips();
  values = program.registers;
  marks = firstMarks_;
  for (BlockState& block : blocks) block.lastGuess = false;
  guesses.clear();
  weight = 1;
  next_ = code_.data();
  request = {.kind = Request::Kind::BudgetUsed};
}

void Execution::allocateLocals() {
  for (const Local& local : program.locals) {
    Memory& memory = memories.emplace_back(Memory{.size = local.bytes});
    if (sketch && !sketch->memories[memories.size() - 1]) continue;
    memory.bytes = localBytes_.emplace_back(local.bytes).data();
    memory.undefined = localMarks_.emplace_back(local.bytes).data();
  }
}

void Execution::initializeLocals() {
  const Memory* memory = memories.data() + memories.size() - program.locals.size();
  for (const Local& local : program.locals) {
    const auto [bytes, undefined, size] = *memory++;
    if (bytes == nullptr) continue;
    std::fill_n(bytes, size, std::byte{0});
    std::copy_n(local.initial.begin(), std::min<uint64_t>(size, local.initial.size()), bytes);
    std::fill_n(undefined, size, local.initial.empty() ? kUnwritten : 0);
  }
}

void Execution::allowStrips() {
  if (sketch) return;
  for (BlockState& block : blocks) block.pace = {.pause = 1};
}

bool Execution::isSkipped(const Instruction& instruction) const {
  return instruction.opcode == Opcode::Spend || instruction.opcode == Opcode::Enter ||
         (sketch && isPure(program, instruction) && !sketch->values[instruction.result.first]);
}

void Execution::decode() {
  // Steps point to sites and to each other.
  code_.reserve(flow.nodes().size());
  sites.reserve(program.accesses.size());
  std::vector<const Step*> starts;
  for (const Dataflow::Node& node : flow.nodes()) {
    const Instruction& instruction = *node.instruction;
    if (starts.size() == node.block) starts.push_back(code_.data() + code_.size());
    if (isSkipped(instruction)) {
      std::fill_n(marks.begin() + instruction.result.first, instruction.result.lanes, kComputedLane);
      continue;
    }
    blocks[node.block].steps += sketch ? 1 : stepsOf(program, node);
    if (followsCoreRounding(instruction)) roundingSteps_.push_back(code_.size());
    const auto [a, b, c] = instruction.operands;
    Step& step = code_.emplace_back(Step{nullptr, instruction.result.first, a.first, b.first, c.first,
                                         formOf(instruction), sites.data() + sites.size(), &instruction});
    for (const Dataflow::Use& use : node.uses) {
      sites.emplace_back(program.accesses[use.access], instruction, sites.size(), use.isWrite);
    }
    if (instruction.opcode <= Opcode::Pick) {
      decodeArithmetic(step);
    } else if (instruction.opcode <= Opcode::Copy) {
      decodeTransfer(step, *this);
    } else if (instruction.opcode == Opcode::Product) {
      decodeProduct(step);
    } else {
      decodeControl(step, node.block, *this);
    }
  }
  for (size_t number = 0; number < blocks.size(); ++number) {
    const Instruction& last = program.blocks[number].back();
    BlockState& block = blocks[number];
    block.cycles = costs.blocks[number];
    if (last.opcode == Opcode::Jump || last.opcode == Opcode::Branch) block.target = starts[last.detail];
    if (last.opcode == Opcode::Loop) block.target = starts[program.loops[last.detail].exit];
    if (last.opcode == Opcode::Next) block.target = starts[program.loops[last.detail].body];
  }
  next_ = code_.data();
}

void Execution::setRounding(numeric::Rounding mode) {
  rounding = mode;
  if (std::exchange(decodedRounding_, mode) == mode) return;
  for (const size_t step : roundingSteps_) code_[step].form.rounding = mode;
}

const Request& Execution::resume(uint64_t budget, const std::function<bool()>& goesOn) {
  request.cycles = 0;
  request.touches = {};
  if (request.kind == Request::Kind::End || request.kind == Request::Kind::Fault) return request;
  if (request.kind == Request::Kind::Get) receive(*next_[-1].instruction, *this);
  setRounding(rounding);
  log.clear();
  repetition.forget();
  const uint64_t end = steps + std::min(budget, ~steps);
  do {
    lastStep = goesOn ? steps + std::min(end - steps, kStepsBetweenQuestions) : end;
    next_ = next_->run(next_, values.data(), marks.data(), *this);
  } while (request.kind == Request::Kind::BudgetUsed && steps < end && goesOn());
  request.touches = log.collect();
  return request;
}

const std::string& Execution::nameOf(uint64_t memory) const {
  const size_t shared = program.memories.size();
  return memory < shared ? program.memories[memory] : program.locals[memory - shared].name;
}

void Execution::fail(const Instruction& instruction, std::string rule, std::string message) {
  if (!guesses.empty() || hasFailed()) return;
  fault_ = {std::move(rule), Severity::Error, std::move(message), {program.locations[instruction.location]}};
  request.fault = &fault_;
  stop(Request::Kind::Fault, instruction);
}

void Execution::blameUndefined(const Instruction& instruction, Register lane, std::string_view purpose) {
  if (sketch || hasFailed()) return;
  // No register is used for two values, so the marks still show the way back to where this one came from.
  const Instruction* source = nullptr;
  std::set<Register> seen;
  for (std::deque<Register> open{lane}; !open.empty() && source == nullptr; open.pop_front()) {
    if (!seen.insert(open.front()).second) continue;
    for (const Dataflow::Node* writer : flow.writersOf(open.front())) {
      const Instruction& written = *writer->instruction;
      const auto lanes = std::span(marks).subspan(written.result.first, written.result.lanes);
      if (std::ranges::all_of(lanes, std::logical_not())) continue;
      if (written.opcode == Opcode::Load || written.opcode == Opcode::Get) source = &written;
      open.insert(open.end(), writer->inputs.begin(), writer->inputs.end());
    }
  }
  std::string origin = "a value that nothing wrote";
  if (source != nullptr && source->opcode == Opcode::Load) {
    origin += ", read from " + nameOf(values[program.accesses[source->detail].memory]);
  }
  fail(instruction, "uninitialized-read", fmt::format("{} depends on {}", purpose, origin));
  if (source == nullptr) return;
  fault_.locations.push_back(program.locations[source->location]);
  fault_.locations.back().note = "read here";
}

void Execution::guess(const Instruction& instruction, Register lane, std::string_view purpose,
                      bool decidesRequests) {
  if (!sketch) return blameUndefined(instruction, lane, purpose);
  repetition.forget();
  const Location& location = program.locations[instruction.location];
  auto known = std::ranges::find(guesses, location, &Guess::location);
  if (known == guesses.end()) known = guesses.insert(known, {location});
  known->decidesRequests |= decidesRequests;
}

Tally Execution::tally() const {
  Tally tally{std::vector<uint64_t>(program.locations.size())};
  for (size_t number = 0; number < blocks.size(); ++number) {
    const Block& block = program.blocks[number];
    const uint64_t executions = blocks[number].executions;
    if (executions == 0) continue;
    const std::vector<uint64_t>& shares = costs.shares[number];
    uint64_t cycles = executions * costs.blocks[number];
    uint64_t unshared = std::accumulate(shares.begin(), shares.end(), uint64_t{0});
    for (size_t i = 0; i < block.size(); ++i) {
      const auto part =
          static_cast<uint64_t>(shares[i] == 0 ? 0 : __uint128_t{cycles} * shares[i] / unshared);
      tally.cycles[block[i].location] += part;
      cycles -= part;
      unshared -= shares[i];
      if (const auto macs = macsOf(program, flow, block[i]))
        tally.macs[macs->first] += macs->second * executions;
    }
    const Instruction& last = block.back();
    if (last.opcode == Opcode::Loop) cycles += loops[last.detail].entries * costs.loops[last.detail];
    tally.cycles[last.location] += cycles;
  }
  return tally;
}

void Execution::addTallyOf(const Execution& other) {
  for (size_t i = 0; i < blocks.size(); ++i) blocks[i].executions += other.blocks[i].executions;
  for (size_t i = 0; i < loops.size(); ++i) loops[i].entries += other.loops[i].entries;
}

Interpreter::Interpreter(const Program& program, const Costs& costs, std::span<const Memory> memories,
                         bool hasValues, numeric::Rounding rounding)
    : execution_(std::make_unique<Execution>(program, costs, memories, hasValues, rounding)) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

void Interpreter::restart(std::span<const Memory> memories) { execution_->restart(memories); }
void Interpreter::coarsenTouches() { execution_->hasCoarseTouches = true; }
void Interpreter::readCleanMarksFrom(std::function<const uint8_t*(uint32_t)> lookUp) {
  execution_->cleanMarksOf = std::move(lookUp);
}
const Request& Interpreter::resume(uint64_t budget, const std::function<bool()>& goesOn) {
  return execution_->resume(budget, goesOn);
}
std::span<const Memory> Interpreter::memories() const { return execution_->memories; }
numeric::Rounding& Interpreter::rounding() { return execution_->rounding; }
uint64_t Interpreter::steps() const { return execution_->steps; }
std::span<const Guess> Interpreter::guesses() const { return execution_->guesses; }
Tally Interpreter::tally() const { return execution_->tally(); }
void Interpreter::addTallyOf(const Interpreter& other) { execution_->addTallyOf(*other.execution_); }

}  // namespace tilegauge::core
