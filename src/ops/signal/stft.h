#pragma once

#include <string>
#include <variant>

#include "compute/fft/stft.h"
#include "core/tensor.h"

namespace argand::ops {

struct StftOptions {
  std::variant<std::string, Tensor> window;
  Int frameLength, frameStep;
  std::optional<Int> fftLength;
  bool center;
};

/// All that is decided about a short-time transform, or its inverse, before it sees values.
struct StftPlan {
  compute::Framing framing;
  Int margin;   // samples added at each end to centre the frames
  Shape shape;  // of the result

  /// The result is not empty, and `samples` include the margins.
  void forward(DType precision, const void* window, const void* samples,
               std::array<void*, 2> bins) const;
  void inverse(DType precision, const void* window, std::array<const void*, 2> bins,
               void* samples) const;
};

/// They check all options but the window. The signal has an axis, and the spectrum two.
StftPlan planStft(const Shape& signal, const StftOptions& options);
StftPlan planIstft(const Shape& spectrum, const StftOptions& options, std::optional<Int> length);

/// Mirrors both ends of the last axis: again and again, as NumPy does, if it is shorter than the
/// margin.
Tensor reflected(Tensor x, Int margin);

/// From real [..., samples] to complex [..., frames, fftLength / 2 + 1].
Tensor stft(const Tensor& x, const StftOptions& options);

/// Overlap-adds windowed frames and divides by the summed squared window, where that is not zero.
Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length);

/// The periodic "hann" or "hamming" window.
Tensor frameWindow(std::string_view name, Int length, DType dtype);

}  // namespace argand::ops
