#pragma once

#include <mlir/IR/AffineMap.h>
#include <mlir/IR/Value.h>

#include <deque>
#include <map>
#include <tuple>
#include <vector>

namespace tilegauge::compiler {

struct Atom;

/// A quasi-affine integer expression in normal form: a constant plus multiples of atoms.
///
/// Unlike an mlir::AffineExpr it knows the range of each variable. That is what lets a reshape's divisions
/// cancel, proves a bound needless, and shows which neighbouring accesses form one aligned vector.
class Index {
 public:
  struct Term {
    const Atom* atom;
    int64_t factor;

    bool operator==(const Term&) const = default;
    std::strong_ordering operator<=>(const Term& other) const;
  };

  Index(int64_t constant = 0) : constant_(constant) {}
  explicit Index(const Atom* atom) : terms_{{atom, 1}} {}

  const std::vector<Term>& terms() const { return terms_; }
  int64_t constant() const { return constant_; }
  int64_t min() const;
  int64_t max() const;
  /// The greatest common divisor of the factors: 0 for a constant.
  int64_t granularity() const;
  /// The factor of the term that is this variable and nothing else.
  int64_t factorOf(const Index& variable) const;
  /// What the expression gains when the variable gains 1, away from where a remainder wraps.
  int64_t strideOf(const Index& variable) const;

  friend Index operator+(const Index& left, const Index& right);
  friend Index operator-(const Index& left, const Index& right) { return left + right * -1; }
  Index operator*(int64_t factor) const;
  /// Both round down, and take a positive divisor.
  Index operator/(int64_t divisor) const { return divide(divisor).first; }
  Index operator%(int64_t divisor) const { return divide(divisor).second; }

  auto operator<=>(const Index&) const = default;

 private:
  std::pair<Index, Index> divide(int64_t divisor) const;
  std::pair<Index, Index> divideReduced(int64_t divisor) const;
  void add(const Index& other);
  bool recombine();

  /// Ordered by atom.
  std::vector<Term> terms_;
  int64_t constant_ = 0;
};

using Indices = std::vector<Index>;

class AtomPool;

struct Atom {
  enum class Kind { Variable, Quotient, Remainder, Minimum };

  Kind kind = Kind::Variable;
  mlir::Value variable;
  /// Of the other kinds. A dividend is never negative.
  Index operand;
  int64_t constant = 0;
  int64_t min = 0;
  int64_t max = 0;
  size_t id = 0;
  AtomPool* pool = nullptr;
};

/// Owns atoms, one for each meaning, numbered in the order of their making.
class AtomPool {
 public:
  /// An integer that is promised to lie in [0, extent).
  Index variable(mlir::Value value, int64_t extent);
  Index intern(Atom atom);

 private:
  std::deque<Atom> atoms_;
  std::map<std::tuple<Atom::Kind, void*, Index, int64_t>, const Atom*> known_;
};

Index minimum(const Index& index, int64_t limit);

/// Between coordinates and the position in C order.
Index linearize(llvm::ArrayRef<Index> coordinates, llvm::ArrayRef<int64_t> shape);
Indices delinearize(Index position, llvm::ArrayRef<int64_t> shape);

/// The same expression, with other indices for its variables.
Index substitute(const Index& index, llvm::function_ref<Index(const Atom& variable)> replacement);

/// The variables that an expression depends on, each once.
llvm::SmallVector<mlir::Value> variablesOf(const Index& index);

Indices applyMap(mlir::AffineMap map, llvm::ArrayRef<Index> point);

/// A conjunction of bounds.
class Guard {
 public:
  /// This guard, and `low <= index < high`.
  Guard within(const Index& index, int64_t low, int64_t high) const;
  Guard atLeast(const Index& index, const Index& low) const;
  Guard operator&(const Guard& other) const;

  bool always() const { return nonNegative_.empty(); }
  bool never() const;
  const Indices& nonNegative() const { return nonNegative_; }

  auto operator<=>(const Guard&) const = default;

 private:
  void require(const Index& nonNegative);

  Indices nonNegative_;
};

}  // namespace tilegauge::compiler
