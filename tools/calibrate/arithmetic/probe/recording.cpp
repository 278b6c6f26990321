#include "tools/calibrate/arithmetic/probe/recording.h"

#include <fmt/core.h>

#include <istream>
#include <ostream>
#include <stdexcept>

#include "tools/calibrate/arithmetic/probe/operands.h"

namespace tilegauge::probe {
namespace {

size_t bytesOf(ptx::Type type) { return (bitsOf(type) + 7) / 8; }

}  // namespace

void writeRecord(std::ostream& stream, const Record& record) {
  stream << record.probe.text() << '\n';
  for (size_t i = 0; i < record.results.size(); ++i) {
    for (const uint64_t& value : record.results[i]) {
      stream.write(reinterpret_cast<const char*>(&value), bytesOf(record.probe.results()[i]));
    }
  }
}

std::optional<Record> readRecord(std::istream& stream) {
  std::string text;
  if (!std::getline(stream, text)) return std::nullopt;
  Record record{Probe(text), {}};
  for (const ptx::Type type : record.probe.results()) {
    for (uint64_t& value : record.results.emplace_back(kCases)) {
      stream.read(reinterpret_cast<char*>(&value), bytesOf(type));
      value = extend(value, type);
    }
  }
  if (!stream) throw std::runtime_error(fmt::format("the recording ends within {}", text));
  return record;
}

std::string formatCase(const Columns& columns, size_t index) {
  std::string text;
  for (const auto& column : columns) text += fmt::format("{}{:x}", text.empty() ? "" : " ", column[index]);
  return text;
}

}  // namespace tilegauge::probe
