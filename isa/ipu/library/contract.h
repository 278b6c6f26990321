#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/ipu/library/entry.h"

namespace tilegauge::ipu {

/// The demands that the library's vertices make of a codelet. Each throws BrokenContract.
class Contract {
 protected:
  Contract(const LibraryEntry& entry, Codelet& codelet) : entry_(entry), codelet_(codelet) {}

  template <typename... Arguments>
  void require(bool holds, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (!holds) refuse(format, std::forward<Arguments>(arguments)...);
  }
  /// For a demand whose words take time to make: the planner asks for thousands of codelets.
  template <typename... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    fail(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// In the order of `tile.map`, where what is overwritten comes first.
  const TensorType& operand(size_t number) const;
  const TensorType& result() const { return codelet_.fields.back().type; }

  void requireCounts(size_t operands, size_t results = 1) const;
  void requireElement(const TensorType& type) const;
  void requireOperand(size_t number, const TensorType& needed) const;
  void requireResult(const TensorType& needed) const;
  void requireIndices(size_t number) const;
  void requireShortSize(const TensorType& type) const;

  /// The caller checks the values of `others`.
  void allowAttributes(std::vector<std::string> integers, const std::vector<std::string>& others = {}) const;
  const std::vector<int64_t>& requireList(const std::string& name) const;
  void requireZero(const std::string& name, std::string_view why) const;

  void align(int32_t bytes);

  const LibraryEntry& entry_;
  Codelet& codelet_;

 private:
  [[noreturn]] void fail(const std::string& message) const;
};

}  // namespace tilegauge::ipu
