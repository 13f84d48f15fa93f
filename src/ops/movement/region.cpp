#include "ops/movement/region.h"

#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/tracer.h"

namespace argand::ops {
namespace {

void copyRegion(const Shape& shape, Tensor& to, const Layout& toLayout, const Tensor& from,
                const Layout& fromLayout) {
  for (int plane = 0; plane < to.planes(); ++plane) {
    compute::copyStrided(planeElementBytes(to.dtype()), shape, to.writable<void>(plane), toLayout,
                         from.data<void>(plane), fromLayout);
  }
}

}  // namespace

Layout layoutFrom(const Shape& shape, const Ints& corner) {
  Layout layout = layoutOf(shape);
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    layout.offset += corner[axis] * layout.strides[axis];
  }
  return layout;
}

Tensor copyOf(const Tensor& x, const Shape& shape, const Layout& layout) {
  if (!x.hasValues() && elementCount(shape) > 0) {
    return onEachPlane(x, [&](const Tensor& plane) {
      return plane.hasValues() ? copyOf(plane, shape, layout)
                               : plane.buffer().tracer()->view(plane, shape, layout);
    });
  }
  Tensor result = Tensor::allocate(x.dtype(), shape);
  if (result.size() > 0) copyRegion(shape, result, layoutOf(shape), x, layout);
  return result;
}

Tensor assemble(TensorType result, std::span<const Piece> pieces) {
  std::vector<Input> symbols;
  for (const Piece& piece : pieces) {
    if (piece.source && !piece.source->hasValues() && elementCount(piece.shape) > 0)
      symbols.emplace_back(*piece.source);
  }
  if (!symbols.empty()) return tracerOf(symbols)->assemble(result, pieces);
  Tensor whole = Tensor::allocate(result.dtype, std::move(result.shape));
  for (const auto& [shape, to, source, from] : pieces) {
    if (elementCount(shape) > 0) copyRegion(shape, whole, to, source ? *source : whole, from);
  }
  return whole;
}

Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(broadcastShapes(x.shape(), shape) == shape, "cannot broadcast shape ", x.shape(), " to ",
          shape);
  return copyOf(x, shape, {0, broadcastStrides(x.shape(), shape)});
}

}  // namespace argand::ops
