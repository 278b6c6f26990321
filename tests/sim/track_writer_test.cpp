#include "sim/track_writer.h"

#include <gmock/gmock.h>

#include "tests/support/recorded_timeline.h"

namespace tilegauge::sim {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(TrackWriter, JoinsSlicesHandsThemOnAndCutsThemAtTheEnd) {
  RecordedTimeline timeline;
  timeline.beginCall("main");
  TrackWriter writer(timeline, timeline.open({"a", "b"}).value_or(0));
  writer.addBytes(4);
  writer.add({"work", 0, 2});
  writer.add({"work", 2, 5});
  writer.add({"wait", 5, 7, true});
  writer.addBytes(8);
  writer.add({"work", 7, 20});
  writer.add({"wait", 20, 30, true});
  writer.flush(6);
  const RecordedTimeline::Entries& track = timeline.calls[0].tracks["a/b"];
  EXPECT_EQ(track.size(), 1);
  writer.close(10);
  EXPECT_THAT(track, ElementsAre(FieldsAre("work", 0, 5, false, 0, 12), FieldsAre("wait", 5, 7, true, 0, 0),
                                 FieldsAre("work", 7, 10, false, 0, 0)));
}

}  // namespace
}  // namespace tilegauge::sim
