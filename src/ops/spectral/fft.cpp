#include "ops/spectral/fft.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/fft.h"
#include "compute/sequence.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/spectral/planes.h"

namespace argand::ops {
namespace {

enum class Direction : std::uint8_t { Forward, Inverse };

/// Which direction is divided by the length. Ortho divides both by its square root.
enum class Norm : std::uint8_t { Backward, Ortho, Forward };

double scaleOf(Norm norm, Direction direction, double length) {
  switch (norm) {
    case Norm::Backward:
      return direction == Direction::Inverse ? 1 / length : 1;
    case Norm::Ortho:
      return std::pow(length, -0.5);
    case Norm::Forward:
      return direction == Direction::Forward ? 1 / length : 1;
  }
  __builtin_unreachable();
}

/// The transform along one axis.
struct Step {
  int axis;
  Int length;
  double scale;
};

std::vector<Step> stepsOf(const Tensor& x, const FftOptions& options, Direction direction,
                          bool lastIsHalved = false) {
  const Int count = options.lengths ? std::ssize(*options.lengths) : x.rank();
  require(count <= x.rank() || options.axes, "more lengths than the ", x.rank(), " axes are given");
  const Ints axes =
      options.axes ? *options.axes : subrange(iota(x.rank()), x.rank() - count, x.rank());
  require(!options.lengths || count == std::ssize(axes), "shape and axes must be equally long");
  const auto norm = choose<Norm>(
      "norm", options.norm.value_or("backward"),
      {{"backward", Norm::Backward}, {"ortho", Norm::Ortho}, {"forward", Norm::Forward}});

  std::vector<Step> steps;
  Shape result = x.shape();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalizeAxis(axes[i], x.rank());
    const bool isHalved = lastIsHalved && i + 1 == axes.size();
    const Int length = options.lengths ? (*options.lengths)[i]
                                       : (isHalved ? 2 * (Int{x.dim(axis)} - 1) : x.dim(axis));
    require(length > 0, "the length n along axis ", axis, " must be positive, not ", length);
    result[axis] = length;
    steps.push_back({axis, length, scaleOf(norm, direction, static_cast<double>(length))});
  }
  elementCount(result);
  return steps;
}

/// Drops what the steps will not read, so that no step converts or transforms that first.
Tensor cropped(const Tensor& x, std::span<const Step> steps) {
  const auto crops = [&](const Step& step) { return step.length < x.dim(step.axis); };
  if (std::ranges::none_of(steps, crops)) return x;
  // If an axis comes twice, the longer step decides.
  Shape read(x.rank(), 0);
  for (const Step& step : steps) read[step.axis] = std::max(read[step.axis], step.length);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (read[axis] == 0 || read[axis] > x.dim(axis)) read[axis] = x.dim(axis);
  }
  return slice(x, {}, read);
}

Tensor toComplex(const Tensor& x) { return cast(x, complexOf(toInexact(x).dtype())); }

Tensor transformComplex(const Tensor& given, const Step& step, Direction direction) {
  Tensor x = withLength(given, step.axis, step.length);
  if (x.size() == 0 || step.length == 1) return x;
  const AxisView view = viewAround(x.shape(), step.axis);
  if (!compute::fftSuits(view)) {
    const Step alongLast{x.rank() - 1, step.length, step.scale};
    return swapAxes(transformComplex(swapAxes(x, step.axis, -1), alongLast, direction), step.axis,
                    -1);
  }
  Tensor result = Tensor::allocate(x.dtype(), x.shape());
  dispatchFloat(realOf(x.dtype()), [&]<class T> {
    const auto in = planesOf<T>(x);
    const auto out = writablePlanesOf<T>(result);
    const bool swaps = direction == Direction::Inverse;
    compute::fft<T>(view, swaps ? in.swapped() : in, swaps ? out.swapped() : out, step.scale);
  });
  return result;
}

Tensor transformComplex(Tensor x, std::span<const Step> steps, Direction direction) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step)
    x = transformComplex(x, *step, direction);
  return x;
}

/// From samples to bins, or back if `given` is complex.
Tensor transformReal(const Tensor& given, const Step& step) {
  const bool isInverse = isComplex(given.dtype());
  const Int bins = step.length / 2 + 1;
  const Tensor x =
      swapAxes(withLength(given, step.axis, isInverse ? bins : step.length), step.axis, -1);
  Shape shape = x.shape();
  shape.back() = isInverse ? step.length : bins;
  Tensor result = Tensor::allocate(isInverse ? realOf(x.dtype()) : complexOf(x.dtype()), shape);
  const Index rows = x.size() / x.dim(-1);
  dispatchFloat(realOf(x.dtype()), [&]<class T> {
    if (rows == 0) return;
    if (isInverse) {
      compute::irfft<T>(rows, step.length, planesOf<T>(x), result.writable<T>(), step.scale);
    } else {
      compute::rfft<T>(rows, step.length, x.data<T>(), writablePlanesOf<T>(result), step.scale);
    }
  });
  return swapAxes(result, step.axis, -1);
}

Tensor transformAll(const Tensor& x, const FftOptions& options, Direction direction) {
  const std::vector<Step> steps = stepsOf(x, options, direction);
  return transformComplex(toComplex(cropped(x, steps)), steps, direction);
}

Tensor alongLastAxis(const Tensor& x, Direction direction) {
  return x.size() == 0 ? toComplex(x) : transformAll(x, {{}, Ints{-1}, {}}, direction);
}

}  // namespace

Tensor fftn(const Tensor& x, const FftOptions& options) {
  return transformAll(x, options, Direction::Forward);
}

Tensor ifftn(const Tensor& x, const FftOptions& options) {
  return transformAll(x, options, Direction::Inverse);
}

Tensor rfftn(const Tensor& x, const FftOptions& options) {
  require(!isComplex(x.dtype()), "needs real input, not dtype ", x.dtype(), ": take real() first");
  const std::vector<Step> steps = stepsOf(x, options, Direction::Forward);
  require(!steps.empty(), "needs an axis to transform");
  return transformComplex(transformReal(toInexact(cropped(x, steps)), steps.back()),
                          std::span(steps).first(steps.size() - 1), Direction::Forward);
}

Tensor irfftn(const Tensor& x, const FftOptions& options) {
  const std::vector<Step> steps = stepsOf(x, options, Direction::Inverse, true);
  require(!steps.empty(), "needs an axis to transform");
  return transformReal(
      transformComplex(toComplex(cropped(x, steps)), std::span(steps).first(steps.size() - 1),
                       Direction::Inverse),
      steps.back());
}

Tensor fft(const Tensor& x) { return alongLastAxis(x, Direction::Forward); }
Tensor ifft(const Tensor& x) { return alongLastAxis(x, Direction::Inverse); }

Tensor fftShift(const Tensor& x, const std::optional<Ints>& axes, bool inverse) {
  Tensor result = x;
  for (const Int given : axes.value_or(iota(x.rank()))) {
    const int axis = normalizeAxis(given, x.rank());
    const Int head = (Int{x.dim(axis)} + (inverse ? 0 : 1)) / 2;
    const Tensors halves = split(result, Ints{head, -1}, axis);
    result = concat({halves[1], halves[0]}, axis);
  }
  return result;
}

Tensor fftFrequencies(Int length, double spacing, bool real, DType dtype) {
  require(length > 0, "the length n must be positive, not ", length);
  require(spacing != 0, "spacing must not be zero");
  Tensor result = Tensor::allocate(dtype, {real ? length / 2 + 1 : length});
  compute::binFrequencies(dtype, length, spacing, real ? length : (length + 1) / 2, result.size(),
                          result.writable<void>());
  return result;
}

}  // namespace argand::ops
