#pragma once

#include <vector>

#include "isa/base/finding.h"
#include "models/aie/engine/memory/region.h"

namespace tilegauge::aie {

/// Watches the accesses of a run with values, for races and for undefined bytes that reach the host.
class AccessChecker {
 public:
  AccessChecker(Verdict& verdict, size_t clockWidth) : verdict_(verdict), reached_(clockWidth) {}

  void read(const Unit& unit, Region& region, ByteRange range, const Location& location);
  /// Follows the change of the bytes.
  void wrote(const Unit& unit, Region& region, ByteRange range, const Location& location);

  /// The unit writes to the host, so whatever it knows of can have changed a result.
  void reachesHost(const Unit& unit) { reached_ |= unit.clock; }
  /// It wrote bytes with marks there. Clears those that have been reported.
  void deliveredUndefined(const Unit& unit, Region& host, ByteRange range, const Location& location);

  /// Reports the races. `units` are by index.
  void finish(const std::vector<const Unit*>& units);

 private:
  struct Race {
    sim::IntervalLog::Access earlier;
    sim::IntervalLog::Access later;
    std::string bytes;
  };
  /// A unit's first read of bytes with marks.
  struct Origin {
    const Unit* unit = nullptr;
    uint32_t event = 0;
    std::string bytes;
    const Location* location = nullptr;
  };

  void log(const Unit& unit, Region& region, ByteRange range, sim::IntervalLog::Kind kind,
           const Location& location);
  bool canChangeAResult(const Race& race) const;

  Verdict& verdict_;
  sim::VectorClock reached_;
  std::vector<Race> races_;
  /// The earliest first.
  std::vector<Origin> origins_;
  std::vector<std::pair<const Region*, Severity>> reported_;
};

}  // namespace tilegauge::aie
