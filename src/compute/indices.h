#pragma once

#include <cstdint>
#include <span>

#include "core/shape.h"

/// Checks and arithmetic on tensors of int32 indices.
namespace argand::compute {

using Indices = std::span<const std::int32_t>;

/// The first value that is not in [low, end), or null.
const std::int32_t* firstOutside(Indices values, Int low, Int end);

/// Turns `count` tuples of indices into the leading `depth` axes of `shape` into row-major offsets.
/// Throws for an index that is out of range.
void ravelIndices(Index count, Index depth, const Shape& shape, const std::int32_t* tuples,
                  std::int32_t* out);

/// Gives each row of `rowLength` values its own range of `size` bins, and writes the bin of each
/// value: -1 if the value is `size` or more. The values are not negative.
void binsByRow(Indices values, Index rowLength, Int size, std::int32_t* out);

/// Adds one to `counts`, which is [rows, size], for each value below `size`. None is negative.
void countByRow(Indices values, Index rowLength, Index size, std::int32_t* counts);

}  // namespace argand::compute
