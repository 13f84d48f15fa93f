#include "ops/signal/phase_convolutions.h"

#include <algorithm>
#include <numeric>

#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/reduction/reduce.h"
#include "ops/signal/convolve.h"
#include "ops/signal/rows.h"

namespace argand::ops {
namespace {

// Each convolution is a few steps of a program, and has a fixed cost of about this many products.
constexpr Int kMostConvolutions = 1024;
constexpr double kLeastProducts = 1 << 18;

/// Output `q * ofOutputs + r` and sample `p * ofSamples + s` are joined by the tap
/// `(q - p) * ofTaps + r * down + offset - s * up`.
struct Periods {
  explicit Periods(const compute::PolyphaseShape& shape)
      : ofOutputs(shape.up / std::gcd(shape.up, shape.down)),
        ofTaps(ofOutputs * shape.down),
        ofSamples(ofTaps / shape.up) {}

  Int ofOutputs, ofTaps, ofSamples;
};

/// The taps that join two phases start at `first`. That one joins p to q = p + `delay`.
struct TapPhase {
  TapPhase(const compute::PolyphaseShape& shape, Int period, Int outputPhase, Int samplePhase) {
    const Int tap = outputPhase * shape.down + shape.offset - samplePhase * shape.up;
    first = (tap % period + period) % period;
    delay = (first - tap) / period;
  }

  Int first, delay;
};

/// Every `period`th element of each row, as a matrix.
Tensor phaseOf(const Tensor& x, Int first, Int period) {
  const Int length = x.dim(-1), rows = x.size() / length;
  if (period == 1) return x.withShape({rows, length});
  return copyOf(x, {rows, ceilDiv(length - first, period)}, {first, {length, period}});
}

/// The inverse of `phaseOf`, for matrices of one shape. The rows are cropped to `length`.
Tensor interleaved(const Tensors& phases, Int length) {
  return withLength(reshape(stack(phases, Axis{2}), {phases[0].dim(0), -1}), 1, length);
}

/// Outputs [first, first + count) of the full convolution of each row, and 0 beyond its ends.
Tensor convolvedRange(const Tensor& rows, const Tensor& kernel, Int first, Int count) {
  const Int begin = std::max<Int>(first, 0),
            end = std::min(first + count, Int{rows.dim(1)} + kernel.dim(-1) - 1);
  if (begin >= end) return Tensor::zeros(rows.dtype(), {rows.dim(0), count});
  return pad(convolve(rows, kernel, "full", {}, 1, Ints{begin, end - begin}),
             {0, 0, begin - first, first + count - end}, 0);
}

}  // namespace

bool suitsPhaseConvolutions(const compute::PolyphaseShape& shape, const Tensor& x, Int outputs,
                            Int leastTaps) {
  const Periods periods(shape);
  const Int taps = std::min(
      {shape.length / periods.ofTaps, x.dim(-1) / periods.ofSamples, outputs / periods.ofOutputs});
  if (periods.ofTaps > kMostConvolutions || taps < leastTaps) return false;
  const Int rows = x.size() / x.dim(-1);
  return static_cast<double>(rows) * outputs * taps >= kLeastProducts * periods.ofOutputs;
}

Tensor filterByPhases(const compute::PolyphaseShape& shape, const Tensor& x, const Tensor& taps,
                      Int outputs) {
  const Periods periods(shape);
  Tensors sums;
  for (Int s = 0; s < periods.ofSamples; ++s) {
    const Tensor samples = phaseOf(x, s, periods.ofSamples);
    for (Int r = 0; r < periods.ofOutputs; ++r) {
      const TapPhase phase(shape, periods.ofTaps, r, s);
      const Tensor part = convolvedRange(samples, phaseOf(taps, phase.first, periods.ofTaps),
                                         -phase.delay, ceilDiv(outputs, periods.ofOutputs));
      if (s == 0) {
        sums.push_back(part);
      } else {
        sums[r] = add(sums[r], part);
      }
    }
  }
  return interleaved(sums, outputs).withShape(withLast(x.shape(), outputs));
}

Tensor tapProductsByPhases(const compute::PolyphaseShape& shape, const Tensor& x, const Tensor& y) {
  const Periods periods(shape);
  const Int count = ceilDiv(shape.length, periods.ofTaps);
  // If `up` and `down` have a common factor, some phases of the taps are never used.
  Tensors sums(periods.ofTaps, Tensor::zeros(x.dtype(), {1, count}));
  for (Int s = 0; s < periods.ofSamples; ++s) {
    const Tensor backwards = reverse(phaseOf(x, s, periods.ofSamples), Ints{1});
    for (Int r = 0; r < periods.ofOutputs; ++r) {
      const TapPhase phase(shape, periods.ofTaps, r, s);
      const Tensor ofRows = convolvedRange(phaseOf(y, r, periods.ofOutputs), backwards,
                                           backwards.dim(1) - 1 + phase.delay, count);
      sums[phase.first] = sum(ofRows, Ints{0}, true);
    }
  }
  return interleaved(sums, shape.length).withShape({shape.length});
}

}  // namespace argand::ops
