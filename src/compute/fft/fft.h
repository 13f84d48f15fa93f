#pragma once

#include "compute/fft/planes.h"
#include "core/shape.h"

/// Batches of transforms, for T float or double. Sizes must be positive. Results are multiplied by
/// `scale`.
namespace argand::compute {

/// Whether `fft` can transform this axis without a transposition. That is always so for the last
/// axis.
bool fftSuits(const AxisView& view);

/// The forward transform along the middle of [outer, length, inner].
template <class T>
void fft(const AxisView& view, Planes<const T> in, Planes<T> out, T scale);

/// From rows of `length` real samples to rows of `length / 2 + 1` bins, and back.
template <class T>
void rfft(Index rows, Index length, const T* samples, Planes<T> bins, T scale);
template <class T>
void irfft(Index rows, Index length, Planes<const T> bins, T* samples, T scale);

}  // namespace argand::compute
