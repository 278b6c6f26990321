#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/base/location.h"
#include "isa/core/memory.h"
#include "isa/core/operation.h"
#include "isa/core/value.h"
#include "isa/numeric/tile_product.h"

// What one core executes. Calls of functions with bodies are inlined, and a register is written by one
// instruction, or else only by moves and by its loop. `Builder` makes programs.
namespace tilegauge::core {

enum class Port : uint8_t { Cascade, Stream };

/// `a`, `b` and `c` are the operands.
enum class Opcode : uint8_t {
  /// `operation` on each lane.
  Compute,
  /// `operation` over `a` and all lanes of `b`, in order.
  Reduce,
  /// The bits of `a`, as lanes of the result's type.
  Move,
  /// `b` where `a` holds, and `c` elsewhere.
  Select,
  /// The registers that `shuffles[detail]` lists.
  Shuffle,
  /// Part number `a` of `b`.
  Pick,
  /// From `accesses[detail]`. Lanes that are masked off come from `a`.
  Load,
  /// `a` to `accesses[detail]`.
  Store,
  /// The scalar `a` to all of `accesses[detail]`.
  Fill,
  /// From `accesses[detail]` to the access after it.
  Copy,
  /// `products[detail]`: on memory, or else `c` + `a` x `b`.
  Product,
  /// Raises `faults[detail]` unless `a` holds.
  Assert,
  SetRounding,
  /// Takes `a` cycles, a constant.
  Spend,
  /// Stands for the call of a function that was inlined, and its return.
  Enter,

  // These end a block. The requests to the model go on with the next block.
  /// Lock `a` and value `b`.
  Acquire,
  AcquireGreaterEqual,
  Release,
  /// `a`, or the result, through the Port `detail`.
  Put,
  Get,
  /// `calls[detail]`.
  Call,
  /// To block `detail`.
  Jump,
  /// To the next block if `a` holds, and otherwise to block `detail`.
  Branch,
  /// Enters `loops[detail]`, from `a` up to `b` by `c`. The result is its induction variable, if that is
  /// used.
  Loop,
  /// Ends a trip of `loops[detail]`.
  Next,
  End,
};

constexpr bool isRequest(Opcode opcode) { return opcode >= Opcode::Acquire && opcode <= Opcode::Call; }

struct Instruction {
  Opcode opcode = Opcode::End;
  Operation operation = Operation::Add;
  /// Empty for the core's mode where the result is bf16, and otherwise for the nearest.
  std::optional<numeric::Rounding> rounding;
  /// It takes no time: a real compiler would have resolved it, or its time is stated elsewhere.
  bool isFree = false;
  Value result;
  std::array<Value, 3> operands;
  uint32_t detail = 0;
  /// An index into `Program::locations`.
  uint32_t location = 0;
};

using Block = std::vector<Instruction>;

/// A counted loop: the blocks from `body` up to `exit`. The one before them enters it.
struct Loop {
  uint32_t body = 0;
  uint32_t exit = 0;
  bool isUnsigned = false;
};

/// Elements of a strided view of a memory: one, or those that `axes` visit from it.
struct Access {
  struct Dimension {
    Register index = 0;
    Register size = 0;
    /// In elements.
    Register stride = 0;
  };
  struct Axis {
    int64_t count = 1;
    /// What a step adds to each dimension's index.
    std::vector<int64_t> moves;
  };

  Type element;
  /// The view is not its memory as that was declared.
  bool isPart = false;
  /// Holds the memory's number.
  Register memory = 0;
  /// Where the view starts, in bytes.
  Register offset = 0;
  std::vector<Dimension> dimensions;
  /// Outermost first.
  std::vector<Axis> axes;
  /// If present, the lanes that take part.
  Value mask;
  /// If present, elements to add to each lane's address. Such an access is held against its memory alone.
  Value offsets;
  /// Its compiler cannot tell it apart from any other such access.
  bool mayAlias = false;
  /// Its loop's trips are known to be independent.
  bool isParallel = false;

  int64_t lanes() const;
};

struct Product {
  std::array<numeric::TileProduct::Type, 3> types{};
  /// In elements, or lanes.
  std::vector<numeric::TileProduct::Axis> axes;
  /// The first of the accesses of A, B and C. Empty if they are in registers.
  std::optional<uint32_t> accesses;

  uint64_t macs() const;
  /// The wider of A's and B's.
  ElementType operandType() const;
  ElementType resultType() const;
};

/// A function that has no body.
struct External {
  std::string name;
  std::vector<ExternalParameter> parameters;
  /// Of its declaration.
  Location location;
};

struct Call {
  struct Argument {
    /// A scalar, or a memory's number.
    Value value;
    /// For a memory, in bytes.
    Value offset;
  };

  uint32_t external = 0;
  std::vector<Argument> arguments;
};

struct Fault {
  std::string rule;
  /// Each "{}" stands for one of `values`.
  std::string message;
  std::vector<Value> values;
};

/// A memory that the program has to itself.
struct Local {
  std::string name;
  uint64_t bytes = 0;
  /// Empty if it starts unwritten.
  std::vector<std::byte> initial;
  /// A global is not on the stack.
  bool isGlobal = false;
  Location location;
};

struct Program {
  /// It starts with the first. Each ends with the only instruction of it that can.
  std::vector<Block> blocks;
  std::vector<Loop> loops;
  /// What each register holds at the start.
  std::vector<uint64_t> registers;
  /// For each register, the first of the value that it was made a part of.
  std::vector<Register> owners;

  /// The names of the memories that the model supplies. The locals are numbered after them.
  std::vector<std::string> memories;
  std::vector<Local> locals;
  /// The most that the locals on the stack take at one time.
  uint64_t stackBytes = 0;
  std::vector<External> externals;

  std::vector<Access> accesses;
  std::vector<std::vector<Register>> shuffles;
  std::vector<Product> products;
  std::vector<Call> calls;
  std::vector<Fault> faults;
  std::vector<Location> locations;
};

/// What a machine takes for the parts of a program. No cost depends on a value.
struct Costs {
  /// The cycles of each execution of each block.
  std::vector<uint64_t> blocks;
  /// Added each time that a loop is entered for at least one trip.
  std::vector<uint64_t> loops;
  /// For each instruction of each block, in proportion to its part in the block's cycles.
  std::vector<std::vector<uint64_t>> shares;
};

}  // namespace tilegauge::core
