#pragma once

#include <numeric>

#include "compiler-bridge/gpu/kernel.h"
#include "compiler-bridge/tensor/combiner.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::compiler {

/// How the threads of a block share some reductions. Both numbers are powers of two.
struct TeamShape {
  /// Reductions in a block, and threads for each.
  int64_t rows = 1;
  int64_t parts = 1;
  /// Whether neighbouring threads work on one reduction, or each on its own.
  bool alongRows = true;
  /// The most neighbouring points that a thread takes at once.
  int64_t vector = 1;

  int64_t threads() const { return rows * parts; }
  int64_t widthFor(int64_t length) const { return std::gcd(vector, length); }
};

TeamShape chooseTeam(const gpu::Spec& spec, int64_t rows, int64_t length, bool alongRows,
                     int64_t elementBytes);

/// The threads that share one reduction.
class Team {
 public:
  Team(Kernel& kernel, const TeamShape& shape);

  /// The reduction's number in the block, and the thread's in the team.
  const Index& row() const { return row_; }
  const Index& part() const { return part_; }

  /// Visits the thread's share of [0, length) in order, `width` points at a time.
  using Visit = function_ref<Values(const Index& first, const Guard& inside, ValueRange carried)>;
  Values sweep(int64_t length, int64_t width, ValueRange initial, Visit visit);

  /// Gives every thread of the team the same state of the whole. The whole block must get here.
  Values combine(const Combiner& combiner, Values state);

 private:
  Values combineWarps(const Combiner& combiner, const Values& state, int64_t partsInWarp);

  Kernel& kernel_;
  TeamShape shape_;
  Index row_;
  Index part_;
};

}  // namespace tilegauge::compiler
