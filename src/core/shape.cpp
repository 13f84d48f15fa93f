#include "core/shape.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace argand {

Index elementCount(const Shape& shape) {
  double extent = 1;
  bool isEmpty = false;
  for (const Int dimension : shape) {
    require(dimension >= 0, "shape ", shape, " has a negative dimension");
    isEmpty |= dimension == 0;
    extent *= static_cast<double>(std::max<Int>(dimension, 1));
  }
  require(extent <= kMaxElements, "shape ", shape, " is too large: its size is ", extent,
          " elements and the limit is ", kMaxElements);
  return isEmpty ? 0 : static_cast<Index>(extent);
}

Index productOf(const Shape& shape, Int begin, Int end) {
  Int product = 1;
  for (Int axis = begin; axis < end; ++axis) product *= shape[axis];
  return product;
}

Ints stridesOf(const Shape& shape) {
  Ints strides(shape.size(), 1);
  for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

int normalizeAxis(Int axis, Int rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Ints normalizeAxes(const Ints& axes, Int rank) {
  Ints resolved;
  for (const Int given : axes) {
    const Int axis = normalizeAxis(given, rank);
    require(std::ranges::count(resolved, axis) == 0, "axis ", axis, " is named twice in ", axes);
    resolved.push_back(axis);
  }
  return resolved;
}

Ints iota(Int count) {
  Ints integers(count);
  std::iota(integers.begin(), integers.end(), 0);
  return integers;
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  auto extent = result.end() - std::ssize(shorter);
  for (const Int other : shorter) {
    require(*extent == other || *extent == 1 || other == 1,
            "Operands could not be broadcast together with shapes ", a, " and ", b);
    if (*extent == 1) *extent = other;
    ++extent;
  }
  return result;
}

Ints broadcastStrides(const Shape& from, const Shape& to) {
  Ints strides(to.size(), 0);
  Int stride = 1;
  auto slot = strides.rbegin();
  for (auto extent = from.rbegin(); extent != from.rend(); ++extent, ++slot) {
    if (*extent != 1) *slot = stride;
    stride *= *extent;
  }
  return strides;
}

Ints subrange(const Ints& list, Int begin, Int end) {
  return {list.data() + begin, list.data() + end};
}

Ints joined(Ints head, const Ints& tail) {
  for (const Int value : tail) head.push_back(value);
  return head;
}

AxisView viewAround(const Shape& shape, int axis) {
  return {productOf(shape, 0, axis), static_cast<Index>(shape[axis]),
          productOf(shape, axis + 1, std::ssize(shape))};
}

}  // namespace argand
