#pragma once

#include <cstdint>
#include <exception>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "isa/base/finding.h"
#include "models/gpu/engine/execution/origin.h"
#include "models/gpu/spec/launch_plan.h"

namespace tilegauge::gpu {

struct Issue;

/// Unwinds to `Block::advance` once the finding that ends the launch has been recorded.
class Fault : public std::exception {};

/// What an undefined value went on to decide.
enum class Use : uint8_t { Result, Address, Branch, Output };

/// Words the findings of one launch. Each is given once for its rule and its source lines.
class Reporter {
 public:
  Reporter(const LaunchPlan& plan, Verdict& verdict) : plan_(plan), verdict_(verdict) {}

  /// `what` continues "thread (0,0,0) of block (0,0,0) ".
  [[noreturn]] void fault(std::string rule, const Issue& issue, uint32_t lane, const std::string& what);
  bool hasFaulted() const { return hasFaulted_; }

  void writesRace(const Issue& issue, uint32_t lane, const Place& place, sim::AccessHistory::Write other);
  void undefinedUse(const Issue& issue, uint32_t lane, uint32_t origin, Use use);
  void copiesPadding(const Issue& issue, uint32_t lane, uint32_t origin);
  void missingAcquire(const Issue& issue, uint32_t lane, const Place& place, sim::AccessHistory::Write write);
  void divergentBarrier(const Issue& one, const Issue& other);

  std::string nameThread(uint64_t block, uint32_t thread) const;
  std::string nameBlock(uint64_t block) const;
  /// The PTX line, which carries the note, and its source lines.
  std::vector<Location> locate(uint32_t site, const std::string& note = "") const;

 private:
  struct Party {
    uint32_t site;
    std::string note;
  };

  bool isNew(std::string_view rule, uint32_t site, uint32_t otherSite);
  void add(std::string rule, Severity severity, std::string message, const std::vector<Party>& parties);
  std::string nameThread(const Issue& issue, uint32_t lane) const;
  std::string nameThread(sim::Stamp stamp) const { return nameThread(stamp.group(), stamp.agent()); }

  const LaunchPlan& plan_;
  Verdict& verdict_;
  bool hasFaulted_ = false;
  std::set<std::tuple<std::string_view, uint32_t, uint32_t>> sitesSeen_;
  std::set<std::tuple<std::string_view, std::string, std::string>> linesSeen_;
};

/// "y[64]", or "byte 8 of shared 'tile'".
std::string describe(const Place& place);

}  // namespace tilegauge::gpu
