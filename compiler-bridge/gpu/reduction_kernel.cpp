#include "compiler-bridge/gpu/reduction_kernel.h"

#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/gpu/team.h"
#include "compiler-bridge/tensor/probe.h"

namespace tilegauge::compiler {
namespace {

using Role = Dispatch::Member::Role;

/// A thread with more rounds than this is slower than a second launch.
constexpr int64_t kMostRounds = 32;
constexpr int64_t kLeastRounds = 4;
constexpr int64_t kBlocksPerSm = 4;

/// One linalg op that has a combiner.
struct Reduction {
  explicit Reduction(Operation* operation)
      : op(cast<linalg::LinalgOp>(operation)), nest(op), combiner(*Combiner::match(op)) {}

  Indices pointOf(const Index& row) const {
    Indices point = nest.origin();
    nest.kept.place(row, point);
    return point;
  }

  linalg::LinalgOp op;
  LoopNest nest;
  Combiner combiner;
};

/// The states that the blocks of a first launch leave, `count` for each row.
struct Partials {
  SmallVector<Place> places;
  int64_t count = 1;
};

class ReductionKernel {
 public:
  ReductionKernel(GpuProgram& program, const Dispatch& dispatch, const TeamShape& shape, int64_t splits)
      : dispatch_(dispatch),
        shape_(shape),
        groups_(divideCeilSigned(dispatch.positions, shape.rows)),
        kernel_(program, dispatch.root()->getLoc(), groups_ * splits, shape.threads()),
        b_(kernel_.builder()),
        team_(kernel_, shape) {
    // Teams past the end repeat the last row, so that all threads reach every shuffle and barrier.
    const Index row = kernel_.block() % groups_ * shape.rows + team_.row();
    row_ = minimum(row, dispatch.positions - 1);
    isReal_ = Guard().within(row, 0, dispatch.positions);
  }

  void launchFirst(const Partials& partials, int64_t span) {
    const Reduction reduction(dispatch_.root());
    const Index split = kernel_.block() / groups_;
    const Values state = team_.combine(reduction.combiner, sweepPoints(reduction, split * span, span));
    b_.when(isReal_.within(team_.part(), 0, 1), [&] {
      for (const auto& [place, element] : llvm::zip_equal(partials.places, state)) {
        kernel_.memory().store(place, slotOf(partials, split), element);
      }
    });
    kernel_.launch("reduce_parts");
  }

  void launchLast(const Partials& partials) {
    for (const auto& [value, role, escapes] : dispatch_.members) {
      const Builder::At here(b_, value.getLoc());
      if (role == Role::Row) {
        if (escapes) storeRow(value);
        continue;
      }
      if (role == Role::Element) {
        kernel_.computeMember(value, row_);
      } else if (cast<mlir::OpResult>(value).getResultNumber() == 0) {
        reduce(Reduction(value.getDefiningOp()), partials);
      }
      if (escapes) b_.when(isReal_.within(team_.part(), 0, 1), [&] { kernel_.storeMember(value, row_); });
    }
    kernel_.launch("reduce");
  }

 private:
  Index slotOf(const Partials& partials, const Index& split) const {
    return shape_.alongRows ? row_ * partials.count + split : split * dispatch_.positions + row_;
  }

  Values startOf(const Reduction& reduction) {
    return reduction.combiner.start(b_, kernel_.elements().initial(reduction.op, reduction.pointOf(row_)));
  }

  Values sweepPoints(const Reduction& reduction, const Index& begin, int64_t span) {
    const int64_t length = reduction.nest.reduced.size();
    const int64_t width = shape_.widthFor(length);
    Indices point = reduction.pointOf(row_);
    return team_.sweep(
        span, width, startOf(reduction), [&](const Index& first, const Guard& inside, ValueRange carried) {
          const Guard guard = inside.within(begin + first, 0, length);
          Values state = carried;
          for (int64_t lane = 0; lane < width; ++lane) {
            reduction.nest.reduced.place(begin + first + lane, point);
            state =
                reduction.combiner.step(b_, kernel_.elements(), point, begin + first + lane, state, guard);
          }
          return state;
        });
  }

  Values sweepPartials(const Reduction& reduction, const Partials& partials) {
    return team_.sweep(partials.count, 1, startOf(reduction),
                       [&](const Index& split, const Guard& inside, ValueRange carried) {
                         const Values theirs = llvm::map_to_vector(partials.places, [&](const Place& place) {
                           return kernel_.memory().load(place, slotOf(partials, split), inside);
                         });
                         Values state = reduction.combiner.merge(b_, carried, theirs);
                         for (auto [after, before] : llvm::zip_equal(state, carried))
                           after = b_.select(inside, after, before);
                         return state;
                       });
  }

  void reduce(const Reduction& reduction, const Partials& partials) {
    const Values own = partials.count > 1 ? sweepPartials(reduction, partials)
                                          : sweepPoints(reduction, 0, reduction.nest.reduced.size());
    const Values whole = team_.combine(reduction.combiner, own);
    const Values initial = kernel_.elements().initial(reduction.op, reduction.pointOf(row_));
    const Values outputs = reduction.combiner.finish(b_, initial, whole);
    for (const auto [result, element] : llvm::zip_equal(reduction.op->getResults(), outputs)) {
      kernel_.hold(result, element);
    }
  }

  /// Only the stores are conditional, so a short row finds its elements still in registers.
  void storeRow(Value value) {
    const int64_t length = sizeOf(value) / dispatch_.positions;
    const int64_t width = shape_.widthFor(length);
    team_.sweep(length, width, {}, [&](const Index& first, const Guard& inside, ValueRange) {
      const Index position = row_ * length + first;
      Values elements;
      for (int64_t lane = 0; lane < width; ++lane) {
        elements.push_back(
            kernel_.elements().compute(value, delinearize(position + lane, shapeOf(value)), inside));
      }
      b_.when(isReal_ & inside, [&] {
        for (int64_t lane = 0; lane < width; ++lane) {
          kernel_.hold(value, elements[lane]);
          kernel_.storeMember(value, position + lane);
        }
      });
      return Values();
    });
  }

  const Dispatch& dispatch_;
  TeamShape shape_;
  int64_t groups_;
  Kernel kernel_;
  Builder& b_;
  Team team_;
  Index row_;
  Guard isReal_;
};

/// The points that one block takes of each reduction.
int64_t spanFor(const gpu::Spec& spec, const Dispatch& dispatch, const TeamShape& shape, int64_t length) {
  const bool sweepsOnce = llvm::all_of(dispatch.members, [&](const Dispatch::Member& member) {
    return member.role == Role::Element || member.value.getDefiningOp() == dispatch.root();
  });
  const int64_t stride = shape.parts * shape.widthFor(length);
  const int64_t rounds = divideCeilSigned(length, stride);
  const int64_t splits = kBlocksPerSm * spec.smCount / divideCeilSigned(dispatch.positions, shape.rows);
  if (!sweepsOnce || rounds <= kMostRounds || splits < 2) return length;
  return static_cast<int64_t>(llvm::alignTo(divideCeilSigned(rounds, splits), kLeastRounds)) * stride;
}

}  // namespace

void launchReduction(GpuProgram& program, const Dispatch& dispatch) {
  Reduction root(dispatch.root());
  const int64_t length = root.nest.reduced.size();
  const bool alongRows = reducesRows(root.op, program.stored());
  const int64_t bytes =
      contiguityOf(root.op, root.op.getBlock()->getTerminator()->getOperands(), program.stored())
          .elementBytes;
  TeamShape shape = chooseTeam(program.spec(), dispatch.positions, length, alongRows, bytes);

  const int64_t span = spanFor(program.spec(), dispatch, shape, length);
  Partials partials{{}, divideCeilSigned(length, span)};
  if (partials.count > 1) {
    for (const Type type : root.combiner.stateTypes()) {
      partials.places.push_back(program.placement().temporary(type, dispatch.positions * partials.count));
    }
    ReductionKernel(program, dispatch, shape, partials.count).launchFirst(partials, span);
    shape = chooseTeam(program.spec(), dispatch.positions, partials.count, alongRows, kVectorBytes);
  }
  ReductionKernel(program, dispatch, shape, 1).launchLast(partials);
}

}  // namespace tilegauge::compiler
