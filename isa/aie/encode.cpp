#include "isa/aie/encode.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/aie/limits.h"
#include "isa/aie/walk.h"
#include "isa/base/text.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::aie {
namespace {

using pattern::plus;
using pattern::times;

/// Of a runtime task, whose fourth dimension is its iteration.
constexpr size_t kTaskDimensions = 3;

bool isPadded(const Descriptor& descriptor) {
  return std::ranges::any_of(descriptor.padding,
                             [](const Padding& pad) { return pad.before != 0 || pad.after != 0; });
}

/// `d` counts from the innermost.
Padding paddingOf(const Descriptor& descriptor, size_t d) {
  return d < descriptor.padding.size() ? descriptor.padding.rbegin()[d] : Padding{};
}

/// Keeps the first violation, and goes on with values that nothing will use.
class Encoder {
 public:
  Encoder(const Descriptor& descriptor, const DmaSite& site)
      : descriptor_(descriptor), dimensions_(descriptor.access.dimensions), site_(site) {}

  std::variant<BufferDescriptor, Violation> encode() {
    checkShape();
    if (violation_) return *violation_;
    fields_.address = wordsOf("the offset", descriptor_.access.offset);
    if (!isOnlyALength()) {
      for (size_t d = 0; d < dimensions_.size(); ++d) encodeDimension(d);
    }
    fields_.length = wordsOf("the length", descriptor_.length);
    if (isLinear()) fields_.dimensions = {};
    if (descriptor_.iteration) encodeIteration(*descriptor_.iteration);
    encodeLocks();
    fields_.packet = descriptor_.packet;
    fields_.burstBytes = descriptor_.burstBytes;
    fields_.padValue = descriptor_.padValue;
    if (!violation_) violation_ = checkFields(fields_, site_);
    checkLength();
    if (violation_) return *violation_;
    return fields_;
  }

 private:
  template <typename... Arguments>
  void refuse(std::string_view rule, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!violation_) violation_ = {rule, fmt::format(format, std::forward<Arguments>(arguments)...)};
  }

  int64_t wordsOf(std::string_view field, int64_t elements) {
    const int64_t bits = times(elements, descriptor_.elementBits);
    if (bits % kWordBits != 0 && !pattern::isSaturated(bits)) {
      refuse(kAlignmentRule, "{} is {} x {} bits = {} bits where a DMA needs whole 32-bit words", field,
             elements, descriptor_.elementBits, bits);
    }
    return bits / kWordBits;
  }

  void checkShape() {
    const int32_t most = limitsOf(site_.kind).dimensions;
    if (dimensions_.size() > static_cast<size_t>(most)) {
      refuse(kDimensionsRule, "{} dimensions where one run of a {}'s descriptor has at most {}",
             dimensions_.size(), nameOf(site_.kind), most);
    }
    // That this channel cannot pad at all matters more than how the padding is written.
    if (!violation_ && isPadded(descriptor_))
      violation_ = checkFields({.dimensions = {{{.padBefore = 1}}}}, site_);
    const size_t padded = descriptor_.padding.size();
    if (padded > dimensions_.size() ||
        (padded != 0 && padded < dimensions_.size() && !descriptor_.mayBeLinear))
      refuse(kInvalidRule, "padding for {} where the pattern has {}", counted(padded, "dimension"),
             dimensions_.size());
    for (size_t d = 0; d < dimensions_.size(); ++d) {
      const int64_t size = dimensions_.rbegin()[d].size;
      if (size < 1) refuse(kRangeRule, "the size of dimension D{} is {} where at least 1 is needed", d, size);
    }
  }

  void encodeDimension(size_t d) {
    constexpr std::array<std::string_view, 4> kStrides = {
        "the innermost stride", "the stride of dimension D1", "the stride of dimension D2",
        "the stride of dimension D3"};
    const auto [size, stride] = dimensions_.rbegin()[d];
    const Padding padding = paddingOf(descriptor_, d);
    BufferDescriptor::Dimension& field = fields_.dimensions[d];
    if (d == 0) {
      if (descriptor_.elementBits != kWordBits && size > 1 && stride > 1) {
        refuse(kAlignmentRule,
               "the innermost stride is {} where elements of {} bits need 1: a DMA steps by 32-bit words",
               stride, descriptor_.elementBits);
      }
      field = {.wrap = wordsOf("the innermost size", size),
               .step = size > 1 ? stride : 1,
               .padBefore = wordsOf("the innermost padding at the start", padding.before),
               .padAfter = wordsOf("the innermost padding at the end", padding.after)};
      return;
    }
    field = {.wrap = size, .padBefore = padding.before, .padAfter = padding.after};
    const bool hasNoWrap = d + 1 == static_cast<size_t>(limitsOf(site_.kind).dimensions);
    if (hasNoWrap) field.wrap = 0;
    // A stride that is never taken has no range, but mlir-aie refuses it in a sequence if it splits a word.
    if (size > 1 || (hasNoWrap && !descriptor_.mayBeLinear && descriptor_.length > paddedCount())) {
      field.step = wordsOf(kStrides[d], stride);
    } else if (descriptor_.mayBeLinear) {
      wordsOf(kStrides[d], stride);
    }
  }

  int64_t paddedCount() const {
    int64_t count = 1;
    for (size_t d = 0; d < dimensions_.size(); ++d) {
      const Padding padding = paddingOf(descriptor_, d);
      count = times(count, plus(dimensions_.rbegin()[d].size, plus(padding.before, padding.after)));
    }
    return count;
  }

  /// Sizes and strides that are all 1 say nothing, even of elements that are smaller than a word.
  bool isOnlyALength() const {
    return !descriptor_.mayBeLinear && !isPadded(descriptor_) &&
           std::ranges::count(dimensions_, pattern::Dimension{1, 1}) == std::ssize(dimensions_);
  }

  bool isLinear() const {
    return (descriptor_.mayBeLinear || site_.kind == TileKind::Shim) && !isPadded(descriptor_) &&
           descriptor_.length <= descriptor_.access.count() && pattern::isContiguous(descriptor_.access);
  }

  void encodeIteration(const pattern::Dimension& iteration) {
    const int64_t step = wordsOf("the iteration's stride", iteration.stride);
    const bool isOnlyARepeat = descriptor_.mayBeLinear && step == 0 && iteration.size >= 1;
    if (isOnlyARepeat) return;
    fields_.iterationWrap = iteration.size;
    fields_.iterationStep = iteration.size == 1 ? 1 : step;
    fields_.iterationCurrent = descriptor_.iterationCurrent;
  }

  void encodeLocks() {
    if (const auto& acquire = descriptor_.acquire) {
      if (acquire->value < 0 || acquire->value > kMaxLockValue) {
        refuse(kRangeRule, "the value to acquire is {} where a lock holds 0 to {}", acquire->value,
               kMaxLockValue);
        return;
      }
      const bool subtracts = acquire->action == LockAction::AcquireGreaterEqual;
      fields_.acquire = {.value = subtracts ? -acquire->value : acquire->value};
    }
    if (descriptor_.release) fields_.release = {.value = descriptor_.release->value};
  }

  /// A static descriptor may stop short of its pattern, or go on past it as the hardware's counters do.
  void checkLength() {
    const int64_t length = descriptor_.length;
    if (descriptor_.mayBeLinear && length == 0)
      refuse(kRangeRule, "the length is 0 where a task moves at least one 32-bit word");
    if (dimensions_.empty()) return;
    const int64_t stated = paddedCount();
    if (descriptor_.mayBeLinear ? length == stated : length >= stated || !isPadded(descriptor_)) return;
    refuse(kRangeRule, "the length is {} elements where the sizes{} make {}{}", length,
           isPadded(descriptor_) ? " and the padding" : "", stated,
           descriptor_.iteration ? "; the iteration, a task's fourth dimension, is no part of it" : "");
  }

  const Descriptor& descriptor_;
  const std::vector<pattern::Dimension>& dimensions_;
  DmaSite site_;
  BufferDescriptor fields_;
  std::optional<Violation> violation_;
};

/// In the four dimensions that a sequence's ops take.
std::string suggestionForTask(const Descriptor& descriptor, const DmaSite& site, int64_t runs) {
  pattern::Strided whole = descriptor.access;
  const pattern::Dimension iteration = descriptor.iteration.value_or(pattern::Dimension{runs, 0});
  std::optional<TaskPattern> task;
  if (iteration.size == runs) {
    whole.dimensions.insert(whole.dimensions.begin(), iteration);
    task = legalTask(whole, descriptor.elementBits, site.kind);
  }
  if (!task || task->access.dimensions.size() > kTaskDimensions) return "";
  std::vector<pattern::Dimension>& dimensions = task->access.dimensions;
  dimensions.insert(dimensions.begin(), kTaskDimensions - dimensions.size(), {1, 0});
  dimensions.insert(dimensions.begin(), task->outer);
  return fmt::format(
      "{}{} visit the same addresses", sizesAndStrides(dimensions),
      task->outer.size == runs ? "" : fmt::format(", in {} runs of the task,", task->outer.size));
}

}  // namespace

std::variant<BufferDescriptor, Violation> encode(const Descriptor& descriptor, const DmaSite& site) {
  return Encoder(descriptor, site).encode();
}

std::optional<Violation> checkBounds(const Descriptor& descriptor, const BufferDescriptor& fields,
                                     int64_t runs, std::string_view bufferName, int64_t bufferBytes) {
  const int64_t bits = descriptor.elementBits;
  const int64_t elements = times(bufferBytes, 8) / bits;
  const int64_t iteration = std::min(plus(fields.iterationCurrent, runs), fields.iterationWrap) - 1;
  const WordRange span = Walk(fields, iteration).span();
  if (span.begin == span.end) return std::nullopt;
  int64_t farthest = (times(plus(fields.address, span.end), kWordBits) - 1) / bits;
  if (const auto extent = pattern::extentOf(descriptor.access))
    farthest = std::max(farthest, extent->highest);
  if (descriptor.access.offset < 0) farthest = descriptor.access.offset;
  if (farthest >= 0 && farthest < elements) return std::nullopt;
  return Violation{kBoundsRule, fmt::format("the transfer reaches element {} of {}, which has {}", farthest,
                                            bufferName, elements)};
}

std::string suggestionFor(const Descriptor& descriptor, const DmaSite& site, int64_t runs) {
  Descriptor plain = descriptor;
  if (plain.access.dimensions.empty()) plain.access.dimensions = {{plain.length, 1}};
  if (isPadded(plain) || plain.length != plain.access.count()) return "";
  // The pattern may not be what is wrong.
  Descriptor patternAlone{.elementBits = plain.elementBits,
                          .access = descriptor.access,
                          .length = plain.length,
                          .mayBeLinear = plain.mayBeLinear};
  if (plain.mayBeLinear) patternAlone.iteration = plain.iteration;
  if (std::holds_alternative<BufferDescriptor>(encode(patternAlone, site))) return "";

  if (plain.mayBeLinear) return suggestionForTask(plain, site, runs);
  const auto legal = legalPattern(plain.access, plain.elementBits, site.kind);
  if (!legal) return "";
  if (pattern::isContiguous(*legal)) return "the length alone, with no dimensions, visits the same addresses";
  return sizesAndStrides(legal->dimensions) + " visit the same addresses";
}

}  // namespace tilegauge::aie
