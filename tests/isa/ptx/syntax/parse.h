#pragma once

#include <string>

#include "isa/base/error.h"
#include "isa/ptx/syntax/module.h"

namespace tilegauge::ptx::syntax_test {

/// The text starts on line 2.
inline Module parse(const std::string& text) {
  return parseModule(".version 8.7 .target sm_90a .address_size 64\n" + text, "k.ptx");
}

inline std::string inEntry(const std::string& body) { return ".entry k() {\n" + body + "\n}"; }
inline Function parseBody(const std::string& body) { return parse(inEntry(body)).functions.at(0); }

/// "line:column: message" of the error of that kind, or "accepted".
template <class Kind = InputError>
std::string errorOf(const std::string& text) {
  try {
    parse(text);
  } catch (const Kind& error) {
    return std::to_string(error.where().line) + ":" + std::to_string(error.where().column) + ": " +
           error.what();
  }
  return "accepted";
}

}  // namespace tilegauge::ptx::syntax_test
