#include "compiler-bridge/frontend/limits.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <mlir/IR/Operation.h>

#include <algorithm>
#include <vector>

#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

const std::string kTooDeep = fmt::format("the program nests deeper than the limit of {} levels", kMaxNesting);
const std::string kTooLarge =
    fmt::format("an attribute or type expands to more than the limit of {} parts", kMaxExpansion);

struct Measure {
  uint64_t depth = 0;
  uint64_t parts = 1;
};

class TextScanner {
 public:
  TextScanner(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  void scan() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '"') {
        skipString();
      } else if (c == '/' && next() == '/') {
        at_ = text_.find_first_of("\r\n", at_);
      } else if (c == '#' || c == '!') {
        scanAlias();
      } else if (llvm::isAlpha(c) || c == '%' || c == '@' || c == '^') {
        scanWord();
      } else if ((c == '-' && next() == '>') || ((c == '>' || c == '<') && next() == '=')) {
        at_ += 2;
      } else {
        scanPunctuation(c);
        ++at_;
      }
    }
  }

 private:
  char next() const { return at_ + 1 < text_.size() ? text_[at_ + 1] : '\0'; }

  void skipString() {
    if (operators_.size() == 1) defining_ = nullptr;
    for (++at_; at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n'; ++at_) {
      if (text_[at_] == '\\') ++at_;
    }
    ++at_;
  }

  /// Names of values and aliases may hold a minus sign; keywords may not.
  std::string_view takeName() {
    const size_t start = at_++;
    const std::string_view others = llvm::isAlpha(text_[start]) ? "_.$" : "_.$-";
    while (at_ < text_.size() && (llvm::isAlnum(text_[at_]) || others.find(text_[at_]) != others.npos)) ++at_;
    return text_.substr(start, at_ - start);
  }

  void scanWord() {
    const std::string_view word = takeName();
    if (word == "mod" || word == "floordiv" || word == "ceildiv") countOperator();
    const bool startsOp = word == "module" || word[0] == '%' || word.find('.') != word.npos;
    if (operators_.size() == 1 && startsOp) defining_ = nullptr;
  }

  void scanAlias() {
    const std::string_view name = takeName();
    const size_t after = text_.find_first_not_of(" \t\r\n", at_);
    if (operators_.size() == 1 && after != text_.npos && text_[after] == '=') {
      defining_ = &(aliases_[name] = {});
    } else if (const auto alias = aliases_.find(name); alias != aliases_.end()) {
      reach(alias->second);
    }
  }

  void scanPunctuation(char c) {
    if (c == '(' || c == '[' || c == '{' || c == '<') {
      operators_.push_back(0);
      reach({});
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      if (operators_.size() > 1) operators_.pop_back();
    } else if (c == '+' || c == '-' || c == '*') {
      countOperator();
    } else if (c == ',' || c == '=') {
      operators_.back() = 0;
    }
  }

  void countOperator() {
    if (++operators_.back() <= kMaxOperators) return;
    refuse(fmt::format("an expression has more than the limit of {} operators", kMaxOperators));
  }

  /// Something of this measure stands at the current depth.
  void reach(Measure measure) {
    const uint64_t depth = operators_.size() - 1 + measure.depth;
    if (depth > kMaxNesting) refuse(kTooDeep);
    if (!defining_) return;
    defining_->depth = std::max(defining_->depth, depth);
    defining_->parts += measure.parts;
    if (defining_->parts > kMaxExpansion) refuse(kTooLarge);
  }

  [[noreturn]] void refuse(const std::string& message) const {
    const std::string_view before = text_.substr(0, at_);
    const auto line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1);
    throw Unsupported({file_, line, static_cast<uint32_t>(before.size() - before.rfind('\n'))}, message);
  }

  std::string_view text_;
  const std::string& file_;
  size_t at_ = 0;
  /// The operators so far in the current expression of the file and of each open bracket.
  std::vector<uint32_t> operators_ = {0};
  llvm::StringMap<Measure> aliases_;
  Measure* defining_ = nullptr;
};

class NestingMeter {
 public:
  explicit NestingMeter(const std::string& file) : file_(file) {}

  void visit(mlir::Operation& op, uint64_t depth) {
    if (depth > kMaxNesting) throw Unsupported({file_}, kTooDeep);
    measure<mlir::Attribute>(op.getAttrDictionary(), 0);
    measure<mlir::Attribute>(mlir::LocationAttr(op.getLoc()), 0);
    for (const mlir::Type type : op.getResultTypes()) measure(type, 0);
    for (mlir::Region& region : op.getRegions()) {
      for (mlir::Block& block : region) {
        for (const mlir::Type type : block.getArgumentTypes()) measure(type, 0);
        for (mlir::Operation& inner : block) visit(inner, depth + 1);
      }
    }
  }

 private:
  template <typename Element>
  Measure measure(Element element, uint64_t depth) {
    Measure whole = known_.lookup(element.getAsOpaquePointer());
    if (depth + whole.depth > kMaxNesting) throw Unsupported({file_}, kTooDeep);
    if (whole.depth > 0) return whole;

    std::vector<mlir::Attribute> attributes;
    std::vector<mlir::Type> types;
    element.walkImmediateSubElements([&](mlir::Attribute part) { attributes.push_back(part); },
                                     [&](mlir::Type part) { types.push_back(part); });
    const auto add = [&](Measure part) {
      whole = {std::max(whole.depth, part.depth + 1), whole.parts + part.parts};
      if (whole.parts > kMaxExpansion) throw Unsupported({file_}, kTooLarge);
    };
    for (const mlir::Attribute part : attributes) add(measure(part, depth + 1));
    for (const mlir::Type part : types) add(measure(part, depth + 1));
    return known_[element.getAsOpaquePointer()] = whole;
  }

  const std::string& file_;
  llvm::DenseMap<const void*, Measure> known_;
};

}  // namespace

void checkTextLimits(std::string_view text, const std::string& file) { TextScanner(text, file).scan(); }

void checkNesting(mlir::Operation* root, const std::string& file) { NestingMeter(file).visit(*root, 0); }

}  // namespace tilegauge::compiler
