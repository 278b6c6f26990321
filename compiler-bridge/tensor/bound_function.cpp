#include "compiler-bridge/tensor/bound_function.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mlir/Parser/Parser.h>

#include <map>
#include <stdexcept>
#include <utility>

#include "compiler-bridge/frontend/bind.h"
#include "compiler-bridge/frontend/parsed.h"
#include "compiler-bridge/frontend/specialize.h"
#include "compiler-bridge/tensor/memo.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

/// Attributes that carry lists of parameters through the memo.
constexpr llvm::StringLiteral kMerged = "tilegauge.merged";
constexpr llvm::StringLiteral kWritten = "tilegauge.written";

Place placeOf(const std::string& buffer, int64_t offset, Value value) {
  return {buffer, offset, sizeOf(value), elementOf(value)};
}

mlir::func::FuncOp functionOf(mlir::ModuleOp module) { return *module.getOps<mlir::func::FuncOp>().begin(); }

/// For each argument, the first that points to the same element.
std::vector<size_t> firstAliases(const Call& call) {
  std::map<std::pair<std::string, int64_t>, size_t> firstAt;
  std::vector<size_t> firsts;
  for (const auto& [number, argument] : llvm::enumerate(call.arguments)) {
    const auto* pointer = std::get_if<Argument::Pointer>(&argument.value);
    firsts.push_back(pointer ? firstAt.try_emplace({pointer->buffer, pointer->offset}, number).first->second
                             : number);
  }
  return firsts;
}

/// A memref that is passed twice is one memref. Returns the parameters that others now stand for.
SmallVector<int32_t> mergeAliases(mlir::func::FuncOp function, ArrayRef<size_t> firsts) {
  SmallVector<int32_t> merged;
  llvm::DenseMap<std::pair<size_t, Type>, Value> standing;
  for (auto [parameter, first] : llvm::zip_equal(function.getArguments(), firsts)) {
    const auto [earlier, isNew] = standing.try_emplace({first, parameter.getType()}, parameter);
    if (isNew) continue;
    parameter.replaceAllUsesWith(earlier->second);
    merged.push_back(static_cast<int32_t>(parameter.getArgNumber()));
  }
  return merged;
}

/// Specialises and normalises an entry once for all calls with the same sizes, scalars and aliases.
mlir::OwningOpRef<mlir::ModuleOp> normalFormOf(const Source& source, const Call& call,
                                               const Buffers& buffers) {
  const std::vector<size_t> firsts = firstAliases(call);
  std::string key = fmt::format("function {}", fmt::join(firsts, ","));
  for (const Binding& binding : bindingsOf(source.entry(call.entry, call.location), call, buffers))
    key += fmt::format(" {}={}", fmt::join(binding.shape, "x"), binding.bits);
  mlir::MLIRContext& context = *source.parsed().context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  const std::string bytecode = memoized(context, key + " @" + call.entry, [&] {
    module = specialize(source, call, buffers);
    const mlir::func::FuncOp function = functionOf(*module);
    module.get()->setAttr(kMerged, mlir::DenseI32ArrayAttr::get(&context, mergeAliases(function, firsts)));
    const auto written = llvm::to_vector_of<int32_t>(normalize(function));
    module.get()->setAttr(kWritten, mlir::DenseI32ArrayAttr::get(&context, written));
    return bytecodeOf(*module);
  });
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  if (!module) module = mlir::parseSourceString<mlir::ModuleOp>(bytecode, config);
  if (!module) throw std::logic_error("a normalised function cannot be read back");
  return module;
}

ArrayRef<int32_t> takeNumbers(mlir::ModuleOp module, llvm::StringRef name) {
  return cast<mlir::DenseI32ArrayAttr>(module->removeAttr(name)).asArrayRef();
}

/// The place of each parameter. That of a scalar is empty.
std::vector<Place> argumentPlaces(mlir::func::FuncOp function, const Call& call) {
  std::vector<Place> places;
  for (const auto& [parameter, argument] : llvm::zip_equal(function.getArguments(), call.arguments)) {
    const auto* pointer = std::get_if<Argument::Pointer>(&argument.value);
    places.push_back(pointer ? placeOf(pointer->buffer, pointer->offset, parameter) : Place());
  }
  return places;
}

}  // namespace

BoundFunction bindFunction(const Source& source, const Invocation& invocation, const Buffers& buffers,
                           Placement& placement, Flatten flatten) {
  BoundFunction bound{normalFormOf(source, invocation.call, buffers)};
  bound.function = functionOf(*bound.module);
  llvm::append_range(bound.written, takeNumbers(*bound.module, kWritten));
  finishNormalizing(bound.function, flatten);
  std::vector<Place> arguments = argumentPlaces(bound.function, invocation.call);
  for (const int32_t number : takeNumbers(*bound.module, kMerged)) arguments[number] = {};
  for (const auto& [parameter, place] : llvm::zip_equal(bound.function.getArguments(), arguments)) {
    placement.assign(parameter, place);
  }

  const ValueRange returned = bound.function.front().getTerminator()->getOperands();
  for (const auto& [name, value] : llvm::zip(invocation.results, returned)) {
    bound.results.push_back(placeOf(name, 0, value));
  }
  for (const unsigned number : bound.written) {
    const Place& place = bound.results.emplace_back(arguments[number]);
    if (llvm::count_if(arguments, [&](const Place& other) { return other.overlaps(place); }) > 1) {
      throw Unsupported(
          invocation.call.location,
          fmt::format("argument {} is written, and shares only part of its elements or shape with "
                      "another in the buffer '{}'",
                      number + 1, place.buffer));
    }
  }
  for (const Place& place : bound.results) {
    if (llvm::count_if(bound.results, [&](const Place& other) { return other.overlaps(place); }) > 1) {
      throw InputError(invocation.call.location,
                       fmt::format("the buffer '{}' receives two results", place.buffer));
    }
  }
  return bound;
}

}  // namespace tilegauge::compiler
