#pragma once

#include <map>

#include "compiler-bridge/tensor/index.h"
#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Appends scalar code and structured control flow, and turns indices into arithmetic.
class Builder : public mlir::ImplicitLocOpBuilder {
 public:
  /// Gives new ops a location while it lives.
  class At {
   public:
    At(Builder& builder, mlir::Location location) : builder_(builder), saved_(builder.getLoc()) {
      builder.setLoc(location);
    }
    At(const At&) = delete;
    ~At() { builder_.setLoc(saved_); }

   private:
    Builder& builder_;
    mlir::Location saved_;
  };

  explicit Builder(mlir::Location location) : ImplicitLocOpBuilder(location, location.getContext()) {}

  /// An integer that is promised to lie in [0, extent).
  Index variable(Value value, int64_t extent);
  /// The same number, where a guard has shown it to lie in [0, extent).
  Index narrow(const Index& index, int64_t extent);

  /// In 32 bits where the range allows, and otherwise in 64.
  Value emit(const Index& index);
  Value emit(const Index& index, Type type);
  Value emit(const Guard& guard);
  /// As a new `index`, whose constant is added last so that it can become part of a load or a store.
  Value address(const Index& index);

  Value integer(int64_t value, Type type);
  Value zero(Type type);
  /// Truncates or extends by sign, between integers and `index`.
  Value resize(Value value, Type type);
  /// The same bits in the low end of another scalar type.
  Value reinterpret(Value value, Type type);
  Value select(Value condition, Value then, Value otherwise);
  Value select(const Guard& guard, Value then, Value otherwise);

  using LoopBody = function_ref<Values(const Index& trip, ValueRange carried)>;
  /// A loop whose body holds up to `unroll` trips.
  Values loop(int64_t trips, int64_t unroll, ValueRange initial, LoopBody body);
  void when(const Guard& guard, function_ref<void()> body);
  Value choose(const Guard& guard, Type type, function_ref<Value()> then, function_ref<Value()> otherwise);

  /// Whether a value that was built earlier can be used here.
  bool sees(Value value) const;

 private:
  Value emit(const Atom& atom);

  AtomPool atoms_;
  std::map<const Atom*, Value> emittedAtoms_;
  std::map<Index, Value> emittedIndices_;
  std::map<Guard, Value> emittedGuards_;
};

}  // namespace tilegauge::compiler
