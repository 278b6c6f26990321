#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tools/calibrate/arithmetic/probe/probe.h"

namespace tilegauge::probe {

/// The first GPU of this host, through the CUDA driver, which is loaded only now. Errors throw.
class Card {
 public:
  explicit Card(const std::string& cubin);

  std::string name() const;
  /// Runs a kernel from `Probe::kernel` on `kCases` cases.
  Columns run(const std::string& kernel, const Columns& sources, size_t results) const;

 private:
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const;

  void* library_ = nullptr;
  void* module_ = nullptr;
  int device_ = 0;
  uint64_t sources_ = 0;
  uint64_t results_ = 0;
};

}  // namespace tilegauge::probe
