#pragma once

#include <string>
#include <variant>

#include "core/tensor.h"

namespace argand::ops {

struct StftOptions {
  std::variant<std::string, Tensor> window;
  Int frameLength, frameStep;
  std::optional<Int> fftLength;
  bool center;
};

/// From real [..., samples] to complex [..., frames, fftLength / 2 + 1].
Tensor stft(const Tensor& x, const StftOptions& options);

/// Overlap-adds windowed frames and divides by the summed squared window, where that is not zero.
Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length);

/// The periodic "hann" or "hamming" window.
Tensor frameWindow(std::string_view name, Int length, DType dtype);

}  // namespace argand::ops
