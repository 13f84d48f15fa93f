#pragma once

#include <cstdint>

#include "compute/indices.h"

/// Index arithmetic for sparse tensors. The wording of the errors is fixed by tfjs's specs.
namespace argand::compute {

/// A row-major matrix of `count` entries by `rank` coordinates.
struct SparseIndices {
  const std::int32_t* data;
  Index count, rank;
};

/// Adds the number of entries in each row to the zeroed `perRow`, and returns how many rows have
/// none. Throws for an entry whose row is out of range.
Int countEntriesPerRow(const SparseIndices& entries, Index rows, std::int32_t* perRow);

struct FilledRows {
  std::int32_t* indices;  // zeroed by the caller
  std::int32_t* sources;  // the entry that each result comes from; `count` for a default one
  std::uint8_t* wasEmpty;
  std::int32_t* places;  // the position of each given entry in the result
};

/// Sorts the entries by row, stably, and adds a default entry to each empty row. `perRow` comes
/// from `countEntriesPerRow`, and is overwritten.
void fillEmptyRows(const SparseIndices& entries, Index rows, std::int32_t* perRow,
                   const FilledRows& out);

/// Writes the entries' coordinates in another shape of the same size. Throws if one is out of
/// range.
void reshapeIndices(const SparseIndices& entries, const Shape& from, const Shape& to,
                    std::int32_t* out);

/// The last id plus one. Throws unless the ids are sorted and not negative.
Int countSortedSegments(Indices ids);

}  // namespace argand::compute
