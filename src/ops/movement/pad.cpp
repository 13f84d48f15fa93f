#include "ops/movement/pad.h"

#include <algorithm>

#include "core/choice.h"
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
struct Padded {
  Tensor result;
  Ints corner;
  Shape inner;
};

Padded place(const Tensor& x, const Ints& paddings) {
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
void writeMargins(Padded& padded, const Tensor& from, const Source& source) {
  const Shape& shape = padded.result.shape();
  for (int axis = padded.result.rank() - 1; axis >= 0; --axis) {
    const Int before = padded.corner[axis];
    const Int end = before + padded.inner[axis];
    for (const bool isFirst : {true, false}) {
      padded.corner[axis] = isFirst ? 0 : end;
      padded.inner[axis] = isFirst ? before : shape[axis] - end;
      if (padded.inner[axis] == 0) continue;
      const Layout margin = layoutFrom(shape, padded.corner);
      copyRegion(padded.inner, padded.result, margin, from, source(axis, margin, isFirst));
    }
    padded.corner[axis] = 0;
    padded.inner[axis] = shape[axis];
  }
}

}  // namespace

Tensor pad(const Tensor& x, const Ints& paddings, double value) {
  checkPaddings(x, paddings);
  return padOrCrop(x, paddings, value);
}

Tensor padOrCrop(const Tensor& x, const Ints& paddings, double value) {
  if (std::ranges::count(paddings, 0) == std::ssize(paddings)) return x;
  Padded padded = place(x, paddings);
  writeMargins(padded, scalar(value, x.dtype()),
               [&](int, const Layout&, bool) { return Layout{0, Ints(x.rank(), 0)}; });
  return padded.result;
}

Tensor withLength(const Tensor& x, int axis, Int length) {
  if (x.dim(axis) == length) return x;
  Ints paddings(2 * x.shape().size(), 0);
  paddings[2 * axis + 1] = length - x.dim(axis);
  return padOrCrop(x, paddings, 0);
}

Tensor mirrorPad(const Tensor& x, const Ints& paddings, std::string_view mode) {
  checkPaddings(x, paddings);
  // How many edge elements the mirror image leaves out.
  const int skipped = choose<int>("mode", mode, {{"symmetric", 0}, {"reflect", 1}});
  for (std::size_t i = 0; i < paddings.size(); ++i) {
    require(paddings[i] <= std::max<Int>(x.shape()[i / 2] - skipped, 0), "paddings ", paddings,
            " are too wide to mirror shape ", x.shape());
  }
  Padded padded = place(x, paddings);
  writeMargins(padded, padded.result, [&](int axis, Layout margin, bool isFirst) {
    const Int toMirrorImage = isFirst ? 2 * paddings[2 * axis] - 1 + skipped : -1 - skipped;
    margin.offset += toMirrorImage * margin.strides[axis];
    margin.strides[axis] *= -1;
    return margin;
  });
  return padded.result;
}

}  // namespace argand::ops
