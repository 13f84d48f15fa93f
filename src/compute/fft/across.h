#pragma once

#include "compute/fft/lane_fft.h"
#include "core/shape.h"

/// Batches of short transforms, done across the batch: each SIMD lane has a transform of its own.
/// `plan` is the one for their length.
namespace argand::compute {

/// Beyond this, the transforms that are done together outgrow the second-level cache.
inline constexpr Index kLongestAcross = 2048;

/// Transforms along the middle axis of [outer, length, inner].
template <class T>
void transformColumns(const LaneFft<T>& plan, const AxisView& view, Planes<const T> in,
                      Planes<T> out, T scale);

/// Transforms each row. Real input has a null imaginary plane, and gives `length / 2 + 1` bins a
/// row.
template <class T>
void transformShortRows(const LaneFft<T>& plan, Index rows, Index length, Planes<const T> in,
                        Planes<T> out, T scale);

}  // namespace argand::compute
