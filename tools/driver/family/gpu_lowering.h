#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/gpu/spec/spec.h"
#include "tools/driver/family/family.h"

namespace tilegauge::driver {

struct GpuLoweringOptions {
  /// Empty for PTX.
  std::optional<compiler::Stage> stage;
  /// False for the plan as it would be without its fusions.
  bool fuses = true;
  /// Whether fused kernels come with what a run needs to check them.
  bool checksFusions = false;
};

struct GpuLowered : Lowered {
  /// By step: its first call, which the steps of a fusion share.
  std::vector<size_t> firstCalls;
};

GpuLowered lowerForGpu(const Plan& plan, const gpu::Spec& spec, const GpuLoweringOptions& options);

/// The compiler's PTX is no file that the user could open, so its lines give way to the MLIR's.
class GeneratedFiles {
 public:
  GeneratedFiles(const Plan& plan, const Executable& executable);

  bool holds(const Location& place) const { return files_.contains(place.file); }
  void hide(Verdict& verdict) const;
  void hide(sim::Outcome& outcome) const;

 private:
  void hide(std::vector<Location>& locations) const;

  std::set<std::string> files_;
};

}  // namespace tilegauge::driver
