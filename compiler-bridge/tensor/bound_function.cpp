#include "compiler-bridge/tensor/bound_function.h"

#include <fmt/format.h>

#include "compiler-bridge/frontend/specialize.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

Place placeOf(const std::string& buffer, int64_t offset, Value value) {
  return {buffer, offset, sizeOf(value), elementOf(value)};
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

/// A memref that is passed twice is one memref.
void mergeAliases(mlir::func::FuncOp function, std::vector<Place>& places) {
  for (Value parameter : function.getArguments()) {
    Place& place = places[cast<mlir::BlockArgument>(parameter).getArgNumber()];
    const Value first = function.getArgument(llvm::find(places, place) - places.begin());
    if (first != parameter && first.getType() == parameter.getType()) {
      parameter.replaceAllUsesWith(first);
      place = {};
    }
  }
}

}  // namespace

BoundFunction bindFunction(const Source& source, const Invocation& invocation, const Buffers& buffers,
                           Placement& placement, Flatten flatten) {
  BoundFunction bound{specialize(source, invocation.call, buffers)};
  bound.function = *bound.module->getOps<mlir::func::FuncOp>().begin();
  std::vector<Place> arguments = argumentPlaces(bound.function, invocation.call);
  mergeAliases(bound.function, arguments);
  bound.written = normalize(bound.function, flatten);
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
