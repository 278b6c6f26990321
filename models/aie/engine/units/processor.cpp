#include "models/aie/engine/units/processor.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/aie/engine/units/survey.h"
#include "models/aie/spec/vliw/timing.h"

namespace tilegauge::aie {
namespace {

using Kind = core::Request::Kind;

/// The instructions, and the cycles of kernels, after which a core lets the others catch up.
constexpr uint64_t kBudget = 100'000;
constexpr Cycle kMostCyclesAhead = 1 << 16;
/// Against the step limit: a request, and as many cycles of a kernel that computes values.
constexpr uint64_t kRequestSteps = 8;
constexpr uint64_t kKernelCyclesPerStep = 8;
constexpr size_t kMostKnownCalls = 16;

std::vector<core::Memory> viewsOf(const Setting& setting, const Core& core) {
  std::vector<core::Memory> views;
  views.reserve(core.buffers.size());
  for (const size_t buffer : core.buffers) views.push_back(setting.tiles.viewOf(buffer));
  return views;
}

size_t indexOf(core::Port port, bool isPut) { return (port == core::Port::Stream ? 2 : 0) + (isPut ? 1 : 0); }

}  // namespace

Processor::Processor(Identity identity, const Setting& setting, const Core& core,
                     const std::vector<const Unit*>& others)
    : Unit(std::move(identity)),
      setting_(setting),
      core_(core),
      others_(others),
      costs_(costsOf(setting.spec, *core.program)),
      memories_(viewsOf(setting, core)),
      interpreter_(*core.program, costs_, memories_, setting.hasValues, setting.spec.rounding),
      ports_{{{*this, setting, setting.network.cascadeTo(core.tile)},
              {*this, setting, setting.network.cascadeFrom(core.tile)},
              {*this, setting, setting.network.to({core.tile, Bundle::Core})},
              {*this, setting, setting.network.from({core.tile, Bundle::Core})}}},
      outsideCycles_(core.program->locations.size()) {
  setting.scheduler.add(*this);
  for (const size_t buffer : core.buffers)
    windows_.push_back(
        {&setting.tiles.of(setting.design.buffers[buffer].tile), setting.tiles.rangeOf(buffer).begin});
  needsExactTouches_ = setting.hasValues || std::ranges::any_of(windows_, [](const Window& window) {
                         return window.region->isSignalled;
                       });
  if (!needsExactTouches_) interpreter_.coarsenTouches();
  if (setting.hasValues)
    interpreter_.readCleanMarksFrom([this](uint32_t memory) { return cleanMarksOf(memory); });

  const Survey survey(core);
  for (const size_t lock : survey.acquired) setting.locks[lock].expect(*this, LockAction::Acquire);
  for (const size_t lock : survey.released) setting.locks[lock].expect(*this, LockAction::Release);
  size_t unusedPorts = std::ranges::count_if(ports_, &CorePort::isConnected);
  for (const auto& [port, isPut] : survey.ports)
    unusedPorts -= ports_[indexOf(port, isPut)].isConnected() ? 1 : 0;
  const auto unknown = std::ranges::find(core.kernels, false, &Kernel::hasValues);
  if (unknown != core.kernels.end() && (!survey.unnamed.empty() || unusedPorts > 0))
    hiddenActor_ = &core.program->externals[unknown - core.kernels.begin()];
}

void Processor::step() {
  for (;; request_ = nullptr) {
    if (request_ == nullptr) runAhead();
    if (!isBlocked_ && !isDue()) return;
    if (!serve()) {
      isBlocked_ = true;
      return;
    }
    isBlocked_ = false;
    hasWorked_ = true;
    outsideCycles_[request_->location] += std::max(time(), requestedAt_) - requestedAt_;
  }
}

void Processor::runAhead() {
  request_ = &interpreter_.resume(kBudget);
  isServing_ = false;
  charge(Reason::Busy, time() + request_->cycles);
  isServing_ = true;
  requestedAt_ = std::max(time(), launchEnd());
  setting_.scheduler.spend(interpreter_.steps() - std::exchange(steps_, interpreter_.steps()) +
                           kRequestSteps);
  if (request_->touches.empty()) return;
  hasWorked_ = true;
  tick();
  for (const auto& [touch, location] : request_->touches) {
    if (!needsExactTouches_) break;
    const std::optional<Region::Signal>& signal = windows_[touch.memory].region->signal;
    if (signal && !touch.isWrite && signal->range.overlaps(rangeOf(touch))) clock |= signal->clock;
    if (!touch.isWrite) continue;
    windows_[touch.memory].region->takePresets(rangeOf(touch));
    windows_[touch.memory].region->mayBeMarked(rangeOf(touch));
  }
  for (const auto& [touch, location] : request_->touches) record(touch, location);
}

ByteRange Processor::rangeOf(const core::Touch& touch) const {
  const int64_t address = windows_[touch.memory].address;
  return {address + static_cast<int64_t>(touch.begin), address + static_cast<int64_t>(touch.end)};
}

uint8_t* Processor::cleanMarksOf(uint32_t memory) const {
  const bool isClean = windows_[memory].region->isKnownClean(rangeOf({memory, 0, memories_[memory].size}));
  return isClean ? setting_.tiles.noMarks() : nullptr;
}

std::span<const core::Memory> Processor::operandsOf(const Kernel::Effects& effects) {
  operands_.assign(interpreter_.memories().begin(), interpreter_.memories().end());
  for (const core::Touch& touch : effects.touches) {
    const auto writesIt = [&](const core::Touch& other) {
      return other.isWrite && other.memory == touch.memory;
    };
    if (touch.memory >= windows_.size() || std::ranges::any_of(effects.touches, writesIt)) continue;
    if (uint8_t* zeros = cleanMarksOf(touch.memory)) operands_[touch.memory].undefined = zeros;
  }
  return operands_;
}

void Processor::record(const core::Touch& touch, uint32_t location) {
  Region* region = windows_[touch.memory].region;
  if (touch.isWrite) region->pokeWatchers(setting_.scheduler);
  if (!needsExactTouches_) return;
  const ByteRange range = rangeOf(touch);
  const Location* write = region->presets.empty() ? nullptr : region->takePresets(range);
  if (write != nullptr && !touch.isWrite) {
    Finding finding = {
        "aie.early-parameter",
        Severity::Warning,
        fmt::format("{} reads {} before the sequence has written it; the model gives it the new "
                    "value, and the device gives it what the last run left",
                    name(), region->describe(range)),
        {core_.program->locations[location], *write}};
    finding.locations.back().note = "written here";
    setting_.verdict.findings.push_back(std::move(finding));
  }
  if (!setting_.hasValues) return;
  if (touch.isWrite) {
    const Location& place = core_.program->locations[location];
    region->mayBeMarked(range);
    setting_.checker.wrote(*this, *region, range, place);
    if (setting_.tracer != nullptr)
      setting_.tracer->compute(*region, range, {Tracer::Kind::Compute, this, &place, time()});
  } else {
    setting_.checker.read(*this, *region, range, core_.program->locations[location]);
  }
}

/// Whether time is near enough to the request. Where a core merely let others catch up differs between a run
/// and an estimate, so the next request that others can see does not make use of that.
bool Processor::isDue() {
  Scheduler& scheduler = setting_.scheduler;
  const Kind kind = request_->kind;
  if (kind == Kind::Idle || kind == Kind::End || kind == Kind::BudgetUsed) return true;
  Cycle slack = hasYielded_ ? 0 : Scheduler::kQuantum;
  if (kind == Kind::Call) slack = kMostCyclesAhead;
  const bool isAhead = time() > scheduler.now() + slack;
  if (isAhead) scheduler.wake(*this, time());
  hasYielded_ = kind == Kind::Call && (hasYielded_ || isAhead);
  return !isAhead;
}

bool Processor::serve() {
  switch (request_->kind) {
    case Kind::Acquire:
    case Kind::AcquireGreaterEqual:
    case Kind::Release: return useLock();
    case Kind::Put:
    case Kind::Get: return usePort();
    case Kind::Call: call(); return true;
    case Kind::BudgetUsed: return yield();
    case Kind::Idle: return poll();
    case Kind::End: return false;
    case Kind::Fault: break;
  }
  Finding finding = *request_->fault;
  finding.message = name() + ": " + finding.message;
  throw Fault{std::move(finding)};
}

bool Processor::yield() {
  if (!isBlocked_) setting_.scheduler.wake(*this, time());
  hasYielded_ = true;
  return isBlocked_;
}

bool Processor::useLock() {
  Semaphore& lock = setting_.locks[request_->lock];
  if (request_->kind != Kind::Release) {
    const bool isEqual = request_->kind == Kind::Acquire;
    return lock.tryAcquire(*this, isEqual ? LockAction::Acquire : LockAction::AcquireGreaterEqual,
                           request_->value);
  }
  lock.release(*this, request_->value, location());
  return true;
}

bool Processor::usePort() {
  CorePort& port = ports_[indexOf(request_->port, request_->kind == Kind::Put)];
  if (!isBlocked_) port.start(*request_, location());
  return !port.offer;
}

bool Processor::poll() {
  if (isBlocked_) {
    charge(Reason::Sequence, setting_.scheduler.now());
    return true;
  }
  for (const auto& [touch, location] : request_->touches) {
    std::vector<Unit*>& watchers = windows_[touch.memory].region->watchers;
    if (!touch.isWrite && std::ranges::count(watchers, this) == 0) watchers.push_back(this);
  }
  return false;
}

const Kernel::Effects& Processor::effectsOf(const KernelCall& call) {
  const auto isSame = [](const core::ExternalArgument& a, const core::ExternalArgument& b) {
    return a.memory == b.memory && a.offsetBytes == b.offsetBytes && a.scalar == b.scalar;
  };
  for (const KnownCall& known : knownCalls_) {
    if (known.external == request_->external &&
        std::ranges::equal(known.arguments, request_->arguments, isSame))
      return known.effects;
  }
  if (knownCalls_.size() == kMostKnownCalls) knownCalls_.clear();
  knownCalls_.push_back({request_->external,
                         {request_->arguments.begin(), request_->arguments.end()},
                         call.effects(setting_.hasValues)});
  return knownCalls_.back().effects;
}

void Processor::call() {
  const KernelCall call = {*this, core_, *request_, interpreter_.memories()};
  const Kernel::Effects& effects = effectsOf(call);
  const auto recordAll = [&](bool isWrite) {
    for (const core::Touch& touch : effects.touches) {
      if (touch.isWrite == isWrite && touch.memory < windows_.size()) record(touch, request_->location);
    }
  };
  tick();
  recordAll(false);
  if (setting_.hasValues) {
    KernelCall{*this, core_, *request_, operandsOf(effects)}.run(interpreter_.rounding());
    setting_.scheduler.spend(effects.cycles / kKernelCyclesPerStep);
  } else {
    call.forgetWrites(effects);
  }
  charge(Reason::Busy, time() + effects.cycles);
  recordAll(true);
  if (effects.macs > 0) kernelMacs_[effects.macType] += effects.macs;
}

std::optional<Wait> Processor::wait(const Outlook& outlook) const {
  if (!isBlocked_ || request_->kind == Kind::BudgetUsed) return std::nullopt;
  const Kind kind = request_->kind;
  if (kind == Kind::End) return Wait{"has reached the end of its program", {core_.location}};
  if (kind == Kind::Put || kind == Kind::Get)
    return ports_[indexOf(request_->port, request_->kind == Kind::Put)].wait();
  if (kind != Kind::Idle) {
    const LockAction action = kind == Kind::Acquire ? LockAction::Acquire : LockAction::AcquireGreaterEqual;
    return setting_.locks[request_->lock].wait(*this, {request_->lock, action, request_->value, location()},
                                               outlook);
  }
  Wait wait = {"loops for ever", {location()}};
  for (const auto& [touch, place] : request_->touches) {
    if (touch.isWrite) continue;
    const TileBuffer& buffer = setting_.design.buffers[core_.buffers[touch.memory]];
    wait.what = fmt::format("loops until {} changes", buffer.name);
    wait.add(outlook.willWrite(buffer.tile));
    for (const Unit* other : others_) {
      if (other != this && other->mayWrite(buffer.tile, core_.buffers[touch.memory])) wait.add(other);
    }
  }
  return wait;
}

Unit::Activity Processor::activity(bool isBusy) const {
  if (request_ == nullptr) return {.isDone = true};
  if (!isBusy) return {.location = &location(), .isDone = request_->kind == Kind::End};
  if (isServing_ && request_->kind == Kind::Call)
    return {core_.program->externals[request_->external].name, &location()};
  if (isServing_) return {request_->port == core::Port::Cascade ? "cascade" : "stream", &location()};
  // Of all the lines since the last request, a store says most of what they were for.
  const auto store = std::ranges::find_if(request_->touches, [](const auto& t) { return t.touch.isWrite; });
  const uint32_t place = store == request_->touches.end() ? request_->location : store->location;
  return {"compute", &core_.program->locations[place]};
}

bool Processor::mayWrite(TileId, size_t buffer) const {
  return std::ranges::count(core_.buffers, buffer) != 0;
}

void Processor::addMacs(std::map<ElementType, uint64_t>& macs) const {
  for (const auto& [type, count] : kernelMacs_) macs[type] += count;
  for (const auto& [type, count] : interpreter_.tally().macs) macs[type] += count;
}

void Processor::addLines(sim::LineWeights& weights) const {
  const core::Tally tally = interpreter_.tally();
  for (size_t i = 0; i < outsideCycles_.size(); ++i) {
    const Location& place = core_.program->locations[i];
    weights[{place.file, place.line}] += tally.cycles[i] + outsideCycles_[i];
  }
}

}  // namespace tilegauge::aie
