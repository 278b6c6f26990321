#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/sequence/run.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/dialects/aiex/task_ops.h"
#include "isa/pattern/saturating.h"

// The ops of a runtime sequence that write, queue and wait for whole tasks.
namespace tilegauge::compiler {
namespace {

namespace sequence = aie::sequence;

/// With so many, the outermost is the iteration.
constexpr size_t kDimensionsOfTask = 4;

void splitOffIteration(aie::Descriptor& descriptor) {
  std::vector<pattern::Dimension>& dimensions = descriptor.access.dimensions;
  descriptor.mayBeLinear = true;
  if (dimensions.size() < kDimensionsOfTask || descriptor.iteration) return;
  std::vector<aie::Padding>& padding = descriptor.padding;
  if (padding.size() == dimensions.size()) {
    if (padding.front().before != 0 || padding.front().after != 0) return;
    padding.erase(padding.begin());
  }
  descriptor.iteration = dimensions.front();
  dimensions.erase(dimensions.begin());
}

class Tasks {
 public:
  Tasks(mlir::Operation* op, SequenceRun& run) : op_(op), run_(run), values_(run.values) {}

  void take(aiex_ir::DmaMemcpyNdOp op) {
    const NamedChannel named = channelOrStandIn(op.getMetadata().getRootReference());
    aie::Descriptor descriptor = descriptorOf(op);
    const int64_t runs = descriptor.iteration->size;
    const bool issuesToken = op.getIssueToken() || named.channel.direction == aie::Direction::S2MM;
    run_.add(op, sequence::StartTask{configure(named, {std::move(descriptor)}, runs, issuesToken)});
  }

  void take(aiex_ir::DmaWaitOp op) {
    run_.add(op, sequence::Sync{run_.table.channelNamed(op.getSymbol(), op).channel});
  }

  void take(aiex_ir::ConfigureTaskOp op) {
    configure({channelOf(op), aie_ir::headerOf(op.getPacketAttr())}, chainOf(op.getBody()), runsOf(op),
              op.getIssueToken());
  }

  void take(aiex_ir::ConfigureTaskForOp op) {
    configure(run_.table.channelNamed(op.getAlloc().getRootReference(), op), chainOf(op.getBody()),
              runsOf(op), op.getIssueToken());
  }

  void take(aiex_ir::StartBdChainOp op) { startChain(op, {channelOf(op)}); }
  void take(aiex_ir::StartBdChainForOp op) { startChain(op, run_.table.channelNamed(op.getAlloc(), op)); }
  void take(aiex_ir::StartTaskOp op) { run_.add(op, sequence::StartTask{values_.taskOf(op.getTask(), op)}); }
  void take(aiex_ir::FreeTaskOp op) { run_.add(op, sequence::FreeTask{values_.taskOf(op.getTask(), op)}); }

  void take(aiex_ir::AwaitTaskOp op) {
    const size_t task = values_.taskOf(op.getTask(), op);
    const sequence::Step& step = run_.steps[run_.tasks[task]];
    if (!std::get<sequence::ConfigureTask>(step.action).issuesToken) {
      throw Refusal("invalid-ir",
                    "this waits for a task that issues no token; give the task issue_token = true",
                    {locationOf(op), step.location});
    }
    run_.add(op, sequence::AwaitTask{task});
  }

  void take(aiex_ir::LoadPdiOp op) const {
    const auto name = run_.sequence->getParentOp()->getAttrOfType<mlir::StringAttr>("sym_name");
    // A run starts with its own device freshly loaded.
    if (run_.steps.empty() && op.getDeviceRef() == (name ? name.getValue() : "main")) return;
    unsupported(op, "loading an image in the course of a runtime sequence is not modelled");
  }

  static void take(aiex_ir::ConfigureOp op) {
    unsupported(
        op, fmt::format("a design of several configurations is not modelled; @{} can be run alone, with one "
                        "of its sequences as the call's \"entry\"",
                        op.getSymbol().str()));
  }

 private:
  /// A fragment that declares no channel at all still has its patterns judged, as those of a shim.
  NamedChannel channelOrStandIn(llvm::StringRef name) const {
    if (!run_.table.channelSymbols.empty() || !run_.design.flows.empty())
      return run_.table.channelNamed(name, op_);
    run_.leaveUnchecked("the channel @" + name.str(), "nothing declares it");
    return {{{run_.spec.shimColumns.front(), 0}, aie::Direction::MM2S, 0}};
  }

  template <typename Op>
  aie::ChannelId channelOf(Op op) const {
    return {run_.table.tileOf(values_.originOf(op.getTile()), op), op.getDirection(),
            narrowed(op.getChannel())};
  }

  template <typename Op>
  int64_t runsOf(Op op) const {
    const mlir::Value count = op.getRepeatCountVal();
    return pattern::plus(count ? values_.integerOf(count, op) : op.getRepeatCount(), 1);
  }

  llvm::SmallVector<int64_t> numbersOf(llvm::ArrayRef<int64_t> literals, mlir::ValueRange values) const {
    auto next = values.begin();
    return llvm::map_to_vector(literals, [&](int64_t literal) {
      return mlir::ShapedType::isDynamic(literal) ? values_.integerOf(*next++, op_) : literal;
    });
  }

  aie::Descriptor descriptorOf(aiex_ir::DmaMemcpyNdOp op) const {
    const Operands::Memory memory = values_.memoryOf(op.getMemref(), op);
    aie::Descriptor descriptor = {.buffer = memory.buffer,
                                  .elementBits = elementBitsOf(op.getMemref().getType(), op),
                                  .packet = aie_ir::headerOf(op.getPacketAttr()),
                                  .burstBytes = op.getBurstLength(),
                                  .id = op.getId(),
                                  .location = locationOf(op)};
    pattern::Strided& access = descriptor.access;
    const int64_t viewBits = pattern::times(memory.offsetBytes, 8);
    if (viewBits % descriptor.elementBits != 0) {
      refuse(op, "aie.dma-alignment",
             fmt::format("this view starts at byte {}, inside an element", memory.offsetBytes));
    }
    access.offset = viewBits / descriptor.elementBits;
    for (const auto [offset, size, stride] : llvm::zip(numbersOf(op.getStaticOffsets(), op.getOffsets()),
                                                       numbersOf(op.getStaticSizes(), op.getSizes()),
                                                       numbersOf(op.getStaticStrides(), op.getStrides()))) {
      access.offset = pattern::plus(access.offset, pattern::times(offset, stride));
      access.dimensions.push_back({size, stride});
    }
    splitOffIteration(descriptor);
    descriptor.length = access.count();
    const std::vector<aie::Padding> padding = {{op.getD2ZeroBefore(), op.getD2ZeroAfter()},
                                               {op.getD1ZeroBefore(), op.getD1ZeroAfter()},
                                               {op.getD0ZeroBefore(), op.getD0ZeroAfter()}};
    if (llvm::any_of(padding, [](const aie::Padding& pad) { return pad.before != 0 || pad.after != 0; })) {
      refuse(op, "aie.dma-range", "a shim's descriptor cannot pad; only a memory tile's can");
    }
    return descriptor;
  }

  std::vector<aie::Descriptor> chainOf(mlir::Region& body) const {
    for (mlir::Operation& op : body.getOps()) {
      if (op.getName().getDialectNamespace() != "aie" && !values_.evaluate(&op)) {
        refuse(&op, "invalid-ir",
               fmt::format("{} cannot stand among a task's descriptors", printed(op.getName())));
      }
    }
    for (mlir::Block& block : llvm::drop_begin(body)) {
      if (block.hasNoPredecessors())
        refuse(&block.back(), "invalid-ir", "no aie.next_bd leads to this block");
    }
    // A chain that leads back to its start needs a block before it, since no branch may name the first.
    mlir::Block* first = &body.front();
    if (auto jump = mlir::dyn_cast<aie_ir::NextBdOp>(first->front())) first = jump.getDest();
    std::vector<aie::Descriptor> chain = readChain(*first, values_);
    if (chain.empty()) refuse(op_, "invalid-ir", "this task has no aie.dma_bd");
    llvm::for_each(chain, splitOffIteration);
    return chain;
  }

  template <typename Op>
  void startChain(Op op, const NamedChannel& named) {
    auto chain = run_.symbols.lookupNearestSymbolFrom<aie_ir::BdChainOp>(op, op.getSymbolAttr());
    if (!chain)
      refuse(op, "invalid-ir", fmt::format("@{} is no aie.bd_chain of this device", op.getSymbol().str()));
    if (op.getArgs().getTypes() != chain.getBody().getArgumentTypes()) {
      throw Refusal("invalid-ir",
                    fmt::format("these arguments do not have the types that @{} takes", op.getSymbol().str()),
                    {locationOf(op), locationOf(chain)});
    }
    values_.bind(chain.getBody().getArguments(), op.getArgs());
    run_.add(op, sequence::StartTask{configure(named, chainOf(chain.getBody()),
                                               pattern::plus(op.getRepeatCount(), 1), op.getIssueToken())});
  }

  size_t configure(const NamedChannel& named, std::vector<aie::Descriptor> chain, int64_t runs,
                   bool issuesToken) {
    for (aie::Descriptor& descriptor : chain) {
      if (!descriptor.packet && named.channel.direction == aie::Direction::MM2S)
        descriptor.packet = named.packet;
    }
    const size_t task = run_.tasks.size();
    const auto weight = static_cast<int64_t>(chain.size());
    run_.tasks.push_back(run_.steps.size());
    run_.add(op_, sequence::ConfigureTask{named.channel, std::move(chain), runs, issuesToken}, weight);
    for (const mlir::Value result : op_->getResults()) values_.bind(result, SequenceValues::Task{task});
    return task;
  }

  mlir::Operation* op_;
  SequenceRun& run_;
  SequenceValues& values_;
};

}  // namespace

bool takeTaskOp(mlir::Operation* op, SequenceRun& run) {
  using namespace aiex_ir;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<DmaMemcpyNdOp, DmaWaitOp, ConfigureTaskOp, ConfigureTaskForOp, StartBdChainOp, StartBdChainForOp,
            StartTaskOp, AwaitTaskOp, FreeTaskOp, LoadPdiOp, ConfigureOp>([&](auto known) {
        Tasks(op, run).take(known);
        return true;
      })
      .Default(false);
}

}  // namespace tilegauge::compiler
