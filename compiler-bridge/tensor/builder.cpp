#include "compiler-bridge/tensor/builder.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace tilegauge::compiler {
namespace {

constexpr auto kNoOverflow = arith::IntegerOverflowFlags::nsw;

/// Enough for every partial sum.
unsigned bitsFor(const Index& index) {
  int64_t magnitude = std::abs(index.constant());
  for (const auto& [atom, factor] : index.terms()) {
    magnitude += std::abs(factor) * std::max(std::abs(atom->min), std::abs(atom->max));
  }
  return llvm::isInt<32>(magnitude) ? 32 : 64;
}

}  // namespace

Index Builder::variable(Value value, int64_t extent) {
  if (const auto constant = mlir::getConstantIntValue(value)) return *constant;
  return atoms_.variable(value, extent);
}

Index Builder::narrow(const Index& index, int64_t extent) {
  return Guard().within(index, 0, extent).always() ? index : variable(emit(index), extent);
}

Value Builder::emit(const Atom& atom) {
  if (atom.kind == Atom::Kind::Variable) return atom.variable;
  Value& known = emittedAtoms_[&atom];
  if (sees(known)) return known;
  const Value operand = emit(atom.operand);
  const Value constant = integer(atom.constant, operand.getType());
  switch (atom.kind) {
    case Atom::Kind::Quotient: return known = arith::DivUIOp::create(*this, operand, constant);
    case Atom::Kind::Remainder: return known = arith::RemUIOp::create(*this, operand, constant);
    default: return known = arith::MinSIOp::create(*this, operand, constant);
  }
}

Value Builder::emit(const Index& index) {
  Value& known = emittedIndices_[index];
  if (sees(known)) return known;
  const Type type = getIntegerType(bitsFor(index));
  if (index.terms().empty()) return known = integer(index.constant(), type);
  if (index.constant() != 0) {
    const Value varying = emit(index - index.constant(), type);
    return known = arith::AddIOp::create(*this, varying, integer(index.constant(), type), kNoOverflow);
  }
  Value sum;
  for (const auto& [atom, factor] : index.terms()) {
    Value term = resize(emit(*atom), type);
    if (factor != 1) term = arith::MulIOp::create(*this, term, integer(factor, type), kNoOverflow);
    sum = sum ? arith::AddIOp::create(*this, sum, term, kNoOverflow) : term;
  }
  return known = sum;
}

Value Builder::emit(const Index& index, Type type) {
  return index.terms().empty() ? integer(index.constant(), type) : resize(emit(index), type);
}

Value Builder::emit(const Guard& guard) {
  Value& known = emittedGuards_[guard];
  if (sees(known)) return known;
  Value all;
  for (const Index& bound : guard.nonNegative()) {
    const Type type = getIntegerType(bitsFor(bound));
    const Value varying = emit(bound - bound.constant(), type);
    const Value holds =
        arith::CmpIOp::create(*this, arith::CmpIPredicate::sge, varying, integer(-bound.constant(), type));
    all = all ? arith::AndIOp::create(*this, all, holds) : holds;
  }
  return known = all ? all : arith::ConstantOp::create(*this, getBoolAttr(true));
}

Value Builder::address(const Index& index) {
  const Value varying = emit(index - index.constant(), getIndexType());
  return arith::AddIOp::create(*this, varying, integer(index.constant(), getIndexType()));
}

Value Builder::integer(int64_t value, Type type) {
  return arith::ConstantOp::create(*this, getIntegerAttr(type, value));
}

Value Builder::zero(Type type) { return arith::ConstantOp::create(*this, getZeroAttr(type)); }

Value Builder::resize(Value value, Type type) {
  const Type from = value.getType();
  if (from == type) return value;
  if (from.isIndex() || type.isIndex()) return arith::IndexCastOp::create(*this, type, value);
  if (bitsOf(from) < bitsOf(type)) return arith::ExtSIOp::create(*this, type, value);
  return arith::TruncIOp::create(*this, type, value);
}

Value Builder::reinterpret(Value value, Type type) {
  if (value.getType() == type) return value;
  const Type fromBits = getIntegerType(bitsOf(value.getType()));
  const Type toBits = getIntegerType(bitsOf(type));
  value =
      value.getType().isFloat() ? arith::BitcastOp::create(*this, fromBits, value) : resize(value, fromBits);
  value = bitsOf(fromBits) < bitsOf(toBits) ? arith::ExtUIOp::create(*this, toBits, value)
                                            : resize(value, toBits);
  return type.isFloat() ? arith::BitcastOp::create(*this, type, value) : resize(value, type);
}

Value Builder::select(Value condition, Value then, Value otherwise) {
  return then == otherwise ? then : arith::SelectOp::create(*this, condition, then, otherwise);
}

Value Builder::select(const Guard& guard, Value then, Value otherwise) {
  return guard.always() ? then : select(emit(guard), then, otherwise);
}

Values Builder::loop(int64_t trips, int64_t unroll, ValueRange initial, LoopBody body) {
  Values carried = initial;
  const int64_t rounds = trips / unroll;
  int64_t done = 0;
  if (rounds > 1) {
    const Type type = getIntegerType(bitsFor(rounds));
    const Value first = integer(0, type);
    const Value limit = integer(rounds, type);
    auto op = scf::ForOp::create(*this, first, limit, integer(1, type), carried,
                                 [](mlir::OpBuilder&, mlir::Location, Value, ValueRange) {});
    const InsertionGuard outside(*this);
    setInsertionPointToEnd(op.getBody());
    const Index round = variable(op.getInductionVar(), rounds);
    carried = Values(op.getRegionIterArgs());
    for (int64_t i = 0; i < unroll; ++i) carried = body(round * unroll + i, carried);
    scf::YieldOp::create(*this, carried);
    carried = op.getResults();
    done = rounds * unroll;
  }
  for (; done < trips; ++done) carried = body(done, carried);
  return carried;
}

void Builder::when(const Guard& guard, function_ref<void()> body) {
  if (guard.never()) return;
  if (guard.always()) {
    body();
    return;
  }
  auto op = scf::IfOp::create(*this, emit(guard), /*withElseRegion=*/false);
  const InsertionGuard outside(*this);
  setInsertionPoint(op.thenYield());
  body();
}

Value Builder::choose(const Guard& guard, Type type, function_ref<Value()> then,
                      function_ref<Value()> otherwise) {
  if (guard.never()) return otherwise();
  if (guard.always()) return then();
  auto op = scf::IfOp::create(*this, type, emit(guard), /*withElseRegion=*/true);
  const InsertionGuard outside(*this);
  setInsertionPointToEnd(op.thenBlock());
  scf::YieldOp::create(*this, then());
  setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(*this, otherwise());
  return op.getResult(0);
}

bool Builder::sees(Value value) const {
  return value && value.getParentRegion()->isAncestor(getInsertionBlock()->getParent());
}

}  // namespace tilegauge::compiler
