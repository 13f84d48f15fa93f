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

/// Puts `x` in its place, and grows that box to the whole result, from the last axis to the first.
/// The margins come from `source`, or without one from the result itself. `layoutFor` gets an axis,
/// the layout of a margin along it and whether that comes first, and says what to copy there.
template <class LayoutFor>
Tensor withMargins(const Tensor& x, const Ints& paddings, const OptionalTensor& source,
                   const LayoutFor& layoutFor) {
  Shape shape(x.rank()), box(x.rank());
  Ints corner(x.rank()), sourceCorner(x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Int before = paddings[2 * axis];
    shape[axis] = before + x.dim(axis) + paddings[2 * axis + 1];
    corner[axis] = std::min(std::max<Int>(before, 0), shape[axis]);
    sourceCorner[axis] = std::max<Int>(-before, 0);
    box[axis] = std::max<Int>(std::min(before + x.dim(axis), shape[axis]) - corner[axis], 0);
  }
  elementCount(shape);
  std::vector<Piece> pieces;
  pieces.reserve(1 + paddings.size());
  pieces.push_back({box, layoutFrom(shape, corner), x, layoutFrom(x.shape(), sourceCorner)});
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const Int before = corner[axis], end = before + box[axis];
    for (const bool isFirst : {true, false}) {
      corner[axis] = isFirst ? 0 : end;
      box[axis] = isFirst ? before : shape[axis] - end;
      if (box[axis] == 0) continue;
      Layout margin = layoutFrom(shape, corner);
      Layout from = layoutFor(axis, margin, isFirst);
      pieces.push_back({box, std::move(margin), source, std::move(from)});
    }
    corner[axis] = 0;
    box[axis] = shape[axis];
  }
  return assemble({x.dtype(), std::move(shape)}, pieces);
}

}  // namespace

Tensor pad(const Tensor& x, const Ints& paddings, double value) {
  checkPaddings(x, paddings);
  return padOrCrop(x, paddings, value);
}

Tensor padOrCrop(const Tensor& x, const Ints& paddings, double value) {
  if (std::ranges::count(paddings, 0) == std::ssize(paddings)) return x;
  return withMargins(x, paddings, scalar(value, x.dtype()),
                     [&](int, const Layout&, bool) { return Layout{0, Ints(x.rank(), 0)}; });
}

Tensor withLength(const Tensor& x, int axis, Int length) {
  if (x.dim(axis) == length) return x;
  Ints paddings(2 * x.shape().size(), 0);
  paddings[2 * axis + 1] = length - x.dim(axis);
  return padOrCrop(x, paddings, 0);
}

Tensor mirrorPad(const Tensor& x, const Ints& paddings, std::string_view mode) {
  checkPaddings(x, paddings);
  enum Mode : std::uint8_t { kSymmetric, kReflect, kEdge, kWrap };
  const int kind = choose<int>(
      "mode", mode,
      {{"symmetric", kSymmetric}, {"reflect", kReflect}, {"edge", kEdge}, {"wrap", kWrap}});
  // How many edge elements the mirror image leaves out.
  const int skipped = kind == kReflect ? 1 : 0;
  for (std::size_t i = 0; i < paddings.size(); ++i) {
    const Int available = std::max<Int>(x.shape()[i / 2] - skipped, 0);
    require(paddings[i] <= available || (kind == kEdge && available > 0), "paddings ", paddings,
            " are too wide to ", kind < kEdge ? "mirror" : "extend", " shape ", x.shape());
  }
  return withMargins(x, paddings, {}, [&](int axis, Layout margin, bool isFirst) {
    Int& stride = margin.strides[axis];
    const Int before = paddings[2 * axis];
    if (kind == kWrap) {
      margin.offset += (isFirst ? x.dim(axis) : -x.dim(axis)) * stride;
    } else if (kind == kEdge) {
      margin.offset += (isFirst ? before : -1) * stride;
      stride = 0;
    } else {
      margin.offset += (isFirst ? 2 * before - 1 + skipped : -1 - skipped) * stride;
      stride = -stride;
    }
    return margin;
  });
}

}  // namespace argand::ops
