#include "core/data_format.h"

#include <string>

#include "core/error.h"

namespace argand {
namespace {

void requireSpatialRank(Int rank) {
  require(rank >= 3 && rank <= 5, "a data format needs rank 3, 4 or 5, not rank ", rank);
}

}  // namespace

DataFormat parseFormat(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  for (const char* name : {"nwc", "nhwc", "ndhwc", "channelslast", "channels_last"}) {
    if (lower == name) return DataFormat::NHWC;
  }
  for (const char* name : {"ncw", "nchw", "ncdhw", "channelsfirst", "channels_first"}) {
    if (lower == name) return DataFormat::NCHW;
  }
  fail("unknown data format '", text, "': use 'NHWC' or 'NCHW'");
}

SpatialShape spatialShapeOf(const Shape& shape, DataFormat format) {
  const Int rank = std::ssize(shape);
  requireSpatialRank(rank);
  if (format == DataFormat::NHWC) return {shape[0], subrange(shape, 1, rank - 1), shape.back()};
  return {shape[0], subrange(shape, 2, rank), shape[1]};
}

Shape shapeFromFormat(DataFormat format, const SpatialShape& parts) {
  requireSpatialRank(std::ssize(parts.spatial) + 2);
  if (format == DataFormat::NCHW) return joined({parts.batch, parts.channels}, parts.spatial);
  return joined(joined({parts.batch}, parts.spatial), {parts.channels});
}

int dimIndex(DataFormat format, std::string_view dim, Int rank) {
  requireSpatialRank(rank);
  const SpatialShape axes = spatialShapeOf(firstIntegers(rank), format);
  const int choice = indexOfChoice("dim", dim, {"0", "1", "2", "W", "H", "D", "N", "C"});
  if (dim == "N") return static_cast<int>(axes.batch);
  if (dim == "C") return static_cast<int>(axes.channels);

  const int place = choice % 3;
  require(place < rank - 2, "rank ", rank, " has no dim '", dim, "'");
  const bool countsFromLast = choice >= 3;
  return static_cast<int>(axes.spatial[countsFromLast ? rank - 3 - place : place]);
}

Ints formatPermutation(DataFormat from, DataFormat to, Int rank) {
  requireSpatialRank(rank);
  return shapeFromFormat(to, spatialShapeOf(firstIntegers(rank), from));
}

}  // namespace argand
