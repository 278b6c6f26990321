#include "compiler-bridge/frontend/bind.h"

#include <fmt/format.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include <cstring>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/limits.h"
#include "compiler-bridge/frontend/mapped.h"
#include "compiler-bridge/frontend/storage.h"
#include "compiler-bridge/frontend/symbols.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

/// Binds the arguments of one call, and words its complaints.
class Binder {
 public:
  Binder(const Entry& entry, size_t arguments, const Location& call)
      : entry_(entry), where_(call.file.empty() ? entry.location : call) {
    if (arguments == entry.parameters.size()) return;
    throw InputError(where_, fmt::format("{} arguments for the {} parameters of {}", arguments,
                                         entry.parameters.size(), entry.name));
  }

  Binding bindTensor(size_t index, const Tensor& tensor) const {
    Binding binding = {shapeFor(index, tensor.type, 0)};
    if (entry_.parameters[index].kind == Parameter::Kind::Scalar) {
      std::memcpy(&binding.bits, tensor.data.data(), std::min(tensor.data.size(), sizeof binding.bits));
    }
    return binding;
  }

  Binding bindArgument(size_t index, const Argument& argument, const Buffers& buffers) const {
    const Parameter& parameter = entry_.parameters[index];
    if (parameter.kind != Parameter::Kind::Scalar) {
      const auto* pointer = std::get_if<Argument::Pointer>(&argument.value);
      if (!pointer || !buffers.contains(pointer->buffer)) refuse(index, "not a buffer");
      return {shapeFor(index, buffers.at(pointer->buffer).type, pointer->offset)};
    }
    const auto* integer = std::get_if<Argument::Integer>(&argument.value);
    if (integer && !isFloat(parameter.type.element)) return {{}, static_cast<uint64_t>(integer->value)};
    const auto* scalar = std::get_if<Argument::Scalar>(&argument.value);
    if (!scalar) refuse(index, "not a typed scalar");
    return {shapeFor(index, {scalar->type, {}}, 0), scalar->bits};
  }

 private:
  Shape shapeFor(size_t index, const TensorType& given, int64_t offset) const {
    const Parameter& parameter = entry_.parameters[index];
    const Shape& wanted = parameter.type.shape;
    const ElementType element = parameter.type.element;
    const bool bothIntegers = !isFloat(element) && !isFloat(given.element);
    if (bothIntegers ? bytesOf(element) != bytesOf(given.element) : element != given.element) {
      refuse(index, toString(given));
    }
    if (offset != 0) return shapeAtOffset(index, given, offset);

    const bool takesAnyShape = parameter.kind == Parameter::Kind::Memref && wanted.size() == 1;
    const Shape shape = takesAnyShape ? Shape{static_cast<int64_t>(given.elements())} : given.shape;
    const auto fits = [](int64_t want, int64_t size) { return want == kDynamicSize || want == size; };
    if (!parameter.unranked && !std::ranges::equal(wanted, shape, fits)) refuse(index, toString(given));
    return shape;
  }

  /// A parameter takes what it needs of the rest of the buffer, or all of it if it is a vector of any length.
  Shape shapeAtOffset(size_t index, const TensorType& given, int64_t offset) const {
    const Parameter& parameter = entry_.parameters[index];
    const int64_t rest = static_cast<int64_t>(given.elements()) - offset;
    if (offset > 0 && rest >= 0) {
      if (parameter.unranked || parameter.type.shape == Shape{kDynamicSize}) return {rest};
      const bool isStatic = !llvm::is_contained(parameter.type.shape, kDynamicSize);
      if (isStatic && parameter.type.elements() <= static_cast<uint64_t>(rest)) return parameter.type.shape;
    }
    refuse(index, fmt::format("{} from element {}", toString(given), offset));
  }

  [[noreturn]] void refuse(size_t index, const std::string& found) const {
    throw InputError(where_, fmt::format("argument {} of {} is {} where {} is needed", index + 1, entry_.name,
                                         found, toString(entry_.parameters[index].type)));
  }

  const Entry& entry_;
  Location where_;
};

mlir::Value makeConstant(mlir::OpBuilder& builder, mlir::Location location, mlir::Type type, uint64_t bits) {
  const llvm::APInt value = llvm::APInt(64, bits).trunc(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  if (auto real = mlir::dyn_cast<mlir::FloatType>(type)) {
    return mlir::arith::ConstantOp::create(
        builder, location, builder.getFloatAttr(type, llvm::APFloat(real.getFloatSemantics(), value)));
  }
  const mlir::Type signless = type.isIndex() ? type : builder.getIntegerType(value.getBitWidth());
  const mlir::Value constant =
      mlir::arith::ConstantOp::create(builder, location, builder.getIntegerAttr(signless, value));
  if (signless == type) return constant;
  return mlir::UnrealizedConversionCastOp::create(builder, location, type, constant).getResult(0);
}

void bindArray(mlir::OpBuilder& builder, mlir::FunctionOpInterface function, mlir::BlockArgument parameter,
               const Shape& shape) {
  const auto declared = mlir::cast<mlir::ShapedType>(parameter.getType());
  const auto memref = mlir::dyn_cast<mlir::BaseMemRefType>(declared);
  mlir::Type bound = mlir::RankedTensorType::get(shape, declared.getElementType());
  if (memref)
    bound = mlir::MemRefType::get(shape, memref.getElementType(), mlir::AffineMap(), memref.getMemorySpace());
  if (bound == declared) return;
  if (memref && !mlir::memref::CastOp::areCastCompatible(bound, mlir::Type(declared))) {
    unsupported(function,
                fmt::format("the layout of {} is not that of a buffer in C order", printed(declared)));
  }
  parameter.setType(bound);
  mlir::Operation* cast = nullptr;
  if (memref) {
    cast = mlir::memref::CastOp::create(builder, function.getLoc(), declared, parameter);
  } else {
    cast = mlir::tensor::CastOp::create(builder, function.getLoc(), declared, parameter);
  }
  parameter.replaceAllUsesExcept(cast->getResult(0), cast);
}

void refuseVariables(mlir::FunctionOpInterface function) {
  mlir::Operation* access = nullptr;
  function->getParentOp()->walk([&](mlir::Operation* op) {
    if (!access && op->getName().getStringRef().starts_with("tosa.variable")) access = op;
  });
  if (access)
    unsupported(access,
                "TOSA's variables keep state between calls, which is not supported; pass it as an argument");
}

/// Copies the entry and the symbols that it can reach. A kernel keeps its `gpu.module` around it.
BoundEntry copyEntry(mlir::FunctionOpInterface entry) {
  mlir::Operation* scope = entry->getParentOp();
  const llvm::SetVector<mlir::Operation*> reached = findReachable(entry.getOperation());
  BoundEntry copy = {mlir::ModuleOp::create(entry.getLoc())};
  auto builder = mlir::OpBuilder::atBlockEnd(copy.module->getBody());
  if (!mlir::isa<mlir::ModuleOp>(scope))
    builder.createBlock(&builder.cloneWithoutRegions(*scope)->getRegion(0));
  copy.function = mlir::cast<mlir::FunctionOpInterface>(builder.clone(*entry));
  mlir::SymbolTable::setSymbolVisibility(copy.function, mlir::SymbolTable::Visibility::Public);
  for (mlir::Operation* symbol : reached.getArrayRef().drop_front()) {
    mlir::SymbolTable::setSymbolVisibility(builder.clone(*symbol), mlir::SymbolTable::Visibility::Private);
  }
  return copy;
}

}  // namespace

std::vector<Binding> bindingsOf(const Entry& entry, const Call& call, const Buffers& buffers) {
  const Binder binder(entry, call.arguments.size(), call.location);
  std::vector<Binding> bindings;
  for (const auto [index, argument] : llvm::enumerate(call.arguments)) {
    bindings.push_back(binder.bindArgument(index, argument, buffers));
  }
  return bindings;
}

std::vector<Binding> bindingsOf(const Entry& entry, const std::vector<Tensor>& arguments) {
  const Binder binder(entry, arguments.size(), {});
  std::vector<Binding> bindings;
  for (const auto [index, argument] : llvm::enumerate(arguments))
    bindings.push_back(binder.bindTensor(index, argument));
  return bindings;
}

BoundEntry bindEntry(const Callable& entry, const std::vector<Binding>& bindings) {
  refuseDesign(entry);
  if (isMappedToTiles(entry.op)) {
    unsupported(entry.op,
                fmt::format("{} is mapped to tiles, and runs on an IPU only, such as gc200", entry.name));
  }
  BoundEntry bound = copyEntry(entry.function());
  mlir::FunctionOpInterface function = bound.function;
  if (!mlir::SymbolTable::symbolKnownUseEmpty(function, function->getParentOp())) {
    unsupported(function, fmt::format("{} calls itself, and recursion is not supported", entry.name));
  }
  checkExpansion(function);
  function.getContext()
      ->loadDialect<mlir::arith::ArithDialect, mlir::memref::MemRefDialect, mlir::tensor::TensorDialect>();
  refuseVariables(function);
  inlineResources(*bound.module);
  stripQuantization(*bound.module);

  auto builder = mlir::OpBuilder::atBlockBegin(&function.front());
  llvm::SmallVector<mlir::Type> types;
  for (auto [parameter, binding] : llvm::zip(function.getArguments(), bindings)) {
    if (mlir::isa<mlir::ShapedType>(parameter.getType())) {
      bindArray(builder, function, parameter, binding.shape);
    } else {
      parameter.replaceAllUsesWith(
          makeConstant(builder, function.getLoc(), parameter.getType(), binding.bits));
    }
    types.push_back(parameter.getType());
  }
  function.setType(function.cloneTypeWith(types, function.getResultTypes()));
  return bound;
}

}  // namespace tilegauge::compiler
