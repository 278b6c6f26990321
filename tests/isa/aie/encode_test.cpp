#include "isa/aie/encode.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "isa/aie/limits.h"
#include "isa/aie/registers.h"
#include "isa/aie/walk.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::aie {
namespace {

using enum TileKind;
using pattern::Dimension;
using pattern::Strided;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr int64_t kPad = -1;

int64_t pick(int64_t least, int64_t most) {
  return *rc::gen::resize(100, rc::gen::inRange<int64_t>(least, most + 1));
}

Descriptor written(std::vector<Dimension> dimensions, int64_t elementBits = 32, bool isRuntime = false) {
  const Strided access{0, std::move(dimensions)};
  return {.elementBits = elementBits, .access = access, .length = access.count(), .mayBeLinear = isRuntime};
}

/// "rule: message", or empty.
std::string refusalOf(const Descriptor& descriptor, const DmaSite& site) {
  const auto encoded = encode(descriptor, site);
  const auto* violation = std::get_if<Violation>(&encoded);
  return violation == nullptr ? "" : std::string(violation->rule) + ": " + violation->message;
}

/// The words of one run, taken a few at a time.
std::vector<int64_t> wordsOf(const BufferDescriptor& fields, int64_t iteration, int64_t atATime) {
  std::vector<int64_t> words;
  for (Walk walk(fields, iteration); walk.remaining() > 0;) {
    walk.advanceByRows(
        std::min(atATime, walk.remaining()),
        [&](int64_t first, int64_t count, int64_t rows, int64_t step) {
          for (int64_t i = 0; i < rows * count; ++i)
            words.push_back(fields.address + first + i / count * step + i % count);
        },
        [&](int64_t count) { words.insert(words.end(), count, kPad); });
  }
  return words;
}

/// Splits each address into `parts` of a smaller unit.
std::vector<int64_t> refine(const std::vector<int64_t>& addresses, int64_t parts) {
  std::vector<int64_t> fine;
  for (const int64_t address : addresses) {
    for (int64_t i = 0; i < parts; ++i) fine.push_back(address == kPad ? kPad : address * parts + i);
  }
  return fine;
}

/// The elements of a padded pattern, by plain nested loops.
void visit(const Descriptor& descriptor, size_t d, int64_t at, bool isPad, std::vector<int64_t>& elements) {
  if (d == descriptor.access.dimensions.size()) {
    elements.push_back(isPad ? kPad : at);
    return;
  }
  const auto [size, stride] = descriptor.access.dimensions[d];
  const Padding padding = descriptor.padding.empty() ? Padding{} : descriptor.padding[d];
  for (int64_t i = -padding.before; i < size + padding.after; ++i)
    visit(descriptor, d + 1, at + i * stride, isPad || i < 0 || i >= size, elements);
}

Descriptor anyLegal(TileKind kind) {
  Descriptor descriptor{.elementBits = *rc::gen::element(4, 8, 16, 32, 64), .mayBeLinear = pick(0, 1) == 1};
  const int64_t unit = std::max<int64_t>(1, kWordBits / descriptor.elementBits);
  const bool isPadded = kind == Memory && pick(0, 1) == 1;
  std::vector<Dimension>& dimensions = descriptor.access.dimensions;
  descriptor.access.offset = unit * pick(0, 100);
  descriptor.length = 1;
  for (int64_t d = 0, rank = pick(1, limitsOf(kind).dimensions); d < rank; ++d) {
    Dimension dimension{pick(1, 5), unit * pick(1, 4000)};
    if (d == 0) dimension = {unit * dimension.size, descriptor.elementBits == kWordBits ? pick(1, 2) : 1};
    if (d > 0 && pick(0, 2) == 0 && dimensions[0].stride < 500)
      dimension.stride = dimensions[0].size * dimensions[0].stride;
    const int64_t scale = !isPadded || d == 3 ? 0 : d == 0 ? unit : 1;
    const Padding padding{scale * pick(0, 2), scale * pick(0, 2)};
    dimensions.insert(dimensions.begin(), dimension);
    descriptor.padding.insert(descriptor.padding.begin(), padding);
    descriptor.length *= padding.before + dimension.size + padding.after;
  }
  descriptor.iteration = {pick(1, kMaxIterationWrap), unit * pick(1, 4000)};
  return descriptor;
}

RC_GTEST_PROP(AnyDescriptor, VisitsItsPatternAfterPassingThroughTheRegisters, ()) {
  const TileKind kind = *rc::gen::element(Shim, Memory, Core);
  const Descriptor descriptor = anyLegal(kind);
  RC_ASSERT(refusalOf(descriptor, {kind}) == "");
  const BufferDescriptor fields =
      fromWords(toWords(std::get<BufferDescriptor>(encode(descriptor, {kind})), kind), kind);

  const int64_t run = pick(0, descriptor.iteration->size - 1);
  std::vector<int64_t> elements;
  visit(descriptor, 0, descriptor.access.offset + run * descriptor.iteration->stride, false, elements);
  RC_ASSERT(refine(wordsOf(fields, run, pick(1, 40)), kWordBits / 4) ==
            refine(elements, descriptor.elementBits / 4));
}

RC_GTEST_PROP(AnyDescriptor, KnowsItsSpanAtAnyLength, ()) {
  auto fields = std::get<BufferDescriptor>(encode(anyLegal(Memory), {Memory}));
  fields.address = 0;
  fields.length = pick(0, 2 * fields.length);
  std::vector<int64_t> words = wordsOf(fields, 1, 1000);
  RC_ASSERT(std::ssize(words) == fields.length);
  std::erase(words, kPad);
  const WordRange span = Walk(fields, 1).span();
  RC_ASSERT(span.begin == (words.empty() ? span.end : std::ranges::min(words)));
  RC_ASSERT(span.end == (words.empty() ? span.begin : std::ranges::max(words) + 1));
}

Strided anyPattern() {
  Strided access{4 * pick(0, 10)};
  for (int64_t rank = pick(1, 4); rank > 0; --rank) {
    const int64_t size = *rc::gen::element(1, 2, 4, 12, 64, 255, 256, 257, 1024, 2000);
    const int64_t stride = *rc::gen::element(0, 1, 1, 1, 2, 4, 64, 256, 1024, 4096, 10000);
    access.dimensions.insert(access.dimensions.begin(),
                             {size, access.dimensions.empty() && stride > 4 ? 1 : stride});
  }
  return access;
}

RC_GTEST_PROP(AnyPattern, IsRewrittenOnlyToWhatIsLegalAndTheSame, ()) {
  for (int i = 0; i < 20; ++i) {
    const TileKind kind = *rc::gen::element(Shim, Memory, Core);
    const int64_t bits = *rc::gen::element(8, 16, 32, 64);
    const Strided access = anyPattern();
    const auto legal = legalPattern(access, bits, kind);
    RC_ASSERT(legal || !fitsDescriptor(access, bits, kind));
    if (legal) RC_ASSERT(fitsDescriptor(*legal, bits, kind) && pattern::sameAddresses(*legal, access));

    const auto task = legalTask(access, bits, kind);
    RC_ASSERT(task || !legal);
    if (!task) continue;
    Descriptor descriptor = written(task->access.dimensions, bits, true);
    descriptor.iteration = task->outer;
    RC_ASSERT(refusalOf(descriptor, {kind}) == "");
    RC_ASSERT(task->outer.size <= kMaxRuns);
    Strided whole = task->access;
    whole.dimensions.insert(whole.dimensions.begin(), task->outer);
    RC_ASSERT(pattern::sameAddresses(whole, access));
  }
}

TEST(Encode, EachTileHasItsOwnLimits) {
  struct Row {
    TileKind kind;
    int64_t wrap;
    int64_t step;
    int64_t length;
  };
  for (const auto [kind, wrap, step, length] :
       {Row{Shim, 1023, 1048576, 4294967295}, Row{Memory, 1023, 131072, 131071},
        Row{Core, 255, 8192, 16383}}) {
    SCOPED_TRACE(nameOf(kind));
    for (const int64_t past : {0, 1}) {
      const auto matches = testing::Conditional(past == 0, testing::IsEmpty(), StartsWith("aie.dma-range"));
      EXPECT_THAT(refusalOf(written({{wrap + past, 2}}), {kind}), matches);
      EXPECT_THAT(refusalOf(written({{wrap + past, 4}, {2, 1}}), {kind}), matches);
      EXPECT_THAT(refusalOf(written({{2, step + past}, {2, 1}}), {kind}), matches);
      EXPECT_THAT(refusalOf({.length = length + past}, {kind}), matches);
      EXPECT_THAT(refusalOf({.length = 1, .iteration = Dimension{64 + past, 1}}, {kind}), matches);
      EXPECT_THAT(refusalOf({.length = 1, .iteration = Dimension{2, step + past}}, {kind}), matches);
    }
  }
}

TEST(Encode, OnlyTheOutermostDimensionOfTheHardwareHasNoWrap) {
  EXPECT_EQ(refusalOf(written({{2000, 8}, {1, 1}, {4, 1}}), {Shim}), "");
  EXPECT_EQ(refusalOf(written({{2000, 8}, {1, 1}, {4, 1}}), {Memory}),
            "aie.dma-range: the size (wrap) of dimension D2 is 2000 where a memory tile allows 0 to 1023");
  EXPECT_THAT(refusalOf(written({{1, 1}, {1, 1}, {1, 1}, {1, 1}}), {Core}), StartsWith("aie.dma-dimensions"));
}

TEST(Encode, TheLengthCarriesTheOutermostDimensionPastItsSize) {
  Descriptor longer = written({{1, 100}, {2, 10}, {2, 1}});
  longer.length = 6;
  EXPECT_THAT(wordsOf(std::get<BufferDescriptor>(encode(longer, {Core})), 0, 6),
              testing::ElementsAre(0, 1, 10, 11, 100, 101));
  EXPECT_EQ(refusalOf({.elementBits = 16, .access = {0, {{1, 1}, {1, 1}}}, .length = 2}, {Core}), "");
}

TEST(Encode, CountsWordsAndNotElements) {
  EXPECT_EQ(refusalOf(written({{2, 2000}, {1020, 1}}, 8), {Core}), "");
  EXPECT_THAT(refusalOf(written({{2, 2000}, {128, 1}}, 64), {Core}), HasSubstr("is 256 words"));
  for (const Descriptor& split :
       {written({{2, 8}, {3, 1}}, 16), written({{2, 3}, {2, 1}}, 16), written({{4, 4}}, 8),
        written({{4, 2}}, 64), Descriptor{.elementBits = 8, .access = {2}, .length = 4}}) {
    EXPECT_THAT(refusalOf(split, {Memory}), StartsWith("aie.dma-alignment"));
  }
}

TEST(Encode, AContiguousTaskNeedsNoWrap) {
  EXPECT_EQ(refusalOf(written({{1080, 1920}, {1920, 1}}, 32, true), {Shim}), "");
  EXPECT_THAT(refusalOf(written({{1080, 1921}, {1920, 1}}, 32, true), {Shim}), HasSubstr("is 1920 words"));
}

TEST(Encode, OnlyARepeatHasAStrideOfZero) {
  EXPECT_THAT(refusalOf(written({{2, 0}, {4, 1}}), {Shim}), HasSubstr("only the task's repeat count"));
  EXPECT_EQ(refusalOf({.length = 4, .iteration = Dimension{200, 0}, .mayBeLinear = true}, {Shim}), "");
  EXPECT_THAT(refusalOf({.length = 4, .iteration = Dimension{2, 0}}, {Shim}), StartsWith("aie.dma-range"));
}

TEST(Encode, OnlyAMemoryTilePadsAndOnlyWhatItSends) {
  Descriptor padded = written({{4, 1}});
  padded.padding = {{63, 1}};
  padded.length = 68;
  EXPECT_EQ(refusalOf(padded, {Memory}), "");
  EXPECT_THAT(refusalOf(padded, {Memory, Direction::S2MM}), HasSubstr("padding on an S2MM channel"));
  EXPECT_THAT(refusalOf(padded, {Core}), HasSubstr("padding on a core tile"));
  padded.length = 4;
  EXPECT_THAT(refusalOf(padded, {Memory}), HasSubstr("4 elements where the sizes and the padding make 68"));
  padded.padding = {{64, 0}};
  EXPECT_THAT(refusalOf(padded, {Memory}), HasSubstr("is 64 words where a memory tile allows 0 to 63"));
}

TEST(Encode, HoldsTheOtherFieldsToTheirWidths) {
  EXPECT_THAT(refusalOf({.length = 1, .packet = PacketHeader{32, 0}}, {Shim}), HasSubstr("packet id is 32"));
  EXPECT_THAT(refusalOf({.length = 1, .packet = PacketHeader{31, 8}}, {Shim}), HasSubstr("packet type is 8"));
  EXPECT_THAT(refusalOf({.length = 1, .release = LockUse{.value = 64}}, {Core}), HasSubstr("release is 64"));
  EXPECT_THAT(refusalOf({.length = 1, .burstBytes = 512}, {Shim}), HasSubstr("from 64 to 256"));
  EXPECT_EQ(refusalOf({.length = 1, .burstBytes = 512}, {.kind = Shim, .maxBurstBytes = 512}), "");
}

TEST(Encode, RefusesAbsurdNumbers) {
  for (const int64_t huge : {pattern::kUnbounded, std::numeric_limits<int64_t>::min()}) {
    for (const Descriptor& descriptor : {written({{huge, 1}}, 64), written({{2, huge}, {2, 1}}),
                                         written({{huge, huge}, {huge, 1}}, 8, true)}) {
      EXPECT_NE(refusalOf(descriptor, {Memory}), "");
      EXPECT_EQ(suggestionFor(descriptor, {Memory}, 1), "");
    }
  }
}

TEST(Suggestion, SplitsMergesAndMovesOutwards) {
  EXPECT_EQ(suggestionFor(written({{2, 1}, {256, 2}}), {Core}, 1),
            "sizes [2, 2, 128] with strides [1, 256, 2] visit the same addresses");
  EXPECT_EQ(suggestionFor(written({{2, 64}, {2, 32}, {4, 8}, {4, 1}}), {Core}, 1),
            "sizes [16, 4] with strides [8, 1] visit the same addresses");
  EXPECT_THAT(suggestionFor(written({{257, 8}, {4, 1}}), {Core}, 1), StartsWith("sizes [257, 1, 4]"));
  EXPECT_THAT(suggestionFor(written({{512, 1}}), {Core}, 1), StartsWith("the length alone"));
  EXPECT_THAT(suggestionFor(written({{3, 0}, {4, 8}, {4, 1}}, 32, true), {Shim}, 1),
              AllOf(StartsWith("sizes [3, 1, 4, 4] with strides [0, 0, 8, 1]"), HasSubstr("in 3 runs")));
  EXPECT_EQ(suggestionFor(written({{8, 1}, {8, 8}}, 8), {Memory}, 1), "");
}

TEST(Bounds, FollowTheOffsetTheLengthAndTheRunsThatAreMade) {
  const auto reach = [](const Descriptor& descriptor, int64_t runs) {
    const auto fields = std::get<BufferDescriptor>(encode(descriptor, {Core}));
    const auto violation = checkBounds(descriptor, fields, runs, "b", 256);
    return violation ? violation->message : "";
  };
  EXPECT_EQ(reach({.elementBits = 16, .access = {64}, .length = 64}, 1), "");
  EXPECT_EQ(reach({.elementBits = 16, .access = {66}, .length = 64}, 1),
            "the transfer reaches element 129 of b, which has 128");
  EXPECT_THAT(reach({.access = {-1}, .length = 4}, 1), HasSubstr("element -1"));
  EXPECT_EQ(reach({.length = 16, .iteration = Dimension{8, 16}}, 4), "");
  EXPECT_THAT(reach({.length = 16, .iteration = Dimension{8, 16}}, 5), HasSubstr("element 79"));
  Descriptor longer = written({{2, 32}, {2, 4}, {4, 1}});
  longer.length *= 2;
  EXPECT_THAT(reach(longer, 1), HasSubstr("element 103"));
}

}  // namespace
}  // namespace tilegauge::aie
