#pragma once

#include <deque>
#include <map>
#include <vector>

#include "models/aie/engine/units/transfer.h"

namespace tilegauge::aie {

/// The descriptor slots of one tile.
using SlotTable = std::vector<LoadedSlot>;

/// One direction of one DMA channel: it runs its queue of tasks, each a chain of descriptors.
class Channel : public Unit, public Terminal {
 public:
  struct Task {
    int32_t slot = 0;
    int64_t runs = 1;
    bool issuesToken = false;
    /// Its chain leads back into itself.
    bool isRing = false;
    const Location* location = nullptr;
    /// Of its push, and then of its end. The clock is dropped when nothing more needs it.
    Cycle time = 0;
    sim::VectorClock clock;
    /// The channel's last event in it.
    uint32_t lastEvent = 0;
  };

  Channel(Identity identity, const Setting& setting, ChannelId id, SlotTable& slots, Unit& controller);

  const ChannelId& id() const { return id_; }
  void step() override;
  std::optional<Wait> wait(const Outlook& outlook) const override;
  bool mayWrite(TileId tile, size_t) const override { return sink_ != nullptr && id_.tile == tile; }

  void push(const controller::Push& push, const Location& location);
  void reset();
  /// Has the controller take the oldest token, if there is one.
  bool takeToken();
  /// Whether a token can come with no further push.
  bool expectsToken() const;

  const std::vector<Task>& tasks() const { return tasks_; }
  /// Tasks end in order. These count those that have in this run, and those that the controller can know to.
  size_t finished() const { return finished_; }
  size_t confirmed();

  /// The last task that was pushed with that slot in its chain.
  std::optional<size_t> lastUserOf(int32_t slot) const;
  /// Whether a task that has not started will read the slot.
  bool awaitsSlot(int32_t slot) const { return lastUserOf(slot) >= started_; }
  /// The slot is about to be written. A running task that ends keeps what it held.
  void latch(int32_t slot);

  uint64_t descriptorsRun() const { return descriptorsRun_; }
  bool hasRunARing() const { return hasRunARing_; }

 private:
  enum class State : uint8_t { BetweenTasks, Loading, Locking, Moving };

  Parcel give(int64_t words, Cargo& cargo) override { return transfer_.read(words, cargo); }
  void take(const Parcel& parcel) override { transfer_.write(parcel); }
  void finish() override;

  Activity activity(bool isBusy) const override;
  bool startTask();
  void load();
  bool lockAndOffer();
  void finishTask();
  LoadedSlot* find(int64_t slot);
  Wait waitForTask(const Outlook& outlook) const;

  const Setting& setting_;
  ChannelId id_;
  bool isShim_;
  SlotTable& slots_;
  Unit& controller_;
  /// One of the two is null.
  Stream* stream_ = nullptr;
  Sink* sink_ = nullptr;

  std::vector<Task> tasks_;
  size_t started_ = 0;
  size_t finished_ = 0;
  size_t confirmed_ = 0;
  std::deque<size_t> tokens_;
  std::map<int32_t, size_t> lastUsers_;

  State state_ = State::BetweenTasks;
  int64_t runsLeft_ = 0;
  int64_t slot_ = 0;
  std::map<int64_t, LoadedSlot> latched_;
  Transfer transfer_;
  bool isWarm_ = false;
  uint64_t descriptorsRun_ = 0;
  bool hasRunARing_ = false;
};

}  // namespace tilegauge::aie
