#include <fmt/format.h>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/driver/family/family.h"
#include "tools/driver/values/host_call.h"

namespace tilegauge::driver {
namespace {

/// `value` takes the place of each unwritten element.
FinalBuffers runCalls(const Plan& plan, int value) {
  FinalBuffers buffers;
  for (const auto& [name, buffer] : plan.buffers) {
    const Buffer standIn{buffer.type, Buffer::Fill{*bitsOf(buffer.type.element, value)}};
    buffers[name] = {toTensor(buffer.isUnwritten() ? standIn : buffer)};
    if (buffer.isUnwritten()) buffers[name].unwritten.assign(buffer.type.elements(), true);
  }
  for (const Step& step : plan.steps) {
    auto outputs = callOnHost(plan, step, [&](const std::string& name) { return buffers.at(name).tensor; });
    for (auto& [name, output] : outputs) buffers[name] = {std::move(output.tensor)};
  }
  return buffers;
}

bool hasUnwrittenArgument(const Plan& plan) {
  std::set<std::string> results;
  for (const Step& step : plan.steps) {
    for (const std::string& name : buffersOf(step.call)) {
      if (plan.buffers.at(name).isUnwritten() && !results.contains(name)) return true;
    }
    results.insert(step.results.begin(), step.results.end());
  }
  return false;
}

/// An element that changes with the stand-in was never written, or comes from one that was not.
void markDifferences(FinalBuffers& buffers, const FinalBuffers& others) {
  for (auto& [name, buffer] : buffers) {
    const Tensor& other = others.at(name).tensor;
    const ElementType type = other.type.element;
    buffer.unwritten.resize(other.type.elements());
    for (size_t i = 0; i < buffer.unwritten.size(); ++i) {
      buffer.unwritten[i] = loadElement(type, buffer.tensor.data, i) != loadElement(type, other.data, i);
    }
  }
}

class HostTarget final : public Target {
 public:
  Lowered compile(const Plan& /*plan*/, const std::string& /*stage*/) const override {
    throw Unsupported({}, "`compile` is not supported on machine 'host'; name an accelerator with --machine");
  }

  Verdict check(const Plan& plan) const override {
    for (const Step& step : plan.steps) {
      if (step.isFunction()) continue;
      if (step.isSequence()) {
        throw Unsupported(step.call.location,
                          "an AIE design is not supported on machine 'host', which runs MLIR "
                          "functions; name an AIE array with --machine");
      }
      throw Unsupported(step.call.location,
                        "kernels are not supported on machine 'host', which runs MLIR functions; name a GPU "
                        "with --machine");
    }
    return {};
  }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    if (!options.values)
      throw Unsupported({}, "`estimate` is not supported on machine 'host', which has no time; use `run`");
    sim::Outcome outcome{check(plan)};
    outcome.verdict.notChecked.push_back({"races and unwritten reads", "the host runs without these checks"});
    try {
      outcome.buffers = runCalls(plan, 0);
      if (hasUnwrittenArgument(plan) && !plan.expectations.empty())
        markDifferences(outcome.buffers, runCalls(plan, 1));
    } catch (const compiler::HostFault& fault) {
      outcome.verdict.findings.push_back(fault.finding());
      outcome.finished = false;
    }
    return outcome;
  }

  bool isReference() const override { return true; }
};

}  // namespace

std::unique_ptr<Target> makeHostTarget(const Machine& machine) {
  for (const auto& [key, parameter] : machine.parameters) {
    if (key != "clock_mhz")
      throw InputError(parameter.location, fmt::format("the host has no parameter {}", quote(key)));
  }
  return std::make_unique<HostTarget>();
}

}  // namespace tilegauge::driver
