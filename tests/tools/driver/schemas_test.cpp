#define VALIJSON_USE_EXCEPTIONS 1

#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "configs/embedded.h"
#include "isa/base/machine_file.h"
#include "tests/tools/driver/programs.h"
#include "tools/driver/correlate/correlate.h"
#include "tools/driver/equiv/equiv.h"
#include "tools/driver/gate/baseline.h"
#include "tools/driver/sweep/sweep.h"
#include "tools/driver/workload/workload.h"
#include "tools/report/diff.h"
#include "tools/report/json.h"
#include "tools/report/result_json.h"

namespace tilegauge::driver {
namespace {

using nlohmann::json;
using Reader = std::function<std::string(const json&)>;

json schemaOf(const std::string& name) {
  return json::parse(configs::embeddedFiles().at("schemas/" + name + ".json"));
}

json jsonIn(const std::string& path) {
  return json::parse(contentsOf(path), nullptr, true, /*ignore_comments=*/true);
}

class Schema {
 public:
  explicit Schema(const json& schema) {
    valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(schema), schema_);
  }

  bool accepts(const json& document) const {
    return valijson::Validator().validate(schema_, valijson::adapters::NlohmannJsonAdapter(document),
                                          nullptr);
  }

 private:
  valijson::Schema schema_;
};

/// The pointers to all the values of a document, the document included.
std::set<std::string> pointersOf(const json& document) {
  std::set<std::string> pointers = {""};
  const json leaves = document.flatten();
  for (const auto& [leaf, value] : leaves.items()) {
    for (json::json_pointer pointer(leaf); !pointer.empty(); pointer.pop_back())
      pointers.insert(pointer.to_string());
  }
  return pointers;
}

/// Puts values of each kind in each place of a sound document.
void expectAgreement(const std::string& name, const json& sound, const Reader& read) {
  const Schema schema(schemaOf(name));
  ASSERT_EQ(read(sound), "accepted");
  const json values = json::parse(
      R"([null, true, -1, 0, 1, 2.5, "", "x", "nan", [], [1], ["x"], [1, 1, 1, 1], {}, {"x": 1}])");
  for (const std::string& pointer : pointersOf(sound)) {
    for (const json& value : values) {
      json document = sound;
      document[json::json_pointer(pointer)] = value;
      const std::string answer = read(document);
      EXPECT_EQ(schema.accepts(document), answer == "accepted")
          << pointer << " = " << value << ": " << answer;
    }
  }
}

/// The reader lists the keys that it knows when it meets one that it does not.
void expectSameKeys(json document, const std::string& pointer, const json& object, const Reader& read) {
  document[json::json_pointer(pointer)]["zzzzzzzz"] = 0;
  const std::string answer = read(document);
  std::istringstream list(answer.substr(answer.find(" are ") + 4));
  std::set<std::string> known;
  for (std::string key; std::getline(list, key, ',');) known.insert(key.substr(1));
  std::set<std::string> described;
  for (const auto& [key, field] : object.at("properties").items()) described.insert(key);
  EXPECT_EQ(known, described);
}

std::string readAsWorkload(const json& document) {
  return refusalOf([&] { readWorkload(document.dump(), "w.json", ""); });
}

std::string readAsMachine(const json& document) {
  put("m.json", document.dump());
  return refusalOf([] { loadMachine("m.json"); });
}

using Schemas = WithPrograms;

TEST_F(Schemas, TheWorkloadsAgreesWithItsReader) {
  const json sound =
      json::parse(R"({"$schema": "s", "version": 1, "generator": "g", "machine": "m", "program": "p",
    "compile": {"pipeline": "p", "tile_sizes": [1], "stages": 2, "swizzle": 0},
    "buffers": {"a": {"dtype": "f32", "shape": [1], "file": "a", "expect": "e", "rtol": 0, "atol": 0},
                "b": {"init": "random", "seed": 1}, "c": {"init": [1], "expect": 1}},
    "calls": [{"program": "p", "entry": "e", "results": ["r"], "grid": [1], "block": [1], "shared_bytes": 0, "registers": 1,
               "symbols": {"s": "a"}, "args": ["a", {"f32": 1}, {"buffer": "a", "offset": 0}, {"struct": [1]}]},
              {"range": [1], "cluster": [1], "args": [{"tensor_map": {"buffer": "a", "box": [1], "swizzle": 0, "element_strides": [1], "fill": "nan"}}]},
              {"fuse": [{"global_offset": [1]}], "internalize": {"a": "local"}, "barriers": false}]})");
  expectAgreement("workload", sound, readAsWorkload);
  const json schema = schemaOf("workload");
  expectSameKeys(sound, "", schema, readAsWorkload);
  expectSameKeys(sound, "/buffers/a", schema["definitions"]["buffer"], readAsWorkload);
  expectSameKeys(sound, "/calls/0", schema["definitions"]["call"], readAsWorkload);
  expectSameKeys(sound, "/calls/2", schema["definitions"]["fusion"], readAsWorkload);
  expectSameKeys(sound, "/compile", schema["definitions"]["choices"], readAsWorkload);
  for (int type = 0; type <= static_cast<int>(ElementType::I1); ++type) {
    EXPECT_EQ(schema["definitions"]["dtype"]["enum"][type], nameOf(static_cast<ElementType>(type)));
  }
}

TEST_F(Schemas, TheMachinesAgreesWithItsReader) {
  const json sound =
      json::parse(R"({"$schema": "s", "version": 1, "name": "n", "family": "gpu", "description": "d",
    "parameters": {"a": 1, "b": {"value": [1], "basis": "measured", "source": "s"}}})");
  expectAgreement("machine", sound, readAsMachine);
  expectSameKeys(sound, "", schemaOf("machine"), readAsMachine);
  expectSameKeys(sound, "/parameters/b", schemaOf("machine")["definitions"]["parameter"], readAsMachine);
}

TEST_F(Schemas, ASweepsAgreeWithItsReaderAndItsRows) {
  const json sound =
      json::parse(R"({"workloads": "add.mlir", "machines": [{"machine": "v100", "set": {"sm.count": [0, 1]}}],
    "set": {"clock_mhz": {"from": 900, "to": 900}}})");
  const Reader read = [](const json& document) {
    return refusalOf([&] { Sweep({"s.json", document.dump()}); });
  };
  const json schema = schemaOf("sweep");
  EXPECT_TRUE(Schema(schema).accepts(sound));
  expectSameKeys(sound, "", schema, read);
  expectSameKeys(sound, "/machines/0", schema["definitions"]["machine"], read);
  expectSameKeys(sound, "/set/clock_mhz", schema["definitions"]["values"], read);
  expectSameKeys(sound, "/compile", schema["definitions"]["compile"], read);
  for (const SweepRow& row : Sweep({"s.json", sound.dump()}).run())
    EXPECT_TRUE(Schema(schemaOf("sweep-row")).accepts(json::parse(toJsonLines({row})))) << row.point;
}

TEST_F(Schemas, ACorrelationsAgreeWithItsReaderAndItsFigures) {
  const json sound = json::parse(
      R"({"suites": {"s": {"source": "s", "workload": "add.mlir", "limits": {"rank_correlation": 1},
    "points": [{"machine": "v100", "cycles": 1}, {"seconds": 1}]}}})");
  const Reader read = [](const json& document) {
    return refusalOf([&] { Correlator({{"m.json", document.dump()}}); });
  };
  const json schema = schemaOf("measurements");
  EXPECT_TRUE(Schema(schema).accepts(sound));
  expectSameKeys(sound, "", schema, read);
  expectSameKeys(sound, "/suites/s", schema["definitions"]["suite"], read);
  expectSameKeys(sound, "/suites/s/limits", schema["definitions"]["limits"], read);
  expectSameKeys(sound, "/suites/s/points/0", schema["definitions"]["point"], read);
  const std::string figures = toJson(Correlator({{"m.json", sound.dump()}}).run());
  EXPECT_TRUE(Schema(schemaOf("correlation")).accepts(json::parse(figures))) << figures;
}

TEST_F(Schemas, EachFieldIsDescribed) {
  for (const char* name : {"workload", "machine", "report", "baseline", "diff", "sweep", "sweep-row",
                           "measurements", "correlation"}) {
    const json schema = schemaOf(name);
    for (const std::string& pointer : pointersOf(schema)) {
      const json::json_pointer field(pointer);
      if (pointer.empty() || !field.parent_pointer().to_string().ends_with("/properties")) continue;
      if (pointer.find("/dependencies/") == std::string::npos)
        EXPECT_TRUE(schema[field].contains("description")) << pointer;
    }
  }
}

TEST_F(Schemas, TheProjectsOwnFilesConform) {
  const Schema workload(schemaOf("workload"));
  const Schema machine(schemaOf("machine"));
  const Schema sweep(schemaOf("sweep"));
  for (const auto& file : std::filesystem::recursive_directory_iterator(TILEGAUGE_SOURCE_DIR "/configs")) {
    const std::string folder = file.path().parent_path().filename();
    if (file.path().extension() != ".json" || folder == "schemas") continue;
    // What Triton's script reads is a workload with the kernel's constants.
    if (file.path().filename() == "launch.json") continue;
    const Schema& schema = folder == "machines" ? machine : file.path().stem() == "sweep" ? sweep : workload;
    EXPECT_TRUE(schema.accepts(jsonIn(file.path()))) << file;
  }
  EXPECT_TRUE(machine.accepts(json::parse(report::toJson(loadMachine("h100", {"clock_mhz=1"})))));
}

/// It allows no key that it does not describe.
json closedSchemaOf(const std::string& name) {
  json closed = schemaOf(name);
  for (const std::string& pointer : pointersOf(closed)) {
    if (pointer.ends_with("/properties"))
      closed[json::json_pointer(pointer).parent_pointer()]["additionalProperties"] = false;
  }
  return closed;
}

TEST_F(Schemas, BatchesBaselinesAndDiffsConform) {
  const std::string folder = TILEGAUGE_SOURCE_DIR "/tests/tools/released/0.2.0/";
  const report::Saved batch = readSaved({folder + "batch.json"});
  const Schema report(closedSchemaOf("report"));
  EXPECT_TRUE(report.accepts(jsonIn(folder + "batch.json")));
  EXPECT_TRUE(report.accepts(json::parse(report::toJson(batch.results))));

  const Schema baseline(schemaOf("baseline"));
  const report::Saved times = readSaved({folder + "baseline.json"});
  EXPECT_TRUE(baseline.accepts(json::parse(report::toBaseline({times.results.each.at(0)}))));
  EXPECT_TRUE(baseline.accepts(jsonIn(folder + "baseline.json")));
  EXPECT_EQ(report::toBaseline(times.results.each), contentsOf(folder + "baseline.json"));

  const Schema diff(closedSchemaOf("diff"));
  EXPECT_TRUE(diff.accepts(jsonIn(folder + "diff.json")));
  EXPECT_TRUE(diff.accepts(json::parse(report::toJson(report::diffOf(times, batch)))));
}

TEST_F(Schemas, ReportsHaveTheDescribedKeysAndNoOthers) {
  const Schema schema(closedSchemaOf("report"));
  const Job job = open("add.mlir", R"("a": {"init": 1}, "r": {"expect": 3})",
                       R"({"args": ["a", "a"], "results": ["r"]})");
  const Job fused({TILEGAUGE_SOURCE_DIR "/configs/examples/fusion/workload.json"});
  for (const report::Report& report :
       {job.run().report, job.estimate(), job.check(), Job({"add.mlir"}).check(), fused.estimate(),
        Job({TILEGAUGE_SOURCE_DIR "/configs/examples/aie-hang/pairs.mlir"}).check()}) {
    EXPECT_TRUE(schema.accepts(json::parse(report::toJson(report)))) << report::toJson(report);
  }
  std::string subtraction = kAddMlir;
  put("sub.mlir", subtraction.replace(subtraction.find("tosa.add"), 8, "tosa.sub"));
  const std::string differing =
      report::toJson(Equiv({"add.mlir"}, {"sub.mlir"}, {.machines = {"", "h100"}, .trials = 1}).test());
  EXPECT_TRUE(schema.accepts(json::parse(differing))) << differing;
}

TEST_F(Schemas, TheFirstReleasesFilesStillWork) {
  const std::string folder = TILEGAUGE_SOURCE_DIR "/tests/tools/released/0.1.0/";
  const json released = jsonIn(folder + "report.json");
  EXPECT_TRUE(Schema(schemaOf("report")).accepts(released));

  const json today = json::parse(report::toJson(Job({folder + "workload.json"}).run().report));
  EXPECT_EQ(today["machine"], released["machine"]);
  EXPECT_EQ(today["clock_mhz"], released["clock_mhz"]);
  EXPECT_EQ(today["findings"].size(), released["findings"].size());
  EXPECT_EQ(today["comparisons"].size(), released["comparisons"].size());
  // The model's figures may move, but no key may go.
  for (const std::string& pointer : pointersOf(released)) {
    const bool isInLaterRow = pointer.find_first_of("123456789") != std::string::npos;
    EXPECT_TRUE(isInLaterRow || today.contains(json::json_pointer(pointer))) << pointer;
  }
}

}  // namespace
}  // namespace tilegauge::driver
