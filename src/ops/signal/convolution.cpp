#include "ops/signal/convolution.h"

#include <algorithm>

#include "compute/fft/roots.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

// Overlap-save discards one kernel length of each block, so blocks are several kernels long. They
// are fewer once a block outgrows the cache.
constexpr Int kMostKernelsPerBlock = 8, kLeastKernelsPerBlock = 3;
constexpr Int kLeastBlock = 512, kLongestCachedBlock = 16384;

}  // namespace

BlockLayout::BlockLayout(const ConvolvedAxes& axes) {
  Int stride = 1, outputs = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const Int end = Int{axis->first} + axis->count;
    const Int pitch = std::max<Int>({end, Int{axis->samples} + axis->taps - 1 - axis->first,
                                     axis->samples, axis->taps, axis->count});
    pitches = joined({pitch}, pitches);
    taps += (axis->taps - 1) * stride;
    first += axis->first * stride;
    outputs = axis->count * stride;
    // Too large to allocate by then, and not yet large enough to overflow.
    stride = std::min(stride * pitch, kMaxElements);
  }
  taps = std::min(taps, kMaxElements);
  const Int usual = std::max({std::min(kMostKernelsPerBlock * taps, kLongestCachedBlock),
                              kLeastKernelsPerBlock * taps, kLeastBlock});
  // The blocks share the outputs evenly, so that the last is not mostly padding.
  blocks = ceilDiv(outputs, compute::fastLength(usual) - taps + 1);
  length = compute::fastLength(ceilDiv(outputs, blocks) + taps - 1);
}

Shape Convolution::shape() const {
  Shape result{std::max(signals.dim(0), kernels.dim(0))};
  for (const compute::ConvolvedAxis& axis : axes) result.push_back(axis.count);
  return result;
}

double Convolution::directCost(double outputs) const {
  double cost = outputs * std::min(signals.planes(), kernels.planes());
  for (const compute::ConvolvedAxis& axis : axes) cost *= std::min(axis.samples, axis.taps);
  return isDouble(dtype()) ? 2 * cost : cost;
}

double Convolution::fftCost() const {
  const BlockLayout layout(axes);
  return (static_cast<double>(shape()[0]) * layout.blocks + 0.5 * kernels.dim(0)) *
         compute::blockCost(layout.length);
}

Tensor Convolution::directly() const {
  return bilinear(signals, kernels, [&](const Tensor& samples, const Tensor& taps) {
    const auto run = [axes = axes, signals = rowsOf(samples),
                      kernels = rowsOf(taps)](const Memory& memory) {
      compute::convolveDirectly(axes, signals.at(memory.planesOfInput(0)),
                                kernels.at(memory.planesOfInput(1)), nullptr, memory.output());
    };
    return applyPlan({samples, taps}, {samples.dtype(), shape()}, {run});
  });
}

}  // namespace argand::ops
