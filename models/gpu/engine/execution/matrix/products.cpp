#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "isa/pattern/swizzle.h"
#include "isa/ptx/matrix/descriptor.h"
#include "isa/ptx/matrix/product.h"
#include "models/gpu/engine/execution/addressing.h"
#include "models/gpu/engine/execution/async/mover.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/execution/matrix/matrices.h"
#include "models/gpu/engine/execution/matrix/operand_place.h"
#include "models/gpu/engine/execution/matrix/registers.h"

namespace tilegauge::gpu {
namespace {

using ptx::kMatrixRowBytes;
using ptx::MatrixRole;

void spread(const Issue& issue, Marks a, Marks b, Marks c, uint32_t origin) {
  Marks d(issue.step.results.size());
  ptx::spreadMarks(issue.step.instruction->matrix, d.registers().writable(), a.registers().readable(),
                   b.registers().readable(), c.registers().readable());
  d.applyToResults(issue, origin);
}

/// An operand of `wgmma` that a descriptor names.
class SharedOperand {
 public:
  SharedOperand(const Issue& issue, MatrixRole role, Operand descriptor)
      : issue_(issue),
        form_(issue.step.instruction->matrix),
        transposes_(role == MatrixRole::A ? form_.transposesA : form_.transposesB),
        place_(
            placeOfOperand(form_, role, issue.frame.read(descriptor, 0), issue.warp.index % kWarpgroupWarps)),
        start_(resolveRange({issue, 0, place_.extent, false},
                            ptx::startOfWindow(ptx::kSharedWindow) + place_.lowest, ptx::Space::Shared,
                            kMatrixRowBytes)) {
    const auto where = ptx::MatrixDescriptor::decode(issue.frame.read(descriptor, 0));
    // A step along K moves the start within a row, which leaves the pattern where it was.
    const uint32_t width = where.swizzle;
    if (width != 0 && ((where.start - where.baseOffset) & (pattern::swizzlePeriod(width) - 1)) >= width) {
      const uint32_t tile = where.start / width * width;
      issue.warp.block.launch.reporter.misalignedTile(
          issue, 0, {&start_.region, nullptr, int64_t{tile} - static_cast<uint32_t>(start_.region.address)},
          tile, width);
    }
  }

  const std::byte* memory() const { return start_.region.storage.data() + start_.offset; }
  std::span<const uint32_t> rows() const { return place_.rows; }
  bool isDoubtful() const { return !doubts_.marks.empty(); }

  /// As `ldmatrix` would.
  void load(const Registers& registers) const {
    ptx::loadMatrices(registers.writable(), memory(), rows(), transposes_);
  }

  void check(Mover& mover) { mover.inspect(start_, place_.patchesAt(start_.offset), rows(), doubts_); }

  Marks marks(uint32_t& origin) const {
    Marks marks(rows().size() / ptx::kMatrixRows);
    if (!isDoubtful()) return marks;
    std::vector<uint32_t> packed(rows().size());
    for (size_t i = 0; i < packed.size(); ++i) packed[i] = i * kMatrixRowBytes;
    ptx::loadMatrices(marks.registers().writable(), doubts_.marks.data(), packed, transposes_);
    origin = graverOrigin(issue_.warp.block, origin, doubts_.origin);
    return marks;
  }

 private:
  const Issue& issue_;
  const ptx::MatrixForm& form_;
  bool transposes_;
  OperandPlace& place_;
  RegionOffset start_;
  Payload doubts_;
};

}  // namespace

void multiply(const Issue& issue) {
  const ptx::MatrixForm& form = issue.step.instruction->matrix;
  const Frame& frame = issue.frame;
  const auto a = issue.step.sources.first(form.registersOf(MatrixRole::A));
  const auto b = issue.step.sources.subspan(a.size(), form.registersOf(MatrixRole::B));
  const auto c = issue.step.sources.subspan(a.size() + b.size());
  const Registers sources(frame, issue.step.sources);
  const ptx::ConstFragment in = sources.readable();
  ptx::multiplyMatrices(form, Registers(frame, issue.step.results).writable(), in.first(a.size()),
                        in.subspan(a.size(), b.size()), in.last(c.size()));
  if (!hasUndefined(frame, issue.step.sources)) {
    defineResults(issue);
    return;
  }
  uint32_t origin = 0;
  std::array marks = {Marks(issue, a, origin), Marks(issue, b, origin), Marks(issue, c, origin)};
  spread(issue, std::move(marks[0]), std::move(marks[1]), std::move(marks[2]), origin);
}

void multiplyAsync(const Issue& issue) {
  const ptx::MatrixForm& form = issue.step.instruction->matrix;
  const Frame& frame = issue.frame;
  const auto sources = issue.step.sources;
  const auto a = sources.subspan(2, form.isASharedOperand ? 0 : form.registersOf(MatrixRole::A));
  const auto c = sources.last((frame.predicate(sources[0]) & 1) != 0 ? issue.step.results.size() : 0);
  SharedOperand b(issue, MatrixRole::B, sources[1]);
  std::optional<SharedOperand> sharedA;
  if (form.isASharedOperand) sharedA.emplace(issue, MatrixRole::A, sources[2]);
  std::array<LaneArray<uint32_t>, 4> loadedA;
  const Registers left = sharedA ? Registers(std::span<LaneArray<uint32_t>>(loadedA)) : Registers(frame, a);
  if (sharedA) sharedA->load(left);
  ptx::multiplyMatrices(form, Registers(frame, issue.step.results).writable(), left.readable(), b.memory(),
                        b.rows(), Registers(frame, c).readable());
  if (!issue.warp.block.launch.checksValues) return;

  holdAccumulators(issue);
  Mover mover(issue, 0, Channel::ofWarpgroup(warpgroupOf(issue.warp.index)),
              issue.warp.async->latestProducts);
  b.check(mover);
  if (sharedA) sharedA->check(mover);
  if (!b.isDoubtful() && !(sharedA && sharedA->isDoubtful()) && !hasUndefined(frame, a) &&
      !hasUndefined(frame, c)) {
    defineResults(issue);
    return;
  }
  uint32_t origin = 0;
  std::array marks = {Marks(issue, c, origin), sharedA ? sharedA->marks(origin) : Marks(issue, a, origin),
                      b.marks(origin)};
  spread(issue, std::move(marks[1]), std::move(marks[2]), std::move(marks[0]), origin);
}

}  // namespace tilegauge::gpu
