#include "isa/base/text.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <numeric>
#include <utility>

#include "isa/base/error.h"

namespace tilegauge {
namespace {

std::string fromUtf16(std::string& bytes, const std::string& file) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw InputError({file}, "the file is UTF-16, which this system cannot convert; save it as UTF-8");
  }
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t inLeft = bytes.size();
  size_t outLeft = text.size();
  iconv(converter, &in, &inLeft, &out, &outLeft);
  iconv_close(converter);
  if (inLeft != 0) {
    throw InputError({file},
                     fmt::format("malformed UTF-16 at byte {}; save the file as UTF-8", in - bytes.data()));
  }
  text.resize(text.size() - outLeft);
  return text;
}

/// The bytes of the first character, or 0 if it is malformed or a control character.
size_t printableBytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
  const size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool isSurrogate = code >= 0xd800 && code < 0xe000;
  const bool reordersText = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= least && code <= 0x10ffff && !isSurrogate && !reordersText ? length : 0;
}

/// Insertions, deletions, replacements and swaps of neighbours, whatever the case.
size_t editDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> twoAbove = std::exchange(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], twoAbove[j - 2] + 1);
    }
  }
  return row.back();
}

constexpr size_t kLongestQuote = 80;
constexpr size_t kLongestList = 20;

}  // namespace

std::string decodeText(std::string bytes, const std::string& file) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = fromUtf16(bytes, file);
  } else if (bytes.starts_with("\xef\xbb\xbf")) {
    bytes.erase(0, 3);
  }
  // MLIR counts only line feeds as line ends. Bytecode, which has a NUL, must stay as it is.
  size_t at = bytes.find('\r');
  if (at == std::string::npos || bytes.find('\0') != std::string::npos) return bytes;
  for (; at != std::string::npos; at = bytes.find('\r', at + 1)) {
    if (bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  return bytes;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const size_t length = kept.find(text[0]) != std::string_view::npos ? 1 : printableBytes(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view word) {
  return "'" + printable(word.substr(0, kLongestQuote)) + (word.size() > kLongestQuote ? "...'" : "'");
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& known) {
  if (word.size() > kLongestQuote) return "";
  std::string cure;
  size_t best = std::min<size_t>((word.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : known) {
    const size_t distance = editDistance(word, candidate);
    if (distance >= best) continue;
    best = distance;
    cure = "did you mean " + quote(candidate) + "?";
  }
  return cure;
}

std::string cureFor(std::string_view word, const std::vector<std::string>& known, std::string_view plural) {
  if (std::string cure = didYouMean(word, known); !cure.empty()) return cure;
  if (known.empty()) return fmt::format("there are no {}", plural);
  const size_t shown = std::min(known.size(), kLongestList);
  return fmt::format("the {} are {}{}", plural, fmt::join(known.begin(), known.begin() + shown, ", "),
                     shown < known.size() ? ", ..." : "");
}

}  // namespace tilegauge
