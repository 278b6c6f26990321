#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/ptx/arithmetic/arithmetic.h"
#include "isa/ptx/arithmetic/atomic.h"

namespace tilegauge::probe {

/// The values of each operand, for many cases. A predicate is 0 or 1.
using Columns = std::vector<std::vector<uint64_t>>;

/// One instruction, to be run both here and on a card.
///
/// Its text has types in the place of registers: "add.sat.s32 s32,s32,s32". The carry flag counts as a last
/// predicate. For `atom` the result is what is left in memory, and the first source what was there.
class Probe {
 public:
  explicit Probe(std::string text);

  const std::string& text() const { return text_; }
  const std::vector<ptx::Type>& results() const { return results_; }
  const std::vector<ptx::Type>& sources() const { return sources_; }
  const ptx::Arithmetic& arithmetic() const { return arithmetic_; }

  /// A kernel `name(sources, results)` that runs one case in each thread. Both buffers hold 64-bit columns.
  std::string kernel(const std::string& name) const;

  /// What tilegauge computes. A result keeps the extension to 32 bits that its lane function gave it.
  Columns run(const Columns& sources) const;

 private:
  std::string body() const;
  std::string atomicBody() const;

  std::string text_;
  /// With registers %v0, %v1, ..., results first.
  std::string instruction_;
  std::vector<ptx::Type> results_;
  std::vector<ptx::Type> sources_;
  /// The table of `lop3`, which cannot be a register.
  std::optional<uint64_t> immediate_;
  ptx::Arithmetic arithmetic_;
  ptx::AtomicFunction atomic_ = nullptr;
};

/// The text of every form in the instruction table with every set of modifiers, and of every atomic.
std::vector<std::string> allProbes();

/// A card's result as a register here holds it.
uint64_t extend(uint64_t bits, ptx::Type type);

}  // namespace tilegauge::probe
