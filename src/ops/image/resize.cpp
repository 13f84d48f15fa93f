#include "ops/image/resize.h"

#include "compute/resize.h"
#include "core/data_format.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"
#include "ops/movement/gather.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

using compute::LinearTap, compute::ResizeGrid, compute::TapSide;

/// For each pixel of a resized axis, the index of the nearest original pixel.
Tensor nearestIndices(const ResizeGrid& grid, Index original, Index resized) {
  Tensor picks = Tensor::allocate(DType::Int32, {resized});
  compute::nearestPixels(grid, original, resized, picks.writable<std::int32_t>());
  return picks;
}

Shape resizedShape(const Tensor& images, const Ints& size) {
  const Images in(images, "images");
  Shape shape = in.resized(in.batch, size);
  require(images.size() > 0 || elementCount(shape) == 0, "images of shape ", images.shape(),
          " have no pixels to resize");
  return shape;
}

/// Gives one axis of `x` a new length.
using AxisOp = Tensor (*)(const Tensor& x, int axis, Index length, ResizeGrid grid);

Tensor alongBothAxes(AxisOp op, const Tensor& x, const Shape& shape, ResizeGrid grid) {
  if (x.size() == 0 || elementCount(shape) == 0) return Tensor::zeros(x.dtype(), shape);
  int first = dimIndex(DataFormat::NHWC, "H", 4);
  int second = dimIndex(DataFormat::NHWC, "W", 4);
  // Resizing the width is the slower pass, so it runs on whichever height is the smaller.
  if (shape[first] > x.dim(first)) std::swap(first, second);
  return op(op(x, first, static_cast<Index>(shape[first]), grid), second,
            static_cast<Index>(shape[second]), grid);
}

Tensor pickNearest(const Tensor& x, int axis, Index length, ResizeGrid grid) {
  return gather(x, nearestIndices(grid, x.dim(axis), length), axis, 0);
}

Tensor nearestGradient(const Tensor& dy, int axis, Index length, ResizeGrid grid) {
  return sumSlicesAt(dy, nearestIndices(grid, length, dy.dim(axis)), axis, length);
}

/// The adjoint of interpolation along one axis: each value of `dy` is added to the two pixels that
/// it lay between, with their weights.
Tensor linearGradient(const Tensor& dy, int axis, Index length, ResizeGrid grid) {
  const Array<LinearTap> taps = compute::linearTaps(grid, length, dy.dim(axis));
  Shape alongAxis(dy.rank(), 1);
  alongAxis[axis] = taps.size();
  const auto gradientFrom = [&](TapSide side) {
    Tensor pixels = Tensor::allocate(DType::Int32, alongAxis);
    Tensor weights = Tensor::allocate(DType::Float64, alongAxis);
    compute::splitTaps(taps, side, pixels.writable<std::int32_t>(), weights.writable<double>());
    return sumSlicesAt(multiply(dy, cast(weights, realOf(dy.dtype()))), pixels, axis, length);
  };
  return add(gradientFrom(TapSide::Low), gradientFrom(TapSide::High));
}

Tensor gradient(AxisOp alongAxis, const Tensor& images, const Tensor& dy, ResizeGrid grid) {
  const Images out(dy, "dy");
  requireShape(dy, resizedShape(images, {out.height, out.width}), "dy");
  return alongBothAxes(alongAxis, toInexact(dy), images.shape(), grid);
}

}  // namespace

Tensor resizeBilinear(const Tensor& images, const Ints& size, bool alignCorners,
                      bool halfPixelCenters) {
  const Shape shape = resizedShape(images, size);
  Tensor source = toInexact(images);
  if (shape == source.shape()) return source;
  if (elementCount(shape) == 0) return Tensor::allocate(source.dtype(), shape);
  const Images in(source, "images");
  const ResizeGrid grid{alignCorners, halfPixelCenters};
  struct Taps {
    Array<LinearTap> rows, columns;
  };
  const auto taps = std::make_shared<const Taps>(
      Taps{compute::linearTaps(grid, in.height, static_cast<Index>(size[0])),
           compute::linearTaps(grid, in.width, static_cast<Index>(size[1]))});
  const auto run = [in, taps, dtype = source.dtype()](const Memory& memory) {
    for (int plane = 0; plane < planeCount(dtype); ++plane) {
      compute::resizeBilinear(realOf(dtype), in.batch, in, taps->rows, taps->columns,
                              memory.input(0, plane), memory.output(0, plane));
    }
  };
  return applyPlan({source}, {source.dtype(), shape},
                   {.run = run, .keptBytes = taps->rows.bytes() + taps->columns.bytes()});
}

Tensor resizeBilinearGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                          bool halfPixelCenters) {
  return gradient(linearGradient, images, dy, {alignCorners, halfPixelCenters});
}

Tensor resizeNearest(const Tensor& images, const Ints& size, bool alignCorners,
                     bool halfPixelCenters) {
  return alongBothAxes(pickNearest, images, resizedShape(images, size),
                       {alignCorners, halfPixelCenters});
}

Tensor resizeNearestGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                         bool halfPixelCenters) {
  return gradient(nearestGradient, images, dy, {alignCorners, halfPixelCenters});
}

}  // namespace argand::ops
