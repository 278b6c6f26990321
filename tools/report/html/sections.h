#pragma once

#include "tools/report/html/reasons.h"
#include "tools/report/html/sketch.h"
#include "tools/report/html/sources.h"
#include "tools/report/html/totals.h"
#include "tools/report/markup.h"
#include "tools/report/report.h"

// The bodies of the page's sections. Each is empty where it has nothing to show.
namespace tilegauge::report::html {

Markup findingsOf(const Verdict& verdict, const Sources& sources);
Markup waitGraphOf(const std::vector<Waiter>& waiters, const Sources& sources);

Markup stallsOf(const sim::Profile& profile, const Palette& palette);
Markup usageOf(const Timing& timing);
Markup rooflineOf(const Timing& timing);
Markup timelineOf(const Sketch& sketch, const Palette& palette, bool maySample);
Markup heatMapsOf(const Totals& totals, const Sources& sources, bool maySample);
Markup linesOf(const sim::Profile& profile, const Sources& sources);

Markup callsOf(const Timing& timing, const Palette& palette);
Markup stepsOf(const Timing& timing);
Markup valuesOf(const std::vector<Comparison>& comparisons);
Markup equivalenceOf(const Report& report);
Markup gapsOf(const std::vector<NotChecked>& gaps);
Markup assumptionsOf(const Timing& timing);
Markup countersOf(const Report& report);

}  // namespace tilegauge::report::html
