#pragma once

#include <map>

#include "models/aie/engine/units/channel.h"
#include "sim/stalls.h"

namespace tilegauge::aie {

using Channels = std::map<ChannelId, Channel>;

/// Executes the runtime sequence, and applies the rules on tasks. They are judged by order, not by time: it
/// waits where the hardware would lose a task or a descriptor, and only a wait that cannot end is a fault.
class Controller : public Unit, public Outlook {
 public:
  Controller(Identity identity, const Setting& setting, const Configuration& configuration,
             Channels& channels);

  SlotTable& slotsOf(TileId tile);

  void step() override;
  std::optional<Wait> wait(const Outlook& outlook) const override;
  bool hasEnded() const { return hasEnded_; }
  /// For when nothing can end its wait: goes on as the hardware would. False if that waits too.
  bool force();
  /// Reports results that are not known to have reached the host.
  void checkTransfers();
  std::vector<Finding> findings() const;

  const Unit* willStart(const ChannelId& channel) const override { return ifLater(lastStarts_, channel); }
  const Unit* willStartOn(TileId tile) const override { return ifLater(lastStartsOn_, tile); }
  const Unit* willSet(size_t lock) const override { return ifLater(lastSets_, lock); }
  const Unit* willWrite(TileId tile) const override { return ifLater(lastWrites_, tile); }

  void addLines(sim::LineWeights& weights) const;

 private:
  template <typename Key>
  const Unit* ifLater(const std::map<Key, size_t>& last, const Key& key) const {
    const auto found = last.find(key);
    return found != last.end() && found->second >= next_ ? this : nullptr;
  }

  /// Each is false if it has to wait.
  bool execute(const controller::Nothing&) { return true; }
  bool execute(const controller::WriteSlot& write);
  bool execute(const controller::FreeSlot& free);
  bool execute(const controller::Push& push);
  bool execute(const controller::Sync& sync);
  bool execute(const controller::WriteMemory& write);
  bool execute(const controller::SetLock& set);
  bool execute(const controller::ResetChannel& reset);

  Activity activity(bool isBusy) const override;
  auto channelsOf(TileId tile) const;
  const Location& location() const { return program_[next_]->location; }
  void warnOfReuse(TileId tile, int32_t slot, std::string_view deed);
  /// Once for each rule and channel.
  void report(const Channel& channel, Finding finding);

  const Setting& setting_;
  Channels& channels_;
  std::map<TileId, SlotTable> slots_;
  /// The tasks that loading queues, and then the sequence.
  std::vector<const controller::Instruction*> program_;
  size_t launchAt_;
  size_t next_ = 0;
  bool isPaid_ = false;
  bool hasEnded_ = false;
  /// The channel that it waits for.
  const Channel* obstacle_ = nullptr;
  bool isForced_ = false;
  /// When each instruction ended.
  std::vector<Cycle> ends_;

  std::map<ChannelId, size_t> lastStarts_;
  std::map<TileId, size_t> lastStartsOn_;
  std::map<size_t, size_t> lastSets_;
  std::map<TileId, size_t> lastWrites_;
  std::vector<Finding> findings_;
  /// By channel and rule, the index of a finding.
  std::map<std::pair<ChannelId, std::string>, size_t> reported_;
  /// The first task of each channel that had to wait for room.
  std::map<ChannelId, size_t> fullQueues_;
};

}  // namespace tilegauge::aie
