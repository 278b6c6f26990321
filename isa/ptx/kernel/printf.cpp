#include "isa/ptx/kernel/printf.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>
#include <vector>

namespace tilegauge::ptx {
namespace {

/// A width or a precision beyond this is cut to it.
constexpr int kWidestField = 4096;

class Formatter {
 public:
  Formatter(std::string_view format, uint64_t arguments, const ReadByte& readByte)
      : rest_(format), next_(arguments), readByte_(readByte) {}

  Printed run() && {
    while (!rest_.empty()) {
      const size_t plain = std::min(rest_.find('%'), rest_.size());
      printed_.text += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) convert();
    }
    return std::move(printed_);
  }

 private:
  std::string_view take(std::string_view allowed, size_t most = std::string_view::npos) {
    const std::string_view taken = rest_.substr(0, std::min(rest_.find_first_not_of(allowed), most));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t argument(uint32_t size) {
    next_ = (next_ + size - 1) / size * size;
    uint64_t value = 0;
    for (uint32_t byte = 0; byte < size; ++byte) value |= uint64_t{readByte_(next_++)} << (8 * byte);
    ++printed_.arguments;
    return value;
  }

  int number() {
    if (!take("*", 1).empty())
      return std::clamp(static_cast<int32_t>(argument(4)), -kWidestField, kWidestField);
    int value = 0;
    for (const char digit : take("0123456789")) value = std::min(value * 10 + (digit - '0'), kWidestField);
    return value;
  }

  template <typename T>
  void append(const std::string& specification, int width, int precision, T value) {
    std::vector<char> text(std::snprintf(nullptr, 0, specification.c_str(), width, precision, value) + 1);
    std::snprintf(text.data(), text.size(), specification.c_str(), width, precision, value);
    printed_.text.append(text.data(), text.size() - 1);
  }

  void convert() {
    const std::string_view start = rest_;
    rest_.remove_prefix(1);
    const std::string head = "%" + std::string(take("-+ #0")) + "*.*";
    const int width = number();
    const int precision = take(".", 1).empty() ? -1 : number();
    const std::string_view length = take("hljztL");
    const bool isLong = !length.empty() && length[0] != 'h';
    const std::string kind(take("diouxXcspfFeEgGaA%", 1));
    if (kind.empty()) {
      printed_.text += start.substr(0, start.size() - rest_.size());
    } else if (kind == "%") {
      printed_.text += '%';
    } else if (kind == "s") {
      append(
          head + kind, width, precision,
          (precision < 0 ? readString(argument(8), readByte_) : readString(argument(8), readByte_, precision))
              .c_str());
    } else if (kind == "c" || kind == "p") {
      kind == "c" ? append(head + kind, width, -1, static_cast<int>(argument(4)))
                  : append("%#" + head.substr(1) + "llx", width, -1, argument(8));
    } else if (kind.find_first_of("diouxX") != 0) {
      append(head + kind, width, precision, std::bit_cast<double>(argument(8)));
    } else if (isLong) {
      append(head + "ll" + kind, width, precision, argument(8));
    } else {
      append(head + std::string(length.substr(0, length == "hh" ? 2 : 1)) + kind, width, precision,
             static_cast<int>(argument(4)));
    }
  }

  std::string_view rest_;
  uint64_t next_;
  const ReadByte& readByte_;
  Printed printed_;
};

}  // namespace

std::string readString(uint64_t address, const ReadByte& readByte, size_t most) {
  if (address == 0) return "(null)";
  std::string text;
  for (uint8_t byte = 0; text.size() < most && (byte = readByte(address + text.size())) != 0;)
    text += static_cast<char>(byte);
  return text;
}

Printed formatPrintf(uint64_t format, uint64_t arguments, const ReadByte& readByte) {
  if (format == 0) return {"", -1};
  const std::string text = readString(format, readByte);
  return Formatter(text, arguments, readByte).run();
}

}  // namespace tilegauge::ptx
