#pragma once

#include <optional>

#include "compute/copy.h"

namespace argand::program {

using PlaneId = int;

/// A sequence of elements of one plane, as the nested loops that walk it. It has no shape, so a
/// reshape leaves it as it is. Loops of one step are dropped and even neighbours are merged, so
/// views of the same sequence are equal.
struct View {
  PlaneId plane = 0;
  Int offset = 0;
  Shape extents;  // from the outermost loop in
  Ints strides;

  static View of(PlaneId plane, const Shape& shape, const compute::Layout& layout);
  static View dense(PlaneId plane, Int size, Int offset = 0);

  [[nodiscard]] Index size() const { return elementCount(extents); }
  [[nodiscard]] bool isDense() const { return strides.empty() || strides == Ints{1}; }

  /// Where in the plane the elements are that `layout` picks from this sequence. It gives nothing
  /// if strides cannot express that, as when one axis runs across two loops.
  [[nodiscard]] std::optional<compute::Layout> locate(const Shape& shape,
                                                      const compute::Layout& layout) const;

  /// Appends numbers that are the same only for equal views.
  void appendTo(Ints& key) const;

  bool operator==(const View&) const = default;
};

/// The axes of a shape from the largest stride to the smallest. Axes of length one keep their
/// places, and so do all if one repeats its elements.
Ints memoryOrderOf(const Shape& shape, const Ints& strides);

/// The entries of `list` at these positions.
Ints permuted(const Ints& list, const Ints& order);
Ints inverseOf(const Ints& order);

}  // namespace argand::program
