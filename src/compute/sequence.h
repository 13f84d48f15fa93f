#pragma once

#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/types.h"

/// Values that are a formula of their position. They are computed in double and rounded once.
namespace argand::compute {

/// Writes `start + i * step` for i below `count`, as float32, float64 or int32.
void arithmeticSequence(DType dtype, double start, double step, Index count, void* out);

/// Writes the frequencies of the first `count` bins of a transform of `length` samples that are
/// `spacing` apart. Bins from `firstNegative` on have negative frequencies.
void binFrequencies(DType dtype, Int length, double spacing, Int firstNegative, Index count,
                    void* out);

/// Writes `value` at column `indices[i]` of each row i of `depth` elements, if there is such a
/// column.
void writeOneHot(DType dtype, std::span<const std::int32_t> indices, Index depth, double value,
                 void* out);

}  // namespace argand::compute
