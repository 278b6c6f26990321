#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "isa/ptx/analysis/flow_order.h"
#include "isa/ptx/analysis/slices.h"
#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::gpu {

/// CUDA's limit on one thread's local memory.
inline constexpr uint64_t kMostFrameBytes = 512 << 10;

/// The unit in which registers and constants are laid out, and the alignment that lane functions need.
struct alignas(32) Slot {
  std::array<std::byte, 32> bytes;
};

struct Operand {
  /// A Temporary is a register that lives only within one segment, which lanes run through without a break.
  /// All warps share those. Variable is one of the frame's local variables. None reads as nothing and
  /// swallows what is written.
  enum class Bank : uint8_t { Register, Temporary, Constant, None, Variable };

  /// In slots, where a routine's temporaries count on from its other registers. For Variable, an index into
  /// the routine's `variables`.
  uint32_t index = 0;
  Bank bank = Bank::None;
  ptx::Width width = ptx::Width::Word;

  bool isRegister() const { return bank <= Bank::Temporary; }
  explicit operator bool() const { return bank != Bank::None; }
};

/// An instruction, with its operands resolved to places.
struct Step {
  /// The commonest kinds have a quick way. Simple is unguarded arithmetic with one result, whose operands are
  /// `inputs` and `output`. Parameter loads one value from a fixed place among the kernel's parameters.
  enum class Form : uint8_t { Other, Simple, Parameter };

  ptx::LaneFunction compute = nullptr;
  uint32_t modifiers = 0;
  Form form = Form::Other;
  /// Whether it may write all lanes of its results, as those that do not execute it have no use for them.
  bool ownsResults = false;
  std::array<Operand, 3> inputs;
  Operand output;
  ptx::Action action = ptx::Action::Hint;
  /// False where an estimate needs only the addresses of an access, or the meeting of a collective's lanes.
  bool movesValues = true;
  /// A plain load whose value a compare-and-swap will verify.
  bool isGuess = false;
  /// An atomic or volatile read whose result is used.
  bool observes = false;
  Operand guard;
  /// What the guard is XORed with.
  ptx::LaneMask guardFlip = 0;
  /// Of an access: what its MemoryOperation says, at hand.
  uint8_t bytes = 0;
  uint8_t elementBits = 0;
  bool extendsSign = false;
  /// Which of its segment's accesses it is.
  uint32_t access = 0;
  std::span<const Operand> results;
  std::span<const Operand> sources;
  const ptx::Instruction* instruction = nullptr;
  /// Its index in the kernel's instructions.
  uint32_t site = 0;
};

struct CodeSegment {
  /// When the segment may run: at any time, at its cycle, or in (cycle, SM) order with all others.
  enum class Turn : uint8_t { Ahead, OnTime, InOrder };

  uint32_t firstStep = 0;
  uint32_t endStep = 0;
  uint32_t instructions = 0;
  uint32_t accesses = 0;
  ptx::FlowPlace place;
  Turn turn = Turn::Ahead;
  /// For a loop's header: whether the loop reads something that another thread may change.
  bool polls = false;
  /// Whether lanes may have to wait before its first step.
  bool isGated = false;
};

struct CodeRoutine {
  struct Variable {
    std::string name;
    uint32_t offset = 0;
    uint32_t bytes = 0;
  };

  uint32_t firstSegment = 0;
  /// Without its temporaries.
  uint32_t slots = 0;
  /// Of one lane's local variables and call parameters, with gaps between them.
  uint32_t frameBytes = 0;
  std::vector<Variable> variables;
  std::vector<Operand> parameters;
  std::vector<Operand> results;
  /// By the kernel's register id.
  std::vector<Operand> registers;
  std::map<uint32_t, std::vector<uint32_t>> liveIntoLoops;
};

/// A kernel, linked for one launch: registers renumbered by liveness, and immediates and symbols broadcast.
class Code {
 public:
  using AddressOfSymbol = std::function<uint64_t(const ptx::Symbol&)>;

  /// With a slice, instructions outside it are left out or move no values.
  Code(const ptx::Kernel& kernel, const AddressOfSymbol& addressOf, const ptx::PathSlice* slice);
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  /// The registers that carry, from one trip of the loop to the next, something that decides what it does.
  const std::vector<Operand>& loopState(uint32_t header);

  const ptx::Kernel& kernel;
  std::vector<Step> steps;
  std::vector<CodeSegment> segments;
  std::vector<CodeRoutine> routines;
  std::vector<Slot> constants;
  /// By an operand's index, so the first are unused.
  std::vector<Slot> temporaries;
  std::vector<Slot> sink;
  /// Whether any step `observes`. If none does, no release can ever be acquired.
  bool hasObservers = false;
  /// Whether it has a copy, a `wgmma`, an mbarrier or another instruction of their kind.
  bool isAsynchronous = false;
  bool hasClusterBarrier = false;
  /// The fewest bytes that an asynchronous instruction writes to shared memory at once.
  uint32_t narrowestCopy = 16;

 private:
  class Linker;

  std::vector<ptx::FlowPlace> flow_;
  std::vector<Operand> operands_;
  std::map<uint32_t, std::vector<Operand>> loopStates_;
};

constexpr uint32_t slotsOf(ptx::Width width) {
  if (width == ptx::Width::Predicate) return 1;
  return ptx::kWarpSize * (width == ptx::Width::Word ? 4 : 8) / sizeof(Slot);
}

}  // namespace tilegauge::gpu
