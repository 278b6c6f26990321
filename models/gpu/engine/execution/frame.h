#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/engine/execution/code.h"
#include "models/gpu/engine/execution/undefined_registers.h"
#include "sim/storage.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

template <typename T>
struct alignas(32) LaneArray : std::array<T, ptx::kWarpSize> {};

/// A register that a `wgmma` accumulates in.
struct HeldRegister {
  /// The product's group, or 0.
  uint32_t group = 0;
  uint32_t site = 0;
};

/// The registers and local variables of the lanes that entered a routine together.
class alignas(sim::kHostLineBytes) Frame {
 public:
  /// A local address is the frame's depth, plus one, above this many bits of offset.
  static constexpr uint32_t kOffsetBits = 20;
  static constexpr uint32_t kDeepest = 2000;

  /// An entry has no caller.
  void enter(Code& code, const CodeRoutine& entered, ptx::LaneMask entering, Frame* caller = nullptr);

  /// Hints to the host that its registers will be used.
  void warm() const {
    constexpr size_t kMostBytes = 2048;
    sim::warm(registers_, kMostBytes);
  }

  void* at(Operand operand) const { return banks_[static_cast<size_t>(operand.bank)] + operand.index; }
  template <typename T>
  T* lanesOf(Operand operand) const {
    return static_cast<T*>(at(operand));
  }
  ptx::LaneMask predicate(Operand operand) const { return *lanesOf<ptx::LaneMask>(operand); }

  /// Zero-extended.
  uint64_t read(Operand operand, uint32_t lane) const {
    if (operand.width == ptx::Width::Predicate) return predicate(operand) >> lane & 1;
    return operand.width == ptx::Width::Word ? lanesOf<uint32_t>(operand)[lane]
                                             : lanesOf<uint64_t>(operand)[lane];
  }

  void write(Operand operand, uint32_t lane, uint64_t value) const {
    if (operand.width == ptx::Width::Predicate) {
      *lanesOf<ptx::LaneMask>(operand) = (predicate(operand) & ~ptx::laneBit(lane)) | (value & 1) << lane;
    } else if (operand.width == ptx::Width::Word) {
      lanesOf<uint32_t>(operand)[lane] = value;
    } else {
      lanesOf<uint64_t>(operand)[lane] = value;
    }
  }

  /// Copies the active lanes of `values`, which has the operand's width.
  void blend(Operand operand, const void* values, ptx::LaneMask active) const;

  /// Whether a result may be written to all 32 lanes, because no other lane has a use for this frame.
  bool isWhole(ptx::LaneMask active) const { return active == lanes; }

  uint32_t addressOf(Operand variable) const {
    return ((depth + 1) << kOffsetBits) + routine->variables[variable.index].offset;
  }
  uint64_t placeOf(uint32_t offset, uint32_t lane) const {
    return uint64_t{lane} * routine->frameBytes + offset;
  }

 private:
  // What every instruction uses comes first, and shares a line of the host's cache.
  std::array<Slot*, 4> banks_ = {};

 public:
  /// Those that have not yet left it.
  ptx::LaneMask lanes = 0;
  uint32_t depth = 0;
  UndefinedRegisters undefined;

  Frame* parent = nullptr;
  const CodeRoutine* routine = nullptr;
  const Step* call = nullptr;
  uint32_t returnSegment = 0;
  /// The bytes that the frames beneath take on each lane's stack.
  uint32_t stackBytes = 0;
  /// By the kernel's register id. Empty until the frame has a `wgmma`.
  std::vector<HeldRegister> held;
  /// Lane after lane.
  sim::Storage locals{0};

 private:
  std::vector<Slot> registers_;
};

}  // namespace tilegauge::gpu
