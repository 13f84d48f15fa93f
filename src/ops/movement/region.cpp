#include "ops/movement/region.h"

#include "core/error.h"

namespace argand::ops {

Layout layoutFrom(const Shape& shape, const Ints& corner) {
  Layout layout = layoutOf(shape);
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    layout.offset += corner[axis] * layout.strides[axis];
  }
  return layout;
}

void copyRegion(const Shape& shape, Tensor& to, const Layout& toLayout, const Tensor& from,
                const Layout& fromLayout) {
  for (int plane = 0; plane < to.planes(); ++plane) {
    compute::copyStrided(planeElementBytes(to.dtype()), shape, to.writable<void>(plane), toLayout,
                         from.data<void>(plane), fromLayout);
  }
}

Tensor copyOf(const Tensor& x, const Shape& shape, const Layout& layout) {
  Tensor result = Tensor::allocate(x.dtype(), shape);
  copyRegion(shape, result, layoutOf(shape), x, layout);
  return result;
}

Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(broadcastShapes(x.shape(), shape) == shape, "cannot broadcast shape ", x.shape(), " to ",
          shape);
  return copyOf(x, shape, {0, broadcastStrides(x.shape(), shape)});
}

}  // namespace argand::ops
