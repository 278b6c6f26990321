#include "compiler-bridge/tensor/memo.h"

#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/IR/Dialect.h>

#include <tuple>
#include <unordered_map>

namespace tilegauge::compiler {
namespace {

constexpr size_t kMostBytes = size_t{64} << 20;

/// It has no ops. A dialect is what a context can own.
class MemoDialect : public mlir::Dialect {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MemoDialect)

  explicit MemoDialect(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<MemoDialect>()) {}

  static llvm::StringRef getDialectNamespace() { return "tilegauge_memo"; }

  std::unordered_map<std::string, std::string> known;
  size_t bytes = 0;
};

}  // namespace

std::string memoized(mlir::MLIRContext& context, std::string key, llvm::function_ref<std::string()> make) {
  MemoDialect& memo = *context.getOrLoadDialect<MemoDialect>();
  if (const auto found = memo.known.find(key); found != memo.known.end()) return found->second;
  std::string made = make();
  if (const size_t bytes = memo.bytes + key.size() + made.size(); bytes <= kMostBytes) {
    memo.bytes = bytes;
    memo.known.emplace(std::move(key), made);
  }
  return made;
}

std::string bytecodeOf(mlir::Operation* op) {
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  std::ignore = mlir::writeBytecodeToFile(op, stream);
  return bytecode;
}

}  // namespace tilegauge::compiler
