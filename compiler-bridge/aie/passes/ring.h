#pragma once

#include <cstdint>
#include <vector>

#include "isa/aie/tile.h"
#include "isa/pattern/strided.h"

// The exact rule for circular copies. One is a static ring of descriptors, and a descriptor cannot hold a
// stride of 0. So every dimension up to the last such stride is unrolled into descriptors of their own. Those
// dimensions are free while the tile has descriptors; the others must fit one.
namespace tilegauge::amdaie {

/// One side of a circular copy, for one buffer of its fifo.
struct Ring {
  /// Where each descriptor starts, in order. It has no dimensions if one descriptor is enough.
  pattern::Strided starts;
  /// What each descriptor visits from its start. Its offset is 0.
  pattern::Strided each;
};

/// How often the pattern visits its object: the product of the sizes whose stride is 0.
int64_t repetitionsOf(const pattern::Strided& access);

/// The product of the sizes of the outermost dimensions whose stride is 0.
int64_t leadingRepetitionsOf(const pattern::Strided& access);

/// The ring repeats anyway, so `common` repetitions are first divided out of the outermost zero strides. It
/// must divide `leadingRepetitionsOf(access)`.
Ring ringOf(const pattern::Strided& access, int64_t common);

/// How many descriptors the ring of one channel may have.
int64_t ringCapacityOf(aie::TileKind kind);

/// Whether a tile can hold the ring once for each of `depth` buffers. `aie::legalPattern` then gives each
/// descriptor's dimensions.
bool fits(const Ring& ring, int64_t elementBits, aie::TileKind kind, int64_t depth);

}  // namespace tilegauge::amdaie
