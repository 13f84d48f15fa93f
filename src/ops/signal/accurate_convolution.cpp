// The outputs that a transform leaves in doubt are computed again, from smaller and smaller parts
// of the operands. A part leaves out whatever is loud but does not reach its outputs, so that only
// the parts along the edge of a loud stretch are divided further.
#include "ops/signal/accurate_convolution.h"

#include <algorithm>
#include <functional>

#include "compute/magnitudes.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/movement/slice.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

// The most that a transform may add to an output's error, over its sum of |sample| |tap|.
constexpr double kSingleTolerance = 0x1p-15, kDoubleTolerance = 0x1p-36;

// Another try by FFT costs about this many times one pass, since it may leave doubts again.
constexpr double kRetryWeight = 3;

// A part whose block is at most this share of the one that failed gets another transform, since it
// may no longer hold the loud samples.
constexpr double kShrinkage = 0.7;

// Direct sums are redone for at most this many outputs at once, to keep their copies small.
constexpr Index kMostRedone = 1 << 16;

double wantedCount(const Tensor& wanted) {
  return compute::countNearSet(wanted.data<std::uint8_t>(), wanted.size());
}

struct Box {
  Ints corner;
  Shape shape;
};

/// The least box that holds all the bools that are set, if any is.
std::optional<Box> boundsOf(const Tensor& bools) {
  Box box;
  for (int axis = 0; axis < bools.rank(); ++axis) {
    Ints others = iota(bools.rank());
    others.erase(others.begin() + axis);
    const Tensor line = any(bools, others, false);
    const std::string_view set(line.data<char>(), line.size());
    const std::size_t first = set.find_first_not_of('\0');
    if (first == std::string_view::npos) return {};
    box.corner.push_back(first);
    box.shape.push_back(set.find_last_not_of('\0') + 1 - first);
  }
  return box;
}

/// Keeps only the samples of one axis that are in [begin, end), and says whether any is left.
bool keepSamples(Convolution& problem, int axis, Int begin, Int end) {
  compute::ConvolvedAxis& along = problem.axes[axis];
  begin = std::max<Int>(begin, 0);
  end = std::min<Int>(end, along.samples);
  if (begin >= end) return false;
  problem.signals = sliceAlong(problem.signals, axis + 1, begin, end);
  along.samples = end - begin;
  along.first -= begin;
  return true;
}

bool keepTaps(Convolution& problem, int axis, Int begin, Int end) {
  problem = problem.swapped();
  const bool hasAny = keepSamples(problem, axis, begin, end);
  problem = problem.swapped();
  return hasAny;
}

/// Without the samples and taps that add nothing to its outputs. Nothing, if none is left.
std::optional<Convolution> trimmed(Convolution problem) {
  const int dims = std::ssize(problem.axes);
  for (int axis = 0; axis < dims; ++axis) {
    const auto [samples, taps, first, count] = problem.axes[axis];
    if (!keepSamples(problem, axis, first - taps + 1, first + count)) return {};
  }
  Box nonZero{Ints(dims + 1, 0), problem.signals.shape()};
  // Samples of zero can be left out only if the taps are finite, since zero times infinity is NaN.
  if (*all(isFinite(problem.kernels), {}, false).data<std::uint8_t>() != 0) {
    const std::optional<Box> bounds = boundsOf(cast(abs(problem.signals), DType::Bool));
    if (!bounds) return {};
    nonZero = *bounds;
  }
  for (int axis = 0; axis < dims; ++axis) {
    const Int begin = nonZero.corner[axis + 1];
    keepSamples(problem, axis, begin, begin + nonZero.shape[axis + 1]);
    const auto [samples, taps, first, count] = problem.axes[axis];
    if (!keepTaps(problem, axis, first - samples + 1, first + count)) return {};
  }
  return problem;
}

/// The same operands, for a box of the outputs.
Convolution partOf(Convolution problem, const Box& box) {
  for (int axis = 0; axis < std::ssize(problem.axes); ++axis) {
    problem.axes[axis].first += box.corner[axis + 1];
    problem.axes[axis].count = box.shape[axis + 1];
  }
  const Int row = box.corner[0];
  for (Tensor* operand : {&problem.signals, &problem.kernels}) {
    if (operand->dim(0) > 1) *operand = sliceAlong(*operand, 0, row, row + box.shape[0]);
  }
  return problem;
}

/// The sum of the convolutions with the two halves of the kernel.
Tensor byHalves(const Convolution& problem, const Tensor& wanted) {
  const int axis = std::ranges::max_element(problem.axes, {}, &compute::ConvolvedAxis::taps) -
                   problem.axes.begin();
  const auto half = [&](Index begin, Index end) {
    Convolution whole = problem;
    keepTaps(whole, axis, begin, end);
    const std::optional<Convolution> part = trimmed(whole);
    return part ? convolveAccurately(*part, wanted) : Tensor::zeros(whole.dtype(), whole.shape());
  };
  const Index taps = problem.axes[axis].taps;
  return add(half(0, taps / 2), half(taps / 2, taps));
}

/// The axis of a box of outputs that is longest beside the kernel, if any is longer than that.
std::optional<int> axisToDivide(const Convolution& problem, const Shape& box) {
  if (box[0] > 1) return 0;
  std::optional<int> longest;
  double most = 1;
  for (int axis = 1; axis < std::ssize(box); ++axis) {
    const double kernels = static_cast<double>(box[axis]) / problem.axes[axis - 1].taps;
    if (kernels <= most) continue;
    most = kernels;
    longest = axis;
  }
  return longest;
}

/// The doubtful outputs of a box, computed again. Nothing, if the box is better divided first.
OptionalTensor redone(const Convolution& problem, const Box& box, const Tensor& doubts) {
  const bool isDivisible = axisToDivide(problem, box.shape).has_value();
  if (isDivisible && doubts.size() > kMostRedone) return {};
  const std::optional<Convolution> part = trimmed(partOf(problem, box));
  if (!part) return Tensor::zeros(problem.dtype(), box.shape);
  if (part->directCost(wantedCount(doubts)) <= kRetryWeight * part->fftCost())
    return part->directly(doubts);
  if (isDivisible) return {};
  const bool hasShrunk = part->blockLength() <= kShrinkage * problem.blockLength();
  return hasShrunk ? convolveAccurately(*part, doubts) : byHalves(*part, doubts);
}

/// Recomputes the outputs whose bool in `doubts` is set. Those bools cover a box of `values` that
/// starts at `corner`.
void recomputeDoubtful(const Convolution& problem, Ints corner, Tensor doubts, Tensor& values) {
  if (wantedCount(doubts) == 0) return;
  const Box bounds = *boundsOf(doubts);
  const Shape& shape = bounds.shape;
  doubts = slice(doubts, bounds.corner, shape);
  std::ranges::transform(corner, bounds.corner, corner.begin(), std::plus());
  if (const OptionalTensor better = redone(problem, {corner, shape}, doubts)) {
    const Tensor patch = select(doubts, *better, slice(values, corner, shape));
    for (int plane = 0; plane < values.planes(); ++plane) {
      compute::copyStrided(planeElementBytes(values.dtype()), shape, values.writable<void>(plane),
                           layoutFrom(values.shape(), corner), patch.data<void>(plane),
                           layoutOf(shape));
    }
    return;
  }
  const int axis = *axisToDivide(problem, shape);
  const Int half = shape[axis] / 2;
  recomputeDoubtful(problem, corner, sliceAlong(doubts, axis, 0, half), values);
  corner[axis] += half;
  recomputeDoubtful(problem, corner, sliceAlong(doubts, axis, half, shape[axis]), values);
}

}  // namespace

Tensor convolveAccurately(const Convolution& problem, const OptionalTensor& wanted) {
  const Shape shape = problem.shape();
  const double count = wanted ? wantedCount(*wanted) : elementCount(shape);
  if (problem.directCost(count) <= problem.fftCost()) return problem.directly(wanted);
  auto [values, doubts] = problem.byCheckedFft(
      isDouble(problem.signals.dtype()) ? kDoubleTolerance : kSingleTolerance, wanted);
  const double doubted = wantedCount(doubts);
  if (doubted == 0) return values;
  if (!isComplex(values.dtype()) && problem.directCost(doubted) <= problem.fftCost()) {
    problem.writeDirectly(doubts, values);
  } else {
    recomputeDoubtful(problem, Ints(shape.size(), 0), doubts, values);
  }
  return values;
}

}  // namespace argand::ops
