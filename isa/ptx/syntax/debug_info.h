#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {

/// Reads `.file`, `.loc` and `.section` into a module. Each method starts after the directive's name.
class DebugInfoParser {
 public:
  DebugInfoParser(TokenStream& tokens, Module& module) : tokens_(tokens), module_(module) {}

  void parseFile();
  /// Returns an index into the module's `sourceLines`.
  uint32_t parseLoc();
  void skipSection();

 private:
  /// File, line and column.
  using Place = std::array<uint32_t, 3>;

  Place parsePlace();
  uint32_t record(const Place& place, std::optional<uint32_t> inlinedAt);

  TokenStream& tokens_;
  Module& module_;
  /// `inlined_at` names a place; the last `.loc` of that place says where it was inlined in turn.
  std::map<Place, uint32_t> latest_;
};

}  // namespace tilegauge::ptx
