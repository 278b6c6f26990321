#pragma once

namespace tilegauge::report::html {

/// The text of page.css.
const char* styleSheet();

}  // namespace tilegauge::report::html
