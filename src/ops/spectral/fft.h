#pragma once

#include <string>

#include "core/tensor.h"

/// Discrete Fourier transforms, with the meaning that numpy.fft gives to the same names.
namespace argand::ops {

struct FftOptions {
  std::optional<Ints> lengths;  // NumPy's `s`
  std::optional<Ints> axes;
  std::optional<std::string> norm;
};

/// They keep the precision of `x`, and integers count as float32. `rfftn` refuses complex input.
Tensor fftn(const Tensor& x, const FftOptions& options);
Tensor ifftn(const Tensor& x, const FftOptions& options);
Tensor rfftn(const Tensor& x, const FftOptions& options);
Tensor irfftn(const Tensor& x, const FftOptions& options);

/// tfjs's own two kernels: complex transforms along the last axis.
Tensor fft(const Tensor& x);
Tensor ifft(const Tensor& x);

/// Moves frequency zero to the middle of each axis, by default all; or back, if `inverse`.
Tensor fftShift(const Tensor& x, const std::optional<Ints>& axes, bool inverse);

/// The frequencies of `fft`'s bins, or of `rfft`'s if `real`.
Tensor fftFrequencies(Int length, double spacing, bool real, DType dtype);

}  // namespace argand::ops
