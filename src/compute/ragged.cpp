#include "compute/ragged.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace argand::compute {
namespace {

/// Calls `visit(item, row, column)` for each item.
template <class Visit>
void forEachItem(Indices rowIds, const Visit& visit) {
  for (Index item = 0, column = 0; item < std::ssize(rowIds); ++item) {
    column = item > 0 && rowIds[item] == rowIds[item - 1] ? column + 1 : 0;
    visit(item, rowIds[item], column);
  }
}

}  // namespace

void rowIdsFromSplits(Indices splits, std::int32_t* rowIds) {
  for (std::int32_t row = 0; row + 1 < std::ssize(splits); ++row) {
    std::fill_n(rowIds + splits[row], splits[row + 1] - splits[row], row);
  }
}

Int gatherSplits(const std::int32_t* splits, Indices rows, std::int32_t* out) {
  Int total = 0;
  *out = 0;
  for (const std::int32_t row : rows) {
    total += splits[row + 1] - splits[row];
    *++out = static_cast<std::int32_t>(total);
  }
  return total;
}

void itemsOfRows(const std::int32_t* splits, Indices rows, std::int32_t* items) {
  for (const std::int32_t row : rows) {
    for (std::int32_t item = splits[row]; item < splits[row + 1]; ++item) *items++ = item;
  }
}

Index longestRow(Indices rowIds) {
  Index longest = 0;
  forEachItem(rowIds, [&](Index, Index, Index column) { longest = std::max(longest, column + 1); });
  return longest;
}

void placeItems(Indices rowIds, const std::int32_t* rowPlaces, Int rows, Int width,
                std::int32_t* places) {
  forEachItem(rowIds, [&](Index item, Index row, Index column) {
    const Index parent = rowPlaces != nullptr ? rowPlaces[row] : (row < rows ? row : -1);
    const bool isKept = parent >= 0 && column < width;
    places[item] = isKept ? static_cast<std::int32_t>(parent * width + column) : -1;
  });
}

Int splitsOfRanges(const Ranges& ranges, DType dtype, std::int32_t* splits) {
  Int total = 0;
  *splits = 0;
  for (Index row = 0; row < ranges.rows; ++row) {
    if (ranges.steps[row] == 0) failVerbatim("Requires delta != 0");
    double steps = (ranges.limits[row] - ranges.starts[row]) / ranges.steps[row];
    // The quotient is rounded to the inputs' precision. Otherwise a float32 range from 0 to 0.3 by
    // 0.1 would have just over 3 steps, and so include its limit.
    if (dtype == DType::Float32) steps = static_cast<float>(steps);
    if (!(steps <= kMaxElements))
      failVerbatim("Requires ((limit - start) / delta) <= ", kMaxElements);
    total += static_cast<Int>(std::ceil(std::max(steps, 0.0)));
    *++splits = static_cast<std::int32_t>(total);
  }
  return total;
}

void writeRanges(const Ranges& ranges, const std::int32_t* splits, double* values) {
  for (Index row = 0; row < ranges.rows; ++row) {
    for (Index i = splits[row]; i < splits[row + 1]; ++i) {
      values[i] = ranges.starts[row] + (i - splits[row]) * ranges.steps[row];
    }
  }
}

}  // namespace argand::compute
