#include "compiler-bridge/aie/tiling/array.h"

#include <fmt/format.h>

namespace tilegauge::compiler {

Array::Array(mlir::func::FuncOp function, const aie::Spec& spec, ValueSet stored, Placement& placement,
             Sink sink)
    : name_(function.getName()),
      word_(mlir::IntegerType::get(function.getContext(), 32)),
      spec_(spec),
      stored_(std::move(stored)),
      placement_(placement),
      sink_(std::move(sink)) {}

std::string Array::nameFor(llvm::StringRef kind) const {
  return fmt::format("{}_{}_{}", name_, designs_, kind.str());
}

void Array::add(const std::string& name, const ArrayProgram& program) {
  ++designs_;
  sink_(name, program);
}

const Place& Array::zeros() {
  if (!zeros_) zeros_ = placement_.zeros(word_, spec_.core.memoryBytes / aie::kWordBytes);
  return *zeros_;
}

bool Array::ownsItsWords(const Place& place) const {
  const int64_t perWord = elementsPerWord(place.element);
  return place.offset % perWord == 0 && (place.size % perWord == 0 || placement_.isLast(place));
}

Place wordsAround(const Place& place) {
  const int64_t first = place.offset * bytesOf(place.element) / aie::kWordBytes;
  return {place.buffer, first, wordsOf(place.offset + place.size, place.element) - first,
          mlir::IntegerType::get(place.element.getContext(), 32)};
}

}  // namespace tilegauge::compiler
