#include "compiler-bridge/frontend/transaction.h"

#include <fmt/format.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <cstring>

#include "compiler-bridge/dialects/aiex/register_ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

constexpr llvm::StringRef kInstructions = "npu_instructions";
constexpr size_t kHeaderWords = 4;
/// 0.1, as the first two bytes hold it.
constexpr uint32_t kVersion = 0x0100;
constexpr uint32_t kMaxArguments = 1024;

enum Opcode : uint8_t { Write = 0, BlockWrite = 1, MaskWrite = 3, Sync = 0x80, Patch = 0x81 };

struct Layout {
  /// The word that holds the instruction's size in bytes.
  size_t sizeWord = 0;
  size_t leastWords = 0;
};

std::optional<Layout> layoutOf(uint32_t opcode) {
  switch (opcode) {
    case Write: return Layout{5, 6};
    case BlockWrite: return Layout{3, 4};
    case MaskWrite: return Layout{6, 7};
    case Sync: return Layout{1, 4};
    case Patch: return Layout{1, 12};
    default: return std::nullopt;
  }
}

uint8_t byteOf(uint32_t word, int index) { return static_cast<uint8_t>(word >> (8 * index)); }

std::vector<uint32_t> wordsOf(aie_ir::DeviceOp device) {
  const mlir::Attribute attribute = device->getAttr(kInstructions);
  const auto dense = mlir::dyn_cast<mlir::DenseIntElementsAttr>(attribute);
  llvm::ArrayRef<char> bytes;
  if (auto resource = mlir::dyn_cast<mlir::DenseResourceElementsAttr>(attribute)) {
    if (const mlir::AsmResourceBlob* blob = resource.getRawHandle().getBlob()) bytes = blob->getData();
  } else if (const auto array = mlir::dyn_cast<mlir::DenseI32ArrayAttr>(attribute)) {
    bytes = array.getRawData();
  } else if (dense && dense.getElementType().isInteger(32)) {
    bytes = dense.getRawData();
  }
  if (bytes.size() < kHeaderWords * sizeof(uint32_t)) {
    unsupported(device,
                "this device's control code is in npu_instructions, whose 32-bit words are not in the file; "
                "print the program with its resources");
  }
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

aie_ir::RuntimeSequenceOp sequenceFor(aie_ir::DeviceOp device) {
  const auto name = device->getAttrOfType<mlir::StringAttr>("runtime_sequence_name");
  const auto sequences = llvm::to_vector(device.getOps<aie_ir::RuntimeSequenceOp>());
  if (sequences.size() > 1)
    unsupported(device, "npu_instructions beside several runtime sequences is not supported");
  if (!sequences.empty()) return sequences.front();
  auto builder = mlir::OpBuilder::atBlockEnd(device.getBody());
  if (device.getBody()->mightHaveTerminator()) builder.setInsertionPoint(&device.getBody()->back());
  return aie_ir::RuntimeSequenceOp::create(builder, device.getLoc(), name ? name.getValue() : "",
                                           mlir::TypeRange());
}

class Decoder {
 public:
  explicit Decoder(aie_ir::DeviceOp device)
      : device_(device), sequence_(sequenceFor(device)), symbols_(device), builder_(device.getContext()) {
    // The binary is what runs.
    sequence_.getBody()->clear();
    builder_.setInsertionPointToEnd(sequence_.getBody());
  }

  void decode(llvm::ArrayRef<uint32_t> words) {
    if ((words[0] & 0xFFFF) != kVersion) {
      unsupported(device_,
                  fmt::format("npu_instructions is a transaction of version {}.{}, and only 0.1 is read",
                              byteOf(words[0], 0), byteOf(words[0], 1)));
    }
    size_t position = kHeaderWords;
    for (uint32_t index = 0; index < words[2]; ++index) {
      const llvm::ArrayRef<uint32_t> instruction = instructionAt(words, position);
      add(instruction);
      position += instruction.size();
    }
    if (position != words.size())
      refuse(fmt::format("its header counts {} instructions, and more follow", words[2]));
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(toLocation(device_->getLoc()), "npu_instructions is damaged: " + why);
  }

  llvm::ArrayRef<uint32_t> instructionAt(llvm::ArrayRef<uint32_t> words, size_t position) const {
    const llvm::ArrayRef<uint32_t> rest = words.drop_front(position);
    if (rest.empty())
      refuse(fmt::format("it ends before the {} instructions that its header counts", words[2]));
    const std::optional<Layout> layout = layoutOf(byteOf(rest[0], 0));
    if (!layout) {
      unsupported(device_,
                  fmt::format("word {} of npu_instructions has the opcode {:#x}, which is not modelled",
                              position, byteOf(rest[0], 0)));
    }
    const size_t size = rest.size() < layout->leastWords ? 0 : rest[layout->sizeWord] / sizeof(uint32_t);
    if (size < layout->leastWords || size > rest.size()) {
      refuse(fmt::format("the instruction at word {} has a size that does not fit", position));
    }
    return rest.take_front(size);
  }

  void add(llvm::ArrayRef<uint32_t> words) {
    const mlir::Location location = sequence_.getLoc();
    const auto word = [&](llvm::StringRef name, size_t index) {
      return builder_.getNamedAttr(name, builder_.getUI32IntegerAttr(words[index]));
    };
    const auto create = [&](llvm::StringRef name, mlir::ValueRange operands,
                            llvm::ArrayRef<mlir::NamedAttribute> attributes) {
      builder_.create(location, builder_.getStringAttr(name), operands, {}, attributes);
    };
    switch (static_cast<Opcode>(byteOf(words[0], 0))) {
      case Write:
        return create(aiex_ir::Write32Op::getOperationName(), {}, {word("address", 2), word("value", 4)});
      case MaskWrite:
        return create(aiex_ir::MaskWrite32Op::getOperationName(), {},
                      {word("address", 2), word("value", 4), word("mask", 5)});
      case BlockWrite:
        return create(aiex_ir::BlockWriteOp::getOperationName(), constant(words.drop_front(4)),
                      word("address", 2));
      case Sync: {
        const aie::ChannelId channel = {{byteOf(words[2], 2), byteOf(words[2], 1)},
                                        static_cast<aie::Direction>(words[2] & 1),
                                        byteOf(words[3], 3)};
        aiex_ir::SyncOp::create(builder_, location, channel, byteOf(words[3], 2), byteOf(words[3], 1));
        return;
      }
      case Patch:
        declareArgument(words[8]);
        aiex_ir::AddressPatchOp::create(builder_, location, words[6], words[8],
                                        static_cast<int64_t>(llvm::Make_64(words[11], words[10])));
    }
  }

  mlir::Value constant(llvm::ArrayRef<uint32_t> words) {
    const auto count = static_cast<int64_t>(words.size());
    const auto type = mlir::MemRefType::get(count, builder_.getI32Type());
    const auto value =
        mlir::DenseElementsAttr::get(mlir::RankedTensorType::get(count, builder_.getI32Type()), words);
    mlir::memref::GlobalOp& global = globals_[value];
    if (!global) {
      mlir::OpBuilder before(sequence_);
      global =
          mlir::memref::GlobalOp::create(before, sequence_.getLoc(), fmt::format("block_{}", globals_.size()),
                                         before.getStringAttr("private"), type, value, true, nullptr);
      symbols_.insert(global);
    }
    return mlir::memref::GetGlobalOp::create(builder_, sequence_.getLoc(), type, global.getSymName());
  }

  /// The binary says which arguments there are, and nothing of their types.
  void declareArgument(uint32_t index) {
    if (index >= kMaxArguments) refuse(fmt::format("it names argument {}", index));
    while (sequence_.getBody()->getNumArguments() <= index) {
      sequence_.getBody()->addArgument(mlir::UnrankedMemRefType::get(builder_.getI8Type(), mlir::Attribute()),
                                       sequence_.getLoc());
    }
  }

  aie_ir::DeviceOp device_;
  aie_ir::RuntimeSequenceOp sequence_;
  mlir::SymbolTable symbols_;
  mlir::OpBuilder builder_;
  llvm::DenseMap<mlir::Attribute, mlir::memref::GlobalOp> globals_;
};

}  // namespace

void decodeTransaction(aie_ir::DeviceOp device) {
  if (!device->hasAttr(kInstructions)) return;
  device.getContext()->loadDialect<aiex_ir::AiexDialect, mlir::memref::MemRefDialect>();
  const std::vector<uint32_t> words = wordsOf(device);
  Decoder(device).decode(words);
  device->removeAttr(kInstructions);
}

}  // namespace tilegauge::compiler
