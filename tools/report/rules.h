#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/finding.h"

// The catalogue: one rule for each page in configs/rules.
namespace tilegauge::report {

struct ExampleFile {
  std::string name;
  std::string text;
};

enum class Stops { Never, Sometimes, Always };

struct Rule {
  std::string name;
  /// One sentence.
  std::string summary;
  /// A paragraph each.
  std::string meaning;
  std::string cure;
  /// The first page with its details, from the repository's root: "docs/checks.md#races".
  std::string page;
  /// What it usually has. Some rules have a milder or a graver case.
  Severity severity = Severity::Error;
  /// Whether an error of this rule ends a run, or keeps `check` from the rules that follow it.
  Stops stops = Stops::Always;
  std::vector<ExampleFile> example;
  /// All of its page, for a terminal.
  std::string explanation;
};

/// By name.
const std::vector<Rule>& allRules();

/// Null if there is none.
const Rule* findRule(std::string_view name);

/// Throws InputError at `namedAt`, with the nearest name, if there is none.
const Rule& requireRule(std::string_view name, const Location& namedAt = {});

/// A row for each rule.
std::string listRules();

}  // namespace tilegauge::report
