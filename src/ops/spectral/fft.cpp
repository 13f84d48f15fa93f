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
#include "ops/plan.h"

namespace argand::ops {
namespace {

using compute::FftKind;
using enum FftKind;

bool isInverse(FftKind kind) { return kind == Inverse || kind == RealInverse; }
bool isReal(FftKind kind) { return kind == RealForward || kind == RealInverse; }

/// Which direction is divided by the length. Ortho divides both by its square root.
enum class Norm : std::uint8_t { Backward, Ortho, Forward };

double scaleOf(Norm norm, FftKind kind, double length) {
  switch (norm) {
    case Norm::Backward:
      return isInverse(kind) ? 1 / length : 1;
    case Norm::Ortho:
      return std::pow(length, -0.5);
    case Norm::Forward:
      return isInverse(kind) ? 1 : 1 / length;
  }
  __builtin_unreachable();
}

/// The transform of `length` points along one axis, times `scale`.
struct AxisTransform {
  FftKind kind;
  int axis;
  Int length;
  double scale;

  [[nodiscard]] Int inputLength() const { return kind == RealInverse ? length / 2 + 1 : length; }
  [[nodiscard]] Int outputLength() const { return kind == RealForward ? length / 2 + 1 : length; }
};

/// The dtype to which a transform converts its input. Throws if it does not take that.
DType fftInputDType(FftKind kind, DType given) {
  if (given == DType::String) refuse(given);
  const DType inexact = promote(given, DType::Float32);
  if (kind != RealForward) return complexOf(inexact);
  require(!isComplex(given), "needs real input, not dtype ", given, ": take real() first");
  return inexact;
}

/// Checks the options, and returns the transforms of single axes in the order that they run.
std::vector<AxisTransform> planFft(FftKind kind, const Shape& shape, const FftOptions& options) {
  const Int rank = std::ssize(shape);
  const Int count = options.lengths ? std::ssize(*options.lengths) : rank;
  require(count <= rank || options.axes, "more lengths than the ", rank, " axes are given");
  const Ints axes = options.axes ? *options.axes : subrange(iota(rank), rank - count, rank);
  require(!options.lengths || count == std::ssize(axes), "shape and axes must be equally long");
  require(!axes.empty() || !isReal(kind), "needs an axis to transform");
  const auto norm = choose<Norm>(
      "norm", options.norm.value_or("backward"),
      {{"backward", Norm::Backward}, {"ortho", Norm::Ortho}, {"forward", Norm::Forward}});

  std::vector<AxisTransform> plan;
  Shape result = shape;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalizeAxis(axes[i], rank);
    const FftKind own = i + 1 == axes.size() ? kind : (isInverse(kind) ? Inverse : Forward);
    const Int usual = own == RealInverse ? 2 * (shape[axis] - 1) : shape[axis];
    const Int length = options.lengths ? (*options.lengths)[i] : usual;
    require(length > 0, "the length n along axis ", axis, " must be positive, not ", length);
    result[axis] = length;
    plan.push_back({own, axis, length, scaleOf(norm, own, static_cast<double>(length))});
  }
  elementCount(result);
  // This is NumPy's order, which puts a real transform where the data is real.
  if (kind != RealInverse) std::ranges::reverse(plan);
  return plan;
}

/// Drops the values that the transforms will not read, so that no work is spent on them.
Tensor cropped(const Tensor& x, const std::vector<AxisTransform>& plan) {
  const auto crops = [&](const AxisTransform& step) {
    return step.inputLength() < x.dim(step.axis);
  };
  if (std::ranges::none_of(plan, crops)) return x;
  // If an axis comes twice, the transform that meets it first decides.
  Shape read = x.shape();
  for (auto step = plan.rbegin(); step != plan.rend(); ++step)
    read[step->axis] = std::min<Int>(step->inputLength(), x.dim(step->axis));
  return slice(x, {}, read);
}

Tensor transformAxis(const Tensor& x, const AxisTransform& step) {
  if (x.dim(step.axis) != step.inputLength())
    return transformAxis(withLength(x, step.axis, step.inputLength()), step);
  if (step.length == 1 && !isReal(step.kind)) return x;
  AxisView view = viewAround(x.shape(), step.axis);
  if (x.size() > 0 && !(isReal(step.kind) ? view.inner == 1 : compute::fftSuits(view))) {
    const AxisTransform alongLast{step.kind, x.rank() - 1, step.length, step.scale};
    return swapAxes(transformAxis(swapAxes(x, step.axis, -1), alongLast), step.axis, -1);
  }
  Shape shape = x.shape();
  shape[step.axis] = step.outputLength();
  TensorType result{step.kind == RealInverse ? realOf(x.dtype()) : complexOf(x.dtype()),
                    std::move(shape)};
  if (x.size() == 0) return Tensor::allocate(result.dtype, result.shape);
  view.length = static_cast<Index>(step.length);
  Plan plan = dispatchFloat(realOf(x.dtype()), [&]<class T> {
    const compute::BatchFft<T> batch(step.kind, view, static_cast<T>(step.scale));
    auto run = [batch](const Memory& memory) {
      batch.run({memory.input<T>(0, 0), memory.input<T>(0, 1)},
                {memory.output<T>(0, 0), memory.output<T>(0, 1)});
    };
    return Plan{.run = std::move(run), .keptBytes = batch.bytes()};
  });
  return applyPlan({x}, std::move(result), std::move(plan));
}

Tensor transformAll(FftKind kind, const Tensor& x, const FftOptions& options) {
  const DType dtype = fftInputDType(kind, x.dtype());
  const std::vector<AxisTransform> plan = planFft(kind, x.shape(), options);
  Tensor result = cropped(x, plan);
  if (result.dtype() != dtype) result = cast(result, dtype);
  for (const AxisTransform& step : plan) result = transformAxis(result, step);
  return result;
}

Tensor alongLastAxis(FftKind kind, const Tensor& x) {
  return x.size() == 0 ? cast(x, fftInputDType(kind, x.dtype()))
                       : transformAll(kind, x, {{}, Ints{-1}, {}});
}

}  // namespace

Tensor fftn(const Tensor& x, const FftOptions& options) {
  return transformAll(Forward, x, options);
}
Tensor ifftn(const Tensor& x, const FftOptions& options) {
  return transformAll(Inverse, x, options);
}
Tensor rfftn(const Tensor& x, const FftOptions& options) {
  return transformAll(RealForward, x, options);
}
Tensor irfftn(const Tensor& x, const FftOptions& options) {
  return transformAll(RealInverse, x, options);
}

Tensor fft(const Tensor& x) { return alongLastAxis(Forward, x); }
Tensor ifft(const Tensor& x) { return alongLastAxis(Inverse, x); }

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
