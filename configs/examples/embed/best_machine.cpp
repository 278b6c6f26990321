// Runs one input on several machines, and names the one that is done first.
// usage: best-machine INPUT MACHINE...

#include <iostream>
#include <map>
#include <string>

#include "tools/driver/driver.h"
#include "tools/report/text.h"

int main(int argc, char** argv) {
  using tilegauge::report::toText;
  if (argc < 3) {
    std::cerr << "usage: best-machine INPUT MACHINE...\n";
    return 2;
  }
  std::map<double, std::string> bySeconds;
  try {
    for (int i = 2; i < argc; ++i) {
      const tilegauge::driver::Job job({argv[1]}, {.machine = argv[i]});
      const tilegauge::report::Report report = job.run().report;
      for (const tilegauge::Finding& finding : report.verdict.findings) std::cerr << toText(finding);
      if (report.verdict.hasError()) return 1;
      if (!report.timing) continue;
      std::cout << argv[i] << ": " << report.timing->total.cycles << " cycles\n";
      bySeconds.emplace(report.timing->secondsOf(report.timing->total.cycles), argv[i]);
    }
  } catch (const tilegauge::Error& error) {
    std::cerr << toText(error);
    return 2;
  }
  if (!bySeconds.empty()) std::cout << "first: " << bySeconds.begin()->second << '\n';
  return 0;
}
