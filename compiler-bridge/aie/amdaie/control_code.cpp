#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>

#include <set>

#include "compiler-bridge/aie/amdaie/bindings.h"
#include "compiler-bridge/aie/amdaie/controller.h"
#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/aie/passes/control_flow.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/aie/limits.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::compiler {
namespace {

using amdaie::Side;

/// A pattern that no task can hold keeps its dimensions, for the array's rules to report.
aie::TaskPattern taskFor(const pattern::Strided& access, int64_t elementBits) {
  if (const auto legal = aie::legalTask(access, elementBits, aie::TileKind::Shim)) return *legal;
  aie::TaskPattern task{pattern::foldUnits(access)};
  auto& dimensions = task.access.dimensions;
  if (dimensions.size() == amdaie::maxRankOf(aie::TileKind::Shim) ||
      (!dimensions.empty() && dimensions.front().stride == 0)) {
    task.outer = dimensions.front();
    dimensions.erase(dimensions.begin());
  }
  return task;
}

/// Runs control code, and writes down the tasks and the waits.
class ControlCodeRun : public amdaie::ControlFlow {
 public:
  ControlCodeRun(aie_ir::RuntimeSequenceOp sequence, DeviceBuilder& device)
      : sequence_(sequence), device_(device), controller_(sequence, device) {}

  void finish() const {
    if (!chains_.empty()) {
      throw Unsupported(toLocation(chains_.begin()->second.back().location),
                        "the chain of this descriptor has no last link, so it is never started");
    }
  }

 private:
  /// One side of a copy.
  struct Half {
    const End& end;
    Value fifo;
    amdaie::Access access;
    Value descriptor;
    Value token;
    /// Whether the next on its channel continues the task.
    bool isChained = false;
  };

  void execute(Operation* op) override {
    llvm::TypeSwitch<Operation*>(op)
        .Case<amdaie::NpuDmaCpyNdOp, amdaie::NpuHalfDmaCpyNdOp, amdaie::NpuDmaWaitOp>(
            [&](auto own) { lower(own); })
        .Case<amdaie::NpuWriteBdOp, amdaie::NpuAddressPatchOp, amdaie::NpuTctSyncOp, amdaie::DMAStartOp>(
            [&](auto own) { controller_.lower(own); })
        .Case([&](amdaie::NpuPushToQueueOp push) {
          const aie::ChannelId channel = controller_.lower(push);
          if (push.getAsyncToken()) tokens_[push.getAsyncToken()].insert(channel);
        })
        .Case<amdaie::NpuCircularDmaCpyNdOp, amdaie::NpuBarrierOp, memref::AssumeAlignmentOp>([](auto) {})
        .Default([&](Operation*) {
          unsupported(op, fmt::format("{} in control code has no lowering", printed(op->getName())));
        });
  }

  void lower(amdaie::NpuDmaWaitOp op) {
    for (const Value token : op.getAsyncTokens()) {
      const auto channels = tokens_.find(originOf(token));
      if (channels == tokens_.end())
        unsupported(op, "the token is not that of a task which the control code has started");
      for (const aie::ChannelId& channel : channels->second) controller_.wait(channel, op.getLoc());
    }
  }

  SmallVector<const End*> endsOf(Value connection, Side side, Operation* user) {
    SmallVector<const End*> ends = device_.network().endsOf(connection, side);
    if (ends.empty()) unsupported(user, "a copy is modelled only on a connection between two DMAs");
    return ends;
  }

  void lower(amdaie::NpuDmaCpyNdOp op) {
    for (const Side side : amdaie::kSides) {
      const amdaie::TaskSide own = op.getSide(side);
      for (const End* end : endsOf(op.getConnection(), side, op)) {
        if (end->ring && own.access.empty()) continue;
        start({*end, op.getFifo(side), own.access, own.bdId, op.getToken(side)}, op);
      }
    }
  }

  void lower(amdaie::NpuHalfDmaCpyNdOp op) {
    const amdaie::Fifo target = amdaie::endOf(op.getConnection(), Side::Target);
    const std::optional<aie::ChannelId> channel =
        op.getChannel() ? std::optional(channelAt(op.getChannel(), op)) : std::nullopt;
    const bool isTarget = channel ? channel->direction == aie::Direction::S2MM
                                  : amdaie::tileKindOf(target) == amdaie::tileKindOf(op.getInput());
    bool isOnConnection = false;
    for (const End* end : endsOf(op.getConnection(), isTarget ? Side::Target : Side::Source, op)) {
      if (channel && end->channel != *channel) continue;
      isOnConnection = true;
      if (end->ring && op.getAccess().empty()) continue;
      start(
          {*end, op.getInput(), op.getAccess(), op.getBdId(), op.getAsyncToken(), op.getNextBd() != nullptr},
          op);
    }
    if (!isOnConnection)
      refuse(op, "invalid-ir", fmt::format("{} is no channel of the connection", toString(*channel)));
  }

  void start(const Half& half, Operation* op) {
    if (half.end.ring)
      unsupported(op, "a task cannot start on a channel that runs a circular DMA without end");
    const std::optional<pattern::Strided> written =
        amdaie::stridedOf(half.access, [&](Value value) { return integerOf(value, op); });
    const pattern::Strided access = orWholeObject(*written, half.access, cast<amdaie::Fifo>(half.fifo), op);
    Controller::Link link{nullptr, std::nullopt, op->getLoc()};
    if (half.descriptor) {
      auto id = half.descriptor.getDefiningOp<amdaie::BdIdOp>();
      if (!id) unsupported(op, "the number of a descriptor must be an amdaie.bd_id");
      link.id = integerOf(id.getValue(), id);
    }
    const int64_t runs =
        half.end.pool ? describeOnArray(half, access, op, link) : describeOnShim(half, access, op, link);
    std::vector<Controller::Link>& chain = chains_[half.end.channel];
    chain.push_back(std::move(link));
    if (half.isChained) return;
    controller_.start(half.end.channel, chain, runs, half.token != nullptr);
    chains_.erase(half.end.channel);
    if (half.token) tokens_[half.token].insert(half.end.channel);
  }

  /// Each task takes the fifo's next object.
  int64_t describeOnArray(const Half& half, const pattern::Strided& access, Operation* op,
                          Controller::Link& link) {
    const size_t object = turns_[&half.end]++ % device_.objectsOf(*half.end.pool).buffers.size();
    link.describe = [this, &end = half.end, access, object, op](mlir::OpBuilder& b) {
      device_.describe(b, op->getLoc(), end, {access, end.locks, end.locks}, object);
    };
    return 1;
  }

  int64_t describeOnShim(const Half& half, const pattern::Strided& access, Operation* op,
                         Controller::Link& link) {
    const std::optional<HostMemory> memory = hostMemoryOf(half.fifo);
    if (!memory || memory->argument >= sequence_.getBody()->getNumArguments()) {
      unsupported(op, "the host's fifo must be a from_memref of a binding");
    }
    const Value buffer = sequence_.getBody()->getArgument(memory->argument);
    const int64_t bytes = bytesOf(elementOf(buffer));
    const Type element = cast<amdaie::Fifo>(half.fifo).getType().getElementType().getElementType();
    const int64_t shift = memory->byteOffset ? integerOf(memory->byteOffset, op) : 0;
    const std::optional<pattern::Strided> scaled = rescale(access, bytesOf(element), bytes, shift);
    if (!scaled) {
      refuse(op, "aie.dma-alignment",
             fmt::format("{} of {}, {} bytes into its binding, are no whole elements of {}", toString(access),
                         printed(element), shift, printed(elementOf(buffer))));
    }
    aie::TaskPattern task = taskFor(*scaled, 8 * bytes);
    link.describe = [&end = half.end, buffer, task, op](mlir::OpBuilder& b) {
      auto descriptor = addDescriptor(b, op->getLoc(), buffer, task.access, end);
      if (task.outer.size == 1 || task.outer.stride == 0) return;
      descriptor.setIterationAttr(
          aie_ir::IterationAttr::get(b.getContext(), task.outer.size, task.outer.stride, 0));
    };
    return task.outer.size;
  }

  aie_ir::RuntimeSequenceOp sequence_;
  DeviceBuilder& device_;
  Controller controller_;
  /// The channels that give each token: several for a broadcast.
  llvm::DenseMap<Value, std::set<aie::ChannelId>> tokens_;
  std::map<aie::ChannelId, std::vector<Controller::Link>> chains_;
  llvm::DenseMap<const End*, size_t> turns_;
};

}  // namespace

void addSequence(amdaie::ControlCodeOp code, mlir::func::FuncOp function, DeviceBuilder& device) {
  mlir::OpBuilder b = device.atEnd();
  auto sequence =
      aie_ir::RuntimeSequenceOp::create(b, code.getLoc(), function.getName(), argumentTypesOf(function));
  ControlCodeRun run(sequence, device);
  run.run(*code.getBody());
  run.finish();
}

}  // namespace tilegauge::compiler
