#include "isa/ptx/syntax/module.h"

#include <algorithm>

#include "isa/ptx/syntax/limits.h"

namespace tilegauge::ptx {

std::string Statement::mnemonic() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers) text.append(".").append(modifier);
  return text;
}

bool Statement::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::vector<Location> Module::locate(const Statement& statement) const {
  std::vector<Location> locations = {locate(statement.position)};
  std::optional<uint32_t> index = statement.source;
  for (uint32_t depth = 0; index && depth < kMaxNesting; ++depth) {
    const SourceLine& source = sourceLines[*index];
    const auto name = sourceFiles.find(source.file);
    if (source.position.line != 0 && name != sourceFiles.end()) {
      locations.push_back({name->second, source.position.line, source.position.column});
    }
    index = source.inlinedAt;
  }
  return locations;
}

}  // namespace tilegauge::ptx
