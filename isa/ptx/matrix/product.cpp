#include "isa/ptx/matrix/product.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "isa/numeric/half.h"
#include "isa/ptx/lanes.h"
#include "isa/ptx/matrix/tiled_product.h"
#include "isa/ptx/matrix/wide_product.h"

namespace tilegauge::ptx {
namespace {

/// Of a `wgmma` with 256 columns.
constexpr size_t kMostRegisters = 128;

/// Registers of 32 bits that are not the warp's.
class Scratch {
 public:
  explicit Scratch(size_t count) : count_(count) {
    for (size_t i = 0; i < count; ++i) places_[i] = lanes_[i].data();
  }

  Fragment fragment() { return {places_.data(), count_}; }

 private:
  size_t count_;
  std::array<std::array<uint32_t, kWarpSize>, kMostRegisters> lanes_;
  std::array<void*, kMostRegisters> places_;
};

/// One element, or the 32 single bits of one lane.
struct Place {
  uint32_t reg = 0;
  uint32_t lane = 0;
  uint32_t part = 0;
  /// Which of a quad pair's four products it is in.
  uint32_t product = 0;
  MatrixIndex index;
};

/// A fragment, an element at a time, for the rare forms and for marks.
class Elements {
 public:
  Elements(const MatrixForm& form, MatrixRole role)
      : form_(form),
        role_(role),
        parts_(form.typeOf(role) == MatrixType::B1 ? 1 : partsOf(form.typeOf(role))),
        laneBytes_(form.typeOf(role) == MatrixType::F64 ? 8 : 4),
        bits_(8 * laneBytes_ / parts_) {}

  template <typename Visit>
  void forEach(uint32_t registers, Visit visit) const {
    for (uint32_t reg = 0; reg < registers; ++reg) {
      for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
        for (uint32_t part = 0; part < parts_; ++part)
          visit(Place{reg, lane, part, form_.isQuadPair() ? lane / 4 % 4 : 0,
                      elementAt(form_, role_, reg, lane, part)});
      }
    }
  }

  /// Zero if there is no fragment.
  uint64_t read(ConstFragment fragment, const Place& place) const {
    if (fragment.empty()) return 0;
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(fragment[place.reg]) + place.lane * laneBytes_,
                laneBytes_);
    return word >> place.part * bits_ & ~uint64_t{0} >> (64 - bits_);
  }

  /// For C and D, whose elements are whole bytes.
  void write(Fragment fragment, const Place& place, uint64_t value) const {
    std::memcpy(
        static_cast<std::byte*>(fragment[place.reg]) + place.lane * laneBytes_ + place.part * bits_ / 8,
        &value, bits_ / 8);
  }

 private:
  const MatrixForm& form_;
  MatrixRole role_;
  uint32_t parts_;
  uint32_t laneBytes_;
  uint32_t bits_;
};

/// The bits of an operand's elements, with k last for A and B.
class Dense {
 public:
  Dense(const MatrixForm& form, MatrixRole role, ConstFragment fragment)
      : outer_(role == MatrixRole::B ? form.n : form.m),
        inner_(role == MatrixRole::C ? form.n : form.k / (form.a == MatrixType::B1 ? 32 : 1)),
        bits_(outer_ * inner_ * (form.isQuadPair() ? 4 : 1)) {
    const uint32_t grain = form.typeOf(role) == MatrixType::B1 ? 32 : 1;
    const Elements elements(form, role);
    // The registers that repeat in a `wmma` fragment are left out.
    const size_t registers =
        std::min(fragment.size(), bits_.size() * grain / kWarpSize / partsOf(form.typeOf(role)));
    elements.forEach(registers, [&](const Place& place) {
      const auto [row, column] = place.index;
      const size_t at = role == MatrixRole::B ? offsetOf(place.product, column) + row / grain
                                              : offsetOf(place.product, row) + column / grain;
      bits_[at] = elements.read(fragment, place);
    });
  }

  std::span<const uint64_t> line(uint32_t product, uint32_t outer) const {
    return {&bits_[offsetOf(product, outer)], inner_};
  }

 private:
  size_t offsetOf(uint32_t product, uint32_t outer) const { return (product * outer_ + outer) * inner_; }

  size_t outer_;
  size_t inner_;
  std::vector<uint64_t> bits_;
};

using Line = std::span<const uint64_t>;

/// Sets each element of D to `combine(its row of A, its column of B, its element of C)`.
template <typename Combine>
void combineElements(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c,
                     Combine combine) {
  const Dense left(form, MatrixRole::A, a);
  const Dense right(form, MatrixRole::B, b);
  const Dense before(form, MatrixRole::C, c);
  const Elements results(form, MatrixRole::D);
  results.forEach(d.size(), [&](const Place& place) {
    const auto [row, column] = place.index;
    results.write(d, place,
                  combine(left.line(place.product, row), right.line(place.product, column),
                          before.line(place.product, row)[column]));
  });
}

uint64_t dotOfDoubles(Line row, Line column, uint64_t before) {
  auto sum = std::bit_cast<double>(before);
  for (size_t k = 0; k < row.size(); ++k)
    sum = std::fma(std::bit_cast<double>(row[k]), std::bit_cast<double>(column[k]), sum);
  return std::isnan(sum) ? 0xFFF8'0000'0000'0000 : std::bit_cast<uint64_t>(sum);
}

uint64_t dotOfBits(const MatrixForm& form, Line row, Line column, uint64_t sum) {
  for (size_t k = 0; k < row.size(); ++k)
    sum += std::popcount(form.countsDifferences ? row[k] ^ column[k] : row[k] & column[k]);
  return sum;
}

uint64_t dotOfHalves(const MatrixForm& form, Line row, Line column, uint64_t before) {
  const auto half = [](uint64_t bits) { return numeric::F16{static_cast<uint16_t>(bits)}.value(); };
  float sum = 0;
  for (size_t k = 0; k < row.size(); ++k) sum += half(row[k]) * half(column[k]);
  sum += form.c == MatrixType::F16 ? half(before) : std::bit_cast<float>(static_cast<uint32_t>(before));
  if (form.d == MatrixType::F16) return std::isnan(sum) ? 0x7FFF : numeric::F16::nearest(sum).bits;
  return std::isnan(sum) ? 0x7FFF'FFFF : std::bit_cast<uint32_t>(sum);
}

/// Whether writing a tile of D could change an input that a later tile reads.
bool overwritesInput(const MatrixForm& form, Fragment d, ConstFragment b, ConstFragment c) {
  if (!c.empty() && !std::ranges::equal(d, c)) return true;
  // B of `wgmma` is not in registers.
  return form.kind != MatrixForm::Kind::Wgmma && std::ranges::find_first_of(d, b) != d.end();
}

}  // namespace

void multiplyMatrices(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c) {
  const auto multiply = [&](Fragment results) {
    hasWideProduct(form) ? multiplyWide(form, results, a, b, c) : multiplyTiles(form, results, a, b, c);
  };
  if (form.a == MatrixType::F64 || form.a == MatrixType::B1 || form.isQuadPair()) {
    combineElements(form, d, a, b, c, [&](Line row, Line column, uint64_t before) {
      if (form.a == MatrixType::F64) return dotOfDoubles(row, column, before);
      return form.a == MatrixType::B1 ? dotOfBits(form, row, column, before)
                                      : dotOfHalves(form, row, column, before);
    });
  } else if (overwritesInput(form, d, b, c)) {
    Scratch results(d.size());
    multiply(results.fragment());
    for (size_t i = 0; i < d.size(); ++i)
      std::memcpy(d[i], results.fragment()[i], kWarpSize * sizeof(uint32_t));
  } else {
    multiply(d);
  }
}

void multiplyMatrices(const MatrixForm& form, Fragment d, ConstFragment a, const std::byte* memory,
                      std::span<const uint32_t> rows, ConstFragment c) {
  if (hasWideProduct(form) && !overwritesInput(form, d, {}, c))
    return multiplyWide(form, d, a, memory, rows.data(), c);
  Scratch b(rows.size() / kMatrixRows);
  loadMatrices(b.fragment(), memory, rows, form.transposesB);
  multiplyMatrices(form, d, a, b.fragment(), c);
}

void spreadMarks(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c) {
  combineElements(form, d, a, b, c, [](Line row, Line column, uint64_t marks) {
    for (size_t k = 0; k < row.size(); ++k) marks |= row[k] | column[k];
    return marks != 0 ? ~uint64_t{0} : 0;
  });
}

}  // namespace tilegauge::ptx
