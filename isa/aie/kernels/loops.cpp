#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "isa/aie/kernels/stock.h"

// Fills, copies, elementwise kernels and reductions, as mlir-aie's aie_kernels define them.
namespace tilegauge::aie::stock {
namespace {

using enum Access::Kind;
using numeric::Rounding;
using Operands = std::span<const Operand>;

/// The elementwise kernels that take no size are built for this one.
constexpr int64_t kBuiltElements = 1024;

/// The kernels take an int32_t, and loop no times for a negative one.
int64_t countOf(const core::ExternalArgument& argument) {
  return std::max(static_cast<int32_t>(argument.scalar), 0);
}

/// For a line, its width. For a tile, height times width.
int64_t areaOf(Arguments sizes) {
  return countOf(sizes.front()) * (sizes.size() == 2 ? countOf(sizes.back()) : 1);
}

std::string widthOf(ElementType type) { return fmt::format("elements of {} bits", 8 * bytesOf(type)); }

/// Reads `inputs` memrefs and writes the next, element by element.
Plan mapPlan(size_t inputs, LoopWork work) {
  work.loads = static_cast<int32_t>(inputs);
  work.stores = 1;
  Plan plan{.work = work};
  for (size_t i = 0; i <= inputs; ++i)
    plan.accesses.push_back({i < inputs ? Read : Write, i, work.type, static_cast<int64_t>(work.elements)});
  return plan;
}

template <typename Function>
void map(Operands inputs, const Operand& out, Rounding rounding, Function valueAt) {
  for (int64_t i = 0; i < out.elements; ++i) {
    out.mark(i, std::ranges::any_of(inputs, [&](const Operand& input) { return input.isMarked(i); }));
    out.set(i, valueAt(i), rounding);
  }
}

void fillWithZeros(Operands operands, Arguments /*arguments*/, Rounding& /*rounding*/) {
  std::memset(operands[0].bytes, 0, operands[0].size());
  std::memset(operands[0].marks, 0, operands[0].size());
}

Definition zero(const Request& request) {
  request.expect("m");
  const ElementType type = request.namedType(2);
  const uint64_t count = request.elementsOf(0, type);
  return {fmt::format("{} elements", count),
          [plan = mapPlan(0, {.elements = count, .type = type, .isVector = request.groups[1] != "scalar_"})](
              Arguments) { return plan; },
          fillWithZeros};
}

Definition zeroFill(const Request& request) {
  request.expect("mi");
  const LoopWork work{std::stoull(request.groups[2]) * std::stoull(request.groups[3]), request.namedType(1)};
  return {"",
          [=](Arguments arguments) {
            Plan plan = mapPlan(0, work);
            plan.accesses[0].offset = static_cast<uint32_t>(arguments[1].scalar);
            return plan;
          },
          fillWithZeros};
}

Definition passThrough(const Request& request) {
  request.expect(request.groups[1] == "Line" ? "mmi" : "mmii");
  const ElementType type = request.builtType(0);
  return {widthOf(type),
          [=](Arguments arguments) {
            return mapPlan(1, {static_cast<uint64_t>(areaOf(arguments.subspan(2))), type});
          },
          [](Operands operands, Arguments, Rounding&) {
            std::memmove(operands[1].bytes, operands[0].bytes, operands[0].size());
            std::memmove(operands[1].marks, operands[0].marks, operands[0].size());
          }};
}

Definition scale(const Request& request) {
  request.expect("mmmi");
  const ElementType type = request.builtType(0);
  const bool isVector = request.groups[1] == "vector";
  return {widthOf(type),
          [=](Arguments arguments) {
            const auto count = static_cast<uint64_t>(countOf(arguments[3]));
            Plan plan = mapPlan(1, {.elements = count, .type = type, .multiplies = 1, .isVector = isVector});
            plan.accesses.push_back({Read, 2, ElementType::I32, 1});
            return plan;
          },
          [](Operands operands, Arguments, Rounding& rounding) {
            const auto word = [](double value) { return static_cast<uint32_t>(static_cast<int64_t>(value)); };
            const uint32_t factor = word(operands[2].at(0));
            const bool isUndefined = operands[2].hasMarks();
            map(operands.first(1), operands[1], rounding,
                [&](int64_t i) { return word(operands[0].at(i)) * factor; });
            if (isUndefined) std::memset(operands[1].marks, core::kComputed, operands[1].size());
          }};
}

/// Later versions take the size as their last parameter.
Definition elementwise(const Request& request, size_t inputs, LoopWork work,
                       double (*function)(double, double)) {
  const bool takesSize = request.declaration.parameters.size() > inputs + 1;
  request.expect(std::string(inputs + 1, 'm') + (takesSize ? "i" : ""));
  return {takesSize ? "" : fmt::format("{} elements", kBuiltElements),
          [=](Arguments arguments) {
            LoopWork sized = work;
            sized.elements = takesSize ? countOf(arguments.back()) : kBuiltElements;
            return mapPlan(inputs, sized);
          },
          [=](Operands operands, Arguments, Rounding& rounding) {
            // The sum or the product is an f32 in the accumulator before it is narrowed.
            map(operands.first(inputs), operands[inputs], rounding, [&](int64_t i) {
              return static_cast<float>(function(operands[0].at(i), operands[inputs - 1].at(i)));
            });
          }};
}

Definition binary(const Request& request) {
  LoopWork work{.type = ElementType::BF16, .isVector = request.groups[2] == "vector"};
  if (request.groups[1] == "add") {
    work.operations = 1;
    return elementwise(request, 2, work, [](double a, double b) { return a + b; });
  }
  work.multiplies = 1;
  return elementwise(request, 2, work, [](double a, double b) { return a * b; });
}

Definition relu(const Request& request) {
  return elementwise(request, 1, {.type = ElementType::BF16, .operations = 1},
                     [](double value, double) { return value < 0 ? 0 : value; });
}

Definition reduce(const Request& request) {
  request.expect("mmi");
  const std::string kind = request.groups[1];
  const ElementType type = request.groups[3].matched ? ElementType::BF16 : ElementType::I32;
  const bool isVector = request.groups[2] == "vector";
  if (kind == "add" && type == ElementType::BF16) throw Misfit("has no form for bf16");
  const double largest =
      isFloat(type) ? numeric::decode(numeric::kBF16, numeric::kBF16.largest()) : INT32_MAX;
  const double start = kind == "add" ? 0 : kind == "min" ? largest : isFloat(type) ? -largest : INT32_MIN;
  return {"",
          [=](Arguments arguments) -> Plan {
            const int64_t count = countOf(arguments[2]);
            return {{{Read, 0, type, count}, {Write, 1, type, 1}},
                    LoopWork{static_cast<uint64_t>(count), type, 1, 0, 0, 1, isVector}};
          },
          [=, adds = kind == "add", isMin = kind == "min"](Operands operands, Arguments, Rounding& rounding) {
            double result = start;
            for (int64_t i = 0; i < operands[0].elements; ++i) {
              const double value = operands[0].at(i);
              result = adds ? result + value : isMin ? std::min(result, value) : std::max(result, value);
            }
            operands[1].mark(0, operands[0].hasMarks());
            operands[1].set(0, result, rounding);
          }};
}

Definition computeMax(const Request& request) {
  request.expect("mmm");
  const ElementType type = request.groups[1].matched ? ElementType::BF16 : ElementType::I32;
  return {"",
          [=](Arguments) {
            return mapPlan(2, {.elements = 1, .type = type, .operations = 1, .isVector = false});
          },
          [](Operands operands, Arguments, Rounding& rounding) {
            map(operands.first(2), operands[2], rounding,
                [&](int64_t) { return std::max(operands[1].at(0), operands[0].at(0)); });
          }};
}

/// The modes are OpenCV's.
double applyThreshold(double value, double threshold, double maximum, uint8_t mode) {
  enum Mode : uint8_t { Binary, BinaryInverted, Truncate, ToZero, ToZeroInverted };
  const bool isAbove = value > threshold;
  switch (mode) {
    case Binary: return isAbove ? maximum : 0;
    case BinaryInverted: return isAbove ? 0 : maximum;
    case ToZero: return isAbove ? value : 0;
    case ToZeroInverted: return isAbove ? 0 : value;
    default: return std::min(value, threshold);
  }
}

Definition threshold(const Request& request) {
  const size_t sizes = request.groups[1] == "Line" ? 1 : 2;
  request.expect("mm" + std::string(sizes + 3, 'i'));
  const ElementType type = request.builtType(0);
  return {widthOf(type),
          [=](Arguments arguments) {
            const auto count = static_cast<uint64_t>(areaOf(arguments.subspan(2, sizes)));
            return mapPlan(1, {.elements = count, .type = type, .operations = 2});
          },
          [=](Operands operands, Arguments arguments, Rounding& rounding) {
            const auto narrowed = [&](size_t i) {
              int64_t bits = arguments[2 + sizes + i].scalar;
              return Operand{.bytes = reinterpret_cast<std::byte*>(&bits), .type = type, .elements = 1}.at(0);
            };
            const double limit = narrowed(0);
            const double maximum = narrowed(1);
            const auto mode = static_cast<uint8_t>(arguments.back().scalar);
            map(operands.first(1), operands[1], rounding,
                [&](int64_t i) { return applyThreshold(operands[0].at(i), limit, maximum, mode); });
          }};
}

Definition traceEvent(const Request& request) {
  request.expect("");
  constexpr uint64_t kEventsToFlush = 64;
  const LoopWork work{
      .elements = request.groups[1].matched ? kEventsToFlush : 1, .operations = 1, .isVector = false};
  return {"", [=](Arguments) { return Plan{.work = work}; }, [](Operands, Arguments, Rounding&) {}};
}

}  // namespace

std::span<const Entry> loopKernels() {
  static constexpr auto kEntries = std::to_array<Entry>({
      {R"(zero_(scalar_|vectorized_)?([a-z]+\d+))", "zero_f32", zero},
      {R"(zero_fill_([a-z]+\d+)_(\d{1,5})x(\d{1,5}))", "zero_fill_f32_32x32", zeroFill},
      {"passThrough(Line|Tile)", "passThroughLine", passThrough},
      {"vector_scalar_mul_(?:aie_)?(scalar|vector)", "vector_scalar_mul_vector", scale},
      {"eltwise_(add|mul)_bf16_(scalar|vector)(?:_size)?", "eltwise_add_bf16_vector", binary},
      {"bf16_relu|relu_bf16", "bf16_relu", relu},
      {"reduce_(add|max|min)_(scalar|vector)(_bfloat16)?", "reduce_add_vector", reduce},
      {"compute_max(_bfloat16)?", "compute_max", computeMax},
      {"threshold(Line|Tile)", "thresholdLine", threshold},
      {"event_?[01]|(flush_trace)", "event_0", traceEvent},
  });
  return kEntries;
}

}  // namespace tilegauge::aie::stock
