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

/// A range of the full convolution.
struct Outputs {
  Int first, count;
};

Outputs keptOutputs(Mode mode, Int samples, Int taps) {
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

Tensor directly(const Tensor& rows, const Tensor& kernel, Outputs kept) {
  return bilinear(rows, kernel, [&](const Tensor& signals, const Tensor& taps) {
    Tensor result = Tensor::allocate(signals.dtype(), {signals.dim(0), kept.count});
    dispatchFloat(signals.dtype(), [&]<class T> {
      compute::convolveRows<T>({signals.dim(0), signals.dim(1), taps.size(),
                                static_cast<Index>(kept.first), static_cast<Index>(kept.count)},
                               {signals.data<T>(), signals.dim(1)}, {taps.data<T>(), 0},
                               result.writable<T>());
    });
    return result;
  });
}

/// How overlap-save cuts a row: each of `count` transforms of `length` gives `fresh` outputs.
struct Blocks {
  Int length, fresh, count;
};

Blocks blocksFor(Int outputs, Int taps) {
  const Int length = compute::fastLength(
      std::min(outputs + taps - 1, std::max(kKernelsPerBlock * taps, kLeastBlock)));
  return {length, length - taps + 1, ceilDiv(outputs, length - taps + 1)};
}

/// Returns [rows, blocks.count, blocks.fresh].
Tensor overlapSave(const Tensor& rows, const Tensor& kernel, Int first, const Blocks& blocks) {
  const Int before = kernel.size() - 1 - first;
  const Int length = (blocks.count - 1) * blocks.fresh + blocks.length;
  const Tensor pieces =
      copyOf(padOrCrop(rows, {0, 0, before, length - before - rows.dim(1)}, 0),
             {rows.dim(0), blocks.count, blocks.length}, {0, {length, blocks.fresh, 1}});

  const bool isReal = !isComplex(promote(rows.dtype(), kernel.dtype()));
  const auto forward = isReal ? rfftn : fftn;
  const auto inverse = isReal ? irfftn : ifftn;
  const FftOptions alongBlocks{Ints{blocks.length}, {}, {}};
  const Tensor circular =
      inverse(multiply(forward(pieces, alongBlocks), forward(kernel, alongBlocks)), alongBlocks);
  return slice(circular, {0, 0, kernel.size() - 1}, {});
}

Tensor joinBlocks(const Tensor& blocks, Int outputs) {
  return withLength(blocks.withShape({blocks.dim(0), Int{blocks.dim(1)} * blocks.dim(2)}), 1,
                    outputs);
}

/// A transform spreads a NaN or infinity over its whole block, so such blocks are redone directly.
Tensor overlapSaveKeepingNanLocal(const Tensor& rows, const Tensor& kernel, Outputs kept,
                                  const Blocks& blocks) {
  Tensor result = overlapSave(rows, kernel, kept.first, blocks);
  const Tensor isClean = all(isFinite(result), Ints{2}, false);
  for (Int row = 0; row < rows.dim(0); ++row) {
    OptionalTensor signal;
    for (Int block = 0; block < blocks.count; ++block) {
      if (isClean.data<std::uint8_t>()[row * blocks.count + block] != 0) continue;
      if (!signal) signal = slice(rows, {row}, Ints{1});
      const Int done = block * blocks.fresh;
      const Tensor exact =
          directly(*signal, kernel, {kept.first + done, std::min(blocks.fresh, kept.count - done)});
      copyRegion({exact.size()}, result, {row * blocks.count * blocks.fresh + done, {1}}, exact,
                 {0, {1}});
    }
  }
  return joinBlocks(result, kept.count);
}

bool isWhole(const Tensor& x) {
  return dispatchFloat(realOf(x.dtype()), [&]<class T> {
    return compute::isWhole(x.data<T>(0), x.size()) &&
           compute::isWhole(x.data<T>(x.planes() - 1), x.size());
  });
}

double largestOf(const Tensor& x) { return *max(abs(x), {}, false).data<double>(); }

/// Whole numbers are transformed in double, where the result can be rounded to the exact one.
Tensor convolveWhole(const Tensor& rows, const Tensor& kernel, Outputs kept, const Blocks& blocks) {
  const Tensor signals = widened(rows, DType::Float64), taps = widened(kernel, DType::Float64);
  // A bound on the product of the operands' norms, to which the error of an FFT is proportional.
  const double size = largestOf(signals) * largestOf(taps) *
                      std::sqrt(static_cast<double>(blocks.length) * taps.size());
  if (size > kLargestExactSize) return directly(signals, taps, kept);
  const Tensor near = joinBlocks(overlapSave(signals, taps, kept.first, blocks), kept.count);
  // Adding 0 turns -0 into 0.
  return onEachPlane(near, [](const Tensor& plane) { return add(round(plane), 0.0); });
}

Tensor convolveRows(const Tensor& rows, const Tensor& kernel, Outputs kept, Method method) {
  const Blocks blocks = blocksFor(kept.count, kernel.size());
  switch (method) {
    case Method::Direct:
      return directly(rows, kernel, kept);
    case Method::Fft:
      return joinBlocks(overlapSave(rows, kernel, kept.first, blocks), kept.count);
    case Method::Auto:
      break;
  }
  const double directCost =
      static_cast<double>(kept.count) * std::min(rows.dim(1), kernel.size()) * kernel.planes();
  const double fftCost = kFftWeight * static_cast<double>((blocks.count + 1) * blocks.length) *
                         std::log2(blocks.length);
  if (directCost <= fftCost) return directly(rows, kernel, kept);
  if (isWhole(kernel) && isWhole(rows)) return convolveWhole(rows, kernel, kept, blocks);
  return overlapSaveKeepingNanLocal(rows, kernel, kept, blocks);
}

}  // namespace

Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode,
                const std::optional<std::string>& method) {
  requireMinRank(x, 1, "x");
  requireRank(kernel, 1, "kernel");
  const Int samples = x.dim(-1);
  require(samples > 0 && kernel.size() > 0, "neither the signal nor the kernel may be empty");
  elementCount({samples + kernel.size()});
  const Outputs kept = keptOutputs(parseMode(mode), samples, kernel.size());
  const auto how =
      choose<Method>("method", method.value_or("auto"),
                     {{"auto", Method::Auto}, {"direct", Method::Direct}, {"fft", Method::Fft}});

  const DType given = promote(x.dtype(), kernel.dtype());
  const DType dtype = promote(given, DType::Float32);
  const Shape shape = joined(subrange(x.shape(), 0, x.rank() - 1), {kept.count});
  if (x.size() == 0) return Tensor::zeros(dtype, shape);
  // float32 would round large integers, and their partial sums.
  const DType precision = isInteger(given) ? DType::Float64 : dtype;
  const Tensor rows = widened(x, precision).withShape({x.size() / samples, samples});
  return cast(convolveRows(rows, widened(kernel, precision), kept, how), dtype).withShape(shape);
}

}  // namespace argand::ops
