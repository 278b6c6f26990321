#include "compiler-bridge/gpu/team.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kUsualThreads = 128;
constexpr int64_t kMostThreads = 256;
/// Loads that a thread has under way at once.
constexpr int64_t kLoadsInFlight = 4;

int64_t roundUp(int64_t count) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(count, 1)));
}

}  // namespace

TeamShape chooseTeam(const gpu::Spec& spec, int64_t rows, int64_t length, bool alongRows,
                     int64_t elementBytes) {
  const int64_t most =
      std::clamp<int64_t>(llvm::bit_floor(spec.maxThreadsPerBlock), kLanesPerWarp, kMostThreads);
  TeamShape shape;
  shape.alongRows = alongRows;
  if (alongRows) {
    shape.vector = length >= 2 * kLanesPerWarp ? std::min<int64_t>(8, kVectorBytes / elementBytes) : 1;
    const int64_t loads = length / shape.widthFor(length);
    shape.parts = std::clamp(roundUp(loads / kLoadsInFlight), std::min(kLanesPerWarp, roundUp(loads)), most);
  } else {
    const int64_t resident = int64_t{spec.smCount} * spec.maxWarpsPerSm * kLanesPerWarp;
    shape.parts = std::min({roundUp(length / kLoadsInFlight), roundUp(resident / rows),
                            most / std::min(kLanesPerWarp, roundUp(rows))});
  }
  const int64_t wanted = std::max(alongRows ? 1 : kLanesPerWarp, std::min(kUsualThreads, most) / shape.parts);
  shape.rows = std::max(std::min(wanted, roundUp(rows)), kLanesPerWarp / shape.parts);
  return shape;
}

Team::Team(Kernel& kernel, const TeamShape& shape)
    : kernel_(kernel),
      shape_(shape),
      row_(shape.alongRows ? kernel.thread() / shape.parts : kernel.thread() % shape.rows),
      part_(shape.alongRows ? kernel.thread() % shape.parts : kernel.thread() / shape.rows) {}

Values Team::sweep(int64_t length, int64_t width, ValueRange initial, Visit visit) {
  const int64_t stride = shape_.parts * width;
  const auto round = [&](const Index& number, ValueRange carried) {
    const Index first = number * stride + part_ * width;
    return visit(first, Guard().within(first, 0, length), carried);
  };
  const int64_t unroll = width == 1 ? 2 * kLoadsInFlight : kLoadsInFlight;
  const Values carried = kernel_.builder().loop(length / stride, unroll, initial, round);
  return length % stride == 0 ? carried : round(length / stride, carried);
}

Values Team::combine(const Combiner& combiner, Values state) {
  const int64_t laneStride = shape_.alongRows ? 1 : shape_.rows;
  const int64_t partsInWarp = std::clamp<int64_t>(kLanesPerWarp / laneStride, 1, shape_.parts);
  for (int64_t distance = partsInWarp / 2; distance > 0; distance /= 2) {
    const Values theirs =
        llvm::map_to_vector(state, [&](Value own) { return kernel_.exchange(own, distance * laneStride); });
    state = combiner.merge(kernel_.builder(), state, theirs);
  }
  return partsInWarp == shape_.parts ? state : combineWarps(combiner, state, partsInWarp);
}

/// Each call has arrays of its own, so one barrier is enough.
Values Team::combineWarps(const Combiner& combiner, const Values& state, int64_t partsInWarp) {
  Builder& b = kernel_.builder();
  const int64_t warps = shape_.parts / partsInWarp;
  const auto slot = [&](const Index& warp) { return b.emit(warp * shape_.rows + row_, b.getIndexType()); };
  const Values arrays = llvm::map_to_vector(
      state, [&](Value own) { return kernel_.shared(wordFor(own.getType()), warps * shape_.rows); });
  b.when(Guard().within(part_ % partsInWarp, 0, 1), [&] {
    for (const auto [own, array] : llvm::zip_equal(state, arrays)) {
      memref::StoreOp::create(b, b.reinterpret(own, elementOf(array)), array, slot(part_ / partsInWarp));
    }
  });
  kernel_.barrier();
  Values whole;
  for (int64_t warp = 0; warp < warps; ++warp) {
    Values theirs;
    for (const auto [own, array] : llvm::zip_equal(state, arrays)) {
      theirs.push_back(b.reinterpret(memref::LoadOp::create(b, array, slot(warp)), own.getType()));
    }
    whole = warp == 0 ? theirs : combiner.merge(b, whole, theirs);
  }
  return whole;
}

}  // namespace tilegauge::compiler
