#include "compute/unique.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "core/block.h"
#include "core/hash.h"

namespace argand::compute {
namespace {

/// The value's bits, with one pattern for both zeros and one for every NaN.
std::uint64_t canonicalBits(double value) {
  return std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value + 0.0);
}

}  // namespace

Index uniqueRows(Index count, Index length, const double* rows, std::int32_t* firsts,
                 std::int32_t* places) {
  // An open-addressed hash table, at most half full, holds the index at which each distinct row
  // first appears.
  constexpr std::int32_t kFree = -1;
  const Array<std::int32_t> table(static_cast<Int>(std::bit_ceil(2 * std::uint64_t(count))));
  std::fill_n(table.data(), table.size(), kFree);
  std::int32_t* slots = table.data();
  const std::size_t mask = table.size() - 1;

  std::int32_t distinct = 0;
  for (std::int32_t i = 0; i < count; ++i) {
    const std::span<const double> row(rows + i * length, length);
    const auto matches = [&](Index other) {
      return std::equal(row.begin(), row.end(), rows + other * length,
                        [](double a, double b) { return canonicalBits(a) == canonicalBits(b); });
    };
    std::uint64_t hash = 0;
    for (const double value : row) hash = mixBits(hash + canonicalBits(value));
    std::size_t slot = hash & mask;
    while (slots[slot] != kFree && !matches(slots[slot])) slot = (slot + 1) & mask;
    if (slots[slot] != kFree) {
      places[i] = places[slots[slot]];
      continue;
    }
    slots[slot] = i;
    firsts[distinct] = i;
    places[i] = distinct++;
  }
  return distinct;
}

}  // namespace argand::compute
