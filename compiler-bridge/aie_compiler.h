#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler-bridge/design.h"

namespace tilegauge::compiler {

/// `compileForAie` for all calls of a workload. A design that comes again is not lowered again, and shares
/// its cores' programs.
class AieCompiler {
 public:
  explicit AieCompiler(const aie::Spec& spec) : spec_(spec) {}

  std::vector<aie::Design> compile(const Source& source, const Invocation& invocation, const Choices& choices,
                                   Buffers& buffers);

 private:
  const aie::Spec& spec_;
  std::set<std::pair<const Source*, std::string>> called_;
  /// By their `amdaie` ops.
  std::map<std::string, aie::Design> designs_;
  size_t keyBytes_ = 0;
};

}  // namespace tilegauge::compiler
