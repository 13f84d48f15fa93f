#include "ops/signal/convolve.h"

#include <algorithm>

#include "compute/magnitudes.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/branch.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"
#include "ops/signal/accurate_convolution.h"
#include "ops/signal/exact_convolution.h"
#include "ops/signal/flat_convolution.h"
#include "ops/signal/precision.h"
#include "ops/value_check.h"

namespace argand::ops {
namespace {

enum class Method : std::uint8_t { Auto, Direct, Fft };
enum class Mode : std::uint8_t { Full, Same, Valid };

Mode parseMode(std::string_view text) {
  return choose<Mode>("mode", text,
                      {{"full", Mode::Full}, {"same", Mode::Same}, {"valid", Mode::Valid}});
}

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

/// Refuses sums of integers, in double, that float32 does not hold exactly.
Tensor requireExact(const Tensor& sums) {
  return withValuesChecked(sums, [count = sums.size()](const Memory& memory) {
    const std::span values(memory.input<double>(0), count);
    const double largest = compute::magnitudesOf(values.data(), count).largest;
    const auto fits = [](double sum) { return static_cast<float>(sum) == sum; };
    require(largest <= kLargestWhole && (largest <= 0x1p24 || std::ranges::all_of(values, fits)),
            "integers give float32, which would round their sums, of up to ", largest,
            ": cast an operand to float64");
  });
}

/// `given` is the promoted dtype of the operands as the caller gave them.
Tensor solve(const Convolution& problem, Method method, DType given) {
  const bool usesFft = method == Method::Auto
                           ? problem.fftCost() < problem.directCost(elementCount(problem.shape()))
                           : method == Method::Fft;
  const DType dtype = promote(given, DType::Float32);
  const DType exactDtype = isInteger(given) ? DType::Float64 : dtype;
  const auto finished = [&](const Tensor& sums) {
    return cast(isInteger(given) && isDouble(sums.dtype()) ? requireExact(sums) : sums, dtype);
  };
  const auto unlessDigits = [&](bool isWhole, const Tensors& operands) {
    const Convolution own = problem.of(operands);
    if (!usesFft) return finished(own.directly());
    if (isWhole)
      return finished(FlatConvolution(own).byFft(compute::Rounding::ToWhole, exactDtype));
    return finished(method == Method::Fft
                        ? FlatConvolution(own).byFft(compute::Rounding::None, own.dtype())
                        : convolveAccurately(own));
  };
  const std::optional<WholeSurvey> survey = surveyWholeNumbers(problem, usesFft);
  if (!survey) return unlessDigits(false, {problem.signals, problem.kernels});
  return branchOn(
      survey->needsDigits, {problem.signals, problem.kernels, survey->digits},
      [&](bool needsDigits, const Tensors& own) {
        if (needsDigits)
          return finished(convolveByDigits(problem.of(own), usesFft, own[2], exactDtype));
        return usesFft ? branchOn(survey->isWhole, own, unlessDigits) : unlessDigits(false, own);
      });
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
  if (elementCount(shape) == 0) return Tensor::zeros(promote(given, DType::Float32), shape);
  const Tensor sums = inLosslessPrecision({larger, smaller}, [&](const Tensors& wide) {
    return solve({stacked(wide[0], batch, count), stacked(wide[1], batch, count), axes}, how,
                 given);
  });
  return sums.withShape(shape);
}

}  // namespace argand::ops
