#include "sim/crew.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

namespace tilegauge::sim {
namespace {

constexpr std::chrono::milliseconds kPatience{10};

}  // namespace

Crew::~Crew() {
  {
    const std::scoped_lock lock(mutex_);
    isDismissed_ = true;
  }
  called_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Crew::hire(size_t helpers) {
  try {
    while (helpers_.size() < helpers) helpers_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // The host allows no more, and no result depends on their number.
    threads_ = helpers_.size() + 1;
  }
}

void Crew::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    called_.wait(lock, [this] { return isDismissed_ || wanted_ > 0; });
    if (isDismissed_) return;
    --wanted_;
    ++working_;
    const uint32_t member = ++joined_;
    lock.unlock();
    work(member);
    lock.lock();
    if (--working_ == 0) ended_.notify_one();
  }
}

void Crew::work(uint32_t member) {
  for (size_t item = next_++; item < items_; item = next_++) {
    try {
      if ((*job_)(item, member)) continue;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_ || item < failedItem_) {
        failure_ = std::current_exception();
        failedItem_ = item;
      }
    }
    next_ = items_;
  }
}

void Crew::share(size_t items, uint64_t members, const Job& job, const std::function<void()>& whileWaiting) {
  members = std::min<uint64_t>({members, threads_, items});
  if (members <= 1) {
    for (size_t item = 0; item < items && job(item, 0);) ++item;
    return;
  }
  hire(members - 1);
  std::unique_lock lock(mutex_);
  job_ = &job;
  items_ = items;
  next_ = 0;
  joined_ = 0;
  wanted_ = members - 1;
  lock.unlock();
  for (uint64_t helper = 1; helper < members; ++helper) called_.notify_one();
  work(0);

  lock.lock();
  wanted_ = 0;
  while (!ended_.wait_for(lock, kPatience, [this] { return working_ == 0; })) {
    lock.unlock();
    if (whileWaiting) whileWaiting();
    lock.lock();
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace tilegauge::sim
