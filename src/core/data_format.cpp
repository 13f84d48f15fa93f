#include "core/data_format.h"

#include <string>

#include "core/choice.h"
#include "core/error.h"

namespace argand {
namespace {

void requireSpatialRank(Int rank) {
  require(rank >= 3 && rank <= 5, "a data format needs rank 3, 4 or 5, not rank ", rank);
}

}  // namespace

DataFormat parseFormat(std::string_view text) {
  if (text == "NHWC") return DataFormat::NHWC;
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
  const SpatialShape axes = spatialShapeOf(iota(rank), format);
  // As in a Python list, a negative position counts from the end.
  const auto spatial = [&](int position) {
    const Int count = std::ssize(axes.spatial);
    require(position >= -count && position < count, "rank ", rank, " has no dim '", dim, "'");
    return static_cast<int>(axes.spatial[position < 0 ? position + count : position]);
  };
  if (dim == "N") return static_cast<int>(axes.batch);
  if (dim == "C") return static_cast<int>(axes.channels);
  return spatial(choose<int>("a dim other than 'N' or 'C'", dim,
                             {{"0", 0}, {"1", 1}, {"2", 2}, {"W", -1}, {"H", -2}, {"D", -3}}));
}

Ints formatPermutation(DataFormat from, DataFormat to, Int rank) {
  requireSpatialRank(rank);
  return shapeFromFormat(to, spatialShapeOf(iota(rank), from));
}

}  // namespace argand
