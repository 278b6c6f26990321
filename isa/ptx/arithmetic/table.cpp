#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {

const FormTable& formTable() {
  static const FormTable kTable = [] {
    FormTable table;
    for (const auto family : {declareMove, declareInteger, declareCarry, declareBitField, declareLogic,
                              declareCompare, declareFloat, declareHalf, declareSign, declareApproximate,
                              declareIntegerConvert, declareFloatConvert, declareVideo}) {
      family(Declarer(table));
    }
    return table;
  }();
  return kTable;
}

Declarer Declarer::with(char letter, std::initializer_list<Type> types) const {
  Declarer bound(*table_);
  bound.bindings_.clear();
  for (const auto& binding : bindings_) {
    for (const Type type : types) bound.bindings_.emplace_back(binding)[letter] = type;
  }
  return bound;
}

void Declarer::operator()(std::string_view declaration, LaneFunction compute, Traits traits) const {
  for (const auto& binding : bindings_) {
    std::string text;
    for (const char& c : declaration) {
      const auto bound = binding.find(c);
      text += bound == binding.end() ? std::string_view(&c, 1) : nameOf(bound->second);
    }
    Form form(text, compute, traits);
    std::vector<Form>& forms = (*table_)[form.opcode()];
    forms.push_back(std::move(form));
  }
}

}  // namespace tilegauge::ptx
