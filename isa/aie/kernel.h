#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/core/memory.h"
#include "isa/numeric/float_format.h"

namespace tilegauge::aie {

/// A function that a core calls and the design only declares.
class Kernel {
 public:
  /// What one call does, as far as that is known without values.
  struct Effects {
    uint64_t cycles = 0;
    /// They may reach past a memory's end: the caller checks that before `run`. Empty for an unknown kernel.
    std::vector<core::Touch> touches;
    /// Multiply-accumulates, and the type of their operands.
    uint64_t macs = 0;
    ElementType macType = ElementType::I32;
  };

  virtual ~Kernel() = default;

  virtual Effects effects(std::span<const core::ExternalArgument> arguments) const = 0;
  /// False if nothing says what it computes. Then `run` may not be called.
  virtual bool hasValues() const = 0;
  /// Computes the values and their marks. `rounding` is the core's sticky mode, which a kernel may change.
  virtual void run(std::span<const core::ExternalArgument> arguments, std::span<const core::Memory> memories,
                   numeric::Rounding& rounding) const = 0;
  /// For the report: "stock kernel matmul_bf16_f32, 64x64x32 in tiles of 4x8x4, row-major B".
  virtual std::string describe() const = 0;
};

}  // namespace tilegauge::aie
