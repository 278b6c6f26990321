#include "tools/driver/workload/workload.h"

#include <limits>

#include "tools/driver/rules/levels.h"
#include "tools/driver/workload/fields.h"

namespace tilegauge::driver {
namespace {

compiler::Choices readChoices(const Json& json) {
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  json.allowKeys({"pipeline", "tile_sizes", "stages", "swizzle"});
  compiler::Choices choices;
  if (const Json* pipeline = json.find("pipeline")) choices.pipeline = pipeline->string();
  if (const Json* sizes = json.find("tile_sizes")) {
    for (const Json& size : sizes->array()) choices.tileSizes.push_back(size.integer(0, kMost));
  }
  if (const Json* stages = json.find("stages")) choices.stages = stages->integer(0, kMost);
  if (const Json* swizzle = json.find("swizzle")) choices.swizzle = swizzle->integer(0, kMost);
  return choices;
}

}  // namespace

Workload readWorkload(std::string bytes, const std::string& file, const std::string& folder) {
  const Json json = Json::parse(std::move(bytes), file);
  checkFormatVersion(json);
  if (json.find("calls") == nullptr &&
      (json.find("parameters") != nullptr || json.find("extends") != nullptr)) {
    json.fail("a machine file where a workload is needed; give it to --machine");
  }
  if (json.find("findings") != nullptr) json.fail("a report where a workload is needed");
  json.allowKeys({"$schema", "version", "generator", "machine", "program", "buffers", "calls", "compile",
                  "link", "kernels", "rules"});
  for (const char* key : {"$schema", "generator"}) {
    if (const Json* remark = json.find(key)) remark->string();
  }

  Workload workload{.folder = folder};
  if (const Json* machine = json.find("machine")) workload.machine = {machine->string(), machine->location()};
  if (const Json* choices = json.find("compile")) workload.choices = readChoices(*choices);
  if (const Json* buffers = json.find("buffers")) {
    for (const Json& buffer : buffers->members()) workload.buffers.push_back(readDeclaration(buffer, folder));
  }
  if (const Json* link = json.find("link")) {
    for (const Json& path : link->array()) workload.libraries.push_back(readPath(path, folder));
  }
  if (const Json* kernels = json.find("kernels")) {
    for (const Json& kernel : kernels->members()) workload.kernels[kernel.key()] = readKernelSettings(kernel);
  }
  if (const Json* rules = json.find("rules")) workload.rules = readRuleLevels(*rules);
  std::optional<Word> program;
  if (const Json* path = json.find("program")) program = readPath(*path, folder);
  const Json& calls = json.at("calls");
  for (const Json& call : calls.array()) readCalls(call, program, workload);
  if (workload.calls.empty()) calls.need("at least one call");
  return workload;
}

}  // namespace tilegauge::driver
