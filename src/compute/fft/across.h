#pragma once

#include "compute/fft/planes.h"
#include "core/shape.h"

/// Batches of short transforms, with one in each lane. LaneFft must be able to do their length.
namespace argand::compute {

/// Beyond this, the transforms that are done together outgrow the second-level cache.
inline constexpr Index kLongestAcross = 2048;

/// Along the middle of [outer, length, inner].
template <class T>
void transformColumns(const AxisView& view, Planes<const T> in, Planes<T> out, T scale);

/// Along rows. Real input has a null imaginary plane, and gives rows of `length / 2 + 1` bins.
template <class T>
void transformShortRows(Index rows, Index length, Planes<const T> in, Planes<T> out, T scale);

}  // namespace argand::compute
