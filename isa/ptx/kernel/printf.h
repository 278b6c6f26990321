#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace tilegauge::ptx {

/// Reads the byte at a generic address.
using ReadByte = std::function<uint8_t(uint64_t address)>;

struct Printed {
  std::string text;
  /// What `vprintf` returns on a device: the number of arguments, or -1 for a null format.
  int32_t arguments = 0;
};

/// `arguments` points at the values, promoted as in C and each aligned to its size.
Printed formatPrintf(uint64_t format, uint64_t arguments, const ReadByte& readByte);

/// Up to the terminating zero, or `most` bytes. "(null)" for a null pointer.
std::string readString(uint64_t address, const ReadByte& readByte, size_t most = 1 << 16);

}  // namespace tilegauge::ptx
