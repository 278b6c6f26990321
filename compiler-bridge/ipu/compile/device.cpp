#include "compiler-bridge/ipu/compile/device.h"

#include <fmt/format.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/entries.h"

namespace tilegauge::compiler::vertices {
namespace {

constexpr size_t kMostDescriptions = 2;

}  // namespace

Device::Device(mlir::func::FuncOp function, const ipu::Spec& spec, ValueSet stored, Placement& placement,
               const Buffers& host)
    : NestRunner(std::move(stored), placement),
      builder_(spec),
      host_(host),
      functions_(mlir::ModuleOp::create(function.getLoc())) {
  builder_.graph().name = function.getName();
  builder_.graph().location = toLocation(function.getLoc());
  builder_.setLocation(builder_.graph().location);
}

void Device::locate(mlir::Location location) {
  const Location place = toLocation(location);
  builder_.setLocation(place.line == 0 ? builder_.graph().location : place);
}

std::string Device::begin(mlir::Location location, llvm::StringRef kind) {
  locate(location);
  return fmt::format("{}_{}_{}", builder_.graph().name, begun_++, kind.str());
}

ElementType Device::elementTypeOf(const Place& place) const {
  return placement().buffers().at(place.buffer).type.element;
}

void Device::requireRoom(const Place& place, mlir::Location location) const {
  const TensorType type{elementTypeOf(place), {place.size}};
  const uint64_t capacity = uint64_t{spec().tiles} * spec().tileBytes;
  if (type.bytes() <= capacity) return;
  throw DoesNotFit{{"out-of-memory",
                    Severity::Error,
                    fmt::format("{} needs {} bytes, and all {} tiles together have {}",
                                host_.contains(place.buffer) ? fmt::format("the buffer '{}'", place.buffer)
                                                             : "a tensor of this op",
                                type.bytes(), spec().tiles, capacity),
                    {toLocation(location)}}};
}

bool Device::isUnplaced(const Place& place) const {
  return !place.isUndefined && !placed_.contains(keyOf(place));
}

bool Device::hasOneReader(const Place& place) const {
  const auto readers = readers_.find(keyOf(place));
  return isUnplaced(place) && readers != readers_.end() && readers->second == 1;
}

uint32_t Device::hostVariableOf(const std::string& buffer) {
  if (!hostVariables_.contains(buffer))
    hostVariables_[buffer] = builder_.addHostVariable(buffer, host_.at(buffer).type);
  return hostVariables_.at(buffer);
}

ipu::Unplaced Device::contentsOf(const Place& place) {
  if (host_.contains(place.buffer)) return {place.buffer, elementTypeOf(place), hostVariableOf(place.buffer)};
  return {place.buffer, elementTypeOf(place),
          std::get<Buffer::Data>(placement().buffers().at(place.buffer).contents)};
}

void Device::layOut(const Place& place, Grid grid) {
  const pattern::Strided all{place.offset, {{place.size, 1}}};
  const uint32_t variable = builder_.addLoaded(contentsOf(place), std::span(&all, 1), grid.mapping());
  bind(place, {variable, std::move(grid)});
}

const Distributed& Device::of(const Place& place) {
  if (!placed_.contains(keyOf(place))) {
    Grid grid = builder_.spread(elementTypeOf(place), place.size);
    if (place.isUndefined) {
      bind(place, allocate(place.buffer, place, std::move(grid)));
    } else {
      layOut(place, std::move(grid));
    }
  }
  return placed_.at(keyOf(place));
}

Distributed Device::allocate(const std::string& name, const Place& place, Grid grid) {
  const uint32_t variable = builder_.addVariable(name, elementTypeOf(place), grid.mapping());
  return {variable, std::move(grid)};
}

void Device::keepOnly(ArrayRef<Place> places, int64_t unplacedBytes) {
  std::vector<uint32_t> variables;
  for (const Place& place : places) {
    if (const auto found = placed_.find(keyOf(place)); found != placed_.end()) {
      variables.push_back(found->second.variable);
    } else {
      unplacedBytes += place.size * bytesOf(place.element);
    }
  }
  builder_.keepOnly(variables, unplacedBytes);
}

uint32_t Device::addCodelet(mlir::OwningOpRef<mlir::func::FuncOp> function, const std::string& name,
                            ArrayRef<ipu::Direction> directions, bool isMulti) {
  ipu::Codelet codelet{.name = name, .isLibrary = false, .isMulti = isMulti};
  for (const auto [direction, field] : llvm::zip(directions, function->getArguments())) {
    // The workers share an output by words, which it must begin with.
    const int64_t alignment = direction == ipu::Direction::Input
                                  ? 0
                                  : std::max<int64_t>(ipu::kWordBytes, bytesOf(elementOf(field)));
    codelet.fields.push_back({direction,
                              {*compiler::elementTypeOf(elementOf(field)), {sizeOf(field)}},
                              static_cast<int32_t>(alignment)});
  }
  function->setName(name);
  function->setPrivate();
  functions_->push_back(function.release());
  return builder_.addCodelet(std::move(codelet));
}

void Device::copy(const Place& from, const Place& to, mlir::Location /*location*/) {
  if (to.size > 0) bind(to, of(from));
}

GraphModule Device::finish(ArrayRef<Place> results, mlir::Location location) {
  locate(location);
  ipu::Copy sends;
  for (const Place& place : results) {
    if (place.size == 0) continue;
    const View all = builder_.whole(of(place).variable);
    sends.pairs.push_back({all, builder_.run(hostVariableOf(place.buffer), place.offset, place.size)});
  }
  if (!sends.pairs.empty()) builder_.add(std::move(sends));
  const size_t others = descriptions_.size() - std::min(descriptions_.size(), kMostDescriptions);
  descriptions_.resize(descriptions_.size() - others);
  if (others > 0) descriptions_.push_back(fmt::format("and {} more", others));
  builder_.graph().placement = descriptions_.empty()
                                   ? "generated vertices"
                                   : fmt::format("products in {}", fmt::join(descriptions_, "; "));
  return {builder_.finish(), std::move(functions_)};
}

Value addField(mlir::func::FuncOp function, unsigned position, int64_t size, Type element) {
  const Value field = function.front().insertArgument(
      position, mlir::MemRefType::get({size}, storageOf(element)), function.getLoc());
  function.setType(mlir::FunctionType::get(function.getContext(), function.front().getArgumentTypes(), {}));
  return field;
}

}  // namespace tilegauge::compiler::vertices
