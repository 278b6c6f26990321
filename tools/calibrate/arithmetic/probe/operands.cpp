#include "tools/calibrate/arithmetic/probe/operands.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>

#include "isa/numeric/float_format.h"

namespace tilegauge::probe {
namespace {

using numeric::FloatFormat;
using ptx::Type;

uint64_t ones(uint32_t bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

/// What a type is made of: one or two integers or floats.
struct Element {
  uint32_t bits = 0;
  uint32_t count = 1;
  const FloatFormat* format = nullptr;
};

Element elementOf(Type type) {
  switch (type) {
    case Type::U16x2:
    case Type::S16x2: return {16, 2};
    case Type::F16: return {16, 1, &numeric::kF16};
    case Type::F16x2: return {16, 2, &numeric::kF16};
    case Type::BF16: return {16, 1, &numeric::kBF16};
    case Type::BF16x2: return {16, 2, &numeric::kBF16};
    case Type::F32: return {32, 1, &numeric::kF32};
    case Type::F64: return {64, 1, &numeric::kF64};
    default: return {bitsOf(type)};
  }
}

std::vector<uint64_t> floatEdges(const FloatFormat& format) {
  const uint64_t normal = uint64_t{1} << format.fractionBits;
  const uint64_t one = normal * format.bias();
  const uint64_t infinity = format.largest() + 1;
  std::vector<uint64_t> edges;
  for (const uint64_t magnitude : {uint64_t{0},
                                   one,
                                   infinity,
                                   infinity + normal / 2 + 3,
                                   infinity + normal / 4 + 1,
                                   uint64_t{1},
                                   normal,
                                   normal - 1,
                                   normal + 1,
                                   one - 1,
                                   one - 2,
                                   one + 1,
                                   infinity - 1,
                                   one - normal,
                                   one + normal / 2,
                                   one + normal + normal / 4,
                                   infinity - normal,
                                   infinity - 2 * normal,
                                   infinity + normal - 1,
                                   normal / 2}) {
    edges.insert(edges.end(), {magnitude, magnitude | format.signBit()});
  }
  return edges;
}

std::vector<uint64_t> integerEdges(uint32_t bits) {
  if (bits == 1) return {0, 1};
  const uint64_t top = uint64_t{1} << (bits - 1);
  std::vector<uint64_t> edges = {0,       1,       ones(bits), top,       top - 1,    2,          31,
                                 32,      33,      top + 1,    63,        64,         7,          8,
                                 15,      16,      127,        128,       255,        256,        257,
                                 32767,   32768,   65535,      0x7FFFFF,  0x800000,   0xFFFFFF,   ~1ULL,
                                 ~127ULL, ~128ULL, ~32767ULL,  ~32768ULL, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  for (uint64_t& edge : edges) edge &= ones(bits);
  return edges;
}

std::vector<uint64_t> edgesOf(const Element& element) {
  return element.format != nullptr ? floatEdges(*element.format) : integerEdges(element.bits);
}

/// Draws in separate statements and without the standard distributions, so that every compiler agrees.
class Generator {
 public:
  explicit Generator(const std::vector<Type>& types) {
    for (const Type type : types) {
      elements_.push_back(elementOf(type));
      edges_.push_back(edgesOf(elements_.back()));
    }
  }

  /// Every combination of the first few edges of each operand, for as long as they last; then random values.
  std::vector<uint64_t> row(size_t index) {
    constexpr std::array<size_t, 7> kEdgesEach = {0, 40, 40, 14, 7, 4, 3};
    std::vector<uint64_t> values;
    size_t rest = index;
    for (const auto& edges : edges_) {
      const size_t count = std::min(edges.size(), kEdgesEach.at(edges_.size()));
      values.push_back(edges[rest % count]);
      rest /= count;
    }
    return rest == 0 ? values : randomRow();
  }

  std::vector<uint64_t> randomRow() {
    std::vector<uint64_t> values;
    values.reserve(elements_.size());
    for (size_t i = 0; i < elements_.size(); ++i) values.push_back(draw(i, values) & ones(elements_[i].bits));
    return values;
  }

 private:
  uint64_t below(uint64_t end) { return random_() % end; }
  uint64_t near(uint64_t bits) { return bits + below(3) - 1; }

  uint64_t draw(size_t position, const std::vector<uint64_t>& earlier) {
    const Element& element = elements_[position];
    const uint64_t kind = below(8);
    if (kind == 0) return edges_[position][below(edges_[position].size())];
    if (kind == 1 && position > 0) return related(element, earlier);
    if (kind == 2 || element.bits == 1) return random_();
    if (element.format == nullptr) return integer(element.bits);
    const uint64_t sign = below(2) * element.format->signBit();
    return sign ^ (kind == 3 ? tie(*element.format) : real(*element.format));
  }

  /// Equal to the operand before, opposite to it, or such that a product underflows or a fused sum cancels.
  uint64_t related(const Element& element, const std::vector<uint64_t>& earlier) {
    if (element.format == nullptr) return near(earlier.back());
    const FloatFormat& format = *element.format;
    const double first = decode(format, earlier[0]);
    const double smallest = std::ldexp(1.0, 1 - format.bias());
    const double value = earlier.size() == 2 ? first * decode(format, earlier[1])
                         : below(2) == 0     ? first
                         : below(2) == 0     ? smallest / first
                                             : first / smallest;
    const uint64_t sign = below(2) * format.signBit();
    return sign ^ near(encode(format, std::isnan(value) ? 1 : value));
  }

  /// Random leading bits above zeros, give or take one.
  uint64_t sparse() {
    const uint64_t bits = random_();
    return near(bits << below(64));
  }

  uint64_t integer(uint32_t bits) {
    if (below(3) == 0) return below(bits + 8);
    const uint64_t pattern = below(2) == 0 ? random_() : sparse();
    const uint64_t value = pattern >> (64 - bits + below(bits));
    return below(4) == 0 ? 0 - value : value;
  }

  uint64_t real(const FloatFormat& format) {
    const std::array<int64_t, 6> lowest = {
        format.bias() - 4,    format.bias() - 4, format.bias() - 2, format.bias() - 28, 0,
        2 * format.bias() - 2};
    const std::array<uint64_t, 6> spans = {8, 12, 68, 46, 3, 3};
    const uint64_t range = below(lowest.size());
    const int64_t exponent = lowest[range] + static_cast<int64_t>(below(spans[range]));
    const uint64_t fraction = below(2) == 0 ? random_() : near(sparse() >> (64 - format.fractionBits));
    return (exponent & ones(format.exponentBits)) << format.fractionBits |
           (fraction & ones(format.fractionBits));
  }

  /// On or beside the midpoint of two values of another format.
  uint64_t tie(const FloatFormat& format) {
    constexpr std::array kNarrow = {numeric::kF16, numeric::kBF16, numeric::kTF32,
                                    numeric::kF32, numeric::kE4M3, numeric::kE5M2};
    const FloatFormat& narrow = kNarrow[below(kNarrow.size())];
    const uint64_t step = uint64_t{1} << narrow.paddingBits;
    const std::array<uint64_t, 4> choices = {below(narrow.largest()), below(3) * step, narrow.largest(),
                                             (step << narrow.fractionBits) - step};
    const uint64_t bits = choices[below(2) == 0 ? 0 : below(choices.size())];
    const double value = decode(narrow, bits);
    const double gap =
        bits == narrow.largest() ? value - decode(narrow, bits - step) : decode(narrow, bits + step) - value;
    return near(encode(format, value + gap / (below(4) == 0 ? 1.25 : 2)));
  }

  std::vector<Element> elements_;
  std::vector<std::vector<uint64_t>> edges_;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the operands must be the same in every run.
  std::mt19937_64 random_{1};
};

Columns generate(const std::vector<Type>& types) {
  Generator generator(types);
  Columns columns(types.size());
  for (size_t index = 0; index < kCases; ++index) {
    const std::vector<uint64_t> low = generator.row(index);
    const std::vector<uint64_t> high = generator.randomRow();
    for (size_t i = 0; i < types.size(); ++i) {
      columns[i].push_back(elementOf(types[i]).count == 2 ? high[i] << 16 | low[i] : low[i]);
    }
  }
  return columns;
}

}  // namespace

const Columns& operandsFor(const std::vector<Type>& types) {
  static std::map<std::vector<Type>, Columns> cache;
  const auto [entry, isNew] = cache.try_emplace(types);
  if (isNew) entry->second = generate(types);
  return entry->second;
}

}  // namespace tilegauge::probe
