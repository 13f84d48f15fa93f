#pragma once

#include <cstdint>
#include <string_view>

#include "core/shape.h"

namespace argand {

/// Where the channels of a batch of signals, images or volumes (ranks 3, 4 and 5) lie.
enum class DataFormat : std::uint8_t { NHWC, NCHW };

/// The format with this name. Takes any letter case, the names for the other ranks, and Keras's.
DataFormat parseFormat(std::string_view text);

/// A shape's dimensions by meaning.
struct SpatialShape {
  Int batch;
  Ints spatial;
  Int channels;
};

/// Takes a shape apart, and puts it together. Both throw for a rank other than 3, 4 or 5.
SpatialShape spatialShapeOf(const Shape& shape, DataFormat format);
Shape shapeFromFormat(DataFormat format, const SpatialShape& parts);

/// The axis of 'N', 'C', 'D', 'H' or 'W', or of the spatial dimension '0', '1' or '2'.
int dimIndex(DataFormat format, std::string_view dim, Int rank);

/// The transposition that takes a tensor from one format to the other.
Ints formatPermutation(DataFormat from, DataFormat to, Int rank);

}  // namespace argand
