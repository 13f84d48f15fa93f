#include "ops/signal/iir.h"

#include <algorithm>

#include "compute/iir.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/signal/convolve.h"
#include "ops/signal/precision.h"
#include "ops/value_check.h"

namespace argand::ops {
namespace {

/// Whether element `i` of input 0, which is float64 or complex128, is this real number.
bool holds(const Memory& memory, DType dtype, Index i, double value) {
  return memory.input<double>(0)[i] == value &&
         (!isComplex(dtype) || memory.input<double>(0, 1)[i] == 0);
}

/// `sections` is double, and [count, 2 * (order + 1)].
Tensors runSections(const Tensor& sections, const Tensor& x, const OptionalTensor& state,
                    bool backward, bool transposed) {
  const DType kind = promote(promote(sections.dtype(), x.dtype()), state.value_or(x).dtype());
  // The engine computes in double, so int32 samples give the same result by way of either float
  // dtype.
  const DType dtype = inKindOf(promote(x.dtype(), losslessOf(x)), kind);
  const compute::Cascade design{
      sections.dim(0), sections.dim(1) / 2 - 1, nullptr, nullptr, backward, transposed};
  const auto run = [design, dtype, hasComplexSections = isComplex(sections.dtype()),
                    size = x.size(), length = x.dim(-1),
                    stateSize = state ? state->size() : 0](const Memory& memory) {
    compute::Cascade cascade = design;
    cascade.real = memory.input<double>(0);
    if (hasComplexSections) cascade.imag = memory.input<double>(0, 1);
    std::array<compute::FilteredPlane, 2> planes{};
    for (int i = 0; i < planeCount(dtype); ++i) {
      planes[i] = {memory.input(1, i), memory.output(0, i), nullptr};
      if (stateSize == 0) continue;
      // The engine updates the state in place.
      planes[i].states = memory.output<double>(1, i);
      std::copy_n(memory.input<double>(2, i), stateSize, planes[i].states);
    }
    if (size > 0) {
      compute::filterRecursively(cascade, realOf(dtype), size / length, length,
                                 std::span(planes).first(planeCount(dtype)));
    }
  };
  Tensors results = state
                        ? applyPlanForMany({sections, cast(x, dtype), cast(*state, kind)},
                                           {{dtype, x.shape()}, {kind, state->shape()}}, {run})
                        : Tensors{applyPlan({sections, cast(x, dtype)}, {dtype, x.shape()}, {run})};
  results[0] = cast(results[0], inKindOf(x.dtype(), kind));
  if (state) results[1] = cast(results[1], inKindOf(state->dtype(), kind));
  return results;
}

/// Runs a filter without feedback as a convolution. That is faster, and a NaN affects only the
/// outputs that its taps reach.
Tensors runTaps(const Tensor& taps, const Tensor& x, const OptionalTensor& state, bool backward,
                bool transposed) {
  const int last = x.rank() - 1;
  const Int length = x.dim(last), order = taps.size() - 1;
  const auto reversed = [](const Tensor& t) { return reverse(t, Ints{-1}); };
  const auto outputs = [&](const Tensor& signal, const Tensor& kernel, Int first, Int count) {
    return convolve(signal, kernel, "full", {}, {}, Ints{first, count});
  };
  const DType kind = promote(promote(taps.dtype(), x.dtype()), state.value_or(x).dtype());
  const DType dtype = inKindOf(x.dtype(), kind);
  if (!state)
    return {
        cast(outputs(x, backward ? reversed(taps) : taps, backward ? order : 0, length), dtype)};

  const Tensor samples = cast(backward ? reversed(x) : x, kind), before = cast(*state, kind);
  const auto results = [&](const Tensor& y, const Tensor& after) {
    return Tensors{cast(backward ? reversed(y) : y, dtype),
                   cast(after, inKindOf(state->dtype(), kind))};
  };
  if (transposed) {
    // The state is the latest samples, newest first.
    const Tensor all = concat({reversed(before), samples}, last);
    return results(outputs(all, taps, order, length),
                   reversed(sliceAlong(all, last, length, length + order)));
  }
  // The state is what the earlier samples add to the coming outputs.
  const Tensor all =
      add(outputs(samples, taps, 0, length + order), withLength(before, last, length + order));
  return results(sliceAlong(all, last, 0, length), sliceAlong(all, last, length, length + order));
}

Tensor coefficientsOf(const Tensor& given, const char* name) {
  require(given.rank() <= 1 && given.size() > 0, name,
          " must be a vector that is not empty, not of shape ", given.shape());
  return widened(given, DType::Float64).withShape({given.size()});
}

}  // namespace

Tensors sosfilt(const Tensor& sos, const Tensor& x, const OptionalTensor& state, bool backward,
                bool transposed) {
  require((sos.rank() == 1 || sos.rank() == 2) && sos.dim(-1) == 6 && sos.size() > 0,
          "sos must have shape [sections, 6], not ", sos.shape());
  requireMinRank(x, 1, "the signal");
  const Tensor given = widened(sos, DType::Float64).withShape({sos.size() / 6, 6});
  const Tensor sections =
      withValuesChecked(given, [dtype = given.dtype(), count = given.dim(0)](const Memory& memory) {
        for (Index i = 0; i < count; ++i)
          require(holds(memory, dtype, 6 * i + 3, 1), "sos[:, 3] must be all ones, but section ", i,
                  " differs");
      });
  if (state) {
    Shape shape = joined({sections.dim(0)}, x.shape());
    shape.back() = 2;
    requireShape(*state, shape, "state");
  }
  return runSections(sections, x, state, backward, transposed);
}

Tensors lfilter(const Tensor& b, const Tensor& a, const Tensor& x, const OptionalTensor& state,
                bool backward, bool transposed) {
  const Tensor numerator = coefficientsOf(b, "b"), denominator = coefficientsOf(a, "a");
  requireMinRank(x, 1, "the signal");
  const Tensor first = withValuesChecked(
      sliceAlong(denominator, 0, 0, 1), [dtype = denominator.dtype()](const Memory& memory) {
        require(!holds(memory, dtype, 0, 0), "a[0] must not be zero");
      });

  const Int order = std::max(b.size(), a.size()) - 1;
  if (state) requireShape(*state, joined(subrange(x.shape(), 0, x.rank() - 1), {order}), "state");

  if (a.size() == 1 && x.size() > 0)
    return runTaps(divide(numerator, first), x, state, backward, transposed);
  // Biquads have the fastest loop, so lower orders are padded to one.
  const Int length = std::max<Int>(order + 1, 3);
  const DType dtype = promote(numerator.dtype(), denominator.dtype());
  const Tensor section = concat({withLength(cast(numerator, dtype), 0, length),
                                 withLength(cast(denominator, dtype), 0, length)},
                                0);
  const int last = x.rank() - 1;
  Tensors results =
      runSections(divide(section, first).withShape({1, 2 * length}), x,
                  state ? OptionalTensor(withLength(*state, last, length - 1)) : std::nullopt,
                  backward, transposed);
  if (state) results[1] = withLength(results[1], last, order);
  return results;
}

}  // namespace argand::ops
