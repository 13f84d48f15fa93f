#include "ops/signal/resample.h"

#include "compute/resample.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/signal/precision.h"

namespace argand::ops {
namespace {

// The table of taps has a row for each of `up` phases, and the gradient swaps the two factors.
constexpr Int kLargestFactor = 1 << 20;

void requireFactors(Int up, Int down) {
  require(up > 0 && up <= kLargestFactor && down > 0 && down <= kLargestFactor,
          "up and down must be from 1 to ", kLargestFactor, ", not ", up, " and ", down);
}

Shape withLast(Shape shape, Int length) {
  shape.back() = length;
  return shape;
}

/// Calls `fill.operator()<T>(rows, in, out)` on a real signal and its result, unless one is empty.
template <class Fill>
Tensor mapRows(const Tensor& x, Int length, const Fill& fill) {
  if (x.size() == 0 || length == 0) return Tensor::zeros(x.dtype(), withLast(x.shape(), length));
  Tensor result = Tensor::allocate(x.dtype(), withLast(x.shape(), length));
  dispatchFloat(x.dtype(), [&]<class T> {
    fill.template operator()<T>(x.size() / x.dim(-1), {x.data<T>(), 0, x.dim(-1)},
                                {result.writable<T>(), 0, result.dim(-1)});
  });
  return result;
}

}  // namespace

using compute::Excerpt;

Tensor resample(const Tensor& x, Int from, Int to, std::optional<Int> length) {
  requireMinRank(x, 1, "the signal");
  require(from > 0 && to > 0, "the rates from and to must be positive, not ", from, " and ", to);
  const Int outputs = length.value_or(ceilDiv(x.dim(-1) * to, from));
  elementCount({outputs});
  if (from == to) return withLength(toInexact(x), x.rank() - 1, outputs);
  return onEachPlane(toInexact(x), [&](const Tensor& plane) {
    return mapRows(plane, outputs, [&]<class T>(Index rows, Excerpt<const T> in, Excerpt<T> out) {
      compute::resample(from, to, rows, in, out.count, out.samples);
    });
  });
}

Tensor upfirdn(const Tensor& taps, const Tensor& x, Int up, Int down, std::optional<Int> offset,
               std::optional<Int> length) {
  require(taps.rank() == 1 && taps.size() > 0,
          "taps must be a vector that is not empty, not of shape ", taps.shape());
  requireMinRank(x, 1, "the signal");
  requireFactors(up, down);
  const Int samples = x.dim(-1);
  const Int outputs =
      length.value_or(samples == 0 ? 0 : ceilDiv((samples - 1) * up + taps.size(), down));
  const compute::PolyphaseShape shape{up, down, offset.value_or(0), taps.size()};
  const auto filter = [&](const Tensor& signal, const Tensor& weights) {
    return mapRows(signal, outputs, [&]<class T>(Index rows, Excerpt<const T> in, Excerpt<T> out) {
      const auto tapAt = [&](double k) { return weights.data<double>()[static_cast<Index>(k)]; };
      compute::Polyphase<T>(shape, up, tapAt).filterRows(rows, in, out);
    });
  };
  const Tensor y = bilinear(widened(x, losslessOf(x)), widened(taps, DType::Float64), filter);
  return cast(y, inKindOf(x.dtype(), y.dtype()));
}

Tensor upfirdnBackpropTaps(const Tensor& x, const Tensor& y, Int up, Int down,
                           std::optional<Int> offset, Int length) {
  requireMinRank(x, 1, "the signal");
  requireRank(y, x.rank(), "y");
  requireShape(y, withLast(x.shape(), y.dim(-1)), "y");
  requireFactors(up, down);
  const DType dtype = promote(promote(x.dtype(), y.dtype()), DType::Float32);
  const compute::PolyphaseShape shape{up, down, offset.value_or(0), length};
  const auto correlate = [&](const Tensor& inputs, const Tensor& outputs) {
    Tensor sums = Tensor::zeros(DType::Float64, {length});
    const Index n = x.dim(-1), m = y.dim(-1);
    dispatchFloat(inputs.dtype(), [&]<class T> {
      for (Index row = 0; row * n < x.size(); ++row) {
        compute::addTapProducts<T>(shape, {inputs.data<T>() + row * n, 0, n},
                                   {outputs.data<T>() + row * m, 0, m}, sums.writable<double>());
      }
    });
    return sums;
  };
  const DType precision = promote(losslessOf(x), losslessOf(y));
  return cast(bilinear(widened(x, precision), widened(y, precision), correlate), dtype);
}

}  // namespace argand::ops
