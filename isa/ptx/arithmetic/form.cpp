#include "isa/ptx/arithmetic/form.h"

#include <algorithm>

#include "isa/ptx/arithmetic/modifiers.h"

namespace tilegauge::ptx {
namespace {

/// Takes the text before the first of `ends` off the front.
std::string_view takeUntil(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

bool accept(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

std::vector<std::string> alternatives(std::string_view text) {
  if (text == "rnd") return {"rn", "rz", "rm", "rp"};
  if (text == "irnd") return {"rni", "rzi", "rmi", "rpi"};
  std::vector<std::string> words;
  do {
    words.emplace_back(takeUntil(text, "|"));
  } while (accept(text, '|'));
  return words;
}

bool isSingle(const Operand& operand) {
  using enum Operand::Kind;
  return operand.kind != Vector && operand.kind != Pair && operand.kind != List && operand.kind != Address;
}

}  // namespace

Form::Form(std::string_view declaration, LaneFunction compute, Traits traits)
    : syntax_(declaration.substr(0, declaration.find(' '))),
      operands_(declaration.substr(syntax_.size() + 1)),
      compute_(compute),
      traits_(traits) {
  parseSyntax();
  parseOperands();
}

void Form::parseSyntax() {
  std::string_view text = syntax_;
  opcode_ = takeUntil(text, ".{");
  while (!text.empty()) {
    const bool isOptional = accept(text, '{');
    accept(text, '.');
    const std::string_view word = takeUntil(text, ".{}");
    accept(text, '}');
    if (const auto type = parseType(word)) {
      types_.push_back(*type);
    } else {
      slots_.push_back({alternatives(word), isOptional});
    }
  }
}

void Form::parseOperands() {
  std::string_view text = operands_;
  do {
    Shape& shape = shapes_.emplace_back();
    const bool isVector = accept(text, '{');
    do {
      shape.types.push_back(parseType(takeUntil(text, ",|}")).value());
    } while (accept(text, isVector ? ',' : '|'));
    accept(text, '}');
    if (shape.types.size() > 1) shape.kind = isVector ? Operand::Kind::Vector : Operand::Kind::Pair;
  } while (accept(text, ','));
}

std::optional<uint32_t> Form::matchModifiers(std::span<const std::string_view> words) const {
  uint32_t bits = 0;
  size_t matched = 0;
  for (const Slot& slot : slots_) {
    const auto word = std::ranges::find_first_of(words, slot.words);
    if (word != words.end()) {
      bits |= modifierBits(*word);
      ++matched;
    } else if (!slot.isOptional) {
      return std::nullopt;
    }
  }
  if (matched != words.size()) return std::nullopt;
  for (size_t i = 0; i < types_.size(); ++i) bits |= isSigned(types_[i]) ? Modifiers::FirstSigned << i : 0;
  return bits;
}

bool Form::matchesOperands(std::span<const Operand> operands) const {
  return std::ranges::equal(operands, shapes_, [](const Operand& operand, const Shape& shape) {
    if (isSingle(operand)) return shape.kind == Operand::Kind::Name;
    // `mov.b32 {a}, b` packs one value.
    const bool isKind = operand.kind == (shape.types.size() == 1 ? Operand::Kind::Vector : shape.kind);
    return isKind && operand.elements.size() == shape.types.size() &&
           std::ranges::all_of(operand.elements, isSingle);
  });
}

Arithmetic Form::instantiate(uint32_t modifiers) const {
  Arithmetic arithmetic{
      .compute = compute_,
      .modifiers = modifiers,
      .results = shapes_.front().types,
      .writesCarry = std::ranges::any_of(slots_, [](const Slot& slot) { return slot.words.front() == "cc"; }),
      .readsCarry = opcode_ == "addc" || opcode_ == "subc" || opcode_ == "madc",
      .operation = traits_.operation,
      // `set.u32.f32` works in its last type.
      .type = traits_.operation == Operation::Compare ? types_.back() : types_.front(),
      .flow = traits_.flow,
      .dataSources = traits_.dataSources,
  };
  for (const Shape& shape : std::span(shapes_).subspan(1)) {
    arithmetic.sources.insert(arithmetic.sources.end(), shape.types.begin(), shape.types.end());
  }
  return arithmetic;
}

std::vector<std::string> Form::mnemonics() const {
  std::vector<std::string> stems = {opcode_};
  for (const Slot& slot : slots_) {
    std::vector<std::string> longer;
    for (const std::string& stem : stems) {
      if (slot.isOptional) longer.push_back(stem);
      for (const std::string& word : slot.words) longer.emplace_back(stem).append(".").append(word);
    }
    stems = std::move(longer);
  }
  for (std::string& stem : stems) {
    for (const Type type : types_) stem.append(".").append(nameOf(type));
  }
  return stems;
}

}  // namespace tilegauge::ptx
