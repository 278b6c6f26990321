#include "models/gpu/engine/timing/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/base/text.h"

namespace tilegauge::gpu {
namespace {

constexpr uint64_t kFewestPieces = 4;
/// Chosen cycles seldom span more calls than this.
constexpr uint64_t kChosenCalls = 4;

uint32_t kindOf(Reason why) { return static_cast<uint32_t>(why) + 1; }

std::pair<std::string, bool> nameBlocks(uint32_t kind) { return {counted(kind, "block"), false}; }

std::pair<std::string, bool> nameReason(uint32_t kind) {
  return {std::string(kReasonNames[kind - 1]), kind != kindOf(Reason::Issue)};
}

std::pair<std::string, bool> nameWork(uint32_t kind) {
  switch (static_cast<Op::Kind>(kind)) {
    case Op::Kind::Multiply: return {"mma", false};
    case Op::Kind::MultiplyAsync: return {"wgmma", false};
    case Op::Kind::BulkLoad: return {"load", false};
    case Op::Kind::BulkStore: return {"store", false};
    case Op::Kind::BulkReduce: return {"reduce", false};
    default: return {"prefetch", false};
  }
}

sim::Timeline::TrackName trackOf(uint32_t sm, const std::string& name) {
  return {fmt::format("SM {}", sm), name, sim::TilePlace{sm}};
}

}  // namespace

SmRecording::SmRecording(const Strip& blank, const MachineCode& code, const std::vector<uint32_t>& lines)
    : code_(code),
      lines_(lines),
      blocks_(blank),
      schedulers_(kSchedulersPerSm, blank),
      tensorCores_(kSchedulersPerSm, blank),
      copies_(blank) {}

void SmRecording::issue(uint32_t scheduler, uint32_t op, Reason why, Cycle since, Cycle now) {
  if (now > since) schedulers_[scheduler].add(since, {now, kindOf(why), lines_[op]});
  schedulers_[scheduler].add(now, {now + 1, kindOf(Reason::Issue), lines_[op]});
}

Strip::Piece SmRecording::work(uint32_t op, Cycle end, uint64_t bytes) const {
  return {end, static_cast<uint32_t>(code_.ops[op].kind), lines_[op], bytes};
}

void SmRecording::multiply(uint32_t scheduler, uint32_t op, Cycle begin, Cycle end) {
  tensorCores_[scheduler].add(begin, work(op, end, 0));
}

void SmRecording::copy(uint32_t op, Cycle begin, Cycle end, uint64_t bytes) {
  copies_.add(begin, work(op, end, bytes));
}

void SmRecording::retire(Cycle now, Cycle at) {
  arrivals_.emplace(at, -1);
  countBlocks(now);
}

void SmRecording::countBlocks(Cycle until) {
  const auto countTo = [&](Cycle end) {
    if (end <= countedUntil_) return;
    if (resident_ > 0) blocks_.add(countedUntil_, {end, static_cast<uint32_t>(resident_)});
    countedUntil_ = end;
  };
  for (; !arrivals_.empty() && arrivals_.top().first <= until; arrivals_.pop()) {
    countTo(arrivals_.top().first);
    resident_ += arrivals_.top().second;
  }
  countTo(until);
}

Recording::Recording(sim::Timeline& timeline, const LaunchPlan& plan, uint32_t sms, Cycle begin,
                     uint64_t slicesLeft, uint64_t callsLeft)
    : timeline_(timeline), plan_(plan), begin_(begin), sms_(sms) {
  timeline.beginCall(plan.kernel->entry().name);
  timeline.open({"device", "launch"});
  const sim::Timeline::Cycles chosen = timeline.chosenCycles();
  from_ = begin + std::min(chosen.begin, sim::Kernel::kLastCycle);
  until_ = begin + std::min(chosen.end, sim::Kernel::kLastCycle);
  if (chosen.end != kNever) callsLeft = std::min(callsLeft, kChosenCalls);
  numberLines();

  std::vector<uint32_t> shown;
  for (uint32_t sm = 0; sm < sms; ++sm) {
    if (timeline.open(trackOf(sm, "blocks"))) shown.push_back(sm);
  }
  const uint64_t busySms = std::max<uint64_t>(std::min<uint64_t>(shown.size(), plan.blocks()), 1);
  const uint64_t tracks = busySms * (1 + kSchedulersPerSm) * (plan.code->hasAsyncWork ? 2 : 1);
  const Strip blank(from_, until_, std::max(slicesLeft / callsLeft / tracks, kFewestPieces));
  for (const uint32_t sm : shown) sms_[sm].emplace(blank, *plan.code, lines_);
}

void Recording::numberLines() {
  const ptx::Kernel& kernel = *plan_.kernel;
  std::map<std::pair<std::string, uint32_t>, uint32_t> numbers;
  locations_.emplace_back();
  for (const uint32_t instruction : plan_.code->origins) {
    const Location place = kernel.module->locate(*kernel.instructions[instruction].statement).back();
    const auto [found, isNew] = numbers.try_emplace({place.file, place.line}, locations_.size());
    if (isNew) locations_.push_back({place.file, place.line});
    lines_.push_back(found->second);
  }
}

void Recording::emit(uint32_t sm, const std::string& name, Strip& strip, const Naming& naming) {
  const std::span<const Strip::Piece> pieces = strip.finish();
  const auto track = pieces.empty() ? std::nullopt : timeline_.open(trackOf(sm, name));
  if (!track) return;
  Cycle at = from_;
  for (const Strip::Piece& piece : pieces) {
    const Cycle begin = std::exchange(at, std::min(piece.end, until_));
    if (piece.kind == Strip::kGap || at <= begin) continue;
    const auto [what, isStall] = naming(piece.kind);
    const Location* location = piece.line == 0 ? nullptr : &locations_[piece.line];
    timeline_.add(*track, {what, begin - begin_, at - begin_, isStall, location, piece.bytes});
    ++slices_;
  }
}

uint64_t Recording::finish(Cycle launchCycles, Cycle timed, Cycle cycles) {
  if (const auto track = timeline_.open({"device", "launch"})) {
    const auto slices =
        std::to_array<sim::Timeline::Slice>({{"launch", 0, launchCycles, true},
                                             {plan_.kernel->entry().name, launchCycles, timed},
                                             {"waves that were not timed", timed, cycles}});
    for (const sim::Timeline::Slice& slice : slices) {
      if (slice.end > slice.begin) timeline_.add(*track, slice);
    }
  }
  until_ = std::min(until_, begin_ + timed);
  for (uint32_t sm = 0; sm < sms_.size(); ++sm) {
    SmRecording* recorded = of(sm);
    if (recorded == nullptr) continue;
    recorded->countBlocks(until_);
    emit(sm, "blocks", recorded->blocks_, nameBlocks);
    for (uint32_t i = 0; i < kSchedulersPerSm; ++i)
      emit(sm, fmt::format("scheduler {}", i), recorded->schedulers_[i], nameReason);
    for (uint32_t i = 0; i < kSchedulersPerSm; ++i)
      emit(sm, fmt::format("tensor core {}", i), recorded->tensorCores_[i], nameWork);
    emit(sm, "copy engine", recorded->copies_, nameWork);
  }
  timeline_.endCall(cycles);
  return slices_;
}

}  // namespace tilegauge::gpu
