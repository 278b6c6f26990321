#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <vector>

#include "compiler-bridge/frontend/limits.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

/// What an alias stands for, with the aliases in it written out.
struct Alias {
  uint64_t depth = 0;
  uint64_t parts = 1;
  uint64_t bytes = 0;
};

struct Bracket {
  char closer = '\0';
  /// The operators of an expression add up across its parentheses: these came before this one opened.
  uint32_t inherited = 0;
  uint32_t operators = 0;
  uint32_t mostOperators = 0;
  uint32_t dimensions = 0;

  bool holdsOps() const { return closer == '}' || closer == '\0'; }
};

class TextScanner {
 public:
  TextScanner(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  void scan() {
    while ((at_ = skipBlanks(at_)) < text_.size()) {
      const size_t start = at_;
      const char c = text_[at_];
      if (c == '"') {
        scanString();
      } else if (c == '#' || c == '!') {
        scanAlias();
      } else if (llvm::isAlpha(c) || c == '%' || c == '@' || c == '^') {
        scanWord();
      } else if (llvm::isDigit(c)) {
        scanDigits();
      } else if (c == '-' && charAt(at_ + 1) == '>') {
        at_ += 2;
      } else {
        scanPunctuation(c);
        ++at_;
      }
      if (defining_) defining_->bytes += at_ - start;
    }
  }

 private:
  char charAt(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  bool isAtTop() const { return open_.size() == 1; }

  size_t skipBlanks(size_t offset) const {
    while (true) {
      while (llvm::isSpace(charAt(offset))) ++offset;
      if (charAt(offset) != '/' || charAt(offset + 1) != '/') return offset;
      offset = std::min(text_.find_first_of("\r\n", offset), text_.size());
    }
  }

  void scanString() {
    for (++at_; at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n'; ++at_) {
      if (text_[at_] == '\\') ++at_;
    }
    ++at_;
    const bool namesOp = isAtTop() && charAt(skipBlanks(at_)) == '(';
    if (namesOp) defining_ = nullptr;
  }

  void scanDigits() {
    const size_t start = at_;
    while (llvm::isDigit(charAt(at_))) ++at_;
    if (at_ - start <= kMaxDigits) return;
    at_ = start;
    refuse(fmt::format("a number has more than the limit of {} digits", kMaxDigits));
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
    if (word[0] == 'x' && open_.back().closer == '>') countDimensions(word);
    if (!isAtTop()) return;
    if (word == "loc") definesLocation_ = true;
    if (word == "module" || word[0] == '%' || word.find('.') != word.npos) defining_ = nullptr;
  }

  /// The word is the "x8xf32" of "4x8xf32".
  void countDimensions(std::string_view word) {
    const std::string_view sizes = word.substr(0, word.find_first_not_of("x0123456789"));
    open_.back().dimensions += std::ranges::count(sizes, 'x');
    if (open_.back().dimensions <= kMaxTypeRank) return;
    at_ -= word.size();
    refuse(describeRankLimit());
  }

  void scanAlias() {
    const std::string_view name = takeName();
    if (isAtTop() && charAt(skipBlanks(at_)) == '=') {
      defining_ = &(aliases_[name] = {});
      definesLocation_ = false;
    } else if (const auto alias = aliases_.find(name); alias != aliases_.end()) {
      reach(alias->second);
    }
  }

  void scanPunctuation(char c) {
    constexpr std::string_view kOpeners = "([{<";
    constexpr std::string_view kClosers = ")]}>";
    if (c == ',' || c == '=') {
      open_.back().operators = open_.back().inherited;
      open_.back().dimensions = 0;
    } else if (c == '+' || c == '-' || c == '*') {
      countOperator();
    } else if (const size_t kind = kOpeners.find(c); kind != kOpeners.npos) {
      const uint32_t before = c == '(' && !open_.back().holdsOps() ? open_.back().operators : 0;
      open_.push_back({kClosers[kind], before, before, before});
      reach({});
    } else if (kClosers.find(c) != kClosers.npos) {
      close(c);
    }
  }

  /// A '<' or a '>' may also be half of a comparison, and then has no partner.
  void close(char closer) {
    while (closer != '>' && open_.back().closer == '>') open_.pop_back();
    if (isAtTop() || open_.back().closer != closer) return;
    const uint32_t operators = open_.back().mostOperators;
    open_.pop_back();
    if (closer == ')' && !open_.back().holdsOps()) setOperators(operators);
  }

  void countOperator() { setOperators(open_.back().operators + 1); }

  void setOperators(uint32_t count) {
    if (count > kMaxOperators) refuse(describeOperatorLimit());
    open_.back().operators = count;
    open_.back().mostOperators = std::max(open_.back().mostOperators, count);
  }

  /// Something of this measure stands at the current depth.
  void reach(Alias inner) {
    const uint64_t depth = open_.size() - 1 + inner.depth;
    if (depth > kMaxNesting) refuse(describeNestingLimit());
    if (!defining_) return;
    defining_->depth = std::max(defining_->depth, depth);
    defining_->parts += inner.parts;
    // Real locations share much, and nothing writes them out.
    if (!definesLocation_) defining_->bytes += inner.bytes;
    if (defining_->parts > kMaxExpansion) refuse(describeExpansionLimit());
    if (defining_->bytes <= text_.size() + kMaxAliasGrowth) return;
    refuse(fmt::format("an alias expands to more than the limit of {} MiB beyond the size of its file",
                       kMaxAliasGrowth >> 20));
  }

  [[noreturn]] void refuse(const std::string& message) const {
    const std::string_view before = text_.substr(0, at_);
    const auto line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1);
    throw Unsupported({file_, line, static_cast<uint32_t>(before.size() - before.rfind('\n'))}, message);
  }

  std::string_view text_;
  const std::string& file_;
  size_t at_ = 0;
  /// The file itself is the first.
  std::vector<Bracket> open_ = {{}};
  llvm::StringMap<Alias> aliases_;
  Alias* defining_ = nullptr;
  bool definesLocation_ = false;
};

}  // namespace

void checkTextLimits(std::string_view text, const std::string& file) { TextScanner(text, file).scan(); }

}  // namespace tilegauge::compiler
