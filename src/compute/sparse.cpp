#include "compute/sparse.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace argand::compute {

Int countEntriesPerRow(const SparseIndices& entries, Index rows, std::int32_t* perRow) {
  Int empty = rows;
  for (Index entry = 0; entry < entries.count; ++entry) {
    const std::int32_t row = entries.data[entry * entries.rank];
    if (row < 0) failVerbatim("indices(", entry, ", 0) is invalid: ", row, " < 0");
    if (row >= rows) failVerbatim("indices(", entry, ", 0) is invalid: ", row, " >= ", rows);
    if (perRow[row]++ == 0) --empty;
  }
  return empty;
}

void fillEmptyRows(const SparseIndices& entries, Index rows, std::int32_t* perRow,
                   const FilledRows& out) {
  const auto [data, count, rank] = entries;
  // Each row's count is replaced by the place for its next entry.
  std::int32_t* const next = perRow;
  for (std::int32_t row = 0, place = 0; row < rows; ++row) {
    const std::int32_t inRow = std::exchange(next[row], place);
    out.wasEmpty[row] = inRow == 0 ? 1 : 0;
    // Every row starts with a default entry. If it has entries of its own, the first replaces that.
    out.indices[place * rank] = row;
    out.sources[place] = static_cast<std::int32_t>(count);
    place += std::max(inRow, 1);
  }
  for (std::int32_t entry = 0; entry < count; ++entry) {
    const std::int32_t place = next[data[entry * rank]]++;
    std::copy_n(data + entry * rank, rank, out.indices + place * rank);
    out.sources[place] = entry;
    out.places[entry] = place;
  }
}

void reshapeIndices(const SparseIndices& entries, const Shape& from, const Shape& to,
                    std::int32_t* out) {
  const std::int32_t* index = entries.data;
  for (Index entry = 0; entry < entries.count; ++entry, out += to.size()) {
    Int offset = 0;
    for (const Int extent : from) {
      require(*index >= 0 && *index < extent, "index ", *index, " of entry ", entry,
              " is out of range for shape ", from);
      offset = offset * extent + *index++;
    }
    for (Index axis = std::ssize(to) - 1; axis >= 0; --axis) {
      out[axis] = static_cast<std::int32_t>(offset % to[axis]);
      offset /= to[axis];
    }
  }
}

Int countSortedSegments(Indices ids) {
  if (ids.empty()) return 0;
  if (ids.back() < 0) failVerbatim("segment ids must be >= 0");
  const Int count = Int{ids.back()} + 1;
  for (std::size_t i = 0; i + 1 < ids.size(); ++i) {
    if (ids[i] > ids[i + 1]) failVerbatim("segment ids are not increasing");
    if (ids[i] < 0 || ids[i] >= count) {
      failVerbatim("Segment id ", ids[i], " out of range [0, ", count,
                   "), possibly because segmentIds input is not sorted.");
    }
  }
  return count;
}

}  // namespace argand::compute
