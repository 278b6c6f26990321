#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "isa/base/finding.h"
#include "isa/core/program.h"

namespace tilegauge::core {

struct SitedTouch {
  Touch touch;
  /// An index into `Program::locations`.
  uint32_t location = 0;
};

/// Why a core stopped running ahead, and what it did since it last stopped. It holds until the next `resume`.
struct Request {
  enum class Kind : uint8_t {
    /// `lock` and `value`.
    Acquire,
    AcquireGreaterEqual,
    Release,
    /// `port`, `data` and `undefined`. The model fills them in for a Get. Without values it need not.
    Put,
    Get,
    /// `external` and `arguments`.
    Call,
    /// It has more to do.
    BudgetUsed,
    /// It repeats itself until another writes what `touches` say that it read. Resuming it earlier is
    /// harmless.
    Idle,
    /// These two are final.
    End,
    Fault,
  };

  Kind kind = Kind::End;
  /// They passed before the request, and include the issue of its instruction.
  uint64_t cycles = 0;
  /// Of the model's memories. Without values, only what the first and last trip of a loop touch may be
  /// listed.
  std::span<const SitedTouch> touches;
  /// An index into `Program::locations`.
  uint32_t location = 0;

  uint64_t lock = 0;
  int64_t value = 0;
  Port port = Port::Cascade;
  std::span<std::byte> data;
  std::span<uint8_t> undefined;
  /// An index into `Program::externals`.
  uint32_t external = 0;
  std::span<const ExternalArgument> arguments;
  const Finding* fault = nullptr;
};

/// A place where data that a run without values lacks decided what the core did next.
struct Guess {
  Location location;
  /// False if only the time is in doubt. Otherwise, so are all later requests, and any deadlock.
  bool decidesRequests = false;
};

/// What a core has done so far.
struct Tally {
  /// For each of `Program::locations`. They sum to the cycles of all requests.
  std::vector<uint64_t> cycles;
  /// By the type of the operands.
  std::map<ElementType, uint64_t> macs;
};

/// For a run without values: adds to `kept`, which has an entry for each of the model's memories, those whose
/// contents can decide a request, a branch, or what is stored in a kept one. Where cores share memories, ask
/// each until none adds any.
void keepDecidingMemories(const Program& program, std::vector<bool>& kept);

class Execution;

/// Runs one core.
///
/// Without values, a memory needs only its size. One that has bytes as well is kept: what is stored there is
/// computed, and a byte with any mark counts as not known. The model marks what it writes there without
/// knowing.
class Interpreter {
 public:
  /// The program, the costs and the bytes of the memories outlive it.
  Interpreter(const Program& program, const Costs& costs, std::span<const Memory> memories, bool hasValues,
              numeric::Rounding rounding);
  Interpreter(Interpreter&&) noexcept;
  ~Interpreter();

  /// Starts the program again on other memories, at far less cost than a new interpreter. Without values, the
  /// same ones have bytes as before. `steps` and `tally` go on counting.
  void restart(std::span<const Memory> memories);

  /// From now on, a strided access to a memory without bytes is listed as one touch, gaps included, which is
  /// far quicker.
  void coarsenTouches();

  /// `lookUp` gives zeros that are quick to read for one of the model's memories that is known to have had no
  /// mark at the last request, and otherwise null. Large products read those in place of its marks.
  void readCleanMarksFrom(std::function<const uint8_t*(uint32_t memory)> lookUp);

  /// Takes the last request as done, and runs to the next, or until about `budget` instructions have run.
  /// `goesOn` is asked now and then, which changes nothing. False counts as the end of the budget.
  const Request& resume(uint64_t budget, const std::function<bool()>& goesOn = {});

  /// The model's, and then the locals: what an ExternalArgument counts.
  std::span<const Memory> memories() const;
  /// The sticky mode.
  numeric::Rounding& rounding();
  /// Instructions executed.
  uint64_t steps() const;
  /// Each place once.
  std::span<const Guess> guesses() const;
  Tally tally() const;
  /// What the other has run counts in this one's `tally` too. Both have the same program and costs.
  void addTallyOf(const Interpreter& other);

 private:
  std::unique_ptr<Execution> execution_;
};

}  // namespace tilegauge::core
