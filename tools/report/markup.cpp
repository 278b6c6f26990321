#include "tools/report/markup.h"

#include "isa/base/text.h"

namespace tilegauge::report {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '&': result += "&amp;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += letter;
    }
  }
  // XML forbids U+FFFE and U+FFFF.
  for (size_t at = result.find("\xef\xbf"); at != std::string::npos; at = result.find("\xef\xbf", at + 1)) {
    if (result[at + 2] == '\xbe') result.replace(at, 3, R"(\xef\xbf\xbe)");
    if (result[at + 2] == '\xbf') result.replace(at, 3, R"(\xef\xbf\xbf)");
  }
  return result;
}

}  // namespace tilegauge::report
