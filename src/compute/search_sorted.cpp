#include "compute/search_sorted.h"

#include <algorithm>

#include "core/parallel.h"

namespace argand::compute {
namespace {

constexpr Index kGroup = 16;

/// The searches of a group advance together, with no branch on the values, so their waits for
/// memory overlap.
void searchGroup(Side side, const double* row, Index length, const double* values, Index count,
                 std::int32_t* out) {
  std::fill_n(out, count, 0);
  // Each place is among the `left + 1` from its `out` on.
  for (Index left = length; left > 0; left /= 2) {
    const auto step = static_cast<std::int32_t>(left - left / 2);
    const double* const probes = row + step - 1;
    for (Index i = 0; i < count; ++i) {
      const double probe = probes[out[i]];
      const bool precedes = side == Side::Right ? probe <= values[i] : probe < values[i];
      out[i] += step & -static_cast<int>(precedes);
    }
  }
}

}  // namespace

void searchSorted(Side side, Index rows, Index length, Index perRow, const double* sorted,
                  const double* values, std::int32_t* out) {
  parallelFor(rows * perRow, 40, [=](Index begin, Index end) {
    for (Index i = begin, count = 0; i < end; i += count) {
      count = std::min({kGroup, end - i, perRow - i % perRow});
      searchGroup(side, sorted + i / perRow * length, length, values + i, count, out + i);
    }
  });
}

}  // namespace argand::compute
