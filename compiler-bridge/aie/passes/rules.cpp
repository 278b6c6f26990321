#include "compiler-bridge/aie/passes/rules.h"

#include <fmt/format.h>

#include <numeric>

#include "compiler-bridge/aie/passes/budget.h"
#include "compiler-bridge/aie/passes/ring.h"
#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/aie/encode.h"
#include "isa/aie/limits.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {
namespace {

using aie::Violation;
using pattern::Strided;

/// One side of a copy that has a pattern, on a tile of a known kind.
struct Transfer {
  mlir::Operation* op = nullptr;
  /// "the source", or "the copy" for half of one.
  std::string name;
  Fifo fifo;
  aie::TileKind kind = aie::TileKind::Shim;
  int64_t elementBits = 0;
  /// An unknown offset counts as 0.
  Strided access;
  bool isCircular = false;
};

std::optional<Violation> checkRun(const Transfer& transfer, const Strided& access,
                                  std::optional<pattern::Dimension> iteration = std::nullopt) {
  aie::Descriptor descriptor{.elementBits = transfer.elementBits,
                             .access = access,
                             .length = access.count(),
                             .iteration = iteration,
                             .mayBeLinear = true};
  if (access.count() > 0 && pattern::isContiguous(access)) descriptor.access.dimensions.clear();
  auto encoded = aie::encode(descriptor, {transfer.kind});
  auto* violation = std::get_if<Violation>(&encoded);
  return violation != nullptr ? std::optional(std::move(*violation)) : std::nullopt;
}

/// The outermost dimension may be the descriptor's iteration, or the task's repeat count.
std::optional<Violation> checkTask(const Transfer& transfer, const Strided& access) {
  std::optional<Violation> asOneRun = checkRun(transfer, access);
  if (!asOneRun || access.dimensions.empty() || access.count() < 1) return asOneRun;
  const pattern::Dimension outer = access.dimensions.front();
  if (outer.stride == 0 && outer.size > aie::kMaxRuns) {
    return Violation{aie::kRangeRule,
                     fmt::format("the outermost size is {} with stride 0, where a task runs at most {} times",
                                 outer.size, aie::kMaxRuns)};
  }
  const Strided inner{access.offset, {access.dimensions.begin() + 1, access.dimensions.end()}};
  std::optional<Violation> asSeveral = checkRun(transfer, inner, outer);
  const bool needsSeveral = outer.stride == 0 || asOneRun->rule == aie::kDimensionsRule;
  return asSeveral && !needsSeveral ? asOneRun : asSeveral;
}

/// Passes the pattern as it is written, without its units, or with linear dimensions merged too.
std::optional<Violation> checkForms(const Transfer& transfer, const Strided& access) {
  const auto check = [&](const Strided& form) {
    return transfer.isCircular ? checkRun(transfer, form) : checkTask(transfer, form);
  };
  const aie::DescriptorLimits limits = aie::limitsOf(transfer.kind);
  const Strided folded = foldLinear(foldUnits(access), [&](size_t inner) {
    if (inner == 0) return limits.maxWrap * aie::kWordBits / transfer.elementBits;
    return inner + 1 == static_cast<size_t>(limits.dimensions) ? pattern::kUnbounded : limits.maxWrap;
  });
  std::optional<Violation> violation = check(folded);
  if (!violation || !check(access) || !check(foldUnits(access)) || !check(canonical(access)))
    return std::nullopt;

  std::optional<aie::TaskPattern> legal = aie::legalTask(access, transfer.elementBits, transfer.kind);
  if (!legal || (transfer.isCircular && legal->outer.size != 1)) return violation;
  if (!connectionOf(transfer.op)) return std::nullopt;
  if (legal->outer.size != 1) legal->access.dimensions.insert(legal->access.dimensions.begin(), legal->outer);
  violation->message +=
      fmt::format("; {} visit the same addresses", sizesAndStrides(legal->access.dimensions));
  return violation;
}

std::optional<Violation> checkPlain(const Transfer& transfer) {
  const size_t rank = canonical(transfer.access).dimensions.size();
  if (rank <= maxRankOf(transfer.kind)) return checkForms(transfer, transfer.access);
  return Violation{
      aie::kDimensionsRule,
      fmt::format("{} dimensions that cannot be merged, where a plain copy on a {} has at most {}", rank,
                  nameOf(transfer.kind), maxRankOf(transfer.kind))};
}

std::optional<Violation> checkCircular(const Transfer& transfer, int64_t common) {
  const Ring ring = ringOf(transfer.access, common);
  const size_t rank = canonical(ring.each).dimensions.size();
  const size_t most = aie::limitsOf(transfer.kind).dimensions;
  if (rank > most) {
    return Violation{
        aie::kDimensionsRule,
        fmt::format("{} dimensions that cannot be merged, where a {}'s descriptor has at most {}. A ring "
                    "unrolls only those up to the last with a stride of 0",
                    rank, nameOf(transfer.kind), most)};
  }
  const int64_t depth = transfer.fifo.getType().getDepth();
  if (pattern::times(ring.starts.count(), depth) > ringCapacityOf(transfer.kind)) {
    return Violation{
        "aie.resource",
        fmt::format(
            "the ring unrolls to {} descriptors for each of {} buffers, where a channel of a {} has {}",
            ring.starts.count(), depth, nameOf(transfer.kind), ringCapacityOf(transfer.kind))};
  }
  for (const int64_t start : addressesOf(ring.starts)) {
    if (auto violation = checkForms(transfer, {start, ring.each.dimensions})) return violation;
  }
  return std::nullopt;
}

class Checker {
 public:
  Verdict check(mlir::Operation* root) {
    root->walk([&](mlir::Operation* op) {
      if (auto half = llvm::dyn_cast<NpuHalfDmaCpyNdOp>(op))
        add(op, "the copy", half.getInput(), half.getAccess(), false);
      auto copy = llvm::dyn_cast<DoublyStridedOp>(op);
      if (!copy) return;
      for (const Side side : kSides)
        add(op, "the " + nameOf(side).str(), copy.getFifo(side), copy.getAccess(side), copy.isCircular());
    });
    for (const Transfer& transfer : transfers_) {
      const std::optional<Violation> violation =
          transfer.isCircular ? checkCircular(transfer, common_[transfer.fifo]) : checkPlain(transfer);
      if (!violation) continue;
      verdict_.findings.push_back({.rule = std::string(violation->rule),
                                   .message = fmt::format("in {}, {}", transfer.name, violation->message),
                                   .locations = {compiler::toLocation(transfer.op->getLoc())}});
    }
    return verdict_;
  }

 private:
  void add(mlir::Operation* op, const std::string& name, Fifo fifo, const Access& access, bool isCircular) {
    const std::optional<Strided> known = constantPartOf(symbolicOf(access));
    if (isCircular && known) common_[fifo] = std::gcd(common_[fifo], leadingRepetitionsOf(*known));
    if (access.empty()) return;
    const std::optional<aie::TileKind> kind = tileKindOf(fifo);
    const int64_t bits = fifo ? fifo.getType().getElementBits() : 0;
    if (known && kind && bits > 0) {
      transfers_.push_back({op, name, fifo, *kind, bits, *known, isCircular});
      return;
    }
    verdict_.notChecked.push_back(
        {fmt::format("the pattern of {} at {}", name, toString(compiler::toLocation(op->getLoc()))),
         !known ? "a size or a stride is not a constant"
                : "its fifo is not one of numbers, in memory space 0, 1 or 2"});
  }

  std::vector<Transfer> transfers_;
  /// The repetitions that all the rings of a fifo share, and so need not unroll.
  llvm::DenseMap<mlir::Value, int64_t> common_;
  Verdict verdict_;
};

}  // namespace

Verdict checkCopies(mlir::Operation* root) { return Checker().check(root); }

}  // namespace tilegauge::amdaie
