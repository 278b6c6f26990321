#include <fmt/format.h>

#include "compiler-bridge/aie/amdaie/bindings.h"
#include "compiler-bridge/aie/amdaie/network.h"
#include "compiler-bridge/aie/amdaie/to_aie.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler {
namespace {

using amdaie::Side;

bool isOnHost(amdaie::Fifo fifo) { return amdaie::tileKindOf(fifo) == aie::TileKind::Shim; }

/// Whether anything programs the DMA at an end of the connection that is on the array.
bool isDriven(amdaie::ConnectionOp connection, Side side) {
  return llvm::any_of(connection->getUsers(), [&](Operation* user) {
    if (auto copy = dyn_cast<amdaie::NpuDmaCpyNdOp>(user)) return !copy.getSide(side).access.empty();
    if (auto half = dyn_cast<amdaie::NpuHalfDmaCpyNdOp>(user))
      return half.getInput() == amdaie::endOf(connection, side);
    return isa<amdaie::NpuCircularDmaCpyNdOp, amdaie::DMAStartOp>(user);
  });
}

/// Each of these returns what the op lacks, or null.
const char* lackOf(amdaie::ConnectionOp connection) {
  if (!movesData(connection)) return nullptr;
  // A ring of descriptors is started once.
  const auto rings =
      llvm::filter_to_vector(connection->getUsers(), llvm::IsaPred<amdaie::NpuCircularDmaCpyNdOp>);
  if (rings.size() > 1 || (!rings.empty() && !isa<amdaie::ControlCodeOp>(rings.front()->getParentOp()))) {
    return "needs its circular DMAs composed into one, outside all loops";
  }
  for (const Side side : amdaie::kSides) {
    const amdaie::Fifo fifo = amdaie::endOf(connection, side);
    auto op = fifo.getDefiningOp<amdaie::LogicalObjectFifoOp>();
    if (!op) return "has a fifo that the function does not define";
    if (op.getHolders().empty()) return "has a fifo that is on no tile";
    if (isOnHost(fifo)) continue;
    if (isa<amdaie::LogicalObjectFifoPlaceholderOp>(op))
      return "has only a placeholder for a fifo on the array";
    if (!isDriven(connection, side)) return "has no circular DMA";
  }
  return nullptr;
}

const char* lackOfCopy(Value connection, ArrayRef<amdaie::Fifo> fifos) {
  auto op = connection.getDefiningOp<amdaie::ConnectionOp>();
  if (!op) return "is on no amdaie.connection";
  const auto isUnbound = [](amdaie::Fifo fifo) { return isOnHost(fifo) && !hostMemoryOf(fifo); };
  return movesData(op) && llvm::any_of(fifos, isUnbound) ? "moves host memory that is no binding" : nullptr;
}

const char* lackOf(Operation* op) {
  if (isa<amdaie::DmaCpyNdOp, amdaie::CircularDmaCpyNdOp>(op)) return "has not yet been given a connection";
  if (isa<amdaie::ConnectionOp, amdaie::CoreOp>(op) && !isa<amdaie::WorkgroupOp>(op->getParentOp())) {
    return "is not directly inside the workgroup";
  }
  if (auto tile = dyn_cast<amdaie::TileOp>(op))
    return amdaie::tileIdOf(tile) ? nullptr : "is not at a constant place";
  if (auto connection = dyn_cast<amdaie::ConnectionOp>(op)) return lackOf(connection);
  if (auto copy = dyn_cast<amdaie::NpuDmaCpyNdOp>(op)) {
    return lackOfCopy(copy.getConnection(), {copy.getFifo(Side::Target), copy.getFifo(Side::Source)});
  }
  if (auto half = dyn_cast<amdaie::NpuHalfDmaCpyNdOp>(op))
    return lackOfCopy(half.getConnection(), half.getInput());
  if (auto access = dyn_cast<amdaie::LogicalObjectFifoAccessOp>(op)) {
    const bool isShared = llvm::any_of(access.getInput().getUsers(), llvm::IsaPred<amdaie::ConnectionOp>);
    if (isShared && access.getAccessType() != amdaie::MemoryAccess::None)
      return "has not yet been given an acquire";
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> whatIsMissing(mlir::func::FuncOp function) {
  if (function.isExternal() || function.getOps<amdaie::WorkgroupOp>().empty())
    return "it has no amdaie.workgroup";
  std::optional<std::string> missing;
  function.walk<mlir::WalkOrder::PreOrder>([&](Operation* op) {
    const char* lack = lackOf(op);
    if (!lack) return mlir::WalkResult::advance();
    missing =
        fmt::format("the {} at line {} {}", printed(op->getName()), toLocation(op->getLoc()).line, lack);
    return mlir::WalkResult::interrupt();
  });
  return missing;
}

}  // namespace tilegauge::compiler
