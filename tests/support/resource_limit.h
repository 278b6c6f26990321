#pragma once

#include <sys/resource.h>

#include <csignal>

namespace tilegauge {

/// Lowers a limit of this process while it lives. Past RLIMIT_FSIZE a write fails, as on a full disk.
class ResourceLimit {
 public:
  ResourceLimit(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit lower{most, before_.rlim_max};
    setrlimit(resource_, &lower);
  }
  ResourceLimit(const ResourceLimit&) = delete;
  ResourceLimit& operator=(const ResourceLimit&) = delete;
  ~ResourceLimit() {
    setrlimit(resource_, &before_);
    std::signal(SIGXFSZ, onExcess_);
  }

 private:
  int resource_;
  rlimit before_{};
  void (*onExcess_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace tilegauge
