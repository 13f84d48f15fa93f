#include "ops/movement/pad.h"

#include <algorithm>

#include "core/error.h"
#include "ops/movement/create.h"
#include "ops/movement/region.h"

namespace argand::ops {
namespace {

void checkPaddings(const Tensor& x, const Ints& paddings) {
  require(paddings.size() == 2 * x.shape().size(), "paddings needs a pair for each axis of shape ",
          x.shape());
  for (const Int amount : paddings)
    require(amount >= 0, "paddings ", paddings, " must not be negative");
}

/// A padded tensor with `x` copied into place and the margins still to write.
struct Canvas {
  Tensor result;
  Ints corner;
  Shape inner;
};

Canvas place(const Tensor& x, const Ints& paddings) {
  Shape shape, inner;
  Ints corner, sourceCorner;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Int before = paddings[2 * axis];
    shape.push_back(before + x.dim(axis) + paddings[2 * axis + 1]);
    corner.push_back(std::min(std::max<Int>(before, 0), shape.back()));
    sourceCorner.push_back(std::max<Int>(-before, 0));
    inner.push_back(std::max<Int>(std::min(before + x.dim(axis), shape.back()) - corner.back(), 0));
  }
  Tensor result = Tensor::allocate(x.dtype(), shape);
  copyRegion(inner, result, layoutFrom(shape, corner), x, layoutFrom(x.shape(), sourceCorner));
  return {std::move(result), corner, inner};
}

/// Grows the written box to the whole tensor, from the last axis to the first. `source` gets an
/// axis, the layout of a margin along it and whether that comes first, and says what to copy there.
template <class Source>
void writeMargins(Canvas& canvas, const Tensor& from, const Source& source) {
  const Shape& shape = canvas.result.shape();
  for (int axis = canvas.result.rank() - 1; axis >= 0; --axis) {
    const Int before = canvas.corner[axis];
    const Int end = before + canvas.inner[axis];
    for (const bool isFirst : {true, false}) {
      canvas.corner[axis] = isFirst ? 0 : end;
      canvas.inner[axis] = isFirst ? before : shape[axis] - end;
      if (canvas.inner[axis] == 0) continue;
      const Layout margin = layoutFrom(shape, canvas.corner);
      copyRegion(canvas.inner, canvas.result, margin, from, source(axis, margin, isFirst));
    }
    canvas.corner[axis] = 0;
    canvas.inner[axis] = shape[axis];
  }
}

}  // namespace

Tensor pad(const Tensor& x, const Ints& paddings, double value) {
  checkPaddings(x, paddings);
  return padOrCrop(x, paddings, value);
}

Tensor padOrCrop(const Tensor& x, const Ints& paddings, double value) {
  if (std::ranges::count(paddings, 0) == std::ssize(paddings)) return x;
  Canvas canvas = place(x, paddings);
  writeMargins(canvas, scalar(value, x.dtype()),
               [&](int, const Layout&, bool) { return Layout{0, Ints(x.rank(), 0)}; });
  return canvas.result;
}

Tensor withLength(const Tensor& x, int axis, Int length) {
  if (x.dim(axis) == length) return x;
  Ints paddings(2 * x.shape().size(), 0);
  paddings[2 * axis + 1] = length - x.dim(axis);
  return padOrCrop(x, paddings, 0);
}

Tensor mirrorPad(const Tensor& x, const Ints& paddings, std::string_view mode) {
  checkPaddings(x, paddings);
  const int skipped = indexOfChoice("mode", mode, {"symmetric", "reflect"});
  for (std::size_t i = 0; i < paddings.size(); ++i) {
    require(paddings[i] <= std::max<Int>(x.shape()[i / 2] - skipped, 0), "paddings ", paddings,
            " are too wide to mirror shape ", x.shape());
  }
  Canvas canvas = place(x, paddings);
  writeMargins(canvas, canvas.result, [&](int axis, Layout margin, bool isFirst) {
    const Int toMirrorImage = isFirst ? 2 * paddings[2 * axis] - 1 + skipped : -1 - skipped;
    margin.offset += toMirrorImage * margin.strides[axis];
    margin.strides[axis] *= -1;
    return margin;
  });
  return canvas.result;
}

}  // namespace argand::ops
