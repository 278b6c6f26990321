#include "rig.h"

#include <cstring>
#include <numeric>
#include <stdexcept>

#include "isa/aie/kernel.h"
#include "isa/base/machine_file.h"
#include "isa/core/builder.h"
#include "models/aie/spec/configure.h"

namespace tilegauge::aie {
namespace {

class Add : public Kernel {
 public:
  Add(int64_t words, int32_t addend, uint64_t cycles)
      : bytes_(words * kWordBytes), addend_(addend), cycles_(cycles) {}

  Effects effects(std::span<const core::ExternalArgument> arguments) const override {
    return {cycles_, {{arguments[0].memory, 0, bytes_, false}, {arguments[1].memory, 0, bytes_, true}}};
  }
  bool hasValues() const override { return true; }
  void run(std::span<const core::ExternalArgument> arguments, std::span<const core::Memory> memories,
           numeric::Rounding&) const override {
    const core::Memory& from = memories[arguments[0].memory];
    const core::Memory& to = memories[arguments[1].memory];
    for (uint64_t at = 0; at < bytes_; at += kWordBytes) {
      int32_t word = 0;
      std::memcpy(&word, from.bytes + at, kWordBytes);
      word += addend_;
      std::memcpy(to.bytes + at, &word, kWordBytes);
    }
    std::memcpy(to.undefined, from.undefined, bytes_);
  }
  std::string describe() const override { return "add"; }

 private:
  uint64_t bytes_;
  int32_t addend_;
  uint64_t cycles_;
};

TensorType typeOf(int64_t words) { return {ElementType::I32, {words}}; }
Port portOf(const ChannelId& channel) { return {channel.tile, Bundle::Dma, channel.index}; }

}  // namespace

size_t Rig::host(const std::string& name, Buffer buffer) {
  design.hostBuffers.push_back({name, 0, buffer.type, next()});
  buffers[name] = std::move(buffer);
  return design.hostBuffers.size() - 1;
}

size_t Rig::input(const std::string& name, int64_t words) {
  std::vector<int32_t> counting(words);
  std::iota(counting.begin(), counting.end(), 0);
  const auto bytes = std::as_bytes(std::span(counting));
  return host(name,
              {typeOf(words), std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end())});
}

size_t Rig::output(const std::string& name, int64_t words) { return host(name, {typeOf(words)}); }

Rig::Pool Rig::pool(TileId tile, int64_t words, int64_t depth) {
  Pool made = {{}, design.locks.size(), design.locks.size() + 1, words};
  design.locks.push_back({"free", tile, {}, depth, next()});
  design.locks.push_back({"full", tile, {}, 0, next()});
  for (int64_t i = 0; i < depth; ++i) {
    made.buffers.push_back(design.buffers.size());
    design.buffers.push_back({.name = "object", .tile = tile, .type = typeOf(words), .location = next()});
  }
  return made;
}

void Rig::ring(const ChannelId& channel, const Pool& pool, std::optional<int64_t> packetId) {
  const bool fills = channel.direction == Direction::S2MM;
  const size_t first = design.descriptors.size();
  design.tasks.push_back({channel, first, 1, next()});
  for (size_t i = 0; i < pool.buffers.size(); ++i) {
    design.descriptors.push_back(
        {.buffer = {false, pool.buffers[i]},
         .length = pool.words,
         .acquire = LockUse{fills ? pool.free : pool.full, LockAction::AcquireGreaterEqual, 1, next()},
         .release = LockUse{fills ? pool.full : pool.free, LockAction::Release, 1, next()},
         .next = first + (i + 1) % pool.buffers.size(),
         .location = next()});
    if (packetId) design.descriptors.back().packet = PacketHeader{*packetId};
  }
}

void Rig::flow(const ChannelId& from, const std::vector<ChannelId>& to, std::optional<int64_t> packetId) {
  design.flows.push_back({.sources = {portOf(from)}, .packetId = packetId, .location = next()});
  for (const ChannelId& channel : to) design.flows.back().destinations.push_back(portOf(channel));
}

void Rig::adder(TileId tile, const Pool& from, const Pool& to, int32_t addend, uint64_t cycles) {
  Core made = {.tile = tile,
               .locks = {from.free, from.full, to.free, to.full},
               .kernels = {std::make_shared<Add>(from.words, addend, cycles)},
               .location = next()};
  core::Builder b;
  b.setLocation(next());
  const auto memoriesOf = [&](const Pool& pool) {
    std::vector<core::Value> memories;
    for (const size_t buffer : pool.buffers) {
      made.buffers.push_back(buffer);
      memories.push_back(b.addMemory("object"));
    }
    return memories;
  };
  const std::vector<core::Value> sources = memoriesOf(from);
  const std::vector<core::Value> targets = memoriesOf(to);
  const auto use = [&](core::Opcode opcode, size_t lock) {
    b.useLock(opcode, b.constant(lock), b.constant(1));
  };
  const core::ExternalParameter object = {true, typeOf(from.words)};
  const core::Builder::Label again = b.label();
  b.place(again);
  for (size_t i = 0; i < std::lcm(sources.size(), targets.size()); ++i) {
    use(core::Opcode::AcquireGreaterEqual, from.full);
    use(core::Opcode::AcquireGreaterEqual, to.free);
    b.call({"add", {object, object}},
           {{sources[i % sources.size()], b.constant(0)}, {targets[i % targets.size()], b.constant(0)}});
    use(core::Opcode::Release, from.free);
    use(core::Opcode::Release, to.full);
  }
  b.jump(again);
  made.program = std::make_shared<core::Program>(std::move(b).finish());
  design.cores.push_back(std::move(made));
}

Descriptor& Rig::start(const ChannelId& channel, size_t host, const pattern::Strided& access) {
  const Descriptor descriptor = {.buffer = {true, host},
                                 .access = access,
                                 .length = access.count(),
                                 .mayBeLinear = true,
                                 .location = next()};
  std::vector<sequence::Step>& steps = *design.sequence;
  steps.push_back({sequence::ConfigureTask{channel, {descriptor}, 1, true}, next()});
  steps.push_back({sequence::StartTask{tasks_}, next()});
  unawaited_[channel].push_back(tasks_++);
  return std::get<sequence::ConfigureTask>(steps[steps.size() - 2].action).chain[0];
}

void Rig::await(const ChannelId& channel) {
  std::vector<size_t>& tasks = unawaited_.at(channel);
  design.sequence->push_back({sequence::AwaitTask{tasks.at(0)}, next()});
  tasks.erase(tasks.begin());
}

Configuration Rig::configured(const Spec& spec) const {
  Configuration configuration = configure(spec, design);
  if (configuration.verdict.hasError()) throw std::logic_error(configuration.verdict.findings[0].message);
  return configuration;
}

sim::Outcome Rig::runWith(const Spec& spec, const sim::Options& options) const {
  const Configuration configuration = configured(spec);
  return simulate(spec, {&configuration, 1}, buffers, options);
}

Spec npu1(const std::vector<std::string>& settings) { return readSpec(loadMachine("npu1", settings)); }

std::vector<int32_t> wordsOf(const sim::Outcome& outcome, const std::string& buffer) {
  const std::vector<std::byte>& bytes = outcome.buffers.at(buffer).tensor.data;
  std::vector<int32_t> words(bytes.size() / kWordBytes);
  std::memcpy(words.data(), bytes.data(), words.size() * kWordBytes);
  return words;
}

std::vector<std::string> findingsOf(const sim::Outcome& outcome) {
  std::vector<std::string> texts;
  texts.reserve(outcome.verdict.findings.size());
  for (const Finding& finding : outcome.verdict.findings)
    texts.push_back(finding.rule + ": " + finding.message);
  return texts;
}

sim::Cycle cyclesOf(const sim::Outcome& outcome, const ChannelId& channel, const std::string& reason) {
  const std::vector<sim::UnitProfile>& units = outcome.calls.at(0).units;
  const sim::UnitProfile& unit =
      units.at(std::ranges::find(units, toString(channel), &sim::UnitProfile::name) - units.begin());
  const auto stall = std::ranges::find(unit.stalls, reason, &sim::Stall::reason);
  if (stall != unit.stalls.end()) return stall->cycles;
  return reason == "busy" ? unit.busy : 0;
}

}  // namespace tilegauge::aie
