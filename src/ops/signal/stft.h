#pragma once

#include <string>
#include <variant>

#include "compute/framing.h"
#include "ops/plan.h"

namespace argand::ops {

struct StftOptions {
  std::variant<std::string, Tensor> window;
  Int frameLength, frameStep;
  std::optional<Int> fftLength;
  bool center;
};

/// The least power of two that holds a frame.
Int defaultFftLength(Int frameLength);

/// "reflect", which is the default, or "constant".
using PadModeName = std::optional<std::string>;

/// The sizes of a short-time transform, or of its inverse.
struct StftLayout {
  compute::Framing framing;
  Index fftLength;
  bool isTwoSided;  // the signal is complex
  Shape shape;      // of the result
};

/// Refuses a length of a frame, a step or a transform that is out of range.
void requireLength(const char* name, Int value);

/// Checks all options but the window. The signal has at least one axis.
StftLayout stftLayoutOf(const Shape& signal, bool isTwoSided, const StftOptions& options,
                        const PadModeName& padMode);

/// Checks a given window, and returns the real dtype to work in: double if it or the data is.
DType stftPrecision(DType data, const StftOptions& options);

/// The named or given window.
Tensor windowOf(const StftOptions& options, DType precision);

/// From [..., samples] to [..., frames, bins]: `fftLength / 2 + 1` bins for a real signal, and
/// `fftLength` for a complex one.
Tensor stft(const Tensor& x, const StftOptions& options, const PadModeName& padMode);

/// Overlap-adds windowed frames and divides by the summed squared window, where that is not zero.
/// The result is complex if `isTwoSided`.
Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length,
             bool isTwoSided);

/// From [..., samples] to [..., frames, frameLength], for as many frames as fit.
Tensor frame(const Tensor& x, Int frameLength, Int frameStep);

/// The adjoint of `frame` on `length` samples.
Tensor overlapAdd(const Tensor& frames, Int frameStep, Int length);

}  // namespace argand::ops
