#pragma once

#include <deque>

#include "models/aie/engine/tracks.h"
#include "models/aie/engine/units/controller.h"
#include "models/aie/engine/units/processor.h"
#include "sim/progress.h"

namespace tilegauge::aie {

/// The array with one configuration loaded.
class Array {
 public:
  Array(const Spec& spec, const Configuration& configuration, HostMemory& host, const sim::Options& options,
        Verdict& verdict, Tracer* tracer);

  /// Runs the sequence, and adds what it finds to the verdict. False if the sequence did not end.
  bool run(const sim::Progress& progress);
  bool isInterrupted() const { return isInterrupted_; }

  const Setting& setting() const { return setting_; }
  const Controller& controller() const { return controller_; }
  const Channels& channels() const { return channels_; }
  const std::deque<Processor>& processors() const { return processors_; }
  /// To the end of the sequence, or to where the run stopped.
  Cycle cycles() const;

 private:
  /// Those whose events the checks ask about come first, as only they need a place in the clocks.
  struct Roster {
    std::vector<ChannelId> channels;
    size_t clockWidth = 0;
  };

  static Roster rosterOf(const Spec& spec, const Configuration& configuration, bool hasValues);
  Unit::Identity identity(std::string name, Reason asSupplier, size_t index) const;
  void openTracks(sim::Timeline& timeline);
  void watch(const sim::Progress& progress);
  /// Returns the error that ended it early.
  std::optional<Finding> runSequence();
  std::optional<core::Guess> worstGuess() const;
  /// Throws Unsupported if the model may have missed or made up what a core does.
  void refuseDoubt() const;

  const Configuration& configuration_;
  Roster roster_;
  Scheduler scheduler_;
  Network network_;
  std::deque<Semaphore> locks_;
  TileMemories tiles_;
  AccessChecker checker_;
  Setting setting_;
  Channels channels_;
  Controller controller_;
  std::deque<Processor> processors_;
  /// By index: the channels, the cores and the controller.
  std::vector<const Unit*> units_;
  std::optional<Tracks> tracks_;
  bool isInterrupted_ = false;
};

}  // namespace tilegauge::aie
