#pragma once

#include "core/types.h"

namespace argand {

using Shape = Ints;

inline constexpr int kMaxRank = 16;
inline constexpr Int kMaxElements = 0x7fffffff;

/// The number of elements. Refuses negative dimensions and more than kMaxElements. Zeros count as
/// ones towards that limit, so that the strides of an empty shape fit too.
Index elementCount(const Shape& shape);

/// The product of the dimensions in [begin, end) of a shape that elementCount accepts.
Index productOf(const Shape& shape, Int begin, Int end);

/// Row-major strides in elements.
Ints stridesOf(const Shape& shape);

/// One axis, maybe negative. As a kernel's parameter it may be left out, and is then 0, as in tfjs.
struct Axis {
  constexpr Axis(Int value) : value(value) {}
  constexpr operator Int() const { return value; }
  Int value;
};

/// Resolves a negative axis, and refuses one out of range.
int normalizeAxis(Int axis, Int rank);

/// The same for a list, which may not name an axis twice.
Ints normalizeAxes(const Ints& axes, Int rank);

/// 0, 1, ..., count - 1.
Ints iota(Int count);

/// The shape to which both broadcast, by NumPy's rules. Throws if there is none.
Shape broadcastShapes(const Shape& a, const Shape& b);

/// Strides with which a tensor of shape `from` reads as one of shape `to`: 0 where it repeats.
Ints broadcastStrides(const Shape& from, const Shape& to);

/// The entries in [begin, end).
Ints subrange(const Ints& list, Int begin, Int end);

/// One list after the other.
Ints joined(Ints head, const Ints& tail);

/// A shape seen as three dimensions: before one axis, the axis, and after it.
struct AxisView {
  Index outer, length, inner;
};
AxisView viewAround(const Shape& shape, int axis);

}  // namespace argand
