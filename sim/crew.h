#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tilegauge::sim {

/// Threads that share work on values, never on SystemC. They start when first needed and end with the crew,
/// so the process may fork before and after it.
class Crew {
 public:
  /// Member 0 is the caller's thread. False if no further item need start.
  using Job = std::function<bool(size_t item, uint32_t member)>;

  /// The caller's thread counts.
  explicit Crew(uint32_t threads) : threads_(threads == 0 ? 1 : threads) {}
  ~Crew();

  uint32_t threads() const { return threads_; }

  /// Starts the items in order, on at most `members` threads, and returns when all that started have ended.
  /// Of the jobs that throw, the earliest item's exception leaves here. `whileWaiting` must not throw, and is
  /// called now and then once the caller's thread has no item left.
  void share(size_t items, uint64_t members, const Job& job, const std::function<void()>& whileWaiting = {});

 private:
  void hire(size_t helpers);
  void serve();
  void work(uint32_t member);

  uint32_t threads_;
  std::vector<std::thread> helpers_;

  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable ended_;
  bool isDismissed_ = false;
  /// The helpers that are still wanted, that have joined in, and that are at work.
  uint32_t wanted_ = 0;
  uint32_t joined_ = 0;
  uint32_t working_ = 0;

  const Job* job_ = nullptr;
  size_t items_ = 0;
  std::atomic<size_t> next_ = 0;
  std::exception_ptr failure_;
  size_t failedItem_ = 0;
};

}  // namespace tilegauge::sim
