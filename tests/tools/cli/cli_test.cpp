#include <sys/wait.h>

#include "isa/base/json.h"
#include "tests/tools/driver/programs.h"

namespace tilegauge::driver {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
namespace fs = std::filesystem;

struct Done {
  int exit = 0;
  std::string out;
  std::string error;

  Json json() const { return Json::parse(out, "stdout"); }
};

class Cli : public WithPrograms {
 protected:
  Cli() {
    fs::create_directory_symlink(TILEGAUGE_SOURCE_DIR "/configs/examples", "examples");
    putScale("2");
  }

  static void putScale(const std::string& expected) {
    putWorkload("scale.ptx", R"("x": {"dtype": "f32", "init": [1], "expect": )" + expected + "}",
                R"({"grid": [1], "block": [1], "args": [{"f32": 2}, "x", "x"]})");
  }

  static Done shell(const std::string& words) {
    // NOLINTNEXTLINE(bugprone-command-processor): the tests use the shell's redirections.
    const int status = std::system(("exec >out 2>error; '" TILEGAUGE_BINARY "' " + words).c_str());
    return {WEXITSTATUS(status), contentsOf("out"), contentsOf("error")};
  }

  static void expectRefusal(const std::string& words, int exit, const std::string& message) {
    const Done done = shell(words);
    EXPECT_EQ(done.exit, exit) << words;
    EXPECT_THAT(done.error, HasSubstr(message)) << words;
    EXPECT_EQ(done.out, "") << words;
  }
};

TEST_F(Cli, AFindingIsExitOneWithADiagnosticAndAReport) {
  EXPECT_EQ(shell("run w.json").exit, 0);
  putScale("3");
  const Done done = shell("run w.json --json reports/r.json --out=values");
  EXPECT_EQ(done.exit, 1);
  EXPECT_THAT(done.error, AllOf(StartsWith("w.json:2:46: error: buffer 'x' differs"),
                                testing::EndsWith(" [value-mismatch]\n")));
  EXPECT_THAT(done.out, StartsWith("run w.json on h100: FAILED with 1 error"));
  EXPECT_THAT(contentsOf("reports/r.json"), HasSubstr("value-mismatch"));
  EXPECT_TRUE(fs::exists("values/x.npy"));
}

TEST_F(Cli, OptionsGoAnywhereInEitherSpelling) {
  const Done spaced = shell("estimate --set clock_mhz=1000 w.json --machine v100 --set sm.count=2 --json -");
  EXPECT_EQ(spaced.out,
            shell("estimate w.json --set=clock_mhz=1000 --set=sm.count=2 --machine=v100 --json=-").out);
  const Json report = spaced.json();
  EXPECT_EQ(report.at("machine").string(), "v100");
  EXPECT_DOUBLE_EQ(report.at("seconds").number(), report.at("cycles").number() / 1e9);
}

TEST_F(Cli, BadUsageIsExitTwo) {
  expectRefusal("", 2, "no command");
  expectRefusal("rnu w.json", 2, "did you mean 'run'?");
  expectRefusal("run", 2, "INPUT");
  expectRefusal("compile w.json w.json", 2, "2 inputs where `compile` takes one");
  expectRefusal("check w.json --baseline b.json", 2, "it is for `run`, `estimate`");
  expectRefusal("run w.json --target h100", 2, "did you mean '--machine'?");
  expectRefusal("run w.json --machin h100", 2, "did you mean '--machine'?");
  expectRefusal("run w.json --out --strict", 2, "--out needs a value");
  expectRefusal("run w.json --out -", 2, "a folder is needed");
  expectRefusal("run w.json --json=", 2, "--json needs a value");
  expectRefusal("run w.json --step-limit -1", 2, "--step-limit");
  expectRefusal("run w.json --set sm.count=0", 2, "sm.count");
  expectRefusal("run add.mlir", 2, "no machine is named");
  expectRefusal("compile add.mlir --machine h100 --emit sass", 2, "unknown stage 'sass'");
  expectRefusal("run gone.json", 2, "gone.json: error: cannot read");
}

TEST_F(Cli, WhatIsNotSupportedIsExitThreeByName) {
  expectRefusal("run w.json --machine xcvc1902", 3, "'xcvc1902'");
  expectRefusal("run w.json --machine npu1", 3, "GPU kernels are not supported on machine 'npu1'");
  expectRefusal("compile add.mlir --machine h100 --emit aie", 3, "'aie'");
  expectRefusal("run examples/dot/workload.json --step-limit 1e3", 3, "limit");
}

TEST_F(Cli, StrictTurnsAGapIntoNoVerdict) {
  EXPECT_EQ(shell("run add.mlir --machine h100 --strict").exit, 0);
  EXPECT_EQ(shell("run add.mlir --machine h100 --no-reference").exit, 0);
  EXPECT_EQ(shell("run add.mlir --machine h100 --no-reference --strict").exit, 3);
}

TEST_F(Cli, OutputThatCannotBeWrittenIsNeverAPass) {
  const std::string workload = contentsOf("w.json");
  expectRefusal("run w.json --json w.json", 2, "would replace an input");
  expectRefusal("check scale.ptx w.json --json w.json", 2, "would replace an input");
  EXPECT_EQ(contentsOf("w.json"), workload);
  expectRefusal("run w.json --out scale.ptx", 2, "cannot write");
  expectRefusal("run w.json --json - >/dev/full", 2, "cannot write to stdout");
}

TEST_F(Cli, CheckGoesOnPastABadInput) {
  const Done done = shell("check gone.mlir add.mlir w.json --json r.json");
  EXPECT_EQ(done.exit, 2);
  EXPECT_THAT(done.out,
              AllOf(HasSubstr("check add.mlir: no errors"), HasSubstr("check w.json on h100: no errors")));
  EXPECT_THAT(contentsOf("r.json"), HasSubstr(R"("what": "gone.mlir: everything")"));
  EXPECT_EQ(shell("check add.mlir w.json --json -").json().at("inputs").array().size(), 2);
}

TEST_F(Cli, StandardInputIsKnownByItsContents) {
  EXPECT_EQ(shell("run - <w.json").exit, 0);
  EXPECT_THAT(shell("compile - --machine h100 <add.mlir").out, HasSubstr(".entry"));
  const Done kernel = shell("run - <scale.ptx");
  EXPECT_EQ(kernel.exit, 2);
  EXPECT_EQ(kernel.json().at("calls").array().at(0).at("entry").string(), "scale");
}

TEST_F(Cli, ListsMachinesAndWritesOneThatLoads) {
  EXPECT_THAT(shell("machines").out, AllOf(HasSubstr("a100-40gb"), HasSubstr("host")));
  EXPECT_THAT(shell("machines h200 --set clock_mhz=7 --json mine.json").out, HasSubstr("datasheet"));
  EXPECT_EQ(shell("estimate w.json --machine mine.json --json -").json().at("clock_mhz").number(), 7);
  EXPECT_THAT(shell("--version").out, StartsWith("tilegauge 0."));
  EXPECT_THAT(shell("run --help").out, HasSubstr("--no-reference"));
}

TEST_F(Cli, AFatalSignalIsExitFour) {
  // Opening the pipe for writing returns once tilegauge reads it, and so has its handlers.
  expectRefusal("--version >/dev/null; mkfifo p.json; '" TILEGAUGE_BINARY
                "' run p.json & exec 3>p.json; kill -SEGV $!; wait $!",
                4, "a fault of tilegauge");
}

TEST_F(Cli, ExampleMlpMatchesTheHost) {
  const Done done = shell("run examples/mlp/workload.json --strict");
  EXPECT_EQ(done.exit, 0) << done.error;
  EXPECT_THAT(done.out, HasSubstr("match the host reference"));
}

TEST_F(Cli, ExampleMatmulCompiles) { EXPECT_EQ(shell("check examples/matmul/workload.json").exit, 0); }

TEST_F(Cli, ExampleDotIsExactAndSlowerOnHalfAMachine) {
  const Done whole = shell("run examples/dot/workload.json --json -");
  EXPECT_EQ(whole.exit, 0) << whole.error;
  const Done half =
      shell("run examples/dot/workload.json --machine examples/machines/h100-half.json --json -");
  EXPECT_GT(half.json().at("cycles").number(), whole.json().at("cycles").number());
}

TEST_F(Cli, ExampleRaceNamesBothLines) {
  const Done done = shell("run examples/race/workload.json");
  EXPECT_EQ(done.exit, 1);
  EXPECT_THAT(done.error,
              AllOf(HasSubstr("[data-race]"), HasSubstr("smooth.cu:6"), HasSubstr("smooth.cu:7")));
}

}  // namespace
}  // namespace tilegauge::driver
