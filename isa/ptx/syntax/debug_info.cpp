#include "isa/ptx/syntax/debug_info.h"

#include <algorithm>

#include "isa/ptx/syntax/expression.h"

namespace tilegauge::ptx {
namespace {

/// Compilers double a backslash and write other bytes as three octal digits. Any other backslash stands.
std::string unescape(std::string_view text) {
  const auto isOctal = [](char c) { return c >= '0' && c <= '7'; };
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view next = text.substr(i + 1, 3);
    if (text[i] == '\\' && next.size() == 3 && next[0] >= '2' && next[0] <= '3' &&
        std::ranges::all_of(next, isOctal)) {
      result += static_cast<char>((next[0] - '0') * 64 + (next[1] - '0') * 8 + (next[2] - '0'));
      i += 3;
    } else {
      result += text[i];
      if (text[i] == '\\' && next.starts_with('\\')) ++i;
    }
  }
  return result;
}

}  // namespace

void DebugInfoParser::parseFile() {
  tokens_.countItems();
  const uint32_t index = parseCount(tokens_, "a file number");
  const std::string_view name = tokens_.expect(Token::Kind::String, "a file name in quotes").text;
  module_.sourceFiles[index] = unescape(name.substr(1, name.size() - 2));
  if (tokens_.accept(",")) parseCount(tokens_, "a timestamp", UINT64_MAX);
  if (tokens_.accept(",")) parseCount(tokens_, "a file size", UINT64_MAX);
}

uint32_t DebugInfoParser::parseLoc() {
  const Place place = parsePlace();
  if (!tokens_.accept(",")) return record(place, std::nullopt);
  tokens_.expect("function_name");
  tokens_.expect(tokens_.at(Token::Kind::Dotted) ? Token::Kind::Dotted : Token::Kind::Name, "a label");
  parseOffset(tokens_);
  tokens_.expect(",");
  tokens_.expect("inlined_at");
  const Place call = parsePlace();
  const auto known = latest_.find(call);
  return record(place, known != latest_.end() ? known->second : record(call, std::nullopt));
}

void DebugInfoParser::skipSection() {
  tokens_.expect(Token::Kind::Dotted, "a section name, such as .debug_info");
  while (tokens_.at(Token::Kind::Dotted)) tokens_.take();
  tokens_.expect("{");
  while (!tokens_.at("}") && !tokens_.at("{") && !tokens_.at(Token::Kind::End)) tokens_.take();
  tokens_.expect("}");
}

DebugInfoParser::Place DebugInfoParser::parsePlace() {
  const uint32_t file = parseCount(tokens_, "a file number");
  const uint32_t line = parseCount(tokens_, "a line number");
  const uint32_t column = parseCount(tokens_, "a column number");
  return {file, line, column};
}

uint32_t DebugInfoParser::record(const Place& place, std::optional<uint32_t> inlinedAt) {
  auto& lines = module_.sourceLines;
  const auto [entry, isNew] = latest_.try_emplace(place);
  if (isNew || lines[entry->second].inlinedAt != inlinedAt) {
    tokens_.countItems();
    entry->second = lines.size();
    lines.push_back({place[0], {place[1], place[2]}, inlinedAt});
  }
  return entry->second;
}

}  // namespace tilegauge::ptx
