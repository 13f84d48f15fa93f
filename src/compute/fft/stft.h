#pragma once

#include "compute/fft/planes.h"

/// Short-time transforms, one frame at a time in scratch: the frames never exist all at once.
namespace argand::compute {

/// Each of `signals` rows has `samples` samples, or `frames` rows of `fftLength / 2 + 1` bins.
struct Framing {
  Index signals, samples, frames;
  Index frameLength, frameStep, fftLength;
};

/// Writes the spectrum of each windowed frame. Every frame must lie within the signal.
template <class T>
void stft(const Framing& framing, const T* window, const T* samples, Planes<T> bins);

/// Writes the overlap-added signal from its sample `skipped` on, with zeros past its end.
template <class T>
void istft(const Framing& framing, const T* window, Planes<const T> bins, Index skipped,
           T* samples);

}  // namespace argand::compute
