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

namespace argand::ops {
namespace {

/// Whether element `i` of a double tensor is this real number.
bool holds(const Tensor& x, Index i, double value) {
  return x.data<double>()[i] == value && (x.planes() == 1 || x.data<double>(1)[i] == 0);
}

/// `sections` is double, and [count, 2 * (order + 1)].
Tensors runSections(const Tensor& sections, const Tensor& x, const OptionalTensor& state,
                    bool backward, bool transposed) {
  const DType kind = promote(promote(sections.dtype(), x.dtype()), state.value_or(x).dtype());
  const Tensor samples = cast(x, inKindOf(promote(x.dtype(), losslessOf(x)), kind));
  Tensors results{Tensor::allocate(samples.dtype(), x.shape())};
  // A copy, since the engine writes to it.
  if (state)
    results.push_back(copyOf(cast(*state, kind), state->shape(), layoutOf(state->shape())));

  std::array<compute::FilteredPlane, 2> planes{};
  for (int i = 0; i < samples.planes(); ++i) {
    planes[i] = {samples.data<void>(i), results[0].writable<void>(i),
                 state ? results[1].writable<double>(i) : nullptr};
  }
  const compute::Cascade cascade{sections.dim(0),
                                 sections.dim(1) / 2 - 1,
                                 sections.data<double>(),
                                 isComplex(sections.dtype()) ? sections.data<double>(1) : nullptr,
                                 backward,
                                 transposed};
  if (x.size() > 0) {
    compute::filterRecursively(cascade, realOf(samples.dtype()), x.size() / x.dim(-1), x.dim(-1),
                               std::span(planes).first(samples.planes()));
  }
  results[0] = cast(results[0], inKindOf(x.dtype(), kind));
  if (state) results[1] = cast(results[1], inKindOf(state->dtype(), kind));
  return results;
}

/// A filter without feedback, as a convolution. That is faster, and a NaN passes from it.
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
  const Tensor sections = widened(sos, DType::Float64).withShape({sos.size() / 6, 6});
  for (Index i = 0; i < sections.dim(0); ++i)
    require(holds(sections, 6 * i + 3, 1), "sos[:, 3] must be all ones, but section ", i,
            " differs");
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
  require(!holds(denominator, 0, 0), "a[0] must not be zero");
  const Tensor first = sliceAlong(denominator, 0, 0, 1);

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
