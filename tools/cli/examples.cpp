#include "tools/cli/examples.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "isa/base/text.h"
#include "tools/cli/streams.h"
#include "tools/report/table.h"

namespace tilegauge::cli {
namespace {

namespace fs = std::filesystem;

/// From the program's own place, so that an installation can be moved.
fs::path installed(const std::string& folder) {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  const fs::path wanted = (program.parent_path() / TILEGAUGE_DATA_FROM_BIN / folder).lexically_normal();
  fs::path found = fs::canonical(wanted, error);
  if (error) throw InputError({wanted}, "this folder of the installation is missing");
  return found;
}

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace

Exit examples(const std::vector<std::string>& operands) {
  if (operands.size() > 1)
    throw InputError({}, fmt::format("{} names where `examples` takes one", operands.size()));
  const fs::path folder = installed("configs/examples");
  std::vector<std::string> names = namesIn(folder);
  std::erase_if(names, [&](const std::string& name) { return !fs::is_directory(folder / name); });
  if (!operands.empty()) {
    if (std::ranges::count(names, operands[0]) == 0) {
      throw InputError({}, fmt::format("no example is called {}; {}", quote(operands[0]),
                                       cureFor(operands[0], names, "examples")));
    }
    say((folder / operands[0]).string() + '\n');
    return Exit::Clean;
  }
  const std::vector<report::Row> places = {{"Examples", folder},
                                           {"Machines", installed("configs/machines")},
                                           {"Schemas", installed("configs/schemas")},
                                           {"Manual", installed("docs")}};
  std::vector<report::Row> files;
  files.reserve(names.size());
  for (const std::string& name : names)
    files.push_back({name, fmt::to_string(fmt::join(namesIn(folder / name), " "))});
  say(fmt::format("{}\n\n{}\n", fmt::join(report::tabulate(places, "ll"), "\n"),
                  fmt::join(report::tabulate(files, "ll"), "\n")));
  return Exit::Clean;
}

}  // namespace tilegauge::cli
