#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>

#include "tools/report/report.h"

// What the writers of JSON share.
namespace tilegauge::report {

using Document = nlohmann::ordered_json;

template <typename Rows, typename Function>
Document arrayOf(const Rows& rows, Function convert) {
  Document array = Document::array();
  for (const auto& row : rows) array.push_back(convert(row));
  return array;
}

/// Indented, in ASCII. Each element of an array under one of the `tables` keys keeps to one line.
std::string print(const Document& document, const std::set<std::string>& tables = {"tiles"});

/// An integer if it is whole.
Document fromNumber(double value);
Document fromLocation(const Location& location);
Document fromFinding(const Finding& finding);
Document fromGap(const NotChecked& gap);
Document fromStall(const sim::Stall& stall);
Document fromReport(const Report& report);

/// Null for an empty text.
inline Document orNull(const std::string& text) { return text.empty() ? Document() : Document(text); }

template <typename Value>
Document orNull(const std::optional<Value>& value) {
  return value ? Document(*value) : Document();
}

}  // namespace tilegauge::report
