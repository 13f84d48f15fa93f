#pragma once

#include "compute/fft/planes.h"

/// The loops over a block of resample.cpp, for T float or double.
namespace argand::compute {

/// Writes the largest magnitude in each chunk of `width` samples, and returns the largest of all.
/// It passes over NaN. `chunks` and `width` are multiples of 4.
template <class T>
T findPeaks(const T* samples, Index chunks, Index width, T* peaks);

/// Filters the spectrum of `block` samples, and gives twice that of every other sample: bins k and
/// `block / 2 - k` become one.
template <class T>
void foldSpectrum(Index block, Planes<const T> wide, const T* gains, Planes<T> narrow);

/// Its adjoint: the filtered spectrum of the samples with a zero after each.
template <class T>
void unfoldSpectrum(Index block, Planes<const T> narrow, const T* gains, Planes<T> wide);

}  // namespace argand::compute
