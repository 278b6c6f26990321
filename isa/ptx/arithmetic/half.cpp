#include "isa/ptx/arithmetic/half_math.h"
#include "isa/ptx/arithmetic/modified.h"
#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {
namespace {

/// Declares a form for a 16-bit type and for its packed pair.
struct Both {
  Declarer single;
  Declarer packed;

  template <auto kFunction>
  void declare(std::string_view declaration, Operation operation) const {
    single(declaration, kLanewise<kFunction>, {operation});
    packed(declaration, kHalfwise<kFunction>, {operation, BitFlow::Halves});
  }
};

}  // namespace

void declareHalf(const Declarer& declare) {
  using enum Operation;
  const Both f16{declare.with('T', {Type::F16}), declare.with('T', {Type::F16x2})};
  f16.declare<addHalf<F16>>("add{.rn}.T T,T,T", Add);
  f16.declare<subHalf<F16>>("sub{.rn}.T T,T,T", Add);
  f16.declare<mulHalf<F16>>("mul{.rn}.T T,T,T", Multiply);
  f16.declare<fmaF16>("fma.rn.T T,T,T,T", Multiply);
  f16.declare<modified<addHalf<F16>, F16, F16>>("add{.rn}{.ftz}{.sat}.T T,T,T", Add);
  f16.declare<modified<subHalf<F16>, F16, F16>>("sub{.rn}{.ftz}{.sat}.T T,T,T", Add);
  f16.declare<modifiedProduct<mulHalf<F16>, F16>>("mul{.rn}{.ftz}{.sat}.T T,T,T", Multiply);
  f16.declare<modifiedProduct<fmaF16, F16, F16>>("fma.rn{.ftz}{.sat|relu}.T T,T,T,T", Multiply);

  const Both bf16{declare.with('T', {Type::BF16}), declare.with('T', {Type::BF16x2})};
  bf16.declare<addHalf<BF16>>("add{.rn}.T T,T,T", Add);
  bf16.declare<subHalf<BF16>>("sub{.rn}.T T,T,T", Add);
  bf16.declare<mulHalf<BF16>>("mul{.rn}.T T,T,T", Multiply);
  bf16.declare<fmaBF16>("fma.rn.T T,T,T,T", Multiply);
  bf16.declare<modified<fmaBF16, BF16, BF16, BF16>>("fma.rn.relu.T T,T,T,T", Multiply);
}

}  // namespace tilegauge::ptx
