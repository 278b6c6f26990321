#include "compiler-bridge/gpu/product_tiles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler-bridge/gpu/kernel.h"
#include "compiler-bridge/tensor/tile_search.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kLargestChoice = 4096;
/// Steps in the unrolled loop of a thread, which the instruction cache should hold.
constexpr int64_t kMostSteps = 1024;
constexpr int64_t kLeastSplitDepth = 128;

int64_t sharedBytes(const ProductShape& shape, const ProductTiles& tiles) {
  int64_t bytes = 0;
  for (const size_t side : {0, 1}) bytes += (tiles.block[side] + kRowPadding) * shape.wordBytes[side];
  return bytes * tiles.depth * tiles.stages;
}

/// Words of the next tiles that a thread carries from global to shared memory.
int64_t stagedWords(const ProductShape& shape, const ProductTiles& tiles) {
  int64_t words = 0;
  for (const size_t side : {0, 1}) {
    words += divideCeilSigned(tiles.block[side] * tiles.depth, tiles.threads()) * shape.wordBytes[side] / 4;
  }
  return words;
}

int64_t operandWords(const ProductShape& shape, const ProductTiles& tiles) {
  return (tiles.thread[0] * shape.wordBytes[0] + tiles.thread[1] * shape.wordBytes[1]) / 4;
}

int64_t registersOf(const ProductShape& shape, const ProductTiles& tiles) {
  constexpr int64_t kForAddresses = 24;
  return tiles.thread[0] * tiles.thread[1] * divideCeilSigned(shape.accumulatorBytes, 4) +
         2 * operandWords(shape, tiles) + stagedWords(shape, tiles) + kForAddresses;
}

bool fits(const ProductShape& shape, const ProductTiles& tiles, const gpu::Spec& spec) {
  const int64_t registers = registersOf(shape, tiles);
  return tiles.block[0] % tiles.thread[0] == 0 && tiles.block[1] % tiles.thread[1] == 0 &&
         tiles.threads() <= spec.maxThreadsPerBlock && registers <= spec.maxRegistersPerThread &&
         registers * tiles.threads() <= spec.registersPerSm &&
         std::cmp_less_equal(sharedBytes(shape, tiles), spec.maxStaticSharedBytes) &&
         shape.k % tiles.splits == 0;
}

/// Cycles on the busiest SM. A round of k takes as long as its slowest pipeline, or as one block's latency.
double cyclesOf(const ProductShape& shape, const ProductTiles& tiles, const gpu::Spec& spec) {
  const auto real = [](int64_t number) { return static_cast<double>(number); };
  const int64_t blocks = shape.batch * tiles.splits * divideCeilSigned(shape.sides[0], tiles.block[0]) *
                         divideCeilSigned(shape.sides[1], tiles.block[1]);
  const int64_t perSm = divideCeilSigned(blocks, spec.smCount);
  const int64_t warps = divideCeilSigned(tiles.threads(), kLanesPerWarp);
  const int64_t resident = std::clamp<int64_t>(
      std::min({spec.registersPerSm / (registersOf(shape, tiles) * warps * kLanesPerWarp),
                spec.maxWarpsPerSm / warps,
                static_cast<int64_t>(spec.maxSharedBytesPerBlock) / sharedBytes(shape, tiles)}),
      1, perSm);

  const double steps = real(tiles.thread[0] * tiles.thread[1] * tiles.depth);
  const double staged = real(stagedWords(shape, tiles));
  const double sharedLoads =
      real(tiles.depth * (divideCeilSigned(tiles.thread[0] * shape.wordBytes[0], kVectorBytes) +
                          divideCeilSigned(tiles.thread[1] * shape.wordBytes[1], kVectorBytes)));
  const double overhead = sharedLoads + 3 * staged + 20;
  const double issue = std::max(steps * shape.stepInterval + overhead / 2, steps + overhead);
  const double sharedPasses =
      std::max(2 * sharedLoads, real(tiles.depth * operandWords(shape, tiles)) / 2) + 2 * staged;
  const double fill = staged * 4 * real(tiles.threads()) /
                      (spec.l2BytesPerCycle / real(std::min<int64_t>(blocks, spec.smCount)));
  const double busy = std::max({issue * real(divideCeilSigned(perSm * warps, gpu::kSchedulersPerSm)),
                                sharedPasses * real(perSm * warps), fill * real(perSm)});

  const double memoryLatency = spec.l2Latency + spec.dramLatencyNs * spec.clockMhz / 1e3;
  const double handOver = 2.0 * spec.sharedLatency + spec.barrierLatency + 4 * staged;
  const double waves = real(divideCeilSigned(perSm, resident));
  const double alone = (std::max(memoryLatency, issue) + handOver) * waves;
  // With few warps a scheduler finds none to issue while one waits for shared memory or at the barrier.
  const double exposed = handOver * waves / real(resident);
  const double rounds = real(divideCeilSigned(shape.k / tiles.splits, tiles.depth));
  const double epilogue =
      8 * real(tiles.thread[0] * tiles.thread[1] * divideCeilSigned(perSm * warps, gpu::kSchedulersPerSm));
  double cycles = std::max(busy + exposed, alone) * (rounds - 1) + busy + memoryLatency * waves + epilogue;
  if (tiles.splits > 1) {
    const double partials =
        real(shape.batch * shape.sides[0] * shape.sides[1] * tiles.splits * shape.accumulatorBytes);
    cycles += spec.launchNs * spec.clockMhz / 1e3 + memoryLatency * (1 + real(tiles.splits) / 8) +
              4 * partials / spec.l2BytesPerCycle;
  }
  return cycles;
}

/// Whether the compiler would pick these sizes itself.
bool isUsual(const ProductShape& shape, const ProductTiles& tiles) {
  return tiles.threads() >= 2 * kLanesPerWarp && tiles.threads() <= 256 && stagedWords(shape, tiles) <= 32 &&
         tiles.thread[0] * tiles.thread[1] * tiles.depth <= kMostSteps;
}

[[noreturn]] void refuse(const ProductShape& shape, const ProductTiles& tiles, const gpu::Spec& spec,
                         const Location& where) {
  const std::string sizes =
      fmt::format("tile_sizes [{}, {}, {}]", tiles.block[0], tiles.block[1], tiles.depth);
  const auto bytes = static_cast<uint64_t>(sharedBytes(shape, tiles));
  const std::string need =
      fmt::format("{} in {} stages need {} bytes of shared memory", sizes, tiles.stages, bytes);
  if (bytes > spec.maxSharedBytesPerBlock) {
    throw InputError(
        where, fmt::format("{}, and a block of {} has {}", need, spec.name, spec.maxSharedBytesPerBlock));
  }
  if (bytes > spec.maxStaticSharedBytes) {
    throw Unsupported(where, fmt::format("{}, and the compiler uses only the {} that are static", need,
                                         spec.maxStaticSharedBytes));
  }
  throw InputError(
      where, fmt::format("{} do not divide among {} threads or fewer within the {} registers of an SM", sizes,
                         spec.maxThreadsPerBlock, spec.registersPerSm));
}

}  // namespace

void checkChoices(const Choices& choices, const Location& where) {
  if (!choices.pipeline.empty() && choices.pipeline != "simt") {
    throw InputError(where, fmt::format("a GPU has no pipeline '{}'; it has 'simt'", choices.pipeline));
  }
  const auto inRange = [](int64_t size) { return size >= 0 && size <= kLargestChoice; };
  if (!choices.tileSizes.empty() &&
      (choices.tileSizes.size() != 3 || !llvm::all_of(choices.tileSizes, inRange))) {
    throw InputError(where,
                     fmt::format("tile_sizes is [{}] where [m, n, k] is needed, each from 1 to {}, or 0 "
                                 "for the compiler's choice",
                                 fmt::join(choices.tileSizes, ", "), kLargestChoice));
  }
  if (!llvm::is_contained({0U, 32U, 64U, 128U}, choices.swizzle)) {
    throw InputError(where, fmt::format("swizzle is {} where 32, 64 or 128 is needed", choices.swizzle));
  }
  if (choices.swizzle != 0)
    throw Unsupported(where, "the compiler pads shared memory, and cannot swizzle it");
  if (choices.stages > 2) {
    throw Unsupported(where, fmt::format("the compiler pipelines 1 or 2 stages, not {}", choices.stages));
  }
}

ProductTiles chooseTiles(const ProductShape& shape, const gpu::Spec& spec, const Choices& choices,
                         const Location& where) {
  SmallVector<TileSizes> candidates{powersOfTwo(16, 128, shape.sides[0]),
                                    powersOfTwo(16, 128, shape.sides[1]),
                                    powersOfTwo(8, 64, shape.k),
                                    {1, 2, 4, 8},
                                    {1, 2, 4, 8},
                                    {1}};
  for (const auto [dimension, size] : llvm::enumerate(choices.tileSizes)) {
    if (size != 0) candidates[dimension] = {size};
  }
  // A user who sets tiles expects the grid that follows from them.
  if (shape.canSplit && choices.tileSizes.empty()) {
    for (int64_t splits = 2; splits <= std::min<int64_t>(64, shape.k / kLeastSplitDepth); ++splits) {
      if (shape.k % splits == 0) candidates.back().push_back(splits);
    }
  }
  const auto tilesOf = [&](ArrayRef<int64_t> sizes) {
    return ProductTiles{
        {sizes[0], sizes[1]}, {sizes[3], sizes[4]}, sizes[2], choices.stages ? choices.stages : 2, sizes[5]};
  };
  for (const bool onlyUsual : {true, false}) {
    const auto best = searchTiles(candidates, [&](ArrayRef<int64_t> sizes) -> std::optional<double> {
      const ProductTiles tiles = tilesOf(sizes);
      if (!fits(shape, tiles, spec) || (onlyUsual && (!isUsual(shape, tiles) || !choices.tileSizes.empty())))
        return {};
      return cyclesOf(shape, tiles, spec);
    });
    if (best) return tilesOf(*best);
  }
  refuse(shape,
         tilesOf(llvm::map_to_vector(candidates, [](const TileSizes& sizes) { return sizes.front(); })), spec,
         where);
}

}  // namespace tilegauge::compiler
