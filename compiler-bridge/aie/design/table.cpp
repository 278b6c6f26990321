#include "compiler-bridge/aie/design/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler-bridge/aie/design/reading.h"
#include "isa/base/text.h"

namespace tilegauge::compiler {
namespace {

template <typename T>
T lookUp(const llvm::DenseMap<mlir::Value, T>& map, mlir::Value value, mlir::Operation* user,
         std::string_view what) {
  const auto found = map.find(value);
  if (found != map.end()) return found->second;
  mlir::Operation* maker = value.getDefiningOp();
  refuse(user, "invalid-ir",
         fmt::format("{} has {} where {} is needed", printed(user->getName()),
                     maker ? "the result of " + printed(maker->getName()) : "an argument", what));
}

template <typename T>
const T& lookUp(const llvm::StringMap<T>& map, llvm::StringRef symbol, mlir::Operation* user,
                std::string_view what) {
  const auto found = map.find(symbol);
  if (found != map.end()) return found->second;
  std::vector<std::string> known;
  for (const llvm::StringRef name : map.keys()) known.push_back(name.str());
  std::ranges::sort(known);
  const std::string cure = didYouMean(symbol, known);
  refuse(user, "invalid-ir",
         fmt::format("@{} is no {}{}{}", symbol.str(), what, cure.empty() ? "" : "; ", cure));
}

}  // namespace

void refuse(mlir::Operation* op, const std::string& rule, const std::string& message) {
  throw Refusal(rule, message, {locationOf(op)});
}

aie::TileId DeviceTable::tileOf(mlir::Value tile, mlir::Operation* user) const {
  return lookUp(tiles, tile, user, "a tile");
}

aie::BufferRef DeviceTable::bufferOf(mlir::Value buffer, mlir::Operation* user) const {
  return lookUp(buffers, buffer, user, "a buffer");
}

size_t DeviceTable::lockOf(mlir::Value lock, mlir::Operation* user) const {
  return lookUp(locks, lock, user, "a lock");
}

size_t DeviceTable::bufferNamed(llvm::StringRef symbol, mlir::Operation* user) const {
  return lookUp(bufferSymbols, symbol, user, "buffer on a tile");
}

const NamedChannel& DeviceTable::channelNamed(llvm::StringRef symbol, mlir::Operation* user) const {
  return lookUp(channelSymbols, symbol, user, "shim_dma_allocation, and no objectfifo with an end on a shim");
}

}  // namespace tilegauge::compiler
