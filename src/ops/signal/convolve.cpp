#include "ops/signal/convolve.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/roots.h"
#include "compute/gemv.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/spectral/fft.h"

namespace argand::ops {
namespace {

// Overlap-save discards one kernel length of each block, so blocks are several kernels long.
constexpr Int kKernelsPerBlock = 8;
constexpr Int kLeastBlock = 512;

// The cost of overlap-save for each point and each level of its FFT, in direct multiply-adds.
constexpr double kFftWeight = 3.5;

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

/// Both methods take rows that are padded so that every output overlaps the whole kernel.
Tensor directly(const Tensor& rows, const Tensor& kernel) {
  const Tensor taps = reverse(kernel, {});
  const Index outputs = rows.dim(1) - taps.size() + 1;
  Tensor result = Tensor::allocate(rows.dtype(), {rows.dim(0), outputs});
  dispatchFloat(rows.dtype(), [&]<class T> {
    // With a row stride of one, the matrix is every shift of the signal.
    compute::multiplyVectors<T>({rows.dim(0), taps.size(), outputs}, {taps.data<T>(), 0},
                                {rows.data<T>(), rows.dim(1)}, 1, result.writable<T>());
  });
  return result;
}

/// Overlap-save.
Tensor byTransforms(const Tensor& rows, const Tensor& kernel, Int block) {
  const Int outputs = rows.dim(1) - kernel.size() + 1;
  const Int fresh = block - kernel.size() + 1;
  const Int blocks = ceilDiv(outputs, fresh);
  const Tensor padded = withLength(rows, 1, (blocks - 1) * fresh + block);
  const Tensor pieces =
      copyOf(padded, {rows.dim(0), blocks, block}, {0, {padded.dim(1), fresh, 1}});

  const bool isReal = !isComplex(promote(rows.dtype(), kernel.dtype()));
  const auto forward = isReal ? rfftn : fftn;
  const auto inverse = isReal ? irfftn : ifftn;
  const FftOptions alongBlocks{Ints{block}, {}, {}};
  const Tensor circular =
      inverse(multiply(forward(pieces, alongBlocks), forward(kernel, alongBlocks)), alongBlocks);
  const Tensor kept = slice(circular, {0, 0, kernel.size() - 1}, {});
  return withLength(kept.withShape({rows.dim(0), blocks * fresh}), 1, outputs);
}

}  // namespace

Tensor convolve(const Tensor& x, const Tensor& kernel, std::string_view mode) {
  requireMinRank(x, 1, "x");
  requireRank(kernel, 1, "kernel");
  const Int samples = x.dim(-1), taps = kernel.size();
  require(samples > 0 && taps > 0, "neither the signal nor the kernel may be empty");
  const auto [first, outputs] = keptOutputs(parseMode(mode), samples, taps);

  const DType precision = realOf(promote(promote(x.dtype(), kernel.dtype()), DType::Float32));
  const Tensor weights = widened(kernel, precision);
  const Tensor rows = padOrCrop(widened(x, precision).withShape({x.size() / samples, samples}),
                                {0, 0, taps - 1 - first, first + outputs - samples}, 0);

  const Int block = compute::fastLength(
      std::min<Int>(rows.dim(1), std::max(kKernelsPerBlock * taps, kLeastBlock)));
  const auto points = static_cast<double>((ceilDiv(outputs, block - taps + 1) + 1) * block);
  const bool isDirect = static_cast<double>(outputs * taps) * kernel.planes() <=
                        kFftWeight * points * std::log2(block);
  const Tensor result =
      isDirect ? bilinear(rows, weights, directly) : byTransforms(rows, weights, block);
  return result.withShape(joined(subrange(x.shape(), 0, x.rank() - 1), {outputs}));
}

}  // namespace argand::ops
