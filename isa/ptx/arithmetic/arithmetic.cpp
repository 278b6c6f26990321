#include "isa/ptx/arithmetic/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/base/error.h"
#include "isa/ptx/arithmetic/table.h"
#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {
namespace {

// clang-format off
/// The instructions that are not a function of one lane's operands.
constexpr auto kOtherOpcodes = std::to_array<std::string_view>({
    "activemask", "alloca", "applypriority", "atom", "bar", "barrier", "bra", "brkpt", "brx", "call",
    "clusterlaunchcontrol", "cp", "createpolicy", "cvta", "discard", "elect", "exit", "fence", "getctarank",
    "griddepcontrol", "isspacep", "istypep", "ld", "ldmatrix", "ldu", "mapa", "match", "mbarrier", "membar", "mma",
    "movmatrix", "multimem", "nanosleep", "pmevent", "prefetch", "prefetchu", "red", "redux", "ret", "setmaxnreg",
    "shfl", "st", "stackrestore", "stacksave", "stmatrix", "suld", "suq", "sured", "sust", "tcgen05", "tensormap",
    "tex", "tld4", "trap", "txq", "vote", "wgmma", "wmma"});

constexpr auto kUnmodelledOpcodes = std::to_array<std::string_view>({
    "vabsdiff", "vadd", "vmad", "vmax", "vmin", "vset", "vshl", "vshr", "vsub"});

/// All but the first two need sm_100 or later.
constexpr auto kUnmodelledModifiers = std::to_array<std::string_view>({
    "b128", "oob", "rs", "f32x2", "e2m1x2", "e2m3x2", "e3m2x2", "ue8m0x2", "e2m1x4", "e2m3x4", "e3m2x4", "e4m3x4",
    "e5m2x4"});
// clang-format on

bool contains(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// The modifiers of a statement, with the types apart, because only their order matters.
struct Suffixes {
  std::vector<Type> types;
  std::vector<std::string_view> words;

  explicit Suffixes(const Statement& statement) {
    for (const std::string& modifier : statement.modifiers) {
      if (const auto type = parseType(modifier)) {
        types.push_back(*type);
      } else {
        words.emplace_back(modifier);
      }
    }
  }
};

bool isUnmodelled(const Statement& statement, const Suffixes& suffixes) {
  const auto& types = suffixes.types;
  const bool isMixedPrecision =
      (statement.opcode == "add" || statement.opcode == "sub" || statement.opcode == "fma") &&
      types.size() == 2 && types[0] == Type::F32 && (types[1] == Type::F16 || types[1] == Type::BF16);
  const bool hasThreeSources = (statement.opcode == "min" || statement.opcode == "max") &&
                               types == std::vector{Type::F32} && statement.operands.size() == 4;
  return isMixedPrecision || hasThreeSources ||
         std::ranges::any_of(statement.modifiers, [](const std::string& modifier) {
           return contains(kUnmodelledModifiers, modifier);
         });
}

/// `%r1.b3210` and `%r1.h10`, which only the video instructions take.
bool hasSelector(const Operand& operand) {
  const size_t dot = operand.name.rfind('.');
  return dot != std::string::npos && operand.name.size() > dot + 2;
}

void appendOnce(std::vector<std::string>& items, std::string item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

std::string join(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : " or ").append(item);
  return text;
}

/// Says what the nearest forms need: other operands, else other modifiers, else other types.
std::string explain(const Statement& statement, const Suffixes& suffixes, const std::vector<Form>& forms) {
  std::vector<std::string> operands;
  std::vector<std::string> syntaxes;
  std::vector<std::string> types;
  for (const Form& form : forms) {
    if (form.types().size() == 1) appendOnce(types, fmt::format(".{}", nameOf(form.types().front())));
    if (form.types() != suffixes.types) continue;
    appendOnce(syntaxes, form.syntax());
    if (form.matchModifiers(suffixes.words)) appendOnce(operands, fmt::format("({})", form.operands()));
  }
  const std::string mnemonic = quote(statement.mnemonic());
  if (!operands.empty()) {
    return fmt::format("{} needs the operands {}; found {} that do not fit", mnemonic, join(operands),
                       statement.operands.size());
  }
  if (!syntaxes.empty()) return fmt::format("PTX has no {}; it has {}", mnemonic, join(syntaxes));
  if (!types.empty())
    return fmt::format("PTX has no {}; {} takes {}", mnemonic, statement.opcode, join(types));
  return fmt::format("PTX has no {}; {} takes types such as those of {}", mnemonic, statement.opcode,
                     forms.front().syntax());
}

}  // namespace

std::optional<Arithmetic> selectArithmetic(const Statement& statement, const Location& where) {
  const auto refuse = [&](std::string_view detail) {
    return Unsupported(where, fmt::format("{}{} is not modelled", quote(statement.mnemonic()), detail));
  };
  const auto forms = formTable().find(statement.opcode);
  if (forms == formTable().end()) {
    if (contains(kUnmodelledOpcodes, statement.opcode)) throw refuse("");
    return std::nullopt;
  }
  if (statement.opcode.starts_with('v') && std::ranges::any_of(statement.operands, hasSelector)) {
    throw refuse(" with a byte or half-word selector");
  }
  const Suffixes suffixes(statement);
  for (const Form& form : forms->second) {
    if (form.types() != suffixes.types || !form.matchesOperands(statement.operands)) continue;
    if (const auto modifiers = form.matchModifiers(suffixes.words)) return form.instantiate(*modifiers);
  }
  if (isUnmodelled(statement, suffixes)) throw refuse("");
  throw InputError(where, explain(statement, suffixes, forms->second));
}

bool isOpcode(std::string_view opcode) {
  return formTable().contains(opcode) || contains(kOtherOpcodes, opcode) ||
         contains(kUnmodelledOpcodes, opcode);
}

}  // namespace tilegauge::ptx
