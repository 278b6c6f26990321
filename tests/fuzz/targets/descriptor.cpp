#include <algorithm>
#include <map>
#include <sstream>

#include "isa/aie/encode.h"
#include "isa/aie/limits.h"
#include "isa/aie/registers.h"
#include "isa/aie/walk.h"
#include "isa/pattern/addresses.h"
#include "tests/fuzz/targets/targets.h"

namespace tilegauge::fuzz {
namespace {

using aie::BufferDescriptor;
using aie::Descriptor;
using pattern::Strided;

/// Longer transfers are encoded, but not followed word by word.
constexpr int64_t kMostWordsWalked = 1 << 10;

/// Lines such as "sizes 4 16". What is absent or no number has its default.
class Fields {
 public:
  explicit Fields(std::string_view text) {
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      std::string key;
      words >> key;
      for (int64_t number = 0; words >> number;) numbers_[key].push_back(number);
    }
  }

  size_t count(const std::string& key) const { return numbers_.contains(key) ? numbers_.at(key).size() : 0; }

  int64_t get(const std::string& key, int64_t absent = 0, size_t index = 0) const {
    return index < count(key) ? numbers_.at(key)[index] : absent;
  }

 private:
  std::map<std::string, std::vector<int64_t>> numbers_;
};

Descriptor descriptorOf(const Fields& fields) {
  Descriptor descriptor{.elementBits = std::clamp<int64_t>(fields.get("bits", 32), 1, 4096),
                        .access = {fields.get("offset")},
                        .iterationCurrent = fields.get("current"),
                        .mayBeLinear = fields.get("task") != 0,
                        .burstBytes = fields.get("burst")};
  for (size_t d = 0; d < fields.count("sizes"); ++d)
    descriptor.access.dimensions.push_back({fields.get("sizes", 1, d), fields.get("strides", 1, d)});
  for (size_t d = 0; d < fields.count("before"); ++d)
    descriptor.padding.push_back({fields.get("before", 0, d), fields.get("after", 0, d)});
  descriptor.length = fields.get("length", descriptor.access.count());
  if (fields.count("iteration") != 0)
    descriptor.iteration = {fields.get("iteration"), fields.get("iteration", 0, 1)};
  if (fields.count("packet") != 0) descriptor.packet = {fields.get("packet"), fields.get("packet", 0, 1)};
  if (fields.count("acquire") != 0)
    descriptor.acquire = {.action = aie::LockAction::AcquireGreaterEqual, .value = fields.get("acquire")};
  if (fields.count("release") != 0) descriptor.release = {.value = fields.get("release")};
  return descriptor;
}

/// The words of one run, from the descriptor's address.
std::vector<int64_t> walk(const BufferDescriptor& fields, int64_t iteration) {
  std::vector<int64_t> words;
  int64_t padding = 0;
  aie::Walk run(fields, iteration);
  const aie::WordRange span = run.span();
  const auto data = [&](int64_t first, int64_t count) {
    for (int64_t word = first; word < first + count; ++word) words.push_back(word);
  };
  run.advance(run.remaining(), data, [&](int64_t count) { padding += count; });
  require(std::ssize(words) + padding == fields.length, "a run moves its length");
  require(words.empty() ? span.begin == span.end
                        : span.begin == std::ranges::min(words) && span.end == std::ranges::max(words) + 1,
          "the span is the least range that holds the run");
  return words;
}

void checkAddresses(const Descriptor& descriptor, const BufferDescriptor& fields) {
  const Strided& access = descriptor.access;
  if (!descriptor.padding.empty() || access.dimensions.empty() || descriptor.length != access.count()) return;
  // A word's first bit lies in the element that the pattern visits at that place in the stream.
  const std::vector<int64_t> words = walk(fields, 0);
  for (int64_t i = 0; i < std::ssize(words); ++i) {
    const int64_t bit = i * aie::kWordBits;
    const int64_t element = pattern::addressAt(access, bit / descriptor.elementBits);
    require(element * descriptor.elementBits + bit % descriptor.elementBits ==
                (fields.address + words[i]) * aie::kWordBits,
            "the fields visit the pattern's addresses");
  }
}

void checkEncoded(const Descriptor& descriptor, const BufferDescriptor& fields, const aie::DmaSite& site,
                  int64_t runs, int64_t bytes) {
  require(!aie::checkFields(fields, site), "encoded fields are within their limits");
  const bool isInside = !aie::checkBounds(descriptor, fields, runs, "b", bytes);
  BufferDescriptor fromStart = fields;
  fromStart.address = 0;
  const BufferDescriptor held = aie::fromWords(aie::toWords(fromStart, site.kind), site.kind);
  require(held.dimensions == fields.dimensions && held.length == fields.length &&
              held.iterationWrap == fields.iterationWrap && held.iterationStep == fields.iterationStep &&
              held.packet == fields.packet && held.acquire == fields.acquire,
          "the registers hold the fields");
  if (!isInside || fields.length > kMostWordsWalked) return;
  for (int64_t run = 0; run < std::min(runs, fields.iterationWrap); ++run) {
    for (const int64_t word : walk(fields, (fields.iterationCurrent + run) % fields.iterationWrap)) {
      require(fields.address + word >= 0 && fields.address + word < bytes / aie::kWordBytes,
              "a descriptor that passes stays in its buffer");
    }
  }
  if (fields.length != 0) checkAddresses(descriptor, fields);
}

void checkRewrites(const Descriptor& descriptor, aie::TileKind kind) {
  const int64_t bits = descriptor.elementBits;
  const std::optional<aie::TaskPattern> task = aie::legalTask(descriptor.access, bits, kind);
  if (!task) return;
  require(aie::fitsDescriptor(task->access, bits, kind), "a suggested pattern is legal");
  Strided whole = task->access;
  whole.dimensions.insert(whole.dimensions.begin(), task->outer);
  require(pattern::sameAddresses(whole, descriptor.access), "a suggested pattern visits the same addresses");
}

/// A runtime sequence may write any bits to a descriptor's registers.
void checkRegisters(const Fields& given, const aie::DmaSite& site) {
  aie::DescriptorWords words{};
  for (size_t i = 0; i < words.size(); ++i) words[i] = static_cast<uint32_t>(given.get("words", 0, i));
  const BufferDescriptor fields = aie::fromWords(words, site.kind);
  if (aie::checkFields(fields, site)) return;
  require(aie::fromWords(aie::toWords(fields, site.kind), site.kind) == fields, "registers read back");
  if (fields.length <= kMostWordsWalked) walk(fields, fields.iterationCurrent);
}

}  // namespace

bool encodesDescriptor(std::string_view bytes) {
  const Fields fields(bytes);
  const aie::DmaSite site{static_cast<aie::TileKind>(static_cast<uint64_t>(fields.get("tile")) % 3),
                          fields.get("receives") != 0 ? aie::Direction::S2MM : aie::Direction::MM2S};
  const Descriptor descriptor = descriptorOf(fields);
  const int64_t runs = std::max<int64_t>(fields.get("runs"), 1);
  if (fields.count("words") != 0) checkRegisters(fields, site);
  checkRewrites(descriptor, site.kind);

  const auto encoded = aie::encode(descriptor, site);
  if (const auto* violation = std::get_if<aie::Violation>(&encoded)) {
    require(!violation->rule.empty() && !violation->message.empty(), "a violation has a rule and a message");
    aie::suggestionFor(descriptor, site, runs);
    return false;
  }
  checkEncoded(descriptor, std::get<BufferDescriptor>(encoded), site, runs,
               std::max<int64_t>(fields.get("bytes", 1 << 20), 0));
  return true;
}

}  // namespace tilegauge::fuzz
