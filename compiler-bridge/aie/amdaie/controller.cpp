#include "compiler-bridge/aie/amdaie/controller.h"

#include <fmt/format.h>

#include "compiler-bridge/dialects/aiex/register_ops.h"
#include "compiler-bridge/dialects/aiex/task_ops.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler {
namespace {

/// The word of a shim's first descriptor that holds its address, and how far apart descriptors are.
constexpr uint32_t kShimAddressRegister = 0x1D004;
constexpr uint32_t kDescriptorBytes = 0x20;
constexpr uint32_t kColumnShift = 25;

template <typename Op>
aie::ChannelId channelOf(Op op) {
  return {{static_cast<int32_t>(op.getCol()), static_cast<int32_t>(op.getRow())},
          static_cast<aie::Direction>(op.getDirection()),
          static_cast<int32_t>(op.getChannel())};
}

void copyTransfer(mlir::OpBuilder& b, amdaie::DMABDOp op, DeviceBuilder& device) {
  pattern::Strided access{op.getOffset().value_or(0)};
  std::vector<aie::Padding> padding;
  for (const auto dimension : op.getDimensions().value_or(ArrayRef<amdaie::BDDimLayoutAttr>())) {
    access.dimensions.push_back({dimension.getSize(), dimension.getStride()});
  }
  for (const auto pad : op.getPadDimensions().value_or(ArrayRef<amdaie::BDPadLayoutAttr>())) {
    padding.push_back({pad.getConstPadBefore(), pad.getConstPadAfter()});
  }
  const Value buffer = device.declaration(op.getBuffer(), op);
  const int64_t length = op.getLen() ? *op.getLen() : sizeOf(buffer);
  auto copy = aie_ir::DmaBdOp::create(b, op.getLoc(), buffer, access, length, padding);
  for (auto packet : op->getBlock()->getOps<amdaie::DmaBdPacketOp>()) {
    copy.setPacketAttr(aie_ir::PacketAttr::get(b.getContext(), packet.getPacketType(), packet.getPacketId()));
  }
}

void copyDescriptor(mlir::OpBuilder& b, Block& block, DeviceBuilder& device) {
  for (Operation& op : block) {
    if (auto use = dyn_cast<amdaie::UseLockOp>(op)) addUseLock(b, use, device);
    if (auto transfer = dyn_cast<amdaie::DMABDOp>(op)) copyTransfer(b, transfer, device);
  }
}

}  // namespace

void Controller::free(Task& task, mlir::Location location) {
  if (task.value) aiex_ir::FreeTaskOp::create(b_, location, std::exchange(task.value, nullptr));
}

void Controller::start(const aie::ChannelId& channel, ArrayRef<Link> chain, int64_t runs, bool issuesToken) {
  const mlir::Location location = chain.back().location;
  Task& task = tasks_.emplace_back(Task{nullptr, issuesToken});
  for (const Link& link : chain) {
    if (!link.id) continue;
    if (Task* owner = std::exchange(owners_[{channel.tile, *link.id}], &task)) free(*owner, link.location);
  }
  auto op = aiex_ir::ConfigureTaskOp::create(b_, location, device_.tile(channel.tile, location),
                                             channel.direction, channel.index, issuesToken, runs);
  SmallVector<Block*> blocks{&op.getBody().front()};
  while (blocks.size() < chain.size()) blocks.push_back(&op.getBody().emplaceBlock());
  for (const auto [number, link] : llvm::enumerate(chain)) {
    auto b = mlir::OpBuilder::atBlockEnd(blocks[number]);
    link.describe(b);
    if (link.id) (*blocks[number]->getOps<aie_ir::DmaBdOp>().begin()).setBdId(link.id);
    if (number + 1 < chain.size()) {
      aie_ir::NextBdOp::create(b, link.location, blocks[number + 1]);
    } else {
      aie_ir::EndOp::create(b, link.location);
    }
  }
  task.value = op;
  aiex_ir::StartTaskOp::create(b_, location, task.value);
  queues_[channel].push_back(&task);
}

void Controller::wait(const aie::ChannelId& channel, mlir::Location location) {
  std::deque<Task*>& queue = queues_[channel];
  const auto giver = std::ranges::find_if(queue, &Task::issuesToken);
  if (giver != queue.end() && (*giver)->value) {
    aiex_ir::AwaitTaskOp::create(b_, location, std::exchange((*giver)->value, nullptr));
  } else {
    aiex_ir::SyncOp::create(b_, location, channel);
  }
  if (giver == queue.end()) return;
  std::for_each(queue.begin(), giver, [&](Task* earlier) { free(*earlier, location); });
  queue.erase(queue.begin(), std::next(giver));
}

void Controller::lower(amdaie::DMAStartOp op) {
  if (op.getEnableOutOfOrder().value_or(false)) unsupported(op, "descriptors out of order are not modelled");
  std::vector<Link> chain;
  llvm::DenseSet<Block*> seen;
  Block* block = op.getBody().empty() ? nullptr : &op.getBody().front();
  for (; block && !block->getOps<amdaie::DMABDOp>().empty();
       block = block->getNumSuccessors() > 0 ? block->getSuccessor(0) : nullptr) {
    if (!seen.insert(block).second) unsupported(op, "a chain that control code starts must have an end");
    amdaie::DMABDOp transfer = *block->getOps<amdaie::DMABDOp>().begin();
    chain.push_back({[this, block](mlir::OpBuilder& b) { copyDescriptor(b, *block, device_); },
                     transfer.getBdId(), transfer.getLoc()});
  }
  if (chain.empty()) unsupported(op, "a dma_start needs a descriptor in its first block");
  start(channelAt(op.getChannel(), op), chain, op.getRepeatCount().value_or(1), false);
}

void Controller::lower(amdaie::NpuWriteBdOp op) {
  const ArrayRef<int32_t> sizes = op.getSizes();
  const ArrayRef<int32_t> strides = op.getStrides();
  const auto isZero = [](int32_t value) { return value == 0; };
  if (sizes.size() > 3 || strides.size() != sizes.size() || !llvm::all_of(op.getPaddingsBefore(), isZero) ||
      !llvm::all_of(op.getPaddingsAfter(), isZero)) {
    unsupported(op, "npu.write_bd is modelled with up to 3 sizes, as many strides, and no padding");
  }
  auto lowered = aiex_ir::WriteBdOp::create(b_, op.getLoc());
  const auto set = [&](const std::string& field, int64_t value) {
    lowered->setAttr(field, aie_ir::integerAttr(b_.getContext(), value));
  };
  // These fields count from 1 here, and from 0 in the registers.
  const auto setLess = [&](const std::string& field, int64_t value) {
    set(field, std::max<int64_t>(value - 1, 0));
  };
  for (size_t inner = 0; inner < sizes.size(); ++inner) {
    const size_t at = sizes.size() - 1 - inner;
    // The outermost dimension in use runs until the length is used up.
    const bool wraps = !llvm::all_of(sizes.take_front(at), isZero);
    set(fmt::format("d{}_size", inner), wraps ? sizes[at] : 0);
    setLess(fmt::format("d{}_stride", inner), strides[at]);
  }
  setLess("iteration_size", op.getIterationSize());
  setLess("iteration_stride", op.getIterationStride());
  const std::initializer_list<std::pair<const char*, int64_t>> fields = {
      {"column", op.getCol()},
      {"row", op.getRow()},
      {"bd_id", op.getBdId()},
      {"buffer_length", op.getBufferLength()},
      {"buffer_offset", op.getBufferOffset()},
      {"iteration_current", op.getIterationCurrent()},
      {"enable_packet", op.getEnablePacket()},
      {"packet_id", op.getPacketId()},
      {"packet_type", op.getPacketType()},
      {"out_of_order_id", op.getOutOfOrderId()},
      {"use_next_bd", op.getUseNextBd()},
      {"next_bd", op.getNextBd()},
      {"valid_bd", op.getValidBd()},
      {"lock_acq_enable", op.getLockAcqEnable()},
      {"lock_acq_id", op.getLockAcqId()},
      {"lock_acq_val", static_cast<int32_t>(op.getLockAcqVal())},
      {"lock_rel_id", op.getLockRelId()},
      {"lock_rel_val", static_cast<int32_t>(op.getLockRelVal())}};
  for (const auto& [field, value] : fields) set(field, value);
}

void Controller::lower(amdaie::NpuAddressPatchOp op) {
  const uint32_t address =
      op.getCol() << kColumnShift | (kShimAddressRegister + op.getBdId() * kDescriptorBytes);
  aiex_ir::AddressPatchOp::create(b_, op.getLoc(), address, op.getArgIdx(), op.getOffset());
}

aie::ChannelId Controller::lower(amdaie::NpuPushToQueueOp op) {
  const aie::ChannelId channel = channelOf(op);
  const bool issuesToken = op.getAsyncToken() != nullptr;
  aiex_ir::PushQueueOp::create(b_, op.getLoc(), channel, op.getBdId(), op.getRepeatCount(), issuesToken);
  queues_[channel].push_back(&tasks_.emplace_back(Task{nullptr, issuesToken}));
  return channel;
}

void Controller::lower(amdaie::NpuTctSyncOp op) {
  aiex_ir::SyncOp::create(b_, op.getLoc(), channelOf(op), op.getColNum(), op.getRowNum());
}

}  // namespace tilegauge::compiler
