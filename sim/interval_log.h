#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <optional>

#include "isa/base/location.h"
#include "sim/vector_clock.h"

namespace tilegauge::sim {

/// Who last wrote each interval of one memory, and who has read it since. Its size follows the number of
/// different intervals, not of accesses.
class IntervalLog {
 public:
  enum class Kind : uint8_t {
    Read,
    Write,
    /// A write that left the bytes as they were. It races only with a later write that changes them.
    Rewrite,
  };

  struct Access {
    uint32_t agent = 0;
    /// The agent's own.
    uint32_t time = 0;
    Kind kind = Kind::Read;
    const Location* location = nullptr;
  };

  struct Conflict {
    Access earlier;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  /// Returns the first access that conflicts with this one and is not among those that `known` has seen.
  std::optional<Conflict> record(uint64_t begin, uint64_t end, const Access& access,
                                 const VectorClock& known);

  size_t intervals() const { return intervals_.size(); }
  void clear() { intervals_.clear(); }

 private:
  struct Interval {
    uint64_t end = 0;
    /// At most one write, which comes first, and each agent's first and last access since.
    boost::container::small_vector<Access, 2> accesses;
  };
  using Intervals = std::map<uint64_t, Interval>;

  /// The first interval from `at` on, after cutting one that spans it. `next` is the first before the cut.
  Intervals::iterator cut(uint64_t at, Intervals::iterator next);

  Intervals intervals_;
};

}  // namespace tilegauge::sim
