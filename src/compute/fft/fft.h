#pragma once

#include "compute/fft/planes.h"
#include "core/shape.h"

/// Batches of transforms, for T float or double. Sizes are positive, and results are times `scale`.
namespace argand::compute {

/// Whether `fft` can work along this axis where it lies. Along the last, it always can.
bool fftSuits(const AxisView& view);

/// The forward transform along the middle of [outer, length, inner].
template <class T>
void fft(const AxisView& view, Planes<const T> in, Planes<T> out, T scale);

/// Rows of `length` samples, and rows of `length / 2 + 1` bins.
template <class T>
void rfft(Index rows, Index length, const T* samples, Planes<T> bins, T scale);
template <class T>
void irfft(Index rows, Index length, Planes<const T> bins, T* samples, T scale);

}  // namespace argand::compute
