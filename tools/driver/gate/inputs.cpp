#include "tools/driver/gate/inputs.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/json.h"
#include "isa/base/machine_file.h"
#include "isa/base/text.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;

/// Reports and traces can be very large, and say what they are in their first lines.
constexpr uintmax_t kLargeBytes = uintmax_t{1} << 18;
constexpr size_t kHeadBytes = 1024;

bool isJson(const std::string& path) { return extensionOf(path) == ".json" || extensionOf(path) == ".jsonc"; }

bool isProgram(const std::string& path) {
  static const std::set<std::string> extensions = {".mlir", ".mlirbc", ".ptx"};
  return extensions.contains(extensionOf(path));
}

std::string identityOf(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real.string();
}

/// It does not follow a link to a folder, which may lead in a circle.
void listFolder(const fs::path& folder, std::vector<std::string>& files) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(*entry);
  if (error) throw InputError({folder}, "cannot read the folder: " + error.message());
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().native().starts_with('.') || entry.is_other(error)) continue;
    if (entry.is_directory(error)) {
      if (!entry.is_symlink(error)) listFolder(entry.path(), files);
    } else if (isJson(entry.path()) || isProgram(entry.path())) {
      files.push_back(entry.path().native().starts_with("./") ? entry.path().native().substr(2)
                                                              : entry.path().native());
    }
    if (files.size() > kMostInputs)
      throw Unsupported({folder},
                        fmt::format("more than the limit of {} files; name fewer at a time", kMostInputs));
  }
}

/// Empty for a workload.
std::string kindOf(const Json& json) {
  static const std::vector<std::pair<const char*, const char*>> kinds = {
      {"findings", "a report"},   {"reports", "a baseline"}, {"cycles", "a baseline"},  {"pairs", "a diff"},
      {"traceEvents", "a trace"}, {"workloads", "a sweep"},  {"suites", "measurements"}};
  if (json.kind() != Json::Kind::Object) return "not a workload";
  // A workload with a stray key is still one, and is to be refused for it.
  if (json.find("buffers") == nullptr && json.find("program") == nullptr) {
    for (const auto& [key, kind] : kinds) {
      if (json.find(key) != nullptr) return kind;
    }
    if (json.find("calls") != nullptr || json.find("machine") != nullptr) return "";
    return json.find("parameters") != nullptr || json.find("extends") != nullptr ? "a machine file"
                                                                                 : "not a workload";
  }
  const Json* program = json.find("program");
  const bool isPython =
      program != nullptr && program->kind() == Json::Kind::String && extensionOf(program->string()) == ".py";
  return isPython ? "a launch for Triton" : "";
}

std::string kindOfLarge(const std::string& path) {
  std::string head(kHeadBytes, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), kHeadBytes);
  const auto has = [&](const char* key) {
    return head.find(fmt::format("\"{}\":", key)) != std::string::npos;
  };
  return has("traceEvents")                ? "a trace"
         : has("reports")                  ? "a baseline"
         : has("command") && has("inputs") ? "a report"
         : has("pairs")                    ? "a diff"
                                           : "";
}

/// What the JSON files say of each other and of the programs. It goes by keys and not by `readWorkload`, so
/// that a workload with a mistake in it still keeps its program from being taken for an input.
class Survey {
 public:
  void read(const std::string& path) {
    std::error_code error;
    // A pipe can be read only once.
    if (!isJson(path) || !fs::is_regular_file(path, error)) return;
    kinds_[path] = fs::file_size(path, error) > kLargeBytes ? kindOfLarge(path) : "";
    if (!kinds_[path].empty()) return;
    try {
      const Json json = Json::parse(readFile(path, Json::kMaxFileBytes), path);
      const std::string& kind = kinds_[path] = kindOf(json);
      if (kind.empty() || kind == "a sweep" || kind == "measurements" || kind == "a launch for Triton")
        follow(json, "", path);
    } catch (const Error&) {
      // It is an input, whose run says what is wrong with it.
      kinds_[path].clear();
    }
  }

  /// Empty if it is an input.
  std::string whyLeftOut(const std::string& path) const {
    if (templates_.contains(path) && isAmong(swept_, path)) return "a sweep's workload, with variables";
    return kinds_.contains(path) ? kinds_.at(path) : "";
  }

  bool isNamed(const std::string& program) const { return isAmong(programs_, program); }
  const std::set<std::string>& files() const { return files_; }

 private:
  struct Names {
    std::set<std::string> paths;
    /// With a star for each variable of a sweep.
    std::set<std::string> patterns;
  };

  static void add(Names& names, std::string path) {
    path = identityOf(path);
    const bool isPattern = path.find("${") != std::string::npos;
    for (size_t start = 0; (start = path.find("${")) != std::string::npos;)
      path.replace(start, std::min(path.find('}', start), path.size()) - start + 1, "*");
    (isPattern ? names.patterns : names.paths).insert(path);
  }

  static bool isAmong(const Names& names, const std::string& path) {
    const std::string identity = identityOf(path);
    return names.paths.contains(identity) ||
           std::ranges::any_of(names.patterns, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), identity.c_str(), FNM_PATHNAME) == 0;
           });
  }

  void follow(const Json& value, const std::string& key, const std::string& file) {
    if (value.kind() == Json::Kind::Object) {
      for (const Json& member : value.members()) follow(member, member.key(), file);
    } else if (value.kind() == Json::Kind::Array) {
      for (const Json& element : value.array()) follow(element, key, file);
    } else if (value.kind() == Json::Kind::String) {
      if (value.string().find("${") != std::string::npos) templates_.insert(file);
      const auto path = [&] { return resolvePath(folderOf(file), value.string()); };
      if (key == "workload" || key == "workloads") add(swept_, path());
      if (key == "program" || key == "programs" || key == "link")
        add(programs_, *files_.insert(path()).first);
      if (key == "file" || key == "expect" || (key == "machine" && isMachineFile(value.string())))
        files_.insert(path());
    }
  }

  std::map<std::string, std::string> kinds_;
  std::set<std::string> templates_;
  Names programs_;
  Names swept_;
  std::set<std::string> files_;
};

[[noreturn]] void refuseEmpty(const std::string& folder, const std::vector<report::LeftOut>& others) {
  throw InputError(
      {folder},
      fmt::format("no workload (.json) or program (.mlir, .mlirbc, .ptx) is in this folder{}",
                  others.empty() ? "" : fmt::format("; {} is {}", quote(others[0].path), others[0].kind)));
}

}  // namespace

bool isFolder(const std::string& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(path, ignored);
}

FoundInputs findInputs(const std::vector<std::string>& operands, const std::vector<std::string>& outputs) {
  Survey survey;
  std::map<std::string, std::vector<std::string>> folders;
  std::set<std::string> taken;
  for (const std::string& operand : operands) {
    if (!isFolder(operand)) {
      survey.read(operand);
      taken.insert(identityOf(operand));
    } else if (!folders.contains(operand)) {
      listFolder(operand, folders[operand]);
      for (const std::string& file : folders[operand]) survey.read(file);
    }
  }
  const auto isOutput = [&](const std::string& path) {
    std::error_code ignored;
    return std::ranges::any_of(
        outputs, [&](const std::string& output) { return fs::equivalent(path, output, ignored); });
  };

  FoundInputs found;
  for (const std::string& operand : operands) {
    if (!folders.contains(operand)) {
      found.paths.push_back(operand);
      continue;
    }
    std::vector<report::LeftOut> others;
    bool hasInput = false;
    for (const std::string& file : folders.at(operand)) {
      const std::string why = survey.whyLeftOut(file);
      // What may be a workload stays an input, and so is not written over.
      if (std::error_code ignored; (!why.empty() || fs::is_empty(file, ignored)) && isOutput(file)) continue;
      if (!why.empty()) {
        others.push_back({file, why});
        continue;
      }
      hasInput = true;
      if (!(isProgram(file) && survey.isNamed(file)) && taken.insert(identityOf(file)).second)
        found.paths.push_back(file);
    }
    if (!hasInput) refuseEmpty(operand, others);
    found.leftOut.insert(found.leftOut.end(), others.begin(), others.end());
  }
  if (found.paths.empty()) refuseEmpty(operands.at(0), found.leftOut);
  found.files = found.paths;
  found.files.insert(found.files.end(), survey.files().begin(), survey.files().end());
  return found;
}

}  // namespace tilegauge::driver
