#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/arithmetic/arithmetic.h"
#include "isa/ptx/arithmetic/atomic.h"
#include "isa/ptx/syntax/module.h"

namespace tilegauge::ptx {

/// How a warp holds a value: a mask, 32 words or 32 double words.
enum class Width : uint8_t { Predicate, Word, Double };

constexpr Width widthOfBits(uint32_t bits) {
  if (bits == 1) return Width::Predicate;
  return bits <= 32 ? Width::Word : Width::Double;
}

struct Value {
  enum class Kind : uint8_t { None, Register, Immediate, Symbol };

  Kind kind = Kind::None;
  Width width = Width::Word;
  /// An index into the routine's `registers`, or the kernel's `symbols`.
  uint32_t id = 0;
  /// An immediate, or the offset from a symbol's address.
  uint64_t bits = 0;

  bool isRegister() const { return kind == Kind::Register; }
  explicit operator bool() const { return kind != Kind::None; }
};

/// The comment gives the sources.
enum class Action : uint8_t {
  Compute,        // as in `arithmetic`
  ReadSpecial,    // none; `variant` is a SpecialRegister
  AddressOf,      // a symbol in the frame
  Load,           // address
  Store,          // address, values...
  Atomic,         // address, values...; with no result for `red`
  Fence,          // none
  Branch,         // none; `targets` has one entry
  IndexedBranch,  // index into `targets`
  Call,           // see CallSite
  Return,         // none
  Exit,           // none
  Trap,           // none
  Barrier,        // barrier, thread count or None, predicate or None; `variant` is a BarrierMode
  WarpBarrier,    // member mask
  Shuffle,        // member mask, value, lane, clamp; `variant` is a ShuffleMode
  Vote,           // member mask, predicate; `variant` is a VoteMode
  Match,          // member mask, value; `variant` is a MatchMode
  Redux,          // member mask, value; `combine` is the operation
  Elect,          // member mask
  ActiveMask,     // none
  Sleep,          // nanoseconds
  Hint,           // none: prefetches and other instructions that change no value
};

enum class BarrierMode : uint8_t { Sync, Arrive, Popc, And, Or };
enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };
enum class VoteMode : uint8_t { All, Any, Uniform, Ballot };
enum class MatchMode : uint8_t { Any, All };

// clang-format off
enum class SpecialRegister : uint8_t {
  TidX, TidY, TidZ, NtidX, NtidY, NtidZ, CtaidX, CtaidY, CtaidZ, NctaidX, NctaidY, NctaidZ,
  LaneId, WarpId, NWarpId, SmId, NSmId, GridId,
  LanemaskEq, LanemaskLe, LanemaskLt, LanemaskGe, LanemaskGt,
  DynamicSmemSize, TotalSmemSize, GridWorkspace, GridWorkspaceHi, Zero, One,
  Clock, ClockHi, GlobalTimer, GlobalTimerHi,
};
// clang-format on

/// `volatile` is Relaxed at the scope of the device.
enum class Semantics : uint8_t { Weak, Relaxed, Acquire, Release, AcquireRelease };
enum class Scope : uint8_t { Block, Device };

/// The modifiers of a load, store, atomic or fence.
struct MemoryOperation {
  /// Param is a kernel's parameters. A call's parameters are Local, with `isCallParameter`.
  Space space = Space::Generic;
  bool isCallParameter = false;
  /// Of one element.
  Type type = Type::B32;
  uint8_t elements = 1;
  Semantics semantics = Semantics::Weak;
  Scope scope = Scope::Device;
  /// `.cg`, `.cv`, `.L1::no_allocate`, or any order but Weak.
  bool bypassesL1 = false;
  bool isCompareAndSwap = false;
  int64_t offset = 0;

  uint32_t bytes() const { return bitsOf(type) / 8 * elements; }
};

struct Instruction {
  Action action = Action::Hint;
  uint8_t variant = 0;
  /// A step that the decoder added, such as the negation of `!p`. It is neither counted nor timed.
  bool isImplicit = false;
  bool guardNegated = false;
  Value guard;
  /// None stands for `_`.
  std::vector<Value> results;
  std::vector<Value> sources;
  Arithmetic arithmetic;
  MemoryOperation memory;
  /// For Atomic in global memory, and Redux.
  AtomicFunction combine = nullptr;
  AtomicFunction combineShared = nullptr;
  /// Segments.
  std::vector<uint32_t> targets;
  /// An index into `Kernel::calls`.
  uint32_t call = 0;
  const Statement* statement = nullptr;

  /// Each such instruction of a segment leaves one record in a trace.
  bool accessesMemory() const {
    return action == Action::Load || action == Action::Store || action == Action::Atomic;
  }
};

}  // namespace tilegauge::ptx
