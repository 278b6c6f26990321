#include "isa/base/memory_limit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/scratch.h"

namespace tilegauge {
namespace {

constexpr uint64_t kMiB = 1 << 20;

TEST(MemoryAtHand, IsWhatIsFreeWithSwapAndAtLeastHalf) {
  const Scratch scratch;
  EXPECT_EQ(memoryAtHand("."), UINT64_MAX);
  put("proc/meminfo", "MemTotal:   8192 kB\nMemAvailable:   5120 kB\nSwapFree: 1024 kB\nHugePages_Free: 0\n");
  EXPECT_EQ(memoryAtHand("."), 6 * kMiB);
  put("proc/meminfo", "MemTotal:   8192 kB\nMemAvailable:   1024 kB\n");
  EXPECT_EQ(memoryAtHand("."), 4 * kMiB);
}

TEST(MemoryAtHand, KeepsWithinEveryGroupAbove) {
  const Scratch scratch;
  put("proc/meminfo", "MemTotal: 8192 kB\nMemAvailable: 8192 kB\n");
  put("proc/self/cgroup", "0::/jobs/mine\n");
  put("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  EXPECT_EQ(memoryAtHand("."), 8 * kMiB);
  put("sys/fs/cgroup/jobs/memory.max", "3145728\n");
  EXPECT_EQ(memoryAtHand("."), 3 * kMiB);

  // In a container, the group's own folder is the root.
  put("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/1\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
  EXPECT_EQ(memoryAtHand("."), kMiB);
}

TEST(LimitMemory, CountsFromWhatIsHeldAndNeverRises) {
  const auto fits = [](uint64_t bytes) {
    return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
  };
  const auto probe = [&] {
    if (!fits(200 * kMiB)) _exit(1);
    limitMemory(100 * kMiB);
    limitMemory(1000 * kMiB);
    limitMemory(UINT64_MAX);
    _exit(fits(60 * kMiB) && !fits(60 * kMiB) ? 0 : 2);
  };
  EXPECT_EXIT(probe(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tilegauge
