#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace tilegauge::compiler {

/// A function that follows a line with the launches that it should take. Those in tensor/programs are a
/// GPU's.
struct Example {
  std::string name;
  std::string launches;
  std::string text;
};

inline std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }

/// Of a folder in tests/compiler-bridge.
std::vector<Example> readExamples(const std::string& folder);

}  // namespace tilegauge::compiler
