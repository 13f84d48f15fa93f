#pragma once

#include "compute/fft/planes.h"
#include "compute/framing.h"

/// Short-time transforms, one frame at a time in scratch: the frames never exist all at once. A
/// frame is cropped or zero-padded to `fftLength`. A real signal has no imaginary plane, and
/// `fftLength / 2 + 1` bins in each spectrum; a complex one has `fftLength`.
namespace argand::compute {

/// Writes the spectrum of each windowed frame.
template <class T>
void stft(const Framing& framing, Index fftLength, const T* window, Planes<const T> samples,
          Planes<T> bins);

/// Overlap-adds the windowed frames, and divides by the sum of the squared windows. Where that sum
/// is 0, it writes 0.
template <class T>
void istft(const Framing& framing, Index fftLength, const T* window, Planes<const T> bins,
           Planes<T> samples);

}  // namespace argand::compute
