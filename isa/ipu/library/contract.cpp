#include "isa/ipu/library/contract.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "isa/base/text.h"

namespace tilegauge::ipu {
namespace {

/// Some vertices keep a size in 16 bits.
constexpr uint64_t kMaxShortSize = 65535;

}  // namespace

void Contract::fail(const std::string& message) const {
  throw BrokenContract(quote(codelet_.name) + " " + message);
}

const TensorType& Contract::operand(size_t number) const {
  if (!entry_.isInPlace) return codelet_.fields[number].type;
  return number == 0 ? result() : codelet_.fields[number - 1].type;
}

void Contract::requireCounts(size_t operands, size_t results) const {
  const size_t inputs = std::ranges::count(codelet_.fields, Direction::Input, &Codelet::Field::direction);
  const size_t outputs = codelet_.fields.size() - inputs;
  if (outputs != results) refuse("has {} where it gives {}", counted(outputs, "result"), results);
  const size_t given = inputs + (entry_.isInPlace ? 1 : 0);
  if (given != operands) refuse("has {} where it takes {}", counted(given, "operand"), operands);
}

void Contract::requireElement(const TensorType& type) const {
  if (std::ranges::count(entry_.types, type.element) != 0) return;
  std::vector<std::string_view> names(entry_.types.size());
  std::ranges::transform(entry_.types, names.begin(), [](ElementType element) { return nameOf(element); });
  refuse("has elements of {} where it takes {}", nameOf(type.element), fmt::join(names, ", "));
}

void Contract::requireOperand(size_t number, const TensorType& needed) const {
  if (operand(number) == needed) return;
  refuse("has {} as operand {} where {} is needed", toString(operand(number)), number, toString(needed));
}

void Contract::requireResult(const TensorType& needed) const {
  if (result() != needed)
    refuse("has a result of {} where it gives {}", toString(result()), toString(needed));
}

void Contract::requireIndices(size_t number) const {
  const TensorType& type = operand(number);
  const bool isList = type.shape.size() == 1 || (type.shape.size() == 2 && type.shape[1] == 1);
  require(isList && (type.element == ElementType::I32 || type.element == ElementType::U32),
          "has indices of {} where kx1xi32 or kx1xui32 is needed", toString(type));
}

void Contract::requireShortSize(const TensorType& type) const {
  require(type.elements() <= kMaxShortSize, "has {} elements where its 16-bit size holds at most {}",
          type.elements(), kMaxShortSize);
}

void Contract::allowAttributes(std::vector<std::string> integers,
                               const std::vector<std::string>& others) const {
  for (const auto& [name, value] : codelet_.attributes) {
    if (std::ranges::count(others, name) != 0) continue;
    if (std::ranges::count(integers, name) != 0) {
      require(std::holds_alternative<int64_t>(value), "needs an integer for {}", quote(name));
      continue;
    }
    integers.insert(integers.end(), others.begin(), others.end());
    refuse("has no attribute {}; {}", quote(name),
           integers.empty() ? "it takes none" : cureFor(name, integers, "attributes"));
  }
}

const std::vector<int64_t>& Contract::requireList(const std::string& name) const {
  const auto given = codelet_.attributes.find(name);
  require(given != codelet_.attributes.end() && std::holds_alternative<std::vector<int64_t>>(given->second),
          "needs a list for {}, as in array<i64: 0>", quote(name));
  return std::get<std::vector<int64_t>>(given->second);
}

void Contract::requireZero(const std::string& name, std::string_view why) const {
  const int64_t value = integerOf(codelet_, name).value_or(0);
  require(value == 0, "has {} = {}, but {}", name, value, why);
}

void Contract::align(int32_t bytes) {
  for (Codelet::Field& field : codelet_.fields) field.alignment = bytes;
}

}  // namespace tilegauge::ipu
