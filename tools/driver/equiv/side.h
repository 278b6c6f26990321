#pragma once

#include <array>
#include <exception>
#include <functional>
#include <map>
#include <string>

#include "tools/driver/bound_input.h"
#include "tools/driver/equiv/options.h"
#include "tools/driver/values/host_run.h"

namespace tilegauge::driver::equiv {

/// `Options::proceed` has ended a side's run, and with it the test.
struct Interruption : std::exception {
  Interruption(Verdict found, std::string during) : verdict(std::move(found)), activity(std::move(during)) {}

  Verdict verdict;
  std::string activity;
};

/// A buffer that both sides have.
struct Shared {
  std::string name;
  TensorType type;
  /// For each side, the buffer of its plan that holds the first contents, and that holds the last. They
  /// differ where a result replaces an argument.
  std::array<std::string, 2> first;
  std::array<std::string, 2> last;
  /// Empty if it is compared.
  std::string whyNotCompared;
};

/// One of the two programs, on its machine.
class Side : public BoundInput {
 public:
  /// A bare program that names no machine runs on the host.
  Side(size_t index, Input input, const EquivOptions& chosen);

  size_t index() const { return index_; }
  /// "A", "B".
  std::string name() const;
  bool isOnHost() const { return target && target->isReference(); }

  /// Gives the buffer its first contents, until it is given others.
  void give(const Shared& buffer, const Buffer& contents);
  /// What the input itself gave it.
  const Buffer& own(const Shared& buffer) const { return own_.at(buffer.first[index_]); }

  /// Only the host gives tolerances.
  HostOutcome run(const sim::Options& how) const;
  /// The host's, on the present contents. Empty unless all calls are of functions that it can run.
  Tolerances measureTolerances() const;

  /// Makes each finding and gap say that it is this side's. `when` is empty, or names a trial.
  Verdict claim(Verdict verdict, const std::string& when = "") const;

  /// Is told what the side is about to do. May be empty.
  std::function<void(std::string_view)> onActivity;

 private:
  size_t index_;
  mutable size_t runs_ = 0;
  Buffers own_;
};

using Sides = std::array<Side, 2>;

}  // namespace tilegauge::driver::equiv
