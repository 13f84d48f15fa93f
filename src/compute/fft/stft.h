#pragma once

#include "compute/fft/fft.h"
#include "compute/framing.h"

/// Short-time transforms, one frame at a time in scratch: the frames never exist all at once. A
/// frame is cropped or zero-padded to `fftLength`. A real signal uses only its first plane, and
/// `fftLength / 2 + 1` bins in each spectrum; a complex one has `fftLength`.
namespace argand::compute {

/// The transform of one frame, of a real signal or a complex one. It holds its tables.
template <class T>
struct FrameFft {
  FrameFft(Index fftLength, bool isComplex);

  std::shared_ptr<const RealFft<T>> real;
  std::shared_ptr<const ComplexFft<T>> complex;
  Index length, bins;
  int planes;
  Int scratchCount, bytes;
};

/// Writes the spectrum of each windowed frame.
template <class T>
void stft(const Framing& framing, const FrameFft<T>& plan, const T* window, Planes<const T> samples,
          Planes<T> bins);

/// Overlap-adds the windowed frames, and divides by the sum of the squared windows. Where that sum
/// is 0, it writes 0.
template <class T>
void istft(const Framing& framing, const FrameFft<T>& plan, const T* window, Planes<const T> bins,
           Planes<T> samples);

}  // namespace argand::compute
