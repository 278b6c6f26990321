#include "compiler-bridge/gpu/map_kernel.h"

#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/tensor/probe.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kThreads = 256;
/// Below this many elements a kernel is over before a second load of a thread would pay.
constexpr int64_t kLeastForVectors = 4096;

/// Small work is spread thinly, so that more SMs share it.
int64_t threadsFor(const gpu::Spec& spec, int64_t count) {
  const auto perSm = static_cast<int64_t>(llvm::PowerOf2Ceil(divideCeilSigned(count, spec.smCount)));
  return std::min<int64_t>(
      std::clamp(perSm, count > kLanesPerWarp ? 2 * kLanesPerWarp : kLanesPerWarp, kThreads),
      spec.maxThreadsPerBlock);
}

/// A thread takes `width` neighbouring positions, and the last few threads one each of those left over.
void launchVectors(GpuProgram& program, mlir::Location location, const std::string& kind, int64_t positions,
                   int64_t width, function_ref<void(Kernel&, const Index& first, int64_t count)> body) {
  const int64_t whole = positions / width;
  const int64_t left = positions % width;
  launchForEach(program, location, kind, whole + left, GlobalMemory::Order::Free,
                [&](Kernel& kernel, const Index& number) {
                  Builder& b = kernel.builder();
                  b.when(Guard().within(number, 0, whole),
                         [&] { body(kernel, b.narrow(number, whole) * width, width); });
                  b.when(Guard().within(number - whole, 0, left),
                         [&] { body(kernel, b.narrow(number - whole, left) + whole * width, 1); });
                });
}

/// The root's dimension along which its largest input is contiguous, if that is not its own innermost.
std::optional<size_t> transposedDimension(const Probe& probe, const Indices& coordinates,
                                          ArrayRef<int64_t> shape) {
  const Probe::Access* access = probe.dominant();
  if (!access || shape.size() < 2 || shape.back() < 16) return std::nullopt;
  if (std::abs(access->position.strideOf(coordinates.back())) < 8) return std::nullopt;
  for (size_t d = 0; d + 1 < shape.size(); ++d) {
    if (shape[d] >= 8 && std::abs(access->position.strideOf(coordinates[d])) == 1) return d;
  }
  return std::nullopt;
}

/// A warp covers 8 neighbours of the input by 16 of the output, so that both move whole sectors.
void launchTransposing(GpuProgram& program, const Dispatch& dispatch, size_t across) {
  constexpr int64_t kSide = 32;
  constexpr int64_t kWidth = kSide * kSide / kThreads;
  const ArrayRef<int64_t> shape = shapeOf(dispatch.members.front().value);
  SmallVector<int64_t> tiles(shape);
  tiles[across] = divideCeilSigned(shape[across], kSide);
  tiles.back() = divideCeilSigned(shape.back(), kSide);
  Kernel kernel(program, dispatch.root()->getLoc(), mlir::ShapedType::getNumElements(tiles), kThreads);
  kernel.willWrite(dispatch);
  Builder& b = kernel.builder();
  const Indices tile = delinearize(kernel.block(), tiles);
  const Indices thread = delinearize(kernel.thread(), {kSide / 8, kSide / kWidth, 8});
  const Index row = tile[across] * kSide + thread[0] * 8 + thread[2];
  const int64_t width = shape.back() % kWidth == 0 ? kWidth : 1;
  for (int64_t pass = 0; pass < kWidth / width; ++pass) {
    const Index group = tile.back() * (kSide / width) + pass * (kSide / kWidth) + thread[1];
    b.when(Guard().within(row, 0, shape[across]).within(group, 0, shape.back() / width), [&] {
      Indices coordinates = tile;
      coordinates[across] = b.narrow(row, shape[across]);
      coordinates.back() = b.narrow(group, shape.back() / width) * width;
      kernel.finishPositions(dispatch, width,
                             [&](int64_t lane) { return linearize(coordinates, shape) + lane; });
    });
  }
  kernel.launch("transpose");
}

}  // namespace

void launchForEach(GpuProgram& program, mlir::Location location, const std::string& kind, int64_t count,
                   GlobalMemory::Order order, function_ref<void(Kernel&, const Index&)> body) {
  if (count == 0) return;
  const int64_t threads = threadsFor(program.spec(), count);
  Kernel kernel(program, location, divideCeilSigned(count, threads), threads, order);
  const Index number = kernel.globalThread();
  kernel.builder().when(Guard().within(number, 0, count),
                        [&] { body(kernel, kernel.builder().narrow(number, count)); });
  kernel.launch(kind);
}

void launchMap(GpuProgram& program, const Dispatch& dispatch) {
  const Value root = dispatch.members.front().value;
  Probe probe(root.getLoc(), program.stored());
  const Indices coordinates = probe.unknowns(shapeOf(root));
  probe.elements().compute(root, coordinates);

  int64_t width = 1;
  if (dispatch.pattern == Pattern::Pointwise && dispatch.positions >= kLeastForVectors) {
    const auto across = transposedDimension(probe, coordinates, shapeOf(root));
    if (across && program.spec().maxThreadsPerBlock >= kThreads) {
      launchTransposing(program, dispatch, *across);
      return;
    }
    int64_t widest = 2;
    for (const Value input : dispatch.inputs) widest = std::max(widest, bytesOf(elementOf(input)));
    width = kVectorBytes / std::max(widest, bytesOf(elementOf(dispatch.members.back().value)));
  }
  launchVectors(program, root.getLoc(), dispatch.pattern == Pattern::Loop ? "loop" : "map",
                dispatch.positions, width, [&](Kernel& kernel, const Index& first, int64_t count) {
                  kernel.willWrite(dispatch);
                  kernel.finishPositions(dispatch, count, [&](int64_t lane) { return first + lane; });
                });
}

void launchCopy(GpuProgram& program, const Place& from, const Place& to, mlir::Location location) {
  launchVectors(program, location, "copy", to.size, kVectorBytes / bytesOf(to.element),
                [&](Kernel& kernel, const Index& first, int64_t count) {
                  for (int64_t lane = 0; lane < count; ++lane) {
                    kernel.memory().store(to, first + lane, kernel.memory().load(from, first + lane));
                  }
                });
}

}  // namespace tilegauge::compiler
