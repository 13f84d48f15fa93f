#include "ops/signal/convolution.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/fft/roots.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

// Overlap-save discards one kernel length of each block, so blocks are several kernels long. They
// are fewer once a block outgrows the cache.
constexpr Int kMostKernelsPerBlock = 8, kLeastKernelsPerBlock = 3;
constexpr Int kLeastBlock = 512, kLongestCachedBlock = 16384;

// The cost of overlap-save for each point and each level of its FFT, in multiply-adds of float32.
constexpr double kFftWeight = 7;

// A transform in float32 costs half as much as one in double, so it pays while direct sums for its
// doubtful outputs cost less than this share of a block. The share is smaller for images, whose
// doubtful outputs lie along the edges, where direct sums are slow.
constexpr double kDirectShare = 0.5, kDirectShareOfImages = 0.02;

/// How overlap-save does a convolution. With its axes padded so that no kept output wraps around,
/// and laid end to end, it is a convolution along one axis. That is cut into `blocks` transforms of
/// `length`.
struct BlockLayout {
  explicit BlockLayout(const ConvolvedAxes& axes) {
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

/// The problem with its pointers set to the operands and the result of a run.
compute::OverlapSave bound(compute::OverlapSave problem, const Memory& memory) {
  problem.signals.planes = {memory.input(0, 0), memory.input(0, 1)};
  problem.kernels.planes = {memory.input(1, 0), memory.input(1, 1)};
  problem.out = {memory.output(0, 0), memory.output(0, 1)};
  return problem;
}

/// Applies the plan that `planFor` makes of the padded convolution, and returns its outputs.
Tensor overlapSave(const Convolution& given, const BlockLayout& layout,
                   const std::function<Plan(const compute::OverlapSave&)>& planFor) {
  const Tensor signals = layout.padded(given.signals), kernels = layout.padded(given.kernels);
  const Shape shape = given.shape();
  const Shape padded =
      joined(subrange(shape, 0, 2), subrange(layout.pitches, 1, given.axes.size()));
  // A kernel's row ends with the padding after its last tap.
  const Tensor taps = withLength(
      kernels.withShape({kernels.dim(0), kernels.size() / kernels.dim(0)}), 1, layout.taps);
  const compute::OverlapSave problem{
      {signals.size() / signals.dim(0), taps.dim(1), static_cast<Index>(layout.first),
       static_cast<Index>(elementCount(padded) / shape[0])},
      elementCount({layout.length}),
      {signals.dtype(), signals.dim(0), {}},
      {taps.dtype(), taps.dim(0), {}},
      given.dtype(),
      {}};
  return slice(applyPlan({signals, taps}, {given.dtype(), padded}, planFor(problem)), {}, shape);
}

/// The direct sums of real operands, which are inputs 0 and 1. The outputs that are not `wanted`
/// may be left unwritten.
Plan directPlan(const Convolution& problem, const std::uint8_t* wanted) {
  const auto strideOf = [](const Tensor& x) { return x.dim(0) > 1 ? x.size() / x.dim(0) : 0; };
  return {[axes = problem.axes, dtype = problem.dtype(), wanted,
           batch = std::max(problem.signals.dim(0), problem.kernels.dim(0)),
           signalStride = strideOf(problem.signals),
           kernelStride = strideOf(problem.kernels)](const Memory& memory) {
    dispatchFloat(dtype, [&]<class T> {
      compute::convolveDirectly<T>(batch, axes, {memory.input<T>(0), signalStride},
                                   {memory.input<T>(1), kernelStride}, wanted, memory.output<T>());
    });
  }};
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
  const BlockLayout layout(axes);
  return (static_cast<double>(shape()[0]) * layout.blocks + 0.5 * kernels.dim(0)) *
         layout.blockCost();
}

Int Convolution::blockLength() const { return BlockLayout(axes).length; }

Tensor Convolution::directly(const OptionalTensor& wanted) const {
  return bilinear(signals, kernels, [&](const Tensor& samples, const Tensor& taps) {
    const Convolution real{samples, taps, axes};
    if (!wanted)
      return applyPlan({samples, taps}, {real.dtype(), shape()}, directPlan(real, nullptr));
    Tensor result = Tensor::zeros(real.dtype(), shape());
    real.writeDirectly(*wanted, result);
    return result;
  });
}

void Convolution::writeDirectly(const Tensor& wanted, Tensor& values) const {
  const std::array<const void*, 4> operands{signals.data<void>(), nullptr, kernels.data<void>()};
  void* const result = values.writable<void>();
  directPlan(*this, wanted.data<std::uint8_t>()).run({operands.data(), &result, nullptr});
}

Tensor Convolution::byFft(compute::Rounding rounding) const {
  return overlapSave(*this, BlockLayout(axes), [&](const compute::OverlapSave& problem) {
    const compute::FftConvolver convolver(problem, rounding);
    return Plan{
        [=](const Memory& memory) { convolver.run(bound(problem, memory), memory.scratch); },
        convolver.scratchBytes(), convolver.tableBytes()};
  });
}

Convolution::Checked Convolution::byCheckedFft(double tolerance,
                                               const OptionalTensor& wanted) const {
  // The values decide which blocks are transformed again, and so how much memory that takes.
  if (!signals.hasValues() || !kernels.hasValues()) throw UnknownValues();
  const BlockLayout layout(axes);
  // The engine clears these bools, so they are a copy of `wanted`.
  Tensor doubts = Tensor::allocate(DType::Bool, shape());
  if (wanted) {
    std::ranges::copy(wanted->values<std::uint8_t>(), doubts.writable<std::uint8_t>());
  } else {
    std::memset(doubts.writable<void>(), 1, doubts.size());
  }
  doubts = layout.padded(doubts);
  const double few = layout.blockCost() / directCost(1);
  // Float32 is not worth a try on outputs that were doubted before, or if every block has a ramp
  // that is too long for direct sums.
  const bool isAllRamps = std::any_of(axes.begin() + 1, axes.end(), hasRamp) ||
                          (hasRamp(axes[0]) && layout.blocks <= 2 && layout.taps > few);
  const compute::Check check{
      .doubts = doubts.writable<std::uint8_t>(),
      .tolerance = tolerance,
      .few = few,
      .fewInSingle = few * (axes.size() == 1 ? kDirectShare : kDirectShareOfImages),
      .run = axes.back().taps,
      .triesSingle = !isDouble(dtype()) && !wanted && !isAllRamps};
  const Tensor values = overlapSave(*this, layout, [&](const compute::OverlapSave& problem) {
    return Plan{[&](const Memory& memory) {
      compute::convolveByCheckedFft(bound(problem, memory), check);
    }};
  });
  return {values, slice(doubts, {}, shape())};
}

}  // namespace argand::ops
