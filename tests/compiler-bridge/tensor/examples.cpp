#include "tests/compiler-bridge/tensor/examples.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tilegauge::compiler {

std::vector<Example> readExamples(const std::string& folder) {
  constexpr std::string_view kMarker = "// launches:";
  std::vector<Example> examples;
  for (const auto& file :
       std::filesystem::directory_iterator(TILEGAUGE_SOURCE_DIR "/tests/compiler-bridge/" + folder)) {
    std::ifstream stream(file.path());
    std::string preamble;
    const size_t first = examples.size();
    for (std::string line; std::getline(stream, line);) {
      if (line.starts_with(kMarker))
        examples.push_back({"", line.substr(std::min(line.size(), kMarker.size() + 1)), preamble});
      (examples.size() == first ? preamble : examples.back().text) += line + "\n";
      if (line.starts_with("func.func @")) examples.back().name = line.substr(11, line.find('(') - 11);
    }
  }
  std::ranges::sort(examples, {}, &Example::name);
  return examples;
}

}  // namespace tilegauge::compiler
