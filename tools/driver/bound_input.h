#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tools/driver/driver.h"
#include "tools/driver/family/family.h"

namespace tilegauge::driver {

/// An input, read and bound to its programs and its machine.
class BoundInput {
 public:
  BoundInput(Input input, Options chosen);

  /// Takes this machine from now on. A file's path is relative to `folder`.
  void open(const Word& name, const std::string& folder);
  /// Loads the machine again, with these settings.
  void apply(const std::vector<std::string>& settings);

  /// Both throw InputError where the input lacks it.
  const Target& requireTarget() const;
  void requireCalls() const;

  std::string path;
  Options options;
  Machine machine;
  /// Null if nothing names a machine.
  std::unique_ptr<Target> target;
  Plan plan;
  bool isBare = false;

 private:
  void openProgramsMachine();
  void readAsWorkload(std::string bytes, std::map<std::string, std::string> programs);
  void readAsProgram(std::string bytes);

  Word machineName_;
  std::string machineFolder_;
  /// Why a bare program has no calls. It can be checked all the same.
  std::exception_ptr unbound_;
};

}  // namespace tilegauge::driver
