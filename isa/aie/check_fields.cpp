#include <fmt/format.h>

#include <bit>

#include "isa/aie/encode.h"
#include "isa/aie/limits.h"

namespace tilegauge::aie {
namespace {

constexpr int64_t kMinBurstBytes = 64;

/// Keeps the first violation. Names are only spelled out for that one.
class FieldChecker {
 public:
  explicit FieldChecker(const DmaSite& site) : site_(site), limits_(limitsOf(site.kind)) {}

  std::optional<Violation> check(const BufferDescriptor& fields) {
    for (size_t d = 0; d < fields.dimensions.size(); ++d) checkDimension(fields.dimensions[d], d);
    within("the length", fields.length, 0, limits_.maxLength, " words");
    within("the iteration's size (wrap)", fields.iterationWrap, 1, kMaxIterationWrap);
    within("the iteration's stride (step)", fields.iterationStep, 1, limits_.maxStep, " words");
    if (!violation_) within("the current iteration", fields.iterationCurrent, 0, fields.iterationWrap - 1);
    if (fields.packet) {
      within("the packet id", fields.packet->id, 0, kMaxPacketId);
      within("the packet type", fields.packet->type, 0, kMaxPacketType);
    }
    if (fields.acquire)
      within("the value to acquire", fields.acquire->value, -kMaxLockValue - 1, kMaxLockValue);
    if (fields.release)
      within("the value to release", fields.release->value, -kMaxLockValue - 1, kMaxLockValue);
    checkBurst(fields.burstBytes);
    return std::move(violation_);
  }

 private:
  template <typename... Arguments>
  void refuse(std::string_view rule, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!violation_) violation_ = {rule, fmt::format(format, std::forward<Arguments>(arguments)...)};
  }

  void within(std::string_view field, int64_t value, int64_t least, int64_t most, std::string_view unit = "",
              std::string_view of = "") {
    if (value >= least && value <= most) return;
    refuse(kRangeRule, "{}{} is {}{} where a {} allows {} to {}", field, of, value, unit, nameOf(site_.kind),
           least, most);
  }

  void checkDimension(const BufferDescriptor::Dimension& dimension, size_t d) {
    constexpr std::array<std::string_view, 4> kOf = {" of D0, the innermost dimension,", " of dimension D1",
                                                     " of dimension D2", " of dimension D3"};
    const auto rank = static_cast<size_t>(limits_.dimensions);
    const std::string_view unit = d == 0 ? " words" : "";
    if (d >= rank && dimension != BufferDescriptor::Dimension{})
      refuse(kDimensionsRule, "D{} is set where a {} has {} dimensions", d, nameOf(site_.kind), rank);
    if (d + 1 == rank && dimension.wrap != 0) {
      refuse(kDimensionsRule,
             "the size (wrap) of D{} is {} where a {} has no such field: the length ends its outermost "
             "dimension",
             d, dimension.wrap, nameOf(site_.kind));
    }
    within("the size (wrap)", dimension.wrap, 0, limits_.maxWrap, unit, kOf[d]);
    if (dimension.step == 0) {
      refuse(kRangeRule,
             "the stride (step){} is 0 where a {} allows 1 to {} words: only the task's repeat count, which "
             "is outermost, can visit an address again",
             kOf[d], nameOf(site_.kind), limits_.maxStep);
    }
    within("the stride (step)", dimension.step, 1, limits_.maxStep, " words", kOf[d]);
    if (dimension.padBefore == 0 && dimension.padAfter == 0) return;
    if (site_.kind != TileKind::Memory || site_.direction != Direction::MM2S) {
      refuse(kRangeRule, "padding on {} where only an MM2S channel of a memory tile can pad",
             site_.kind == TileKind::Memory ? "an S2MM channel" : fmt::format("a {}", nameOf(site_.kind)));
    }
    within("the padding at the start", dimension.padBefore, 0, limits_.maxPadding[d], unit, kOf[d]);
    within("the padding at the end", dimension.padAfter, 0, limits_.maxPadding[d], unit, kOf[d]);
  }

  void checkBurst(int64_t bytes) {
    if (bytes == 0) return;
    if (site_.kind != TileKind::Shim) {
      refuse(kRangeRule, "a burst length of {} bytes on a {}, where only a shim tile has one", bytes,
             nameOf(site_.kind));
    } else if (bytes < kMinBurstBytes || bytes > site_.maxBurstBytes ||
               !std::has_single_bit(static_cast<uint64_t>(bytes))) {
      refuse(kRangeRule, "the burst length is {} bytes where a power of two from {} to {} is needed", bytes,
             kMinBurstBytes, site_.maxBurstBytes);
    }
  }

  DmaSite site_;
  DescriptorLimits limits_;
  std::optional<Violation> violation_;
};

}  // namespace

std::optional<Violation> checkFields(const BufferDescriptor& fields, const DmaSite& site) {
  return FieldChecker(site).check(fields);
}

}  // namespace tilegauge::aie
