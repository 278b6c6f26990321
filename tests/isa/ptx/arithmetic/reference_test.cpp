// Whole families against slow definitions that share no code with the lane functions.

#include <gtest/gtest.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <functional>
#include <sstream>

#include "isa/numeric/float_format.h"
#include "tests/isa/ptx/arithmetic/evaluate.h"
#include "tools/calibrate/arithmetic/probe/operands.h"
#include "tools/calibrate/arithmetic/probe/recording.h"

namespace tilegauge::probe {
namespace {

using numeric::FloatFormat;
using numeric::Rounding;
using ptx::Type;
using Integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

const FloatFormat* formatOf(Type type) {
  if (type == Type::F16 || type == Type::F16x2) return &numeric::kF16;
  if (type == Type::BF16 || type == Type::BF16x2) return &numeric::kBF16;
  if (type == Type::F32) return &numeric::kF32;
  return type == Type::F64 ? &numeric::kF64 : nullptr;
}

/// A probe with its mnemonic taken apart. Of a packed pair, the definitions look at the lower half.
struct Instruction {
  Probe probe;
  std::vector<std::string> words;

  explicit Instruction(const std::string& text) : probe(text) {
    std::istringstream mnemonic(text.substr(0, text.find(' ')));
    for (std::string word; std::getline(mnemonic, word, '.');) words.push_back(word);
  }

  bool has(std::string_view word) const { return std::ranges::find(words, word) != words.end(); }
  const FloatFormat* result() const { return formatOf(probe.results()[0]); }

  Rounding rounding() const {
    if (has("rz") || has("rzi")) return Rounding::TowardZero;
    if (has("rm") || has("rmi")) return Rounding::Down;
    return has("rp") || has("rpi") ? Rounding::Up : Rounding::NearestEven;
  }

  /// Exact for 64-bit integers too.
  long double source(const Values& sources, size_t index) const {
    const Type type = probe.sources()[index];
    if (const FloatFormat* format = formatOf(type)) {
      const double value = decode(*format, sources[index]);
      const bool flushes = has("ftz") && std::abs(value) < std::ldexp(1.0, 1 - format->bias());
      return flushes ? std::copysign(0.0, value) : value;
    }
    const bool isNegative = isSigned(type) && sources[index] >> (bitsOf(type) - 1) != 0;
    return sources[index] - (isNegative ? std::ldexp(1.0L, static_cast<int>(bitsOf(type))) : 0);
  }
};

/// Nothing where the definition has no opinion.
using Definition = std::function<std::optional<uint64_t>(const Instruction&, const Values&)>;

/// Checks every `stride`th case of the forms of `opcodes`. Returns how many it could check.
size_t expectFamily(std::initializer_list<std::string_view> opcodes, size_t stride,
                    const Definition& define) {
  static const std::vector<std::string> kTexts = allProbes();
  size_t checked = 0;
  for (const std::string& text : kTexts) {
    if (std::ranges::find(opcodes, text.substr(0, text.find('.'))) == opcodes.end()) continue;
    const Instruction instruction(text);
    Columns sources;
    for (const auto& column : operandsFor(instruction.probe.sources())) {
      sources.emplace_back();
      for (size_t i = checked % stride; i < kCases; i += stride) sources.back().push_back(column[i]);
    }
    const Values results = instruction.probe.run(sources)[0];
    const FloatFormat* format = instruction.result();
    const uint32_t bits = format != nullptr ? format->bits() : bitsOf(instruction.probe.results()[0]);
    for (size_t i = 0; i < results.size(); ++i) {
      Values values;
      for (const auto& column : sources) values.push_back(column[i]);
      const std::optional<uint64_t> expected = define(instruction, values);
      if (!expected) continue;
      ++checked;
      if ((results[i] ^ *expected) << (64 - bits) == 0) continue;
      ADD_FAILURE() << text << ": " << formatCase(sources, i) << std::hex << " gives " << results[i]
                    << ", not " << *expected;
      break;
    }
  }
  return checked;
}

/// `significand * 2^exponent`.
struct Exact {
  Integer significand;
  int exponent = 0;

  static Exact of(long double value) {
    int exponent = 0;
    const Integer magnitude = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 64));
    return {value < 0 ? -magnitude : magnitude, exponent - 64};
  }

  Exact operator*(const Exact& other) const {
    return {significand * other.significand, exponent + other.exponent};
  }
  Exact operator+(const Exact& other) const {
    const int lower = std::min(exponent, other.exponent);
    const auto aligned = [lower](const Exact& x) {
      return x.significand * (Integer(1) << (x.exponent - lower));
    };
    return {aligned(*this) + aligned(other), lower};
  }

  /// It is not zero.
  uint64_t round(const FloatFormat& format, const Instruction& instruction) const {
    if (significand < 0 && (instruction.has("sat") || instruction.has("relu"))) return 0;
    const Integer magnitude = abs(significand);
    const uint32_t dropped = std::max(msb(magnitude), 63U) - 63;
    const uint64_t sticky = lsb(magnitude) < dropped ? 1 : 0;
    const uint64_t bits =
        encodeScaled(format, significand < 0, static_cast<uint64_t>(magnitude >> dropped) | sticky,
                     exponent + static_cast<int>(dropped), instruction.rounding(),
                     instruction.has("satfinite") ? numeric::Overflow::Saturate : numeric::Overflow::Ieee);
    return instruction.has("sat") ? std::min(bits, encode(format, 1)) : bits;
  }
};

std::optional<uint64_t> roundedIfPlain(const Exact& exact, const Instruction& instruction) {
  if (exact.significand == 0) return std::nullopt;
  const FloatFormat& format = *instruction.result();
  const uint64_t bits = exact.round(format, instruction);
  const bool mayFlush = instruction.has("ftz") && (bits & ~format.signBit()) <= uint64_t{1}
                                                                                    << format.fractionBits;
  return mayFlush ? std::nullopt : std::optional(bits);
}

std::optional<uint64_t> defineSumOfProduct(const Instruction& instruction, const Values& sources) {
  if (instruction.result() == nullptr) return std::nullopt;
  std::vector<Exact> terms;
  for (size_t i = 0; i < sources.size(); ++i) {
    const long double value = instruction.source(sources, i);
    if (!std::isfinite(value)) return std::nullopt;
    terms.push_back(Exact::of(instruction.has("sub") && i == 1 ? -value : value));
  }
  if (instruction.has("add") || instruction.has("sub"))
    return roundedIfPlain(terms[0] + terms[1], instruction);
  return roundedIfPlain(terms.size() == 2 ? terms[0] * terms[1] : terms[0] * terms[1] + terms[2],
                        instruction);
}

long double toIntegral(long double value, Rounding rounding) {
  if (rounding == Rounding::NearestEven) return std::nearbyint(value);
  if (rounding == Rounding::TowardZero) return std::trunc(value);
  return rounding == Rounding::Down ? std::floor(value) : std::ceil(value);
}

std::optional<uint64_t> defineConversion(const Instruction& instruction, const Values& sources) {
  const Type to = instruction.probe.results()[0];
  const Type from = instruction.probe.sources().back();
  const auto isOther = [](Type type) { return isFloat(type) && formatOf(type) == nullptr; };
  // `.ftz` does not touch an f16.
  const bool mixesFtz = instruction.has("ftz") && instruction.has("f16");
  if (isOther(to) || isOther(from) || instruction.has("pack") || mixesFtz) return std::nullopt;
  long double value = instruction.source(sources, sources.size() - 1);
  if (!std::isfinite(value)) return std::nullopt;
  if (instruction.words[1].ends_with('i')) value = toIntegral(value, instruction.rounding());
  if (isFloat(to)) return roundedIfPlain(Exact::of(value), instruction);
  if (isFloat(from) || instruction.has("sat")) {
    const long double end = std::ldexp(1.0L, static_cast<int>(bitsOf(to)) - (isSigned(to) ? 1 : 0));
    value = std::clamp(value, isSigned(to) ? -end : 0, end - 1);
  }
  return value < 0 ? 0 - static_cast<uint64_t>(-value) : static_cast<uint64_t>(value);
}

bool holds(const std::string& comparison, long double a, long double b) {
  if (std::isnan(a) || std::isnan(b)) return comparison.ends_with('u') || comparison == "nan";
  const std::string name = comparison.substr(0, 2);
  if (name == "eq") return a == b;
  if (name == "ne") return a != b;
  if (name == "lt" || name == "lo") return a < b;
  if (name == "le" || name == "ls") return a <= b;
  if (name == "gt" || name == "hi") return a > b;
  return name == "ge" || name == "hs" ? a >= b : comparison == "num";
}

std::optional<uint64_t> defineComparison(const Instruction& instruction, const Values& sources) {
  const bool isPackedIntoInteger = instruction.words.back().ends_with("x2") && instruction.has("set");
  if (isPackedIntoInteger && instruction.result() == nullptr) return std::nullopt;
  bool isTrue = holds(instruction.words[1], instruction.source(sources, 0), instruction.source(sources, 1));
  if (instruction.has("and")) isTrue = isTrue && sources[2] != 0;
  if (instruction.has("or")) isTrue = isTrue || sources[2] != 0;
  if (instruction.has("xor")) isTrue = isTrue != (sources[2] != 0);
  if (!isTrue) return 0;
  return instruction.result() != nullptr ? encode(*instruction.result(), 1) : UINT64_MAX;
}

std::optional<uint64_t> defineExtremum(const Instruction& instruction, const Values& sources) {
  if (instruction.result() == nullptr) return std::nullopt;
  long double a = instruction.source(sources, 0);
  long double b = instruction.source(sources, 1);
  if (instruction.has("NaN") ? std::isunordered(a, b) : std::isnan(a) && std::isnan(b)) return std::nullopt;
  const bool flips =
      instruction.has("xorsign") && (sources[0] ^ sources[1]) & instruction.result()->signBit();
  if (instruction.has("abs")) a = std::abs(a), b = std::abs(b);
  long double result = instruction.has("min") ? std::fmin(a, b) : std::fmax(a, b);
  if (a == b) result = std::signbit(a) == instruction.has("min") ? a : b;
  return encode(*instruction.result(), static_cast<double>(flips ? -result : result));
}

TEST(Reference, SumsAndProducts) {
  EXPECT_GT(expectFamily({"add", "sub", "mul", "fma", "mad"}, 23, defineSumOfProduct), 30000U);
}

TEST(Reference, Conversions) { EXPECT_GT(expectFamily({"cvt"}, 61, defineConversion), 50000U); }
TEST(Reference, Comparisons) { EXPECT_GT(expectFamily({"set", "setp"}, 127, defineComparison), 100000U); }
TEST(Reference, MinimaAndMaxima) { EXPECT_GT(expectFamily({"min", "max"}, 11, defineExtremum), 30000U); }

}  // namespace
}  // namespace tilegauge::probe
