#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>

#include "tools/calibrate/arithmetic/probe/probe.h"

namespace tilegauge::probe {

/// A card's results for `operandsFor(probe.sources())`.
///
/// A recording is the card's name on a line, then for each probe its text on a line and its columns in
/// binary.
struct Record {
  Probe probe;
  Columns results;
};

void writeRecord(std::ostream& stream, const Record& record);
/// Nothing at the end of the stream. Narrow results come back extended, as `Probe::run` gives them.
std::optional<Record> readRecord(std::istream& stream);

/// The values of one case in hexadecimal, with spaces between them.
std::string formatCase(const Columns& columns, size_t index);

}  // namespace tilegauge::probe
