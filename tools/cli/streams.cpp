#include "tools/cli/streams.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "isa/base/file.h"
#include "tools/driver/data/output.h"
#include "tools/driver/plan/program_file.h"

namespace tilegauge::cli {

void say(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw InputError({}, fmt::format("cannot write to stdout: {}", std::strerror(errno)));
}

void complain(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

driver::Input inputOf(const std::string& path, bool isReadTwice) {
  std::error_code ignored;
  if (isReadTwice && path != "-" && std::filesystem::is_fifo(path, ignored))
    return {path, readFile(path, driver::kMaxProgramBytes)};
  if (path != "-") return {path};
  return {"<stdin>", readStandardInput(driver::kMaxProgramBytes)};
}

void prepare(const std::string& destination, const std::vector<std::string>& inputs) {
  if (!destination.empty() && destination != "-") driver::prepareOutput(destination, inputs);
}

void deliver(const std::string& destination, std::string_view text) {
  if (destination == "-") {
    say(text);
  } else if (!destination.empty()) {
    driver::writeFile(destination, {text});
  }
}

}  // namespace tilegauge::cli
