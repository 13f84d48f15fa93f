#include "ops/signal/resample.h"

#include <algorithm>

#include "compute/polyphase.h"
#include "compute/resample.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/create.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/network/matmul.h"
#include "ops/plan.h"
#include "ops/signal/phase_convolutions.h"
#include "ops/signal/precision.h"
#include "ops/signal/rate_change.h"
#include "ops/signal/rows.h"

namespace argand::ops {
namespace {

// The table of taps has a row for each of `up` phases, and the gradient swaps the two factors.
constexpr Int kLargestFactor = 1 << 20;

// From this many taps in each phase, convolutions beat the polyphase filter, and its gradient.
constexpr Int kLeastConvolvedTaps = 64, kLeastCorrelatedTaps = 4;

// Many rows up to this long are resampled by a matrix.
constexpr Int kLongestMultipliedRow = 256;

void requireFactors(Int up, Int down) {
  require(up > 0 && up <= kLargestFactor && down > 0 && down <= kLargestFactor,
          "up and down must be from 1 to ", kLargestFactor, ", not ", up, " and ", down);
}

template <class T>
compute::Polyphase<T> filterOf(const compute::PolyphaseShape& shape, const T* table) {
  return {shape, static_cast<Index>(shape.up), table};
}

/// Filters a real signal by real float64 taps. Their table is a step of its own, so a program makes
/// it only once if they are constant.
Tensor filterPolyphase(const compute::PolyphaseShape& shape, const Tensor& x, const Tensor& taps,
                       Int outputs) {
  const DType dtype = x.dtype();
  const Shape result = withLast(x.shape(), outputs);
  if (x.size() == 0 || elementCount(result) == 0) return Tensor::zeros(dtype, result);
  if (suitsPhaseConvolutions(shape, x, outputs, kLeastConvolvedTaps))
    return filterByPhases(shape, x, cast(taps, dtype), outputs);
  const Int tableSize =
      dispatchFloat(dtype, [&]<class T> { return filterOf<T>(shape, nullptr).tableSize(); });
  const auto arrange = [dtype, shape](const Memory& memory) {
    const auto tapAt = [&](double k) { return memory.input<double>(0)[static_cast<Index>(k)]; };
    dispatchFloat(
        dtype, [&]<class T> { filterOf<T>(shape, nullptr).writeTable(tapAt, memory.output<T>()); });
  };
  const auto filter = [dtype, shape, rows = x.size() / x.dim(-1), n = x.dim(-1),
                       m = static_cast<Index>(outputs)](const Memory& memory) {
    dispatchFloat(dtype, [&]<class T> {
      filterOf(shape, memory.input<T>(1))
          .filterRows(rows, {memory.input<T>(0), 0, n}, {memory.output<T>(), 0, m});
    });
  };
  return applyPlan({x, applyPlan({taps}, {dtype, {tableSize}}, {arrange})}, {dtype, result},
                   {filter});
}

/// For a real signal that is not empty.
Tensor resampleRows(const Tensor& x, Int from, Int to, Index outputs) {
  const Index inputs = x.dim(-1), rows = x.size() / inputs;
  if (inputs > kLongestMultipliedRow || rows < 8 * inputs ||
      !compute::reachesAllOutputs(from, to, inputs, outputs))
    return applyToRows(
        x, outputs,
        compute::prepareResampling(from, to, x.dtype(), rows, {0, inputs}, {0, outputs}));
  // A transform would be mostly padding, so the rows are multiplied by the responses to impulses.
  const Tensor responses = resampleRows(diag(fill({inputs}, 1, DType::Float64)), from, to, outputs);
  return matMul(x.withShape({rows, inputs}), cast(responses, x.dtype()), false, false)
      .withShape(withLast(x.shape(), outputs));
}

}  // namespace

Tensor resample(const Tensor& x, Int from, Int to, std::optional<Int> length) {
  requireMinRank(x, 1, "the signal");
  require(from > 0 && to > 0, "the rates from and to must be positive, not ", from, " and ", to);
  const Int outputs = length.value_or(ceilDiv(x.dim(-1) * to, from));
  elementCount({outputs});
  if (from == to) return withLength(toInexact(x), x.rank() - 1, outputs);
  return onEachPlane(toInexact(x), [&](const Tensor& plane) {
    const Shape shape = withLast(x.shape(), outputs);
    if (x.size() == 0 || elementCount(shape) == 0) return Tensor::zeros(plane.dtype(), shape);
    return resampleRows(plane, from, to, static_cast<Index>(outputs));
  });
}

Tensors resamplePiece(const Tensor& x, const OptionalTensor& held, Int from, Int to, Int position,
                      bool isLast) {
  requireMinRank(x, 1, "the signal");
  const RateChange change(from, to);
  Tensor inputs = toInexact(x);
  const int axis = x.rank() - 1;
  if (held) {
    requireMinRank(*held, 1, "the earlier pieces");
    require(held->dtype() == inputs.dtype() && withLast(held->shape(), x.dim(-1)) == x.shape(),
            "a piece of ", inputs.dtype(), x.shape(), " cannot follow pieces of ", held->dtype(),
            held->shape(), ", from which only its length may differ");
    inputs = concat({*held, inputs}, {axis});
  }
  const Int end = position + x.dim(-1);
  const compute::Stretch in{end - inputs.dim(-1), inputs.dim(-1)};
  require(in.first >= 0, "the position ", position, " lies before the samples that are held");
  const Int firstOutput = change.outputsFrom(position),
            endOutput = change.outputsFrom(isLast ? end + change.reach() : end);
  const Shape shape = withLast(x.shape(), endOutput - firstOutput);
  const auto resamplePlane = [&](const Tensor& plane) {
    if (elementCount(shape) == 0 || plane.size() == 0) return Tensor::zeros(plane.dtype(), shape);
    const compute::Stretch out{firstOutput, static_cast<Index>(shape.back())};
    return applyToRows(
        plane, out.count,
        compute::prepareResampling(from, to, plane.dtype(), plane.size() / in.count, in, out));
  };
  const Int dropped = std::clamp<Int>(change.firstInputOf(endOutput) - in.first, 0, in.count);
  return {from == to ? toInexact(x) : onEachPlane(inputs, resamplePlane),
          sliceAlong(inputs, axis, dropped, in.count)};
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
    return filterPolyphase(shape, signal, weights, outputs);
  };
  const Tensor weights = widened(taps, DType::Float64);
  return inLosslessPrecision({x}, [&](const Tensors& wide) {
    const Tensor y = bilinear(wide[0], weights, filter);
    return cast(y, inKindOf(x.dtype(), y.dtype()));
  });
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
    if (x.size() > 0 && suitsPhaseConvolutions(shape, x, y.dim(-1), kLeastCorrelatedTaps))
      return tapProductsByPhases(shape, cast(inputs, DType::Float64),
                                 cast(outputs, DType::Float64));
    const auto run = [shape, real = inputs.dtype(), size = x.size(), n = x.dim(-1),
                      m = y.dim(-1)](const Memory& memory) {
      std::fill_n(memory.output<double>(), shape.length, 0.0);
      dispatchFloat(real, [&]<class T> {
        for (Index row = 0; row * n < size; ++row) {
          compute::addTapProducts<T>(shape, {memory.input<T>(0) + row * n, 0, n},
                                     {memory.input<T>(1) + row * m, 0, m}, memory.output<double>());
        }
      });
    };
    return applyPlan({inputs, outputs}, {DType::Float64, {length}}, {run});
  };
  return inLosslessPrecision({x, y}, [&](const Tensors& wide) {
    return cast(bilinear(wide[0], wide[1], correlate), dtype);
  });
}

}  // namespace argand::ops
