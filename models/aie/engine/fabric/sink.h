#pragma once

#include <deque>
#include <vector>

#include "models/aie/engine/fabric/terminal.h"

namespace tilegauge::aie {

class Stream;

/// How fast a stream or a cascade is, and what it holds while its receiver takes nothing.
struct Capacity {
  double wordsPerCycle = 1;
  int64_t bufferWords = 0;

  Cycle cyclesFor(int64_t words) const;
};

/// Where routes end: a receiver, and the few words of buffering before it. It serves one packet at a time.
class Sink {
 public:
  explicit Sink(const Capacity& capacity) : capacity_(capacity) {}

  /// Null if nothing listens there.
  Terminal* receiver = nullptr;
  /// All that have a route here.
  std::vector<Stream*> feeders;
  std::optional<Port> unmodelledFeeder;

  /// The receiver's offer. There is none while words are held.
  const Terminal::Offer* offer() const {
    return receiver != nullptr && receiver->offer ? &*receiver->offer : nullptr;
  }
  bool canTake(int64_t words) const {
    return offer() != nullptr || heldWords_ + words <= capacity_.bufferWords;
  }
  int64_t heldWords() const { return heldWords_; }

  /// Call it when the receiver has made an offer.
  void drain();
  void deliver(const Parcel& parcel, const sim::VectorClock& clock, const Passage& passage);

  const Stream* owner() const { return owner_; }
  void claim(Stream& stream) { owner_ = &stream; }
  /// Resumes the stream at the next `unclaim` or `drain`, after those that came before it.
  void enqueue(Stream& stream);
  void unclaim(Cycle at);

 private:
  struct Held {
    Cargo cargo;
    int64_t taken = 0;
    int64_t words = 0;
    Cycle arrival = 0;
    sim::VectorClock clock;
  };

  void hand(const Parcel& parcel, const sim::VectorClock& clock, const Passage& passage) const;
  void resumeWaiting(Cycle at);

  Capacity capacity_;
  std::deque<Held> held_;
  int64_t heldWords_ = 0;
  Stream* owner_ = nullptr;
  std::vector<Stream*> waiting_;
};

}  // namespace tilegauge::aie
