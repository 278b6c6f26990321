#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/core/dataflow.h"
#include "isa/core/semantics.h"

namespace tilegauge::core {

/// How to run a strip of a scalar loop: many trips at once, an instruction at a time.
///
/// Each value is a column with a lane for each trip, and a branch becomes a mask for each block. What one
/// trip hands to the next, in a register or at a fixed address, is a column read one lane late. Only the
/// instructions on a cycle of those go trip by trip.
struct StripPlan {
  static constexpr size_t kTrips = 128;
  /// Past so many instructions on one cycle, a strip gains nothing.
  static constexpr size_t kLongestCycle = 16;

  /// An index into `layouts`.
  using Column = uint32_t;
  /// All ones in the trips that take part. Empty for all.
  using Mask = std::optional<Column>;

  /// How a column changes from trip to trip. Unless it is Varying, it has only its first two lanes.
  enum class Shape : uint8_t { Uniform, Linear, Varying };

  struct Layout {
    /// Among `lanes`.
    uint32_t start = 0;
    Shape shape = Shape::Varying;
  };

  struct Task {
    enum class Kind : uint8_t {
      /// The register `detail`, as it is before the strip.
      Input,
      /// From the first operand, in steps of the second.
      Count,
      /// The first operand, and from the second lane on what the second was a trip before.
      Carry,
      Compute,
      /// Finds the places of `accesses[detail]`, and loads from them if that needs their contents.
      Locate,
      /// The strip ends before the first trip in which the first operand does not hold.
      Require,
    };

    Kind kind = Kind::Compute;
    Shape shape = Shape::Varying;
    bool followsCoreRounding = false;
    Form form;
    const Semantics* semantics = nullptr;
    std::array<Column, 3> operands{};
    uint32_t detail = 0;
    Column result = 0;
    /// So many tasks, from this one on, take turns in each trip.
    uint32_t cycle = 1;

    Form formUnder(numeric::Rounding mode) const {
      return {form.from, form.to, followsCoreRounding ? mode : form.rounding};
    }
  };

  struct Access {
    /// The size and the stride are uniform.
    struct Dimension {
      Column index = 0;
      Column size = 0;
      Column stride = 0;
    };
    /// A store of what is computed from a load of the same memory, as in a histogram or a prefix sum. Where
    /// trips meet at an element, it is computed again as it is stored.
    struct Update {
      /// An index into `accesses`.
      uint32_t load = 0;
      /// All that depend on it.
      std::vector<Task> tasks;
    };

    /// An index into `Program::accesses`.
    uint32_t number = 0;
    uint32_t bytes = 0;
    Column memory = 0;
    Column offset = 0;
    std::vector<Dimension> dimensions;
    Mask mask;
    /// Accesses whose addresses are computed alike have the same.
    uint32_t group = 0;
    /// That of the task that locates it.
    Column contents = 0;
    /// Empty for a load.
    std::optional<Column> stored;
    std::optional<Update> update;
    /// A load does not if the trip has stored there before.
    bool needsContents = false;
    /// A load from a fixed address, which gets what earlier trips stored in its group.
    bool isCarried = false;
    /// A load that an update starts from.
    bool isUpdated = false;
  };

  /// Once for each time that a trip may come through it.
  struct Block {
    uint32_t number = 0;
    Mask mask;
  };

  /// A register that gets the last lane of a column.
  struct Output {
    Register target = 0;
    Column column = 0;
    /// Its bits are sign-extended from this.
    Type type;
  };

  std::vector<Task> inputs;
  /// Each comes after what it needs, and those that can end the strip come early.
  std::vector<Task> tasks;
  /// In the order of the program.
  std::vector<Access> accesses;
  std::vector<Block> blocks;
  std::vector<Output> outputs;
  std::vector<Layout> layouts;
  size_t lanes = 0;
  /// The registers that hold the steps of its counters of 32 bits or more.
  std::vector<Register> steps;
};

/// For the loop whose trips end in that block. Empty unless it has a ScalarBody, and no address lies on a
/// cycle.
std::optional<StripPlan> planStrips(const Program& program, const Dataflow& flow, uint32_t last);

}  // namespace tilegauge::core
