#include "ops/signal/convolve.h"

#include <algorithm>
#include <cmath>

#include "compute/convolve.h"
#include "compute/fft/roots.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/reduction/reduce.h"
#include "ops/spectral/fft.h"

namespace argand::ops {
namespace {

// Overlap-save discards one kernel length of each block, so blocks are several kernels long.
constexpr Int kKernelsPerBlock = 8;
constexpr Int kLeastBlock = 512;

// The cost of overlap-save for each point and each level of its FFT, in direct multiply-adds.
constexpr double kFftWeight = 4;

// With a relative error of a few times 2^-53, this leaves an error far below 1/2.
constexpr double kLargestExactSize = 0x1p46;

enum class Method : std::uint8_t { Auto, Direct, Fft };
enum class Mode : std::uint8_t { Full, Same, Valid };

Mode parseMode(std::string_view text) {
  return choose<Mode>("mode", text,
                      {{"full", Mode::Full}, {"same", Mode::Same}, {"valid", Mode::Valid}});
}

using compute::ConvolvedAxis;
using ConvolvedAxes = std::vector<ConvolvedAxis>;

/// The first output that a mode keeps, and how many.
Ints rangeOf(Mode mode, Int samples, Int taps) {
  const auto [shorter, longer] = std::minmax(samples, taps);
  switch (mode) {
    case Mode::Full:
      return {0, longer + shorter - 1};
    case Mode::Same:
      return {(shorter - 1) / 2, longer};
    case Mode::Valid:
      return {shorter - 1, longer - shorter + 1};
  }
  __builtin_unreachable();
}

/// Two operands whose first axis is the batch. Either may have one entry that serves all.
struct Problem {
  Tensor signals, kernels;
  ConvolvedAxes axes;

  [[nodiscard]] Index batch() const { return std::max(signals.dim(0), kernels.dim(0)); }

  [[nodiscard]] Shape shape() const {
    Shape result{batch()};
    for (const ConvolvedAxis& axis : axes) result.push_back(axis.count);
    return result;
  }
};

Tensor directly(const Problem& problem) {
  return bilinear(problem.signals, problem.kernels, [&](const Tensor& signals, const Tensor& taps) {
    Tensor result = Tensor::allocate(signals.dtype(), problem.shape());
    dispatchFloat(signals.dtype(), [&]<class T> {
      const auto batched = [](const Tensor& x) {
        return compute::Batched<T>{x.data<T>(), x.dim(0) > 1 ? x.size() / x.dim(0) : 0};
      };
      compute::convolveDirectly<T>(problem.batch(), problem.axes, batched(signals), batched(taps),
                                   result.writable<T>());
    });
    return result;
  });
}

/// How overlap-save does a problem. With its axes padded so that no kept output wraps around, and
/// laid end to end, it is a convolution along one axis. That is cut into `blocks` transforms of
/// `length`, each of which gives `fresh` outputs.
struct FftPlan {
  explicit FftPlan(const ConvolvedAxes& axes) {
    Int stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      const Int end = Int{axis->first} + axis->count;
      const Int pitch = std::max<Int>(
          {end, Int{axis->samples} + axis->taps - 1 - axis->first, axis->samples, axis->taps});
      pitches = argand::joined({pitch}, pitches);
      strides = argand::joined({stride}, strides);
      taps += (axis->taps - 1) * stride;
      first += axis->first * stride;
      outputs += (axis->count - 1) * stride;
      // Too large to allocate by then, and not yet large enough to overflow.
      stride = std::min(stride * pitch, kMaxElements);
    }
    length = compute::fastLength(std::min(
        {outputs + taps - 1, std::max(kKernelsPerBlock * taps, kLeastBlock), 2 * kMaxElements}));
    fresh = std::max<Int>(length - taps + 1, 1);
    blocks = ceilDiv(outputs, fresh);
  }

  [[nodiscard]] double cost() const {
    return kFftWeight * static_cast<double>(blocks + 1) * length * std::log2(length);
  }

  /// An operand as [batch, values].
  [[nodiscard]] Tensor flattened(Tensor x) const {
    for (int axis = 2; axis < x.rank(); ++axis) x = withLength(x, axis, pitches[axis - 1]);
    return x.withShape({x.dim(0), x.size() / x.dim(0)});
  }

  /// The result, from [batch, blocks, fresh].
  [[nodiscard]] Tensor joined(const Tensor& pieces, const Shape& shape) const {
    return copyOf(pieces, shape, {0, argand::joined({blocks * fresh}, strides)});
  }

  Ints pitches, strides;
  Int taps = 1, first = 0, outputs = 1;
  Int length, fresh, blocks;
};

/// Returns [batch, plan.blocks, plan.fresh].
Tensor overlapSave(const Problem& problem, const FftPlan& plan) {
  const Tensor rows = plan.flattened(problem.signals), kernels = plan.flattened(problem.kernels);
  const Int before = plan.taps - 1 - plan.first;
  const Int length = (plan.blocks - 1) * plan.fresh + plan.length;
  const Tensor pieces =
      copyOf(padOrCrop(rows, {0, 0, before, length - before - rows.dim(1)}, 0),
             {rows.dim(0), plan.blocks, plan.length}, {0, {length, plan.fresh, 1}});

  const bool isReal = !isComplex(promote(rows.dtype(), kernels.dtype()));
  const auto forward = isReal ? rfftn : fftn;
  const auto inverse = isReal ? irfftn : ifftn;
  const FftOptions alongBlocks{Ints{plan.length}, {}, {}};
  const Tensor circular =
      inverse(multiply(forward(pieces, alongBlocks), forward(expandDims(kernels, 1), alongBlocks)),
              alongBlocks);
  return slice(circular, {0, 0, plan.taps - 1}, {});
}

/// A transform spreads a NaN or infinity over its whole block, so such blocks are redone directly.
/// With several axes a block is no box, and all is redone.
Tensor overlapSaveKeepingNanLocal(const Problem& problem, const FftPlan& plan) {
  Tensor result = overlapSave(problem, plan);
  const Tensor isClean = all(isFinite(result), Ints{2}, false);
  for (Int row = 0; row < problem.batch(); ++row) {
    const auto rowOf = [&](const Tensor& x) { return slice(x, {row % x.dim(0)}, Ints{1}); };
    std::optional<Problem> part;
    for (Int block = 0; block < plan.blocks; ++block) {
      if (isClean.data<std::uint8_t>()[row * plan.blocks + block] != 0) continue;
      if (problem.axes.size() > 1) return directly(problem);
      if (!part) part = {rowOf(problem.signals), rowOf(problem.kernels), problem.axes};
      const Int done = block * plan.fresh;
      part->axes[0].first = plan.first + done;
      part->axes[0].count = std::min(plan.fresh, plan.outputs - done);
      const Tensor exact = directly(*part);
      copyRegion({exact.size()}, result, {row * plan.blocks * plan.fresh + done, {1}}, exact,
                 {0, {1}});
    }
  }
  return plan.joined(result, problem.shape());
}

bool isWhole(const Tensor& x) {
  return dispatchFloat(realOf(x.dtype()), [&]<class T> {
    return compute::isWhole(x.data<T>(0), x.size()) &&
           compute::isWhole(x.data<T>(x.planes() - 1), x.size());
  });
}

double largestOf(const Tensor& x) { return *max(abs(x), {}, false).data<double>(); }

/// Whole numbers are transformed in double, where the result can be rounded to the exact one.
Tensor convolveWhole(const Problem& given, const FftPlan& plan) {
  const Problem problem{widened(given.signals, DType::Float64),
                        widened(given.kernels, DType::Float64), given.axes};
  // A bound on the product of the operands' norms, to which the error of an FFT is proportional.
  const double size = largestOf(problem.signals) * largestOf(problem.kernels) *
                      std::sqrt(static_cast<double>(plan.length) * plan.taps);
  if (size > kLargestExactSize) return directly(problem);
  const Tensor near = plan.joined(overlapSave(problem, plan), problem.shape());
  // Adding 0 turns -0 into 0.
  return onEachPlane(near, [](const Tensor& plane) { return add(round(plane), 0.0); });
}

Tensor solve(const Problem& problem, Method method) {
  if (method == Method::Direct) return directly(problem);
  const FftPlan plan(problem.axes);
  if (method == Method::Fft) return plan.joined(overlapSave(problem, plan), problem.shape());

  double directCost = problem.kernels.planes();
  for (const ConvolvedAxis& axis : problem.axes)
    directCost *= static_cast<double>(axis.count) * std::min(axis.samples, axis.taps);
  if (directCost <= plan.cost()) return directly(problem);
  if (isWhole(problem.kernels) && isWhole(problem.signals)) return convolveWhole(problem, plan);
  return overlapSaveKeepingNanLocal(problem, plan);
}

Shape batchOf(const Tensor& x, Int dims) { return subrange(x.shape(), 0, x.rank() - dims); }

/// With one first axis in place of those that broadcast to `batch`.
Tensor stacked(const Tensor& x, const Shape& batch, Int dims) {
  const Shape own = subrange(x.shape(), x.rank() - dims, x.rank());
  if (elementCount(own) == x.size()) return x.withShape(joined({1}, own));
  return broadcastTo(x, joined(batch, own)).withShape(joined({elementCount(batch)}, own));
}

}  // namespace

Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode,
                const std::optional<std::string>& method, std::optional<Int> dims,
                const std::optional<Ints>& range) {
  const Int count = dims.value_or(1);
  require(count > 0 && count < kMaxRank, "it takes from 1 to ", kMaxRank - 1, " axes, not ", count);
  requireMinRank(x, count, "x");
  requireMinRank(kernel, count, "kernel");
  require(!range || std::ssize(*range) == 2 * count, "range must have two entries for each axis");
  const auto how =
      choose<Method>("method", method.value_or("auto"),
                     {{"auto", Method::Auto}, {"direct", Method::Direct}, {"fft", Method::Fft}});

  const Shape batch = broadcastShapes(batchOf(x, count), batchOf(kernel, count));
  // The operands commute, and the blocks of the FFT are cut from the larger.
  const auto sizeOf = [&](const Tensor& t) {
    return productOf(t.shape(), t.rank() - count, t.rank());
  };
  const bool isSwapped = sizeOf(kernel) > sizeOf(x);
  const Tensor &larger = isSwapped ? kernel : x, &smaller = isSwapped ? x : kernel;
  Shape shape = batch;
  ConvolvedAxes axes;
  for (Int i = 0; i < count; ++i) {
    const Index samples = larger.dim(i - count), taps = smaller.dim(i - count);
    require(samples > 0 && taps > 0, "neither the signal nor the kernel may be empty");
    const Int full = elementCount({Int{samples} + taps}) - 1;
    const Ints kept =
        range ? subrange(*range, 2 * i, 2 * i + 2) : rangeOf(parseMode(mode), samples, taps);
    require(kept[0] >= 0 && kept[1] > 0 && kept[0] + kept[1] <= full, "the range ", kept,
            " is not among the ", full, " outputs");
    axes.push_back({samples, taps, static_cast<Index>(kept[0]), static_cast<Index>(kept[1])});
    shape.push_back(kept[1]);
  }

  const DType given = promote(x.dtype(), kernel.dtype());
  const DType dtype = promote(given, DType::Float32);
  if (elementCount(shape) == 0) return Tensor::zeros(dtype, shape);
  // float32 would round large integers, and their partial sums.
  const DType precision = isInteger(given) ? DType::Float64 : dtype;
  const Problem problem{stacked(widened(larger, precision), batch, count),
                        stacked(widened(smaller, precision), batch, count), axes};
  return cast(solve(problem, how), dtype).withShape(shape);
}

}  // namespace argand::ops
