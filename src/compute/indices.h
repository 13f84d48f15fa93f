#pragma once

#include <cstdint>
#include <span>

#include "core/shape.h"

/// Checks and arithmetic on tensors of int32 indices.
namespace argand::compute {

using Indices = std::span<const std::int32_t>;

/// The first value that is not in [low, end), or null.
const std::int32_t* firstOutside(Indices values, Int low, Int end);

/// The first value that is not a whole number in [low, high], or null.
const double* firstNotWhole(std::span<const double> values, double low, double high);

/// Each of `count` tuples indexes the first `depth` axes of `shape`. Writes their row-major offsets
/// within those axes. Throws for an index that is out of range.
void ravelIndices(Index count, Index depth, const Shape& shape, const std::int32_t* tuples,
                  std::int32_t* out);

/// Gives each row of `rowLength` values its own range of `size` bins, and writes the bin of each
/// value: -1 if the value is `size` or more. The values are not negative.
void binsByRow(Indices values, Index rowLength, Int size, std::int32_t* out);

/// Adds each row's histogram to its row of `counts`, which is [rows, size]. Values of `size` or
/// more are skipped. The values are not negative.
void countByRow(Indices values, Index rowLength, Index size, std::int32_t* counts);

}  // namespace argand::compute
