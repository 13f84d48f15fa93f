#pragma once

#include <string>

#include "ops/plan.h"

/// Discrete Fourier transforms, with the meaning that numpy.fft gives to the same names.
namespace argand::ops {

struct FftOptions {
  std::optional<Ints> lengths;  // NumPy's `s`
  std::optional<Ints> axes;
  std::optional<std::string> norm;
};

enum class FftKind : std::uint8_t { Forward, Inverse, RealForward, RealInverse };

/// The transform of `length` points along one axis, times `scale`.
struct AxisTransform {
  FftKind kind;
  int axis;
  Int length;
  double scale;

  [[nodiscard]] Int inputLength() const {
    return kind == FftKind::RealInverse ? length / 2 + 1 : length;
  }
  [[nodiscard]] Int outputLength() const {
    return kind == FftKind::RealForward ? length / 2 + 1 : length;
  }
  [[nodiscard]] DType outputDType(DType input) const {
    return kind == FftKind::RealInverse ? realOf(input) : complexOf(input);
  }

  /// Whether `run` takes an input of this shape as it is, with no resizing or transposition.
  [[nodiscard]] bool suits(const Shape& input) const;

  /// `view` is the input's shape around the axis. A real operand uses only its first plane.
  void run(DType precision, const AxisView& view, std::array<const void*, 2> in,
           std::array<void*, 2> out) const;
};

/// The dtype to which a transform converts its input. Throws if it does not take that.
DType fftInputDType(FftKind kind, DType given);

/// Checks the options, and returns the transforms of single axes in the order that they run.
std::vector<AxisTransform> planFft(FftKind kind, const Shape& shape, const FftOptions& options);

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
