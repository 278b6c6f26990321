#include "tools/driver/points/batch.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/machine_file.h"
#include "isa/base/text.h"
#include "tools/driver/points/pool.h"
#include "tools/driver/workload/workload.h"

namespace tilegauge::driver {
namespace {

/// 0 for what is not a file that can be read.
Digest digestOfFile(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::string chunk(size_t{1} << 16, '\0');
  Digest digest = 0;
  while (file) {
    file.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    digest = digestOf(digest, std::string_view(chunk).substr(0, file.gcount()));
  }
  return digest;
}

Digest stampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return digestOf(0, fmt::format("{} {} {}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

/// The version alone would not tell two builds apart.
Digest digestOfThisBuild() {
  static const Digest digest = digestOf(digestOfFile("/proc/self/exe"), version());
  return digest;
}

std::vector<std::string> filesNamedBy(const Workload& workload) {
  std::vector<std::string> files;
  files.reserve(workload.calls.size() + workload.libraries.size());
  for (const CallRequest& call : workload.calls) files.push_back(call.program.text);
  for (const Word& library : workload.libraries) files.push_back(library.text);
  for (const Declaration& buffer : workload.buffers) {
    for (const std::optional<Values>* values : {&buffer.contents, &buffer.expect}) {
      if (*values && (*values)->kind == Values::Kind::File) files.push_back((*values)->path);
    }
  }
  return files;
}

}  // namespace

Digest digestOf(Digest before, std::string_view bytes) {
  const std::hash<std::string_view> hash;
  return hash(fmt::format("{:x} {:x}", before, hash(bytes)));
}

Batch::Batch(PointFile& file, std::vector<Point> points, report::Command command, BatchOptions options)
    : file_(file), points_(std::move(points)), command_(command), options_(std::move(options)) {
  std::optional<InputError> firstError;
  bool isAnySound = false;
  for (size_t point = 0; point < points_.size(); ++point) {
    const std::optional<InputError> error = addEntry(instanceOf(point));
    isAnySound |= !error;
    if (error && !firstError) firstError = error;
  }
  if (firstError && !isAnySound) throw InputError(firstError->where(), firstError->what());
}

Instance Batch::instanceOf(size_t point) {
  Scope scope(points_[point].variables);
  Instance instance = instantiate(file_, points_[point], scope, options_.each);
  variablesUsed_.insert(scope.used().begin(), scope.used().end());
  return instance;
}

/// Returns what is wrong with its workload.
std::optional<InputError> Batch::addEntry(const Instance& instance) {
  const Input& input = instance.input;
  const std::string path = resolvePath(file_.folder(), input.path);
  entries_.push_back(
      {digestOf(digestOfThisBuild(),
                fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", report::nameOf(command_), options_.each.samples,
                            options_.each.reference, options_.each.stepLimit, input.path, instance.machine,
                            fmt::join(instance.settings, "\t"), input.contents.value_or("")))});
  if (!instance.machine.empty())
    addMachine(instance, instance.machine, instance.machineOrigin, file_.folder());
  if (!input.contents) {
    addFile(path);
    return std::nullopt;
  }
  Workload workload;
  try {
    workload = readWorkload(*input.contents, input.path, folderOf(path));
  } catch (const InputError& error) {
    return InputError(instance.originOf(error.where(), file_.folder()), error.what());
  } catch (const Unsupported&) {
    return std::nullopt;
  }
  if (instance.machine.empty() && workload.machine) {
    addMachine(instance, workload.machine->text,
               instance.originOf(workload.machine->location, file_.folder()), workload.folder);
  }
  for (const std::string& named : filesNamedBy(workload)) addFile(named);
  return std::nullopt;
}

void Batch::addFile(const std::string& path) {
  if (!files_.contains(path)) {
    const Digest stamp = stampOf(path);
    files_[path] = {path, digestOfFile(path), stamp};
  }
  Entry& entry = entries_.back();
  const File& file = files_.at(path);
  entry.files.push_back(&file);
  entry.digest = digestOf(entry.digest, std::to_string(file.contents));
}

void Batch::addMachine(const Instance& instance, const std::string& name, const Location& namedAt,
                       const std::string& folder) {
  if (!machines_.contains({folder, name}))
    machines_[{folder, name}] = loadMachine(name, {}, namedAt, folder).files;
  for (size_t i = 0; i < instance.settings.size(); ++i) {
    const std::string& setting = instance.settings[i];
    if (machines_.contains({folder, name, setting})) continue;
    try {
      machines_[{folder, name, setting}] = loadMachine(name, {setting}, namedAt, folder).files;
    } catch (const InputError& error) {
      throw InputError(instance.settingOrigins[i], error.what());
    }
  }
  entries_.back().machine = options_.each.machine.empty() ? name : options_.each.machine;
  for (const std::string& path : machines_.at({folder, name})) addFile(path);
}

std::vector<std::string> Batch::filesRead() const {
  std::vector<std::string> paths = file_.filesRead();
  for (const auto& [path, file] : files_) paths.push_back(path);
  return paths;
}

void Batch::requireVariablesUsed(const std::set<std::string>& others) const {
  for (const Point& point : points_) {
    for (const Binding& variable : point.variables) {
      if (variablesUsed_.contains(variable.name) || others.contains(variable.name)) continue;
      throw InputError(variable.member->keyLocation(),
                       fmt::format(R"(nothing uses the variable {}; write "${{{}}}" where its value belongs)",
                                   quote(variable.name), variable.name));
    }
  }
}

/// In the file's folder, so that no message depends on where the command was given.
PointResult Batch::simulateHere(size_t point) {
  Instance instance = instanceOf(point);
  if (!file_.folder().empty()) std::filesystem::current_path(file_.folder());
  instance.input.path = resolvePath("", instance.input.path);
  const Options& each = options_.each;
  const Job job(instance.input, {.machine = instance.machine,
                                 .settings = instance.settings,
                                 .reference = each.reference,
                                 .stepLimit = each.stepLimit,
                                 .samples = each.samples,
                                 .defersFiles = command_ == report::Command::Estimate,
                                 .threads = 1});
  return resultOf(command_ == report::Command::Run ? job.run().report : job.estimate());
}

void Batch::simulate(std::span<const size_t> points, const std::function<void(size_t, PointResult)>& done) {
  runInProcesses(
      points, options_, [&](size_t point) { return simulateHere(point); },
      [&](size_t point, PointResult result) {
        for (const File* file : entries_[point].files) {
          if (stampOf(file->path) != file->stamp)
            throw InputError({file->path}, "the file changed while its points ran; give the command again");
        }
        done(point, std::move(result));
      });
}

PointResult Batch::located(size_t point, PointResult result) {
  if (!result.where.file.empty()) result.where = instanceOf(point).originOf(result.where, file_.folder());
  return result;
}

}  // namespace tilegauge::driver
