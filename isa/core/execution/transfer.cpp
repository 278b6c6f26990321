// The handlers of loads, stores, fills and copies.

#include <bit>

#include "isa/core/execution/execution.h"

namespace tilegauge::core {
namespace {

/// Moves elements as wide as the signed T between memory and registers.
template <typename T>
struct Elements {
  using Bits = std::make_unsigned_t<T>;

  static void load(const Memory& memory, int64_t at, uint64_t& value, uint64_t& mark) {
    T element;
    Bits marks;
    std::memcpy(&element, memory.bytes + at, sizeof(T));
    std::memcpy(&marks, memory.undefined + at, sizeof(T));
    value = int64_t{element};
    mark = marks;
  }

  static void store(const Memory& memory, int64_t at, uint64_t value, uint64_t mark) {
    const auto element = static_cast<Bits>(value);
    const auto marks = static_cast<Bits>(mark);
    std::memcpy(memory.bytes + at, &element, sizeof(T));
    std::memcpy(memory.undefined + at, &marks, sizeof(T));
  }

  /// Calls `visit` with each address of a row and its place in it. The usual stride gets a loop of its own,
  /// which is vectorised.
  template <typename Visit>
  static void along(int64_t at, Run run, const Visit& visit) {
    if (run.first == sizeof(T)) {
      for (int64_t i = 0; i < run.count; ++i) visit(at + i * sizeof(T), i);
    } else {
      for (int64_t i = 0; i < run.count; ++i) visit(at + i * run.first, i);
    }
  }

  /// Calls `visit` with the memory, the address and the number of each lane that takes part. Returns false if
  /// the access is not made, or its memory has no bytes.
  template <typename Visit>
  static bool forEachLane(Site& site, Execution& execution, const Visit& visit) {
    if (site.access.mask || site.access.offsets) {
      const Memory* memory = site.locateLanes(execution, execution.addresses);
      if (memory == nullptr || memory->bytes == nullptr) return false;
      for (size_t lane = 0; lane < execution.addresses.size(); ++lane) {
        if (execution.addresses[lane] != Site::kMaskedOff) visit(*memory, execution.addresses[lane], lane);
      }
      return true;
    }
    const auto place = site.locate(execution);
    if (!place || place->memory->bytes == nullptr) return false;
    walk(site.laneRuns(), place->at, 0, [&](int64_t start, int64_t lane, Run run) {
      const Memory memory = *place->memory;
      along(start, run, [=](int64_t at, int64_t i) { visit(memory, at, lane + i); });
    });
    return true;
  }
};

template <typename T>
const Step* load(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const Value result = step->instruction->result;
  uint64_t* to = values + result.first;
  uint64_t* toMarks = marks + result.first;
  if (step->instruction->operands[0]) {
    std::copy_n(values + step->a, result.lanes, to);
    std::copy_n(marks + step->a, result.lanes, toMarks);
  }
  const auto visit = [=](const Memory& memory, int64_t at, int64_t lane) {
    Elements<T>::load(memory, at, to[lane], toMarks[lane]);
  };
  if (!Elements<T>::forEachLane(*static_cast<Site*>(step->state), execution, visit)) {
    if (execution.hasFailed()) return step;
    std::fill_n(toMarks, result.lanes, kComputedLane);
  }
  if (result.type.bits != 8 * sizeof(T)) {
    for (size_t lane = 0; lane < result.lanes; ++lane) to[lane] = result.type.wrap(to[lane]);
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <typename T, bool kIsFill>
const Step* store(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  Site& site = *static_cast<Site*>(step->state);
  const uint64_t* from = values + step->a;
  const uint64_t* fromMarks = marks + step->a;
  const auto visit = [=, type = site.access.element, value = *from, mark = *fromMarks](
                         const Memory& memory, int64_t at, int64_t lane) {
    Elements<T>::store(memory, at, type.mask(kIsFill ? value : from[lane]), kIsFill ? mark : fromMarks[lane]);
  };
  if (!Elements<T>::forEachLane(site, execution, visit)) site.forgetContents(execution);
  if (execution.hasFailed()) return step;
  TILEGAUGE_CONTINUE_AT(step + 1);
}

/// Consecutive elements of the memory that the site's trail is open on.
template <typename T, bool kIsStore>
[[gnu::always_inline]] inline void moveDirectly(const Step& step, Site& site, uint64_t at, size_t lanes,
                                                uint64_t* values, uint64_t* marks) {
  const Register first = kIsStore ? step.a : step.result;
  const Memory memory{site.bytes + at, site.undefined + at};
  site.trail.touch(at, lanes * sizeof(T));
#pragma clang loop unroll(disable) interleave(disable)
  for (size_t lane = 0; lane < lanes; ++lane) {
    if constexpr (kIsStore) {
      Elements<T>::store(memory, lane * sizeof(T), values[first + lane], marks[first + lane]);
    } else {
      Elements<T>::load(memory, lane * sizeof(T), values[first + lane], marks[first + lane]);
    }
  }
}

/// The quick way for consecutive elements of a view whose shape is constant. It leaves all that is unusual to
/// the handlers above.
template <typename T, bool kIsStore, bool kIsScalar, size_t kRank>
const Step* direct(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  Site& site = *static_cast<Site*>(step->state);
  uint64_t at = values[step->c];
  bool isUsual = (marks[step->b] | marks[step->c]) == 0 && values[step->b] == site.trail.memory;
  for (const Site::Term& term : std::span(site.terms).template first<kRank>()) {
    isUsual = isUsual && marks[term.index] == 0 && values[term.index] < term.end;
    at += values[term.index] * term.bytes;
  }
  if (!isUsual || at >= site.limit) [[unlikely]] {
    constexpr Handler kGeneral = kIsStore ? store<T, false> : load<T>;
    [[clang::musttail]] return kGeneral(step, values, marks, execution);
  }
  moveDirectly<T, kIsStore>(*step, site, at, kIsScalar ? 1 : site.lanes, values, marks);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

/// The same for one element of a view whose sizes and strides are in registers.
template <typename T, bool kIsStore>
const Step* dynamic(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  // Below this, nothing overflows.
  constexpr uint64_t kLarge = uint64_t{1} << 26;
  Site& site = *static_cast<Site*>(step->state);
  uint64_t at = values[step->c];
  uint64_t unusual = marks[step->b] | marks[step->c] | (values[step->b] ^ site.trail.memory);
#pragma clang loop unroll(disable) vectorize(disable)
  for (const auto& [index, size, stride] : site.access.dimensions) {
    unusual |= marks[index] | marks[size] | marks[stride] | (values[size] | values[stride]) / kLarge |
               uint64_t{values[index] >= values[size]};
    at += values[index] * values[stride] * sizeof(T);
  }
  if (unusual != 0 || at >= site.limit) [[unlikely]] {
    constexpr Handler kGeneral = kIsStore ? store<T, false> : load<T>;
    [[clang::musttail]] return kGeneral(step, values, marks, execution);
  }
  moveDirectly<T, kIsStore>(*step, site, at, 1, values, marks);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <typename T, bool kIsStore>
Handler accessHandlerOf(Site& site, const Execution& execution) {
  if (!site.makeDirect(execution)) {
    const Access& access = site.access;
    if (site.lanes == 1 && !access.mask && !access.offsets && access.element.bits == 8 * sizeof(T))
      return dynamic<T, kIsStore>;
    return kIsStore ? store<T, false> : load<T>;
  }
  const size_t rank = site.access.dimensions.size();
  if (site.lanes > 1)
    return rank <= 1 ? direct<T, kIsStore, false, 1> : direct<T, kIsStore, false, Site::kTerms>;
  if (rank <= 2) return rank <= 1 ? direct<T, kIsStore, true, 1> : direct<T, kIsStore, true, 2>;
  return rank <= 4 ? direct<T, kIsStore, true, 4> : direct<T, kIsStore, true, Site::kTerms>;
}

template <typename T>
void copyElements(Site& source, Site& target, Execution& execution) {
  const auto from = source.locate(execution);
  const auto to = target.locate(execution);
  if (!to) return target.forgetContents(execution);
  const Memory written = *to->memory;
  if (execution.hasFailed() || written.bytes == nullptr) return;
  const bool isKnown = from && from->memory->bytes != nullptr;
  std::vector<Run> runs(target.strides().size());
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i] = {target.access.axes[i].count, target.strides()[i], isKnown ? source.strides()[i] : 0};
  }
  walk(merged(runs), to->at, isKnown ? from->at : 0, [&](int64_t start, int64_t sourceStart, Run run) {
    if (isKnown && run.first == sizeof(T) && run.second == sizeof(T)) {
      std::memmove(written.bytes + start, from->memory->bytes + sourceStart, run.count * sizeof(T));
      std::memmove(written.undefined + start, from->memory->undefined + sourceStart, run.count * sizeof(T));
      return;
    }
    for (int64_t i = 0; i < run.count; ++i) {
      uint64_t value = 0;
      uint64_t mark = kComputedLane;
      if (isKnown) Elements<T>::load(*from->memory, sourceStart + i * run.second, value, mark);
      Elements<T>::store(written, start + i * run.first, value, mark);
    }
  });
}

template <typename T>
const Step* copy(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  auto* sites = static_cast<Site*>(step->state);
  copyElements<T>(sites[0], sites[1], execution);
  if (execution.hasFailed()) return step;
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <typename T>
Handler handlerOf(Opcode opcode, Site& site, const Execution& execution) {
  if (opcode == Opcode::Load) return accessHandlerOf<T, false>(site, execution);
  if (opcode == Opcode::Store) return accessHandlerOf<T, true>(site, execution);
  return opcode == Opcode::Fill ? store<T, true> : copy<T>;
}

}  // namespace

void decodeTransfer(Step& step, const Execution& execution) {
  constexpr std::array kByWidth{handlerOf<int8_t>, handlerOf<int16_t>, handlerOf<int32_t>,
                                handlerOf<int64_t>};
  Site& site = *static_cast<Site*>(step.state);
  step.b = site.access.memory;
  step.c = site.access.offset;
  step.run =
      kByWidth[std::countr_zero(site.access.element.bytes())](step.instruction->opcode, site, execution);
}

}  // namespace tilegauge::core
