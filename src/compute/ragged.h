#pragma once

#include <cstdint>

#include "compute/indices.h"
#include "core/dtype.h"

/// Index arithmetic for ragged tensors. Splits are the offsets at which rows start, and then the
/// end of the last. Row ids give the row of each item, in ascending order. The caller has checked
/// both.
namespace argand::compute {

/// Writes the row of each item.
void rowIdsFromSplits(Indices splits, std::int32_t* rowIds);

/// Writes the splits of the picked rows laid end to end, and returns their total length. The splits
/// are meaningless if that exceeds int32.
Int gatherSplits(const std::int32_t* splits, Indices rows, std::int32_t* out);

/// Writes the indices of the items in the picked rows.
void itemsOfRows(const std::int32_t* splits, Indices rows, std::int32_t* items);

/// The number of items in the longest row.
Index longestRow(Indices rowIds);

/// Writes each item's position in a dense tensor with rows of `width`, or -1 if it is cropped.
/// `rowPlaces` is this function's result for the dimension before, whose items are these rows. It
/// is null for the outermost rows, of which the first `rows` are kept.
void placeItems(Indices rowIds, const std::int32_t* rowPlaces, Int rows, Int width,
                std::int32_t* places);

/// One arithmetic range for each row.
struct Ranges {
  Index rows;
  const double *starts, *limits, *steps;
};

/// Writes the splits of ranges that were given in `dtype`, and returns their total length. Throws
/// for a step of zero or a range that is too long.
Int splitsOfRanges(const Ranges& ranges, DType dtype, std::int32_t* splits);

/// Writes the values of all the ranges.
void writeRanges(const Ranges& ranges, const std::int32_t* splits, double* values);

}  // namespace argand::compute
