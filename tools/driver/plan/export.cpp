#include "tools/driver/plan/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>

#include "isa/base/file.h"
#include "isa/base/json.h"
#include "isa/base/text.h"
#include "tools/driver/data/output.h"
#include "tools/driver/driver.h"
#include "tools/driver/workload/writer.h"
#include "tools/report/json.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kGenerator = "tilegauge";

bool isExported(const std::string& workload) {
  try {
    return Json::parse(readFile(workload, Json::kMaxFileBytes), workload)
        .at("generator")
        .string()
        .starts_with(kGenerator);
  } catch (const Error&) {
    return false;
  }
}

/// Files that are written together, once it is known that all can be.
class Folder {
 public:
  explicit Folder(const std::string& path) : path_(path) {}

  /// Both return the file's name, which is plain and differs from the others on any file system.
  std::string addText(const std::string& stem, const std::string& extension, std::string text) {
    return add(stem, extension,
               [text = std::move(text)](OutputSet& set, const std::string& path) { set.add(path, {text}); });
  }

  std::string addArray(const std::string& stem, const TensorType& type, const Buffer::Data& data) {
    return add(stem, ".npy", [=](OutputSet& set, const std::string& path) { set.addNpy(path, type, *data); });
  }

  void write(const std::vector<std::string>& inputs) const {
    const bool mayReplace = isExported(path_ / "workload.json");
    for (const auto& [path, writer] : files_) {
      prepareOutput(path, inputs);
      if (!mayReplace && fs::exists(path)) {
        throw InputError({path},
                         "this file would be replaced, and `compile` did not write it; choose another --out");
      }
    }
    OutputSet set;
    for (const auto& [path, writer] : files_) writer(set, path);
    set.commit();
  }

 private:
  using Writer = std::function<void(OutputSet&, const std::string&)>;

  std::string add(std::string stem, const std::string& extension, Writer writer) {
    stem.resize(std::min(stem.size(), kMaxNameBytes));
    for (char& letter : stem) {
      const auto byte = static_cast<unsigned char>(letter);
      letter = std::isalnum(byte) != 0 || letter == '.' || letter == '-' ? std::tolower(byte) : '_';
    }
    std::string name = stem + extension;
    for (int copy = 2; !names_.insert(name).second; ++copy)
      name = fmt::format("{}-{}{}", stem, copy, extension);
    files_.emplace_back(path_ / name, std::move(writer));
    return name;
  }

  fs::path path_;
  std::set<std::string> names_;
  std::vector<std::pair<std::string, Writer>> files_;
};

std::optional<Values> exportValues(const std::string& stem, const Buffer& buffer, Folder& folder) {
  if (const auto* data = std::get_if<Buffer::Data>(&buffer.contents)) {
    return Values{.kind = Values::Kind::File, .path = folder.addArray(stem, buffer.type, *data)};
  }
  if (const auto* fill = std::get_if<Buffer::Fill>(&buffer.contents)) {
    return Values{.kind = Values::Kind::Fill, .literals = {literalOf(buffer.type.element, fill->bits)}};
  }
  return buffer.isUnwritten() ? std::nullopt : std::optional(Values{Values::Kind::Random});
}

Declaration exportBuffer(const std::string& name, const Buffer& buffer, const Plan& plan, Folder& folder) {
  Declaration declaration{{name}, buffer.type.element, buffer.type.shape, exportValues(name, buffer, folder)};
  if (const auto* random = std::get_if<Buffer::Random>(&buffer.contents)) declaration.seed = random->seed;
  if (plan.expectations.contains(name)) {
    const Expectation& expectation = plan.expectations.at(name);
    if (expectation.values)
      declaration.expect = exportValues(name + ".expected", *expectation.values, folder);
    declaration.rtol = expectation.rtol;
    declaration.atol = expectation.atol;
  }
  return declaration;
}

/// A stage may have bound a function's scalars, or made tensors of its memrefs.
void checkSignature(const Program& program, const Call& call, size_t results) {
  const compiler::Source source(program.text, program.file);
  if (source.verdict().hasError()) throw std::logic_error("the compiler's own IR does not verify");
  const compiler::Entry entry = source.entry(call.entry, call.location);
  if (entry.parameters.size() == call.arguments.size() && entry.results.size() == results) return;
  throw Unsupported(call.location, fmt::format("--out is not supported at this stage, where {} has another "
                                               "signature; print it, or choose a later stage",
                                               quote(call.entry)));
}

}  // namespace

void exportWorkload(const Plan& plan, const Lowered& lowered, const Machine& machine, bool isBuiltIn,
                    const std::string& folder, const std::vector<std::string>& inputs) {
  const Executable& executable = lowered.executable;
  if (executable.calls.empty())
    throw Unsupported({folder}, "the program lowers to no call, which a workload cannot say");
  Folder files(folder);
  Workload workload{
      Word{isBuiltIn ? machine.name : files.addText("machine", ".json", report::toJson(machine))}};
  std::vector<std::string> programs;
  for (const Program& program : executable.programs) {
    const std::string name = fs::path(program.file).filename();
    const bool isPtx = languageOf("", program.text) == Language::Ptx;
    programs.push_back(
        files.addText(name.substr(0, name.find('.', 1)), isPtx ? ".ptx" : ".mlir", program.text));
  }
  for (const ProgramFile& library : plan.libraries) {
    workload.libraries.push_back({files.addText(fs::path(library.file).stem(), extensionOf(library.file),
                                                readFile(library.file, kMaxProgramBytes))});
  }
  workload.kernels = plan.kernels;
  workload.rules = plan.rules;
  for (const auto& [name, buffer] : executable.buffers)
    workload.buffers.push_back(exportBuffer(name, buffer, plan, files));
  for (size_t i = 0; i < executable.calls.size(); ++i) {
    workload.calls.push_back({{programs[executable.calls[i].program]}, executable.calls[i]});
    if (!lowered.results.contains(i)) continue;
    checkSignature(executable.programs[executable.calls[i].program], executable.calls[i],
                   lowered.results.at(i).size());
    for (const std::string& result : lowered.results.at(i)) workload.calls.back().results.push_back({result});
  }
  const auto isYetToCompile = [](const CallRequest& call) { return !call.results.empty(); };
  if (std::ranges::any_of(workload.calls, isYetToCompile)) workload.choices = plan.choices;
  files.addText("workload", ".json", toJson(workload, fmt::format("{} {}", kGenerator, version())));
  files.write(inputs);
}

}  // namespace tilegauge::driver
