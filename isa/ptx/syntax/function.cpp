#include "isa/ptx/syntax/function.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "isa/ptx/syntax/literal.h"
#include "isa/ptx/syntax/variable.h"

namespace tilegauge::ptx {
namespace {

struct Directive {
  std::string_view name;
  uint32_t mostNumbers;
  bool mayBeZero = false;
};

constexpr auto kDirectives = std::to_array<Directive>({
    {".maxntid", 3},
    {".reqntid", 3},
    {".maxnreg", 1},
    {".minnctapersm", 1},
    {".maxnctapersm", 1},
    {".reqnctapercluster", 3},
    {".maxclusterrank", 1},
    {".explicitcluster", 0},
    {".blocksareclusters", 0},
    {".noreturn", 0},
    {".abi_preserve", 1, true},
    {".abi_preserve_control", 1, true},
});

class FunctionParser {
 public:
  FunctionParser(TokenStream& tokens, DebugInfoParser& debugInfo, const VariableLookup& outer)
      : tokens_(tokens), debugInfo_(debugInfo), outer_(outer) {}

  Function parse() && {
    function_.isEntry = tokens_.take().text == ".entry";
    skipAttribute(tokens_);
    if (!function_.isEntry) function_.results = parseParameters(tokens_);
    const Token name = tokens_.expect(Token::Kind::Name, "the name of the function");
    function_.name = name.text;
    function_.position = name.position;
    function_.parameters = parseParameters(tokens_);
    parseDirectives(function_.directives);
    function_.hasBody = tokens_.accept("{");
    if (function_.hasBody) {
      names_.emplace_back();
      declareFrom(function_.results, 0);
      declareFrom(function_.parameters, 0);
      parseBlock();
    } else if (!tokens_.accept(";")) {
      tokens_.failExpecting("'{', ';' or a directive such as .maxntid");
    }
    return std::move(function_);
  }

 private:
  struct Declared {
    uint32_t line = 0;
    /// Null for a label.
    const std::vector<Variable>* list = nullptr;
    size_t index = 0;
  };

  void parseDirectives(std::map<std::string, std::vector<uint64_t>>& directives) {
    while (true) {
      if (tokens_.accept(".pragma")) {
        skipPragma(tokens_);
        continue;
      }
      const auto* directive = std::ranges::find(kDirectives, tokens_.peek().text, &Directive::name);
      if (directive == kDirectives.end()) return;
      tokens_.take();
      directives[std::string(directive->name.substr(1))] = parseNumbers(*directive);
    }
  }

  std::vector<uint64_t> parseNumbers(const Directive& directive) {
    std::vector<uint64_t> numbers;
    while (numbers.size() < directive.mostNumbers && (numbers.empty() || tokens_.accept(","))) {
      const Position position = tokens_.peek().position;
      numbers.push_back(parseCount(tokens_, "a number"));
      if (numbers.back() == 0 && !directive.mayBeZero) {
        tokens_.fail(position, fmt::format("{} needs a positive number, found 0", directive.name));
      }
    }
    return numbers;
  }

  void parseBlock() {
    while (!tokens_.accept("}")) {
      tokens_.countItems();
      if (tokens_.at(Token::Kind::Name) || tokens_.at("@")) {
        parseLabelOrStatement();
      } else if (tokens_.accept(".loc")) {
        source_ = debugInfo_.parseLoc();
      } else if (tokens_.accept("{")) {
        parseScope();
      } else if (tokens_.accept(".pragma")) {
        skipPragma(tokens_);
      } else if (atDeclaration(tokens_)) {
        parseVariables();
      } else if (tokens_.accept(".extern")) {
        // A call finds a function by its name alone.
        tokens_.expect(".func");
        skipSignature();
      } else {
        tokens_.failExpecting(fmt::format("an instruction, a declaration or the '}}' that ends {}",
                                          scope_ == 0 ? quote(function_.name) : "this scope"));
      }
    }
  }

  /// `(results) name (parameters) directives;`
  void skipSignature() {
    parseParameters(tokens_);
    tokens_.expect(Token::Kind::Name, "a name or '_'");
    parseParameters(tokens_);
    std::map<std::string, std::vector<uint64_t>> directives;
    parseDirectives(directives);
    tokens_.expect(";");
  }

  void parseScope() {
    const TokenStream::Nesting nesting(tokens_);
    const ScopeId parent = std::exchange(scope_, function_.scopes.size());
    function_.scopes.push_back(parent);
    names_.emplace_back();
    parseBlock();
    names_.pop_back();
    scope_ = parent;
  }

  void parseVariables() {
    const size_t first = function_.variables.size();
    for (Variable& variable : parseDeclaration(tokens_, false)) {
      variable.scope = scope_;
      function_.variables.push_back(std::move(variable));
    }
    declareFrom(function_.variables, first);
  }

  void parseLabelOrStatement() {
    Statement statement{.position = tokens_.peek().position, .scope = scope_, .source = source_};
    if (tokens_.at("@")) statement.guard = parseGuard(tokens_);
    const Token word = tokens_.expect(Token::Kind::Name, "an instruction");
    if (!statement.guard && tokens_.accept(":")) {
      parseLabel(word);
      return;
    }
    statement.opcode = word.text;
    parseStatement(tokens_, lookup_, statement);
    function_.statements.push_back(std::move(statement));
  }

  void parseLabel(const Token& name) {
    declare(std::string(name.text), name.position, {});
    // What an indirect call may reach follows from the address alone, so these two leave no label.
    if (tokens_.accept(".callprototype")) {
      skipSignature();
    } else if (tokens_.accept(".calltargets")) {
      parseTargets();
    } else {
      Label label{.name = std::string(name.text),
                  .scope = scope_,
                  .statement = static_cast<uint32_t>(function_.statements.size()),
                  .position = name.position};
      if (tokens_.accept(".branchtargets")) label.targets = parseTargets();
      function_.labels.push_back(std::move(label));
    }
  }

  /// `a, b, c<3>;`
  std::vector<std::string> parseTargets() {
    std::vector<std::string> targets;
    do {
      tokens_.countItems();
      const std::string name(tokens_.expect(Token::Kind::Name, "a name").text);
      if (!tokens_.accept("<")) {
        targets.push_back(name);
        continue;
      }
      const uint64_t count = parseCount(tokens_, "a count");
      tokens_.countItems(count * (1 + name.size() / 16));
      for (uint64_t i = 0; i < count; ++i) targets.push_back(name + std::to_string(i));
      tokens_.expect(">");
    } while (tokens_.accept(","));
    tokens_.expect(";");
    return targets;
  }

  void declareFrom(const std::vector<Variable>& list, size_t first) {
    for (size_t i = first; i < list.size(); ++i) {
      const Variable& variable = list[i];
      if (variable.name == "_") continue;
      declare(variable.numbered == 0 ? variable.name : variable.name + "<>", variable.position,
              {.list = &list, .index = i});
    }
  }

  void declare(std::string name, Position position, Declared declared) {
    declared.line = position.line;
    const auto [entry, isNew] = names_.back().try_emplace(std::move(name), declared);
    if (!isNew) {
      tokens_.fail(position,
                   fmt::format("{} is already declared on line {}", quote(entry->first), entry->second.line));
    }
  }

  const Variable* find(std::string_view name) const {
    const std::string key(name);
    for (size_t depth = names_.size(); depth-- > 0;) {
      const auto entry = names_[depth].find(key);
      if (entry == names_[depth].end()) continue;
      return entry->second.list != nullptr ? &(*entry->second.list)[entry->second.index] : nullptr;
    }
    return outer_(name);
  }

  TokenStream& tokens_;
  DebugInfoParser& debugInfo_;
  const VariableLookup& outer_;
  const VariableLookup lookup_ = [this](std::string_view name) { return find(name); };
  Function function_;
  /// One table for each open scope.
  std::vector<std::unordered_map<std::string, Declared>> names_;
  ScopeId scope_ = 0;
  std::optional<uint32_t> source_;
};

}  // namespace

Function parseFunction(TokenStream& tokens, DebugInfoParser& debugInfo, const VariableLookup& outer) {
  return FunctionParser(tokens, debugInfo, outer).parse();
}

void skipPragma(TokenStream& tokens) {
  do {
    tokens.expect(Token::Kind::String, "a string");
  } while (tokens.accept(","));
  tokens.expect(";");
}

}  // namespace tilegauge::ptx
