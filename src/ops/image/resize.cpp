#include "ops/image/resize.h"

#include <algorithm>
#include <cmath>

#include "compute/reduce.h"
#include "core/data_format.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"
#include "ops/movement/gather.h"

namespace argand::ops {
namespace {

using compute::Between;

/// Where the pixels of a resized axis lie on the original one.
struct Sampling {
  bool alignCorners, halfPixelCenters;

  [[nodiscard]] double scale(Index original, Index resized) const {
    return alignCorners && resized > 1 ? (original - 1.0) / (resized - 1.0)
                                       : 1.0 * original / resized;
  }

  [[nodiscard]] Array<Between> linear(Index original, Index resized) const {
    Array<Between> positions(resized);
    const double step = scale(original, resized);
    const double shift = halfPixelCenters ? 0.5 : 0;
    for (Index i = 0; i < resized; ++i) {
      const double at = std::clamp((i + shift) * step - shift, 0.0, original - 1.0);
      positions[i] = {static_cast<std::int32_t>(at), static_cast<std::int32_t>(std::ceil(at)),
                      at - std::floor(at)};
    }
    return positions;
  }

  /// In float32, so that a position on the border of two pixels falls as it does in TensorFlow.
  [[nodiscard]] Tensor nearest(Index original, Index resized) const {
    Tensor picks = Tensor::allocate(DType::Int32, {resized});
    const auto step = static_cast<float>(scale(original, resized));
    for (Index i = 0; i < resized; ++i) {
      const float at = (static_cast<float>(i) + (halfPixelCenters ? 0.5F : 0)) * step;
      picks.writable<std::int32_t>()[i] = static_cast<std::int32_t>(
          std::min<double>(alignCorners ? std::round(at) : at, original - 1));
    }
    return picks;
  }
};

Shape resizedShape(const Tensor& images, const Ints& size) {
  const Images in(images, "images");
  Shape shape = in.resized(in.batch, size);
  require(images.size() > 0 || elementCount(shape) == 0, "images of shape ", images.shape(),
          " have no pixels to resize");
  return shape;
}

/// Gives one axis of `x` a new length.
using AxisOp = Tensor (*)(const Tensor& x, int axis, Index length, Sampling sampling);

Tensor alongBothAxes(AxisOp op, const Tensor& x, const Shape& shape, Sampling sampling) {
  if (x.size() == 0 || elementCount(shape) == 0) return Tensor::zeros(x.dtype(), shape);
  int first = dimIndex(DataFormat::NHWC, "H", 4);
  int second = dimIndex(DataFormat::NHWC, "W", 4);
  // Columns are the slow axis, so they are done while there are fewer rows.
  if (shape[first] > x.dim(first)) std::swap(first, second);
  return op(op(x, first, static_cast<Index>(shape[first]), sampling), second,
            static_cast<Index>(shape[second]), sampling);
}

Tensor pickNearest(const Tensor& x, int axis, Index length, Sampling sampling) {
  return gather(x, sampling.nearest(x.dim(axis), length), axis, 0);
}

/// The adjoint of a gather along `axis`.
Tensor addAt(const Tensor& dy, int axis, Index length, const Tensor& places) {
  Shape shape = dy.shape();
  shape[axis] = length;
  Tensor sums = Tensor::zeros(dy.dtype(), shape);
  const AxisView view = viewAround(dy.shape(), axis);
  const std::size_t rowBytes = static_cast<std::size_t>(view.inner) * planeElementBytes(dy.dtype());
  for (int plane = 0; plane < dy.planes(); ++plane) {
    for (Index slice = 0; slice < view.outer; ++slice) {
      compute::addRows(realOf(dy.dtype()), view.inner, places.values<std::int32_t>(),
                       sums.writable<std::byte>(plane) + rowBytes * slice * length,
                       dy.data<std::byte>(plane) + rowBytes * slice * view.length);
    }
  }
  return sums;
}

Tensor spreadNearest(const Tensor& dy, int axis, Index length, Sampling sampling) {
  return addAt(dy, axis, length, sampling.nearest(length, dy.dim(axis)));
}

Tensor spreadLinear(const Tensor& dy, int axis, Index length, Sampling sampling) {
  const Array<Between> positions = sampling.linear(length, dy.dim(axis));
  Shape alongAxis(dy.rank(), 1);
  alongAxis[axis] = positions.size();
  const auto shareOf = [&](bool isHigh) {
    Tensor places = Tensor::allocate(DType::Int32, alongAxis);
    Tensor weights = Tensor::allocate(DType::Float64, alongAxis);
    for (Index i = 0; i < positions.size(); ++i) {
      const auto [low, high, fraction] = positions[i];
      places.writable<std::int32_t>()[i] = isHigh ? high : low;
      weights.writable<double>()[i] = isHigh ? fraction : 1 - fraction;
    }
    return addAt(multiply(dy, cast(weights, realOf(dy.dtype()))), axis, length, places);
  };
  return add(shareOf(false), shareOf(true));
}

Tensor gradient(AxisOp spread, const Tensor& images, const Tensor& dy, Sampling sampling) {
  const Images out(dy, "dy");
  requireShape(dy, resizedShape(images, {out.height, out.width}), "dy");
  return alongBothAxes(spread, toInexact(dy), images.shape(), sampling);
}

}  // namespace

Tensor resizeBilinear(const Tensor& images, const Ints& size, bool alignCorners,
                      bool halfPixelCenters) {
  const Shape shape = resizedShape(images, size);
  Tensor source = toInexact(images);
  if (shape == source.shape()) return source;
  Tensor result = Tensor::allocate(source.dtype(), shape);
  if (result.size() == 0) return result;
  const Images in(source, "images");
  const Sampling sampling{alignCorners, halfPixelCenters};
  const Array<Between> rows = sampling.linear(in.height, static_cast<Index>(size[0]));
  const Array<Between> columns = sampling.linear(in.width, static_cast<Index>(size[1]));
  for (int plane = 0; plane < source.planes(); ++plane) {
    compute::resizeBilinear(realOf(source.dtype()), in.batch, in, rows, columns,
                            source.data<void>(plane), result.writable<void>(plane));
  }
  return result;
}

Tensor resizeBilinearGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                          bool halfPixelCenters) {
  return gradient(spreadLinear, images, dy, {alignCorners, halfPixelCenters});
}

Tensor resizeNearest(const Tensor& images, const Ints& size, bool alignCorners,
                     bool halfPixelCenters) {
  return alongBothAxes(pickNearest, images, resizedShape(images, size),
                       {alignCorners, halfPixelCenters});
}

Tensor resizeNearestGrad(const Tensor& images, const Tensor& dy, bool alignCorners,
                         bool halfPixelCenters) {
  return gradient(spreadNearest, images, dy, {alignCorners, halfPixelCenters});
}

}  // namespace argand::ops
