// The handlers of tile products.

#include "isa/core/execution/execution.h"

namespace tilegauge::core {
namespace {

/// `spacing` is how many elements of each operand a step of one stands for.
const numeric::TileProduct& productOf(const Instruction& instruction, Execution& execution,
                                      std::array<int64_t, 3> spacing) {
  std::optional<numeric::TileProduct>& made = execution.products[instruction.detail];
  if (!made) {
    Product product = execution.program.products[instruction.detail];
    for (auto& axis : product.axes)
      axis = {axis.size, axis.a * spacing[0], axis.b * spacing[1], axis.c * spacing[2]};
    made.emplace(product.types[0], product.types[1], product.types[2], product.axes);
  }
  return *made;
}

numeric::Rounding roundingOf(const Instruction& instruction, const Execution& execution) {
  const bool isSticky = execution.program.products[instruction.detail].resultType() == ElementType::BF16;
  return isSticky ? execution.rounding : numeric::Rounding::NearestEven;
}

const uint8_t* marksOfFactor(const Site::Place& place, uint64_t macs, const Execution& execution) {
  constexpr uint64_t kLeastMacs = 4096;
  const auto memory = static_cast<uint32_t>(place.memory - execution.memories.data());
  const bool mayAsk = macs >= kLeastMacs && execution.cleanMarksOf &&
                      memory < execution.program.memories.size() &&
                      std::ranges::count(execution.log.writtenMemories(), memory) == 0;
  const uint8_t* zeros = mayAsk ? execution.cleanMarksOf(memory) : nullptr;
  return (zeros != nullptr ? zeros : place.memory->undefined) + place.at;
}

const Step* inMemory(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  auto* sites = static_cast<Site*>(step->state);
  const auto a = sites[0].locate(execution);
  const auto b = sites[1].locate(execution);
  const auto c = sites[2].locate(execution);
  if (execution.hasFailed()) return step;
  const auto isThere = [](const std::optional<Site::Place>& place) {
    return place && place->memory->bytes != nullptr;
  };
  if (isThere(a) && isThere(b) && isThere(c)) {
    const numeric::TileProduct& product = productOf(*step->instruction, execution, {1, 1, 1});
    product.accumulate(a->memory->bytes + a->at, b->memory->bytes + b->at, c->memory->bytes + c->at,
                       roundingOf(*step->instruction, execution));
    product.propagate(marksOfFactor(*a, product.macs(), execution),
                      marksOfFactor(*b, product.macs(), execution), c->memory->undefined + c->at, kComputed);
  } else {
    sites[2].forgetContents(execution);
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

/// A register's low bytes are its element, so the registers are a strided memory like any other.
const Step* inRegisters(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const Instruction& instruction = *step->instruction;
  const auto spacing = [&](size_t operand) {
    return int64_t{8} / instruction.operands[operand].type.bytes();
  };
  const numeric::TileProduct& product =
      productOf(instruction, execution, {spacing(0), spacing(1), spacing(2)});
  const Value result = instruction.result;
  std::copy_n(values + step->c, result.lanes, values + result.first);
  std::copy_n(marks + step->c, result.lanes, marks + result.first);
  const auto bytes = [&](Register first) { return reinterpret_cast<std::byte*>(values + first); };
  const auto marksOf = [&](Register first) { return reinterpret_cast<uint8_t*>(marks + first); };
  product.accumulate(bytes(step->a), bytes(step->b), bytes(result.first), roundingOf(instruction, execution));
  product.propagate(marksOf(step->a), marksOf(step->b), marksOf(result.first), kComputed);
  for (uint64_t& lane : std::span(values + result.first, result.lanes)) lane = result.type.wrap(lane);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

}  // namespace

void decodeProduct(Step& step) { step.run = step.instruction->result ? inRegisters : inMemory; }

}  // namespace tilegauge::core
