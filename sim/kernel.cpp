#include "sim/kernel.h"

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <stdexcept>
#include <systemc>
#include <utility>
#include <vector>

#include "isa/base/error.h"

namespace tilegauge::sim {
namespace {

class Module : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Module);

  Module(const sc_core::sc_module_name& name, std::function<void()> body)
      : sc_module(name), body_(std::move(body)) {
    SC_METHOD(activate);
    sensitive << due;
    dont_initialize();
  }

  sc_core::sc_event due;

 private:
  void activate() { body_(); }

  std::function<void()> body_;
};

/// Replacing the global context is outside IEEE 1666, which allows one simulation in a process.
class GlobalContext {
 public:
  GlobalContext() {
    if (std::exchange(isOpen, true)) throw std::logic_error("a SystemC simulation is already open");
    sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = &own_.emplace();
  }

  ~GlobalContext() {
    own_.reset();
    sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = outer_;
    isOpen = false;
  }

  GlobalContext(const GlobalContext&) = delete;
  GlobalContext& operator=(const GlobalContext&) = delete;

 private:
  static inline bool isOpen = false;
  /// The library makes one for its own static objects.
  sc_core::sc_simcontext* outer_ = sc_core::sc_curr_simcontext;
  std::optional<sc_core::sc_simcontext> own_;
};

/// A cycle has one tick of SystemC's time for each agent.
uint64_t tick() { return sc_core::sc_time_stamp().value(); }

}  // namespace

class Kernel::Context {
 public:
  GlobalContext global;
  std::vector<std::unique_ptr<Module>> modules;
  std::exception_ptr failure;
  bool isRunning = false;
  bool isStopped = false;
};

void Kernel::checkLimit(Cycle cycle) {
  if (cycle <= kLastCycle) return;
  throw Unsupported(
      {}, fmt::format("the run takes more than {} cycles, the most that are simulated", kLastCycle));
}

Kernel::Kernel() : context_(std::make_unique<Context>()) {}

Kernel::~Kernel() {
  // SystemC looks for a process from the newest on.
  while (!context_->modules.empty()) context_->modules.pop_back();
}

Kernel::Agent Kernel::add(const std::string& name, Step step) {
  const auto agent = static_cast<Agent>(context_->modules.size());
  if (agent == kMaxAgents) throw Unsupported({}, fmt::format("a machine of more than {} agents", kMaxAgents));
  auto body = [this, agent, step = std::move(step)] {
    // SystemC would turn an exception into a report, and lose its type.
    try {
      wake(agent, step(now()));
    } catch (...) {
      context_->failure = std::current_exception();
      stop();
    }
  };
  context_->modules.push_back(std::make_unique<Module>(name.c_str(), std::move(body)));
  return agent;
}

void Kernel::wake(Agent agent, Cycle at) {
  if (at == kNever || context_->isStopped) return;
  checkLimit(at);
  uint64_t due = std::max(at, now()) * kMaxAgents + agent;
  if (due < tick() || (due == tick() && context_->isRunning)) due += kMaxAgents;
  context_->modules[agent]->due.notify(sc_core::sc_time::from_value(due - tick()));
}

void Kernel::run() {
  context_->isRunning = true;
  if (sc_core::sc_get_status() == sc_core::SC_ELABORATION || sc_core::sc_pending_activity())
    sc_core::sc_start();
  context_->isRunning = false;
  context_->isStopped = false;
  if (context_->failure) std::rethrow_exception(std::exchange(context_->failure, nullptr));
}

void Kernel::stop() {
  context_->isStopped = context_->isRunning;
  for (const std::unique_ptr<Module>& module : context_->modules) module->due.cancel();
}

Cycle Kernel::now() const { return tick() / kMaxAgents; }

}  // namespace tilegauge::sim
