#pragma once

#include <memory>
#include <utility>

#include "isa/core/builder.h"
#include "tests/models/ipu/rig.h"

namespace tilegauge::ipu {

inline constexpr int64_t kSummed = 8;

/// Adds a function to the graph. It adds the elements of its input to its output's, round and round for as
/// many trips as its first state says. Then it takes the element that its second state names as an index, and
/// clears the output there.
inline uint32_t addSummer(Rig& rig) {
  using core::Operation;
  core::Builder b;
  const core::Value x = b.addMemory("x");
  const core::Value y = b.addMemory("y");
  const core::Value scalars = b.addMemory("scalars");
  const auto at = [&](core::Value memory, core::Type type, core::Value index, int64_t size) -> core::Access {
    return {.element = type,
            .memory = memory.first,
            .offset = b.constant(0).first,
            .dimensions = {{index.first, b.constant(size).first, b.constant(1).first}}};
  };
  const core::Type word = core::Type::integer(32);
  b.setLocation({"summer.mlir", 1});
  const core::Value trips = b.load(at(scalars, core::kIndex, b.constant(1), 3));
  b.loop(b.constant(0), trips, b.constant(1), [&](core::Value trip) {
    b.setLocation({"summer.mlir", 2});
    const core::Value i = b.compute(Operation::RemU, trip, b.constant(kSummed));
    const core::Value addend = b.load(at(x, word, i, kSummed));
    b.setLocation({"summer.mlir", 3});
    b.store(at(y, word, i, kSummed), b.compute(Operation::Add, addend, b.load(at(y, word, i, kSummed))));
  });
  b.setLocation({"summer.mlir", 4});
  const core::Value chosen =
      b.load(at(x, word, b.load(at(scalars, core::kIndex, b.constant(2), 3)), kSummed));
  const core::Value index = b.convert(Operation::Resize, chosen, core::kIndex);
  b.store(at(y, word, b.compute(Operation::RemU, index, b.constant(kSummed)), kSummed), b.constant(0, word));
  const TensorType type = {ElementType::I32, {kSummed}};
  rig.graph.codelets.push_back({.name = "summer",
                                .isLibrary = false,
                                .fields = {{Direction::Input, type}, {Direction::InOut, type}},
                                .program = std::make_shared<core::Program>(std::move(b).finish()),
                                .location = {"summer.mlir", 9}});
  return rig.graph.codelets.size() - 1;
}

/// A variable with `elements` on each of the first `tiles`.
inline uint32_t spreadOver(Rig& rig, Tile tiles, int64_t elements, ElementType type = ElementType::I32) {
  std::vector<Interval> mapping;
  mapping.reserve(tiles);
  for (Tile tile = 0; tile < tiles; ++tile) mapping.push_back({tile, tile * elements, (tile + 1) * elements});
  return rig.variable(std::move(mapping), type);
}

inline View shardOf(uint32_t variable, Tile tile, int64_t elements = kSummed) {
  return Rig::slice(variable, tile * elements, (tile + 1) * elements);
}

}  // namespace tilegauge::ipu
