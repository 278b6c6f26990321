#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/sequence/run.h"
#include "compiler-bridge/dialects/aiex/register_ops.h"
#include "isa/aie/registers.h"
#include "isa/pattern/saturating.h"

// The ops of a runtime sequence that act on registers and words of memory.
namespace tilegauge::compiler {
namespace {

namespace sequence = aie::sequence;

constexpr int kColumnShift = 25;
constexpr int kRowShift = 20;
constexpr uint32_t kRowMask = 0x1F;
constexpr uint32_t kOffsetMask = 0xFFFFF;
constexpr int64_t kWordsOfStep = 64;

aie::TileId tileAt(uint32_t address) {
  return {static_cast<int32_t>(address >> kColumnShift),
          static_cast<int32_t>((address >> kRowShift) & kRowMask)};
}

/// Programs write the 7-bit field either as its bits or as its value.
int64_t lockValueOf(int64_t field) { return llvm::isUInt<7>(field) ? llvm::SignExtend64<7>(field) : field; }

aie::BufferDescriptor fieldsOf(aiex_ir::WriteBdOp op, aie::TileKind kind) {
  const bool countsBytes = kind != aie::TileKind::Memory;
  if (countsBytes && op.getBufferOffset() % aie::kWordBytes != 0) {
    refuse(op, "aie.dma-alignment",
           fmt::format("buffer_offset is {} bytes, which is no whole number of 32-bit words",
                       op.getBufferOffset()));
  }
  const auto real = [](int64_t stored) { return pattern::plus(stored, 1); };
  aie::BufferDescriptor fields = {
      .address = op.getBufferOffset() / (countsBytes ? aie::kWordBytes : 1),
      .length = op.getBufferLength(),
      .dimensions = {{{op.getD0Size(), real(op.getD0Stride()), op.getD0ZeroBefore(), op.getD0ZeroAfter()},
                      {op.getD1Size(), real(op.getD1Stride()), op.getD1ZeroBefore(), op.getD1ZeroAfter()},
                      {op.getD2Size(), real(op.getD2Stride()), op.getD2ZeroBefore(), op.getD2ZeroAfter()}}},
      .iterationWrap = real(op.getIterationSize()),
      .iterationStep = real(op.getIterationStride()),
      .iterationCurrent = op.getIterationCurrent(),
      .burstBytes = op.getBurstLength(),
      .isValid = op.getValidBd() != 0};
  if (op.getLockAcqEnable()) fields.acquire = {op.getLockAcqId(), lockValueOf(op.getLockAcqVal())};
  if (op.getLockRelVal()) fields.release = {op.getLockRelId(), lockValueOf(op.getLockRelVal())};
  if (op.getEnablePacket()) fields.packet = {op.getPacketId(), op.getPacketType()};
  if (op.getUseNextBd()) fields.next = op.getNextBd();
  return fields;
}

class Registers {
 public:
  Registers(mlir::Operation* op, SequenceRun& run) : op_(op), run_(run) {}

  void take(aiex_ir::Write32Op op) {
    const auto scalars = scalarsOf(op);
    write(targetOf(op, scalars[0]), {static_cast<uint32_t>(scalars[1])});
  }

  void take(aiex_ir::MaskWrite32Op op) {
    const auto scalars = scalarsOf(op);
    sequence::WriteWords target = targetOf(op, scalars[0]);
    target.mask = static_cast<uint32_t>(scalars[2]);
    write(std::move(target), {static_cast<uint32_t>(scalars[1])});
  }

  void take(aiex_ir::BlockWriteOp op) { write(targetOf(op, op.getAddress()), wordsOf(op.getData())); }

  void take(aiex_ir::RtpWriteOp op) {
    write(wordOf(op.getBuffer(), op.getIndex()), {static_cast<uint32_t>(scalarsOf(op)[0])});
  }

  void take(aiex_ir::SetLockOp op) {
    run_.add(op, sequence::SetLock{run_.values.lockOf(op.getLock(), op), scalarsOf(op)[0]});
  }

  void take(aiex_ir::SyncOp op) {
    const auto scalars = scalarsOf(op);
    const auto [column, row, direction, channel, columns, rows] =
        std::tuple(scalars[0], scalars[1], scalars[2], scalars[3], scalars[4], scalars[5]);
    if (direction != 0 && direction != 1) {
      refuse(op, "invalid-ir",
             fmt::format("the direction is {} where 0 (S2MM) or 1 (MM2S) is needed", direction));
    }
    if (!llvm::isUInt<8>(columns) || !llvm::isUInt<8>(rows)) {
      refuse(op, "invalid-ir",
             fmt::format("{} columns and {} rows, where each count has 8 bits", columns, rows));
    }
    for (int32_t i = 0; i < columns; ++i) {
      for (int32_t j = 0; j < rows; ++j) {
        run_.add(op, sequence::Sync{{{narrowed(column) + i, narrowed(row) + j},
                                     static_cast<aie::Direction>(direction),
                                     narrowed(channel)}});
      }
    }
  }

  void take(aiex_ir::PushQueueOp op) {
    const auto scalars = scalarsOf(op);
    run_.add(op, sequence::PushQueue{.channel = {tileOf(op), op.getDirection(), narrowed(op.getChannel())},
                                     .descriptor = scalars[1],
                                     .runs = pattern::plus(scalars[0], 1),
                                     .issuesToken = op.getIssueToken()});
  }

  void take(aiex_ir::WriteBdOp op) {
    const aie::TileId tile = tileOf(op);
    run_.add(op, sequence::WriteDescriptor{tile, op.getBdId(), fieldsOf(op, run_.spec.kindOf(tile))});
  }

  void take(aiex_ir::AddressPatchOp op) {
    const std::optional<Operands::Memory> memory = patchedMemory(op);
    if (!memory) return;
    const auto address = static_cast<uint32_t>(run_.values.numberOf(op.getRegister(), op));
    const int64_t plusBytes = pattern::plus(memory->offsetBytes, run_.values.numberOf(op.getPlusBytes(), op));
    run_.add(op,
             sequence::PatchAddress{tileAt(address), address & kOffsetMask, memory->buffer.index, plusBytes});
  }

  void take(aiex_ir::ChannelResetOp op) {
    const aie::TileId tile = run_.table.tileOf(run_.values.originOf(op.getTile()), op);
    const aie::TileKind kind = run_.spec.kindOf(tile);
    if (kind == aie::TileKind::Shim) refuse(op, "invalid-ir", "a shim's channels have no reset");
    if (op.getChannel() >= run_.spec.of(kind).channels) {
      refuse(op, "aie.resource",
             fmt::format("channel {} where a {} has {} in each direction", op.getChannel(), nameOf(kind),
                         run_.spec.of(kind).channels));
    }
    const uint32_t control = offsetOf(kind, {.role = aie::Register::Role::ChannelControl,
                                             .index = narrowed(op.getChannel()),
                                             .direction = op.getDirection()});
    for (const uint32_t level : {aie::kChannelReset, 0U}) {
      write({.tile = tile, .offset = control, .mask = aie::kChannelReset}, {level});
    }
  }

  /// Nothing else runs on the model's array.
  void take(aiex_ir::PreemptOp) {}

  static void take(aiex_ir::ControlPacketOp op) { unsupported(op, "control packets are not modelled"); }

 private:
  template <typename Op>
  llvm::SmallVector<int64_t> scalarsOf(Op op) const {
    return llvm::map_to_vector(op.getScalars(),
                               [&](mlir::OpFoldResult field) { return run_.values.numberOf(field, op); });
  }

  template <typename Op>
  static aie::TileId tileOf(Op op) {
    return {narrowed(op.getColumn()), narrowed(op.getRow())};
  }

  sequence::WriteWords wordOf(llvm::StringRef symbol, int64_t index) const {
    const size_t buffer = run_.table.bufferNamed(symbol, op_);
    if (!llvm::isUInt<30>(index))
      refuse(op_, "out-of-bounds", fmt::format("@{} has no word {}", symbol.str(), index));
    return {run_.design.buffers[buffer].tile, static_cast<uint32_t>(index * aie::kWordBytes), buffer};
  }

  template <typename Op>
  sequence::WriteWords targetOf(Op op, int64_t address) const {
    if (op.getBuffer()) return wordOf(*op.getBuffer(), address);
    const auto word = static_cast<uint32_t>(address);
    if (!op.getColumn() || !op.getRow()) return {tileAt(word), word & kOffsetMask};
    return {{narrowed(*op.getColumn()), narrowed(*op.getRow())}, word & kOffsetMask};
  }

  void write(sequence::WriteWords target, std::vector<uint32_t> words) {
    if (words.empty()) return;
    const int64_t weight = 1 + static_cast<int64_t>(words.size()) / kWordsOfStep;
    target.words = std::move(words);
    run_.add(op_, std::move(target), weight);
  }

  std::vector<uint32_t> wordsOf(mlir::Value data) const {
    auto use = run_.values.originOf(data).getDefiningOp<mlir::memref::GetGlobalOp>();
    auto global =
        use ? run_.symbols.lookupNearestSymbolFrom<mlir::memref::GlobalOp>(use, use.getNameAttr()) : nullptr;
    const auto value =
        global ? mlir::dyn_cast_if_present<mlir::DenseIntElementsAttr>(global.getInitialValueAttr())
               : nullptr;
    if (!value || !value.getElementType().isInteger(32)) {
      refuse(op_, "invalid-ir",
             "the data of a block write must be a memref.global of i32 with an initial value");
    }
    if (value.getNumElements() > kOffsetMask) {
      refuse(op_, "out-of-bounds",
             fmt::format("{} words are more than any tile has", value.getNumElements()));
    }
    std::vector<uint32_t> words;
    for (const llvm::APInt& word : value) words.push_back(static_cast<uint32_t>(word.getZExtValue()));
    return words;
  }

  /// Empty for a buffer that the host passes beyond the sequence's arguments, as it does for a trace.
  std::optional<Operands::Memory> patchedMemory(aiex_ir::AddressPatchOp op) const {
    if (const mlir::Value buffer = op.getBuffer()) {
      const Operands::Memory memory = run_.values.memoryOf(buffer, op);
      if (!memory.buffer.isHost) refuse(op, "invalid-ir", "only a host buffer's address can be patched in");
      return memory;
    }
    const int64_t index = *op.getArgIdx();
    const auto types = run_.sequence->getRegion(0).getArgumentTypes();
    if (index < 0) refuse(op, "invalid-ir", fmt::format("there is no argument {}", index));
    if (index < llvm::count_if(types, llvm::IsaPred<mlir::BaseMemRefType>)) {
      return Operands::Memory{{.isHost = true, .index = static_cast<size_t>(index)}};
    }
    run_.leaveUnchecked(fmt::format("the host buffer with arg_idx {}", index),
                        "the runtime sequence has no such argument, as is usual for a trace");
    return std::nullopt;
  }

  mlir::Operation* op_;
  SequenceRun& run_;
};

}  // namespace

bool takeRegisterOp(mlir::Operation* op, SequenceRun& run) {
  using namespace aiex_ir;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<Write32Op, MaskWrite32Op, BlockWriteOp, RtpWriteOp, SetLockOp, SyncOp, PushQueueOp, WriteBdOp,
            AddressPatchOp, ChannelResetOp, PreemptOp, ControlPacketOp>([&](auto known) {
        Registers(op, run).take(known);
        return true;
      })
      .Default(false);
}

}  // namespace tilegauge::compiler
