#include "ops/signal/convolution.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/fft/roots.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"

namespace argand::ops {
namespace {

// Overlap-save discards one kernel length of each block, so blocks are several kernels long. They
// are fewer once a block outgrows the cache.
constexpr Int kMostKernelsPerBlock = 8, kLeastKernelsPerBlock = 3;
constexpr Int kLeastBlock = 512, kLongestCachedBlock = 16384;

// The cost of overlap-save for each point and each level of its FFT, in multiply-adds of float32.
constexpr double kFftWeight = 7;

// Float32 saves half of a block's cost, so direct sums for its doubts may take this share of the
// cost. An image's doubts lie along its edges, where direct sums are slow.
constexpr double kDirectShare = 0.5, kDirectShareOfImages = 0.02;

/// How overlap-save does a convolution. With its axes padded so that no kept output wraps around,
/// and laid end to end, it is a convolution along one axis. That is cut into `blocks` transforms of
/// `length`.
struct FftPlan {
  explicit FftPlan(const ConvolvedAxes& axes) {
    Int stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      const Int end = Int{axis->first} + axis->count;
      const Int pitch = std::max<Int>({end, Int{axis->samples} + axis->taps - 1 - axis->first,
                                       axis->samples, axis->taps, axis->count});
      pitches = joined({pitch}, pitches);
      taps += (axis->taps - 1) * stride;
      first += axis->first * stride;
      outputs = axis->count * stride;
      // Too large to allocate by then, and not yet large enough to overflow.
      stride = std::min(stride * pitch, kMaxElements);
    }
    taps = std::min(taps, kMaxElements);
    const Int usual = std::max({std::min(kMostKernelsPerBlock * taps, kLongestCachedBlock),
                                kLeastKernelsPerBlock * taps, kLeastBlock});
    // The blocks share the outputs evenly, so that the last is not mostly padding.
    blocks = ceilDiv(outputs, compute::fastLength(usual) - taps + 1);
    length = compute::fastLength(ceilDiv(outputs, blocks) + taps - 1);
  }

  [[nodiscard]] double blockCost() const { return kFftWeight * length * std::log2(length); }

  /// An operand, or a bool for each output, with its axes padded.
  [[nodiscard]] Tensor padded(Tensor x) const {
    for (int axis = 2; axis < x.rank(); ++axis) x = withLength(x, axis, pitches[axis - 1]);
    return x;
  }

  Ints pitches;
  Int taps = 1, first = 0, outputs = 1;
  Int length, blocks;
};

/// Whether the first outputs meet less than half of the kernel, as those of the mode "full" do.
bool hasRamp(const compute::ConvolvedAxis& axis) { return axis.first < (axis.taps - 1) / 2; }

compute::Rows rowsOf(const Tensor& x) {
  return {x.dtype(), x.dim(0), {x.data<void>(), x.data<void>(x.planes() - 1)}};
}

/// Calls `run` on the padded convolution, and returns the outputs that it wrote.
template <class Run>
Tensor overlapSave(const Convolution& given, const FftPlan& plan, const Run& run) {
  const Tensor signals = plan.padded(given.signals), kernels = plan.padded(given.kernels);
  const Shape shape = given.shape();
  Tensor result = Tensor::allocate(
      given.dtype(), joined(subrange(shape, 0, 2), subrange(plan.pitches, 1, given.axes.size())));
  // A kernel's row ends with the padding after its last tap.
  const Tensor taps = withLength(
      kernels.withShape({kernels.dim(0), kernels.size() / kernels.dim(0)}), 1, plan.taps);
  run(compute::OverlapSave{{signals.size() / signals.dim(0), taps.dim(1),
                            static_cast<Index>(plan.first), result.size() / result.dim(0)},
                           elementCount({plan.length}),
                           rowsOf(signals),
                           rowsOf(taps),
                           result.dtype(),
                           {result.writable<void>(), result.writable<void>(result.planes() - 1)}});
  return slice(result, {}, shape);
}

}  // namespace

Shape Convolution::shape() const {
  Shape result{std::max(signals.dim(0), kernels.dim(0))};
  for (const compute::ConvolvedAxis& axis : axes) result.push_back(axis.count);
  return result;
}

Convolution Convolution::swapped() const {
  Convolution result{kernels, signals, axes};
  for (compute::ConvolvedAxis& axis : result.axes) std::swap(axis.samples, axis.taps);
  return result;
}

double Convolution::directCost(double outputs) const {
  double cost = outputs * std::min(signals.planes(), kernels.planes());
  for (const compute::ConvolvedAxis& axis : axes) cost *= std::min(axis.samples, axis.taps);
  return isDouble(dtype()) ? 2 * cost : cost;
}

double Convolution::fftCost() const {
  const FftPlan plan(axes);
  return (static_cast<double>(shape()[0]) * plan.blocks + 0.5 * kernels.dim(0)) * plan.blockCost();
}

Int Convolution::blockLength() const { return FftPlan(axes).length; }

Tensor Convolution::directly(const OptionalTensor& wanted) const {
  return bilinear(signals, kernels, [&](const Tensor& samples, const Tensor& taps) {
    Tensor result = wanted ? Tensor::zeros(samples.dtype(), shape())
                           : Tensor::allocate(samples.dtype(), shape());
    Convolution{samples, taps, axes}.writeDirectly(wanted, result);
    return result;
  });
}

void Convolution::writeDirectly(const OptionalTensor& wanted, Tensor& values) const {
  dispatchFloat(values.dtype(), [&]<class T> {
    const auto batched = [](const Tensor& x) {
      return compute::Batched<T>{x.data<T>(), x.dim(0) > 1 ? x.size() / x.dim(0) : 0};
    };
    compute::convolveDirectly<T>(values.dim(0), axes, batched(signals), batched(kernels),
                                 wanted ? wanted->data<std::uint8_t>() : nullptr,
                                 values.writable<T>());
  });
}

Tensor Convolution::byFft(compute::Rounding rounding) const {
  return overlapSave(*this, FftPlan(axes), [&](const compute::OverlapSave& problem) {
    compute::convolveByFft(problem, rounding);
  });
}

Convolution::Checked Convolution::byCheckedFft(double tolerance,
                                               const OptionalTensor& wanted) const {
  const FftPlan plan(axes);
  // A copy, since the engine writes to it.
  Tensor doubts = Tensor::allocate(DType::Bool, shape());
  if (wanted) {
    std::ranges::copy(wanted->values<std::uint8_t>(), doubts.writable<std::uint8_t>());
  } else {
    std::memset(doubts.writable<void>(), 1, doubts.size());
  }
  doubts = plan.padded(doubts);
  const double few = plan.blockCost() / directCost(1);
  // Float32 is not worth a try on outputs that were doubted before, or if every block has a ramp
  // that is too long for direct sums.
  const bool isAllRamps = std::any_of(axes.begin() + 1, axes.end(), hasRamp) ||
                          (hasRamp(axes[0]) && plan.blocks <= 2 && plan.taps > few);
  const compute::Check check{
      .doubts = doubts.writable<std::uint8_t>(),
      .tolerance = tolerance,
      .few = few,
      .fewInSingle = few * (axes.size() == 1 ? kDirectShare : kDirectShareOfImages),
      .run = axes.back().taps,
      .triesSingle = !isDouble(dtype()) && !wanted && !isAllRamps};
  const Tensor values = overlapSave(*this, plan, [&](const compute::OverlapSave& problem) {
    compute::convolveByCheckedFft(problem, check);
  });
  return {values, slice(doubts, {}, shape())};
}

}  // namespace argand::ops
