#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ptx/arithmetic/form.h"

namespace tilegauge::ptx {

/// The forms of each opcode. The first that matches is taken, so a fast form stands before a general one.
using FormTable = std::map<std::string, std::vector<Form>, std::less<>>;

const FormTable& formTable();

/// Adds forms to a table. In a declaration, a capital letter stands for each of the types bound to it.
class Declarer {
 public:
  explicit Declarer(FormTable& table) : table_(&table) {}

  [[nodiscard]] Declarer with(char letter, std::initializer_list<Type> types) const;
  void operator()(std::string_view declaration, LaneFunction compute, Traits traits) const;

 private:
  FormTable* table_;
  /// Each entry gives every bound letter one type.
  std::vector<std::map<char, Type>> bindings_ = {{}};
};

// One for each file of this folder.
void declareMove(const Declarer& declare);
void declareInteger(const Declarer& declare);
void declareCarry(const Declarer& declare);
void declareBitField(const Declarer& declare);
void declareLogic(const Declarer& declare);
void declareCompare(const Declarer& declare);
void declareFloat(const Declarer& declare);
void declareHalf(const Declarer& declare);
void declareSign(const Declarer& declare);
void declareApproximate(const Declarer& declare);
void declareIntegerConvert(const Declarer& declare);
void declareFloatConvert(const Declarer& declare);
void declareVideo(const Declarer& declare);

}  // namespace tilegauge::ptx
