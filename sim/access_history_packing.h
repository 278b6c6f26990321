#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// A lossless code for an array of records that change in a regular way, as the stamps of successive agents
// do. A word that steps from its neighbour as the word 96 records earlier did takes one bit.
namespace tilegauge::sim {

/// Appends the code. `recordBytes` is a multiple of 4.
void packRecords(std::span<const std::byte> records, size_t recordBytes, std::vector<uint32_t>& code);

/// Returns what follows the code of these records.
const uint32_t* unpackRecords(const uint32_t* code, size_t recordBytes, std::span<std::byte> records);

}  // namespace tilegauge::sim
