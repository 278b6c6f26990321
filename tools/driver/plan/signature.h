#pragma once

#include "tools/driver/plan/plan.h"

// How a call fits the signature of an MLIR entry.
namespace tilegauge::driver {

/// Throws InputError unless the call has the right keys, and as many arguments and results as the entry.
void checkArity(const CallRequest& request, const compiler::Entry& entry);

/// Gives a number its parameter's type. Throws InputError at `where` if the argument does not fit.
Argument fitArgument(const Argument& argument, const compiler::Entry& entry, size_t index,
                     const Buffers& buffers, const Location& where);

/// Whether the types differ at most in the sign of an integer, which MLIR's integers do not have.
bool holdSameBits(ElementType a, ElementType b);

/// A buffer's type as its parameter sees it: in the parameter's elements, and flat for a memref of rank 1.
TensorType typeSeenBy(const compiler::Parameter& parameter, const TensorType& buffer);

/// While it lives, a call's buffers have the types that their parameters see.
class ParameterView {
 public:
  ParameterView(const Step& step, Buffers& buffers);
  ParameterView(const ParameterView&) = delete;
  ParameterView& operator=(const ParameterView&) = delete;
  ~ParameterView();

 private:
  Buffers& buffers_;
  std::map<std::string, TensorType> declared_;
};

}  // namespace tilegauge::driver
