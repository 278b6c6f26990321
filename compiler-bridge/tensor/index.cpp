#include "compiler-bridge/tensor/index.h"

#include <algorithm>
#include <numeric>

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {
namespace {

using llvm::divideFloorSigned;

/// The atom, if the index is one atom of that kind plus a constant.
const Atom* soleAtom(const Index& index, Atom::Kind kind) {
  if (index.terms().size() != 1 || index.terms()[0].factor != 1) return nullptr;
  return index.terms()[0].atom->kind == kind ? index.terms()[0].atom : nullptr;
}

/// `high` and `low` with index = high * divisor + low, where `low` keeps the terms that do not divide.
std::pair<Index, Index> separate(const Index& index, int64_t divisor) {
  Index high;
  Index low = index.constant();
  for (const auto& [atom, factor] : index.terms()) {
    if (factor % divisor == 0) {
      high = high + Index(atom) * (factor / divisor);
    } else {
      low = low + Index(atom) * factor;
    }
  }
  const int64_t carry = divideFloorSigned(low.min(), divisor);
  return {high + carry, low - carry * divisor};
}

Index derive(Atom::Kind kind, const Index& operand, int64_t constant, int64_t min, int64_t max) {
  return operand.terms()[0].atom->pool->intern({kind, Value(), operand, constant, min, max});
}

Index evaluate(mlir::AffineExpr expression, ArrayRef<Index> point) {
  if (auto dimension = dyn_cast<mlir::AffineDimExpr>(expression)) return point[dimension.getPosition()];
  if (auto constant = dyn_cast<mlir::AffineConstantExpr>(expression)) return constant.getValue();
  auto binary = cast<mlir::AffineBinaryOpExpr>(expression);
  const Index left = evaluate(binary.getLHS(), point);
  const Index right = evaluate(binary.getRHS(), point);
  switch (binary.getKind()) {
    case mlir::AffineExprKind::Add: return left + right;
    case mlir::AffineExprKind::Mul: return left * right.constant();
    case mlir::AffineExprKind::Mod: return left % right.constant();
    case mlir::AffineExprKind::FloorDiv: return left / right.constant();
    default: return (left + (right.constant() - 1)) / right.constant();
  }
}

}  // namespace

std::strong_ordering Index::Term::operator<=>(const Term& other) const {
  return std::pair(atom->id, factor) <=> std::pair(other.atom->id, other.factor);
}

int64_t Index::min() const {
  int64_t sum = constant_;
  for (const auto& [atom, factor] : terms_) sum += factor * (factor > 0 ? atom->min : atom->max);
  return sum;
}

int64_t Index::max() const {
  int64_t sum = constant_;
  for (const auto& [atom, factor] : terms_) sum += factor * (factor > 0 ? atom->max : atom->min);
  return sum;
}

int64_t Index::granularity() const {
  int64_t divisor = 0;
  for (const Term& term : terms_) divisor = std::gcd(divisor, term.factor);
  return divisor;
}

int64_t Index::factorOf(const Index& variable) const {
  const auto term = llvm::find_if(terms_, [&](const Term& each) { return Index(each.atom) == variable; });
  return term == terms_.end() ? 0 : term->factor;
}

int64_t Index::strideOf(const Index& variable) const {
  int64_t stride = 0;
  for (const auto& [atom, factor] : terms_) {
    if (Index(atom) == variable) {
      stride += factor;
    } else if (atom->kind == Atom::Kind::Remainder || atom->kind == Atom::Kind::Minimum) {
      stride += factor * (atom->operand.strideOf(variable) % atom->constant);
    } else if (atom->kind == Atom::Kind::Quotient) {
      stride += factor * (atom->operand.strideOf(variable) / atom->constant);
    }
  }
  return stride;
}

void Index::add(const Index& other) {
  constant_ += other.constant_;
  for (const Term& term : other.terms_) {
    auto place =
        std::ranges::lower_bound(terms_, term.atom->id, {}, [](const Term& t) { return t.atom->id; });
    if (place == terms_.end() || place->atom != term.atom) {
      terms_.insert(place, term);
      continue;
    }
    place->factor += term.factor;
    if (place->factor == 0) terms_.erase(place);
  }
}

/// Rewrites one `x / c * c + x % c` as `x`.
bool Index::recombine() {
  if (terms_.size() < 2) return false;
  for (const Term term : terms_) {
    if (term.atom->kind != Atom::Kind::Remainder) continue;
    const Index whole = term.atom->operand / term.atom->constant * (term.atom->constant * term.factor);
    if (whole.terms_.empty() || !std::ranges::includes(terms_, whole.terms_)) continue;
    add(whole * -1);
    add(Index(term.atom) * -term.factor);
    add(term.atom->operand * term.factor);
    return true;
  }
  return false;
}

Index operator+(const Index& left, const Index& right) {
  Index sum = left;
  sum.add(right);
  bool changed = !left.terms_.empty() && !right.terms_.empty();
  while (changed) changed = sum.recombine();
  return sum;
}

Index Index::operator*(int64_t factor) const {
  if (factor == 0) return 0;
  Index product = *this;
  product.constant_ *= factor;
  for (Term& term : product.terms_) term.factor *= factor;
  return product;
}

std::pair<Index, Index> Index::divide(int64_t divisor) const {
  const auto [high, low] = separate(*this, divisor);
  if (low.max() < divisor) return {high, low};
  const auto [quotient, remainder] = low.divideReduced(divisor);
  return {high + quotient, remainder};
}

/// For an index that is never negative, and has no factor that the divisor divides.
std::pair<Index, Index> Index::divideReduced(int64_t divisor) const {
  // (4 * x + 1) / 8 is x / 2: a part that stays below a common factor has no say in the quotient.
  for (const Term& term : terms_) {
    const int64_t common = std::gcd(term.factor, divisor);
    if (common == 1) continue;
    const auto [high, low] = separate(*this, common);
    if (low.max() >= common) continue;
    const auto [quotient, remainder] = high.divide(divisor / common);
    return {quotient, remainder * common + low};
  }
  const Atom* inner = soleAtom(*this, Atom::Kind::Remainder);
  if (inner && constant_ == 0 && inner->constant % divisor == 0) {
    const auto [quotient, remainder] = inner->operand.divide(divisor);
    return {quotient % (inner->constant / divisor), remainder};
  }
  const Index remainder = derive(Atom::Kind::Remainder, *this, divisor, 0, divisor - 1);
  if (const Atom* part = soleAtom(*this, Atom::Kind::Quotient)) {
    return {(part->operand + constant_ * part->constant) / (part->constant * divisor), remainder};
  }
  return {derive(Atom::Kind::Quotient, *this, divisor, min() / divisor, max() / divisor), remainder};
}

Index AtomPool::variable(Value value, int64_t extent) {
  if (extent <= 1) return 0;
  return intern({Atom::Kind::Variable, value, 0, extent, 0, extent - 1});
}

Index AtomPool::intern(Atom atom) {
  const Atom*& known = known_[{atom.kind, atom.variable.getAsOpaquePointer(), atom.operand, atom.constant}];
  if (!known) {
    atom.id = atoms_.size();
    atom.pool = this;
    known = &atoms_.emplace_back(std::move(atom));
  }
  return Index(known);
}

Index minimum(const Index& index, int64_t limit) {
  if (index.max() <= limit) return index;
  if (index.min() >= limit) return limit;
  return derive(Atom::Kind::Minimum, index, limit, index.min(), limit);
}

Index linearize(ArrayRef<Index> coordinates, ArrayRef<int64_t> shape) {
  Index position;
  for (const auto& [coordinate, size] : llvm::zip_equal(coordinates, shape)) {
    position = position * size + coordinate;
  }
  return position;
}

Indices delinearize(Index position, ArrayRef<int64_t> shape) {
  Indices coordinates(shape.size());
  const size_t outermost = llvm::find_if(shape, [](int64_t size) { return size > 1; }) - shape.begin();
  if (outermost == shape.size()) return coordinates;
  for (size_t d = shape.size() - 1; d > outermost; --d) {
    if (shape[d] <= 1) continue;
    coordinates[d] = position % shape[d];
    position = position / shape[d];
  }
  coordinates[outermost] = position;
  return coordinates;
}

Index substitute(const Index& index, function_ref<Index(const Atom&)> replacement) {
  Index sum = index.constant();
  for (const auto& [atom, factor] : index.terms()) {
    const bool isVariable = atom->kind == Atom::Kind::Variable;
    Index term = isVariable ? replacement(*atom) : substitute(atom->operand, replacement);
    if (atom->kind == Atom::Kind::Quotient) term = term / atom->constant;
    if (atom->kind == Atom::Kind::Remainder) term = term % atom->constant;
    if (atom->kind == Atom::Kind::Minimum) term = minimum(term, atom->constant);
    sum = sum + term * factor;
  }
  return sum;
}

Values variablesOf(const Index& index) {
  Values variables;
  for (const auto& [atom, factor] : index.terms()) {
    for (const Value variable : atom->variable ? Values{atom->variable} : variablesOf(atom->operand)) {
      if (!llvm::is_contained(variables, variable)) variables.push_back(variable);
    }
  }
  return variables;
}

Indices applyMap(mlir::AffineMap map, ArrayRef<Index> point) {
  Indices coordinates;
  for (mlir::AffineExpr result : map.getResults()) coordinates.push_back(evaluate(result, point));
  return coordinates;
}

void Guard::require(const Index& nonNegative) {
  if (nonNegative.min() >= 0) return;
  // Dividing by the common factor gives the lanes of an aligned vector one and the same bound.
  const Index bound = nonNegative / std::max<int64_t>(1, nonNegative.granularity());
  if (!llvm::is_contained(nonNegative_, bound)) nonNegative_.push_back(bound);
}

Guard Guard::within(const Index& index, int64_t low, int64_t high) const {
  Guard narrower = *this;
  if (low >= high) narrower.require(-1);
  narrower.require(index - low);
  narrower.require(Index(high - 1) - index);
  return narrower;
}

Guard Guard::atLeast(const Index& index, const Index& low) const {
  Guard narrower = *this;
  narrower.require(index - low);
  return narrower;
}

Guard Guard::operator&(const Guard& other) const {
  Guard both = *this;
  for (const Index& bound : other.nonNegative_) both.require(bound);
  return both;
}

bool Guard::never() const {
  return llvm::any_of(nonNegative_, [](const Index& bound) { return bound.max() < 0; });
}

}  // namespace tilegauge::compiler
