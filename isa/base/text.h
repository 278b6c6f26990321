#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilegauge {

/// The text of a file as UTF-8 without a byte-order mark. UTF-16 is known by its mark.
/// Throws InputError for UTF-16 that is malformed.
std::string decodeText(std::string bytes, const std::string& file);

/// Spells out as `\xNN` what could steer a terminal or is not UTF-8, except the characters in `kept`.
std::string printable(std::string_view text, std::string_view kept = "");

/// A user's word for a message: in quotes, and cut short if it is very long.
std::string quote(std::string_view word);

/// "1 buffer", "3 buffers".
std::string counted(size_t count, std::string_view noun);

/// "did you mean 'x'?" if a known word is close to `word`, and otherwise empty.
std::string didYouMean(std::string_view word, const std::vector<std::string>& known);

/// What to try instead of an unknown word: a close one, or else "the <plural> are a, b, c".
std::string cureFor(std::string_view word, const std::vector<std::string>& known, std::string_view plural);

}  // namespace tilegauge
