#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "isa/ptx/syntax/function.h"
#include "isa/ptx/syntax/literal.h"
#include "isa/ptx/syntax/module.h"
#include "isa/ptx/syntax/variable.h"

namespace tilegauge::ptx {
namespace {

/// Takes the decimal digits off the front of `text`.
std::optional<uint32_t> takeNumber(std::string_view& text) {
  uint32_t value = 0;
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - first);
  return value;
}

class ModuleParser {
 public:
  ModuleParser(std::string_view text, std::string file) : tokens_(text, file) {
    module_.file = std::move(file);
  }

  Module parse() && {
    parseVersion();
    parseTarget();
    parseAddressSize();
    while (!tokens_.at(Token::Kind::End)) parseDirective();
    checkAddresses(module_.variables);
    return std::move(module_);
  }

 private:
  struct Symbol {
    enum class Kind : uint8_t { Variable, Function };
    Kind kind;
    size_t index;
    uint32_t line;
  };

  void parseVersion() {
    if (!tokens_.accept(".version")) tokens_.failExpecting("'.version', which starts a PTX module");
    std::string_view text = tokens_.peek().text;
    const auto major = takeNumber(text);
    if (!major || *major > 99 || text.size() != 2 || text[0] != '.' || text[1] < '0' || text[1] > '9') {
      tokens_.failExpecting("a version, such as 8.7");
    }
    module_.version = *major * 10 + (text[1] - '0');
    tokens_.take();
  }

  void parseTarget() {
    module_.targetPosition = tokens_.peek().position;
    tokens_.expect(".target");
    do {
      if (tokens_.at("map_f64_to_f32"))
        tokens_.refuse(tokens_.peek().position, "map_f64_to_f32 is not modelled");
      if (!tokens_.accept("debug") && !tokens_.accept("texmode_unified") &&
          !tokens_.accept("texmode_independent")) {
        parseArchitecture();
      }
    } while (tokens_.accept(","));
    if (module_.target == 0)
      tokens_.fail(module_.targetPosition, ".target needs an architecture, such as sm_80");
  }

  void parseArchitecture() {
    std::string_view text = tokens_.peek().text;
    const bool hasPrefix = text.starts_with("sm_") || text.starts_with("compute_");
    text.remove_prefix(text.find('_') + 1);
    const auto number = takeNumber(text);
    if (!hasPrefix || !number || !(text.empty() || text == "a" || text == "f")) {
      tokens_.failExpecting("an architecture, such as sm_80");
    }
    module_.target = *number;
    module_.targetSuffix = text;
    tokens_.take();
  }

  /// Without the directive, ptxas takes the size of the host's addresses.
  void parseAddressSize() {
    if (!tokens_.accept(".address_size")) return;
    if (tokens_.at("32")) tokens_.refuse(tokens_.peek().position, "32-bit addressing is not modelled");
    if (!tokens_.accept("64")) tokens_.failExpecting("an address size of 32 or 64");
  }

  void parseDirective() {
    tokens_.countItems();
    if (tokens_.accept(".file")) {
      debugInfo_.parseFile();
    } else if (tokens_.accept(".loc")) {
      debugInfo_.parseLoc();
    } else if (tokens_.accept(".section")) {
      debugInfo_.skipSection();
    } else if (tokens_.accept(".pragma")) {
      skipPragma(tokens_);
    } else if (tokens_.accept(".alias")) {
      parseAlias();
    } else {
      parseDefinition();
    }
  }

  void parseDefinition() {
    const bool isExtern = tokens_.at(".extern");
    if (isExtern || tokens_.at(".visible") || tokens_.at(".weak") || tokens_.at(".common")) tokens_.take();
    if (tokens_.at(".entry") || tokens_.at(".func")) {
      add(parseFunction(tokens_, debugInfo_, lookup_));
    } else if (tokens_.at(".global") || tokens_.at(".const") || tokens_.at(".shared")) {
      for (Variable& variable : parseDeclaration(tokens_, isExtern)) add(std::move(variable));
    } else {
      tokens_.failExpecting(".entry, .func, or a variable in .global, .const or .shared");
    }
  }

  void parseAlias() {
    const std::string alias = parseFunctionName();
    tokens_.expect(",");
    const Position position = tokens_.peek().position;
    const std::string function = parseFunctionName();
    if (function == alias || module_.aliases.contains(function)) {
      tokens_.fail(position,
                   fmt::format("{} is an alias itself; name the function with the body", quote(function)));
    }
    tokens_.expect(";");
    module_.aliases[alias] = function;
  }

  std::string parseFunctionName() {
    const auto symbol = symbols_.find(std::string(tokens_.peek().text));
    if (symbol == symbols_.end() || symbol->second.kind != Symbol::Kind::Function) {
      tokens_.failExpecting("the name of a declared function");
    }
    return std::string(tokens_.take().text);
  }

  static bool isDefinition(const Variable& variable) { return !variable.isExtern; }
  static bool isDefinition(const Function& function) { return function.hasBody; }
  void add(Variable variable) { add(std::move(variable), Symbol::Kind::Variable, module_.variables); }
  void add(Function function) { add(std::move(function), Symbol::Kind::Function, module_.functions); }

  template <class Item>
  void add(Item item, Symbol::Kind kind, std::vector<Item>& items) {
    const auto [entry, isNew] =
        symbols_.try_emplace(item.name, Symbol{kind, items.size(), item.position.line});
    Symbol& symbol = entry->second;
    if (isNew) {
      items.push_back(std::move(item));
    } else if (symbol.kind != kind || (isDefinition(item) && isDefinition(items[symbol.index]))) {
      tokens_.fail(item.position,
                   fmt::format("{} is already defined on line {}", quote(item.name), symbol.line));
    } else if (isDefinition(item)) {
      symbol.line = item.position.line;
      items[symbol.index] = std::move(item);
    }
  }

  void checkAddresses(const std::vector<Variable>& variables) const {
    for (const Variable& variable : variables) {
      for (const Relocation& relocation : variable.relocations) {
        if (symbols_.contains(relocation.symbol)) continue;
        tokens_.fail(variable.position, fmt::format("the initial value of {} names {}, which is not declared",
                                                    quote(variable.name), quote(relocation.symbol)));
      }
    }
  }

  const Variable* findVariable(std::string_view name) const {
    const auto symbol = symbols_.find(std::string(name));
    if (symbol == symbols_.end() || symbol->second.kind != Symbol::Kind::Variable) return nullptr;
    return &module_.variables[symbol->second.index];
  }

  TokenStream tokens_;
  Module module_;
  DebugInfoParser debugInfo_{tokens_, module_};
  const VariableLookup lookup_ = [this](std::string_view name) { return findVariable(name); };
  std::unordered_map<std::string, Symbol> symbols_;
};

}  // namespace

Module parseModule(std::string_view text, std::string file) {
  return ModuleParser(text, std::move(file)).parse();
}

}  // namespace tilegauge::ptx
