#include "compiler-bridge/dialects/aie/verify_routes.h"

#include <llvm/ADT/TypeSwitch.h>

#include <map>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/route_ops.h"
#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aie_ir {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

constexpr int64_t kArbiters = 6;
constexpr int64_t kSelections = 4;
constexpr int64_t kRulesOfPort = 4;

LogicalResult verifyPacketFlow(PacketFlowOp op) {
  for (mlir::Operation& port : *op.getBody()) {
    if (!mlir::isa<PacketSourceOp, PacketDestOp, EndOp>(port))
      return port.emitOpError("is no port of a packet flow");
  }
  if (op.getOps<PacketSourceOp>().empty()) return op.emitOpError("has no aie.packet_source");
  if (op.getOps<PacketDestOp>().empty()) return op.emitOpError("has no aie.packet_dest");
  return success();
}

LogicalResult verifyCascade(ConfigureCascadeOp op) {
  if (op.getInputDir() != aie::Bundle::North && op.getInputDir() != aie::Bundle::West) {
    return op.emitOpError("takes its input from the North or the West, not ") << nameOf(op.getInputDir());
  }
  if (op.getOutputDir() != aie::Bundle::South && op.getOutputDir() != aie::Bundle::East) {
    return op.emitOpError("sends its output to the South or the East, not ") << nameOf(op.getOutputDir());
  }
  return success();
}

LogicalResult verifySelections(mlir::Operation* op, mlir::ValueRange selections) {
  std::optional<int64_t> arbiter;
  for (const mlir::Value value : selections) {
    auto selection = value.getDefiningOp<AmselOp>();
    if (!selection) return op->emitOpError("needs the result of an aie.amsel");
    if (arbiter && arbiter != selection.getArbiterID())
      return op->emitOpError("can listen to one arbiter only");
    arbiter = selection.getArbiterID();
  }
  return success();
}

LogicalResult verifySelection(AmselOp op) {
  if (op.getArbiterID() >= 0 && op.getArbiterID() < kArbiters && op.getMsel() >= 0 &&
      op.getMsel() < kSelections) {
    return success();
  }
  return op.emitOpError("needs an arbiter below ") << kArbiters << " and a selection below " << kSelections;
}

LogicalResult verifyRules(PacketRulesOp op) {
  const auto count = static_cast<int64_t>(llvm::range_size(op.getOps<RuleOp>()));
  if (count > kRulesOfPort)
    return op.emitOpError("has ") << count << " rules, and a port holds " << kRulesOfPort;
  return success();
}

/// An output has one driver, and an input that carries packets has one set of rules and no circuit.
LogicalResult verifySwitch(mlir::Operation* box) {
  using Ports = std::map<std::pair<aie::Bundle, int64_t>, mlir::Operation*>;
  Ports inputs;
  Ports outputs;
  const auto take = [](Ports& ports, mlir::Operation* op, aie::Bundle bundle, int64_t index, bool isInput) {
    const auto [entry, isNew] = ports.try_emplace({bundle, index}, op);
    const bool isBroadcast = isInput && mlir::isa<ConnectOp>(op) && mlir::isa<ConnectOp>(entry->second);
    if (isNew || isBroadcast) return success();
    return LogicalResult(op->emitOpError("takes the ")
                         << (isInput ? "input " : "output ") << nameOf(bundle) << " : " << index
                         << ", which an earlier op of this switch has");
  };
  for (mlir::Operation& op : box->getRegion(0).front()) {
    LogicalResult result = success();
    if (auto connect = mlir::dyn_cast<ConnectOp>(op)) {
      result = take(inputs, &op, connect.getSourceBundle(), connect.getSourceChannel(), true);
      if (result.succeeded())
        result = take(outputs, &op, connect.getDestBundle(), connect.getDestChannel(), false);
    } else if (auto set = mlir::dyn_cast<MasterSetOp>(op)) {
      result = take(outputs, &op, set.getDestBundle(), set.getDestChannel(), false);
    } else if (auto rules = mlir::dyn_cast<PacketRulesOp>(op)) {
      result = take(inputs, &op, rules.getSourceBundle(), rules.getSourceChannel(), true);
    } else if (!mlir::isa<AmselOp, EndOp>(op)) {
      result = op.emitOpError("is no route through a switch");
    }
    if (result.failed()) return failure();
  }
  return success();
}

}  // namespace

LogicalResult verifyRoute(mlir::Operation* any) {
  return llvm::TypeSwitch<mlir::Operation*, LogicalResult>(any)
      .Case<PacketFlowOp>(verifyPacketFlow)
      .Case<ConfigureCascadeOp>(verifyCascade)
      .Case<SwitchboxOp, ShimMuxOp>(verifySwitch)
      .Case<AmselOp>(verifySelection)
      .Case<PacketRulesOp>(verifyRules)
      .Case([](MasterSetOp op) { return verifySelections(op, op.getAmsels()); })
      .Case([](RuleOp op) { return verifySelections(op, op.getAmsel()); })
      .Default(success());
}

}  // namespace tilegauge::compiler::aie_ir
