#include "ops/network/implicit_gemm.h"

#include "compute/winograd.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

/// Replaces an axis of `x` by what each tap reads along it, as [taps, outputs], and updates `axis`.
Tensor gatherTaps(const Tensor& x, int position, WindowAxis& axis) {
  const AxisView view = viewAround(x.shape(), position);
  Shape shape = x.shape();
  const Int length = shape[position] = Int{axis.filter} * axis.output;
  Tensor gathered = Tensor::zeros(x.dtype(), shape);
  for (Index tap = 0; tap < axis.filter; ++tap) {
    const auto [begin, end] = axis.outputsReaching(tap);
    if (begin == end) continue;
    copyRegion(
        {view.outer, end - begin, view.inner}, gathered,
        {(Int{tap} * axis.output + begin) * view.inner, {length * view.inner, view.inner, 1}}, x,
        {Int{axis.position(begin, tap)} * view.inner,
         {Int{view.length} * view.inner, Int{axis.stride} * view.inner, 1}});
  }
  axis = {static_cast<Index>(length), axis.filter, 1, axis.output, 0, axis.output};
  return gathered;
}

}  // namespace

PaddedInput padded(const Tensor& x, Window window) {
  Tensor values = x.withShape(inputShapeOf(window, kFullRank));
  Ints paddings{0, 0};
  for (int position = 1; WindowAxis& axis : window.axes) {
    const Int margins = std::max<Int>(axis.before, 0) + std::max<Int>(axis.after(), 0);
    if (margins > Int{axis.filter} * axis.output) values = gatherTaps(values, position, axis);
    paddings = joined(paddings, {axis.before, std::max<Int>(axis.after(), 0)});
    ++position;
  }
  return {padOrCrop(values, joined(paddings, {0, 0}), 0), window};
}

Walk overOutputs(const Window& window, const Ints& strides, int axes) {
  Walk walk{{window.batch}, {strides[0]}};
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].output);
    walk.strides.push_back(strides[i + 1] * window.axes[i].stride);
  }
  return walk;
}

Walk overTaps(const Window& window, const Ints& strides, int axes) {
  Walk walk;
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].filter);
    walk.strides.push_back(strides[i + 1] * window.axes[i].dilation);
  }
  return walk;
}

Tensor convolveWindow(const Tensor& x, const Tensor& filter, const Window& window,
                      const compute::Epilogue& epilogue) {
  const Index channels = filter.dim(-1);
  Tensor out = Tensor::allocate(DType::Float32, outputShapeOf(window, kFullRank, channels));
  if (compute::winogradSuits(window, channels) &&
      compute::winogradConvolve(window, x.data<float>(), *winogradWeightsOf(filter), channels,
                                epilogue, out.writable<float>())) {
    return out;
  }
  const auto [input, over] = padded(x, window);
  const Ints strides = stridesOf(input.shape());
  const Walk pixels = overOutputs(over, strides, 3), taps = overTaps(over, strides, 3);
  multiplyPacked(input, {pixels.shape, pixels.strides, taps.shape, taps.strides, window.channels},
                 filter, false, epilogue, out);
  return out;
}

}  // namespace argand::ops
