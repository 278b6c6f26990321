#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/driver/driver.h"
#include "tools/driver/points/options.h"
#include "tools/driver/points/pool.h"
#include "tools/driver/rules/verify.h"
#include "tools/report/result.h"

// `run`, `check` and `estimate` on one input or on many.
namespace tilegauge::driver {

/// What is asked for each input.
struct Request {
  report::Command command = report::Command::Run;
  Options options;
  /// For `run`, the folder for the buffers. In a batch, each input has a folder of its own in it.
  std::string out;
  /// Holds the findings against the `expected-error` comments of the input.
  std::optional<Verify> verify;
  /// Whether what was not checked leaves an input without a verdict.
  bool isStrict = false;
  /// Whether the results of a batch have the load of each tile, which is most of the cost of handing one
  /// over.
  bool keepsTiles = true;
};

/// One input of a batch.
struct Member {
  Input input;
  /// Where it starts, if it is a part of a file.
  uint32_t line = 0;
  /// Why it cannot be run, if that is known already.
  std::optional<report::Failure> failure;

  /// With no report yet.
  report::Result startResult() const { return {.path = input.path, .line = line, .failure = failure}; }
};

/// The parts between `// -----` lines.
std::vector<Member> partsOf(const Input& input);

/// In this process, and it throws as a `Job` does. `opened` is told the files that were read, before the
/// work.
report::Report perform(const Input& input, const Request& request,
                       const std::function<void(const std::vector<std::string>&)>& opened);

/// Each in a process of its own. `take` is called for every member, in their order and as soon as that
/// allows; no result but its `hostSeconds` depends on the number of jobs. What kernels print comes with the
/// result. The `proceed` of the request is asked in the children, so it has to see what `pool.proceed` sees.
void performAll(const std::vector<Member>& members, const Request& request, PoolOptions pool,
                const std::function<void(report::Result)>& take,
                const std::function<void(const Progress&)>& progress = nullptr);

}  // namespace tilegauge::driver
