#include "program/view.h"

#include <numeric>

namespace argand::program {

using compute::Layout;

View View::of(PlaneId plane, const Shape& shape, const Layout& layout) {
  View view{plane, layout.offset, {}, {}};
  const compute::LoopNest nest(shape, {&layout.strides, 1});
  for (const compute::LoopNest::Loop& loop : nest.loops()) {
    view.extents.push_back(loop.extent);
    view.strides.push_back(loop.strides[0]);
  }
  return view;
}

View View::dense(PlaneId plane, Int size, Int offset) { return of(plane, {size}, {offset, {1}}); }

/// A position in the sequence has a digit for each loop. Strides can express a walk exactly if no
/// digit carries into the next on the way.
std::optional<Layout> View::locate(const Shape& shape, const Layout& layout) const {
  if (isDense()) return Layout{offset + layout.offset, layout.strides};
  const auto digitsOf = [&](Int position) {
    Ints digits(extents.size());
    for (std::size_t loop = extents.size() - 1; loop > 0; position /= extents[loop--])
      digits[loop] = position % extents[loop];
    digits[0] = position;
    return digits;
  };
  const auto distanceOf = [&](const Ints& digits) {
    return std::inner_product(digits.begin(), digits.end(), strides.begin(), Int{0});
  };
  Ints least = digitsOf(layout.offset), most = least;
  Layout located{offset + distanceOf(least), {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Ints step = digitsOf(layout.strides[axis]);
    Ints& reached = layout.strides[axis] < 0 ? least : most;
    for (std::size_t loop = 0; loop < step.size(); ++loop)
      reached[loop] += step[loop] * (shape[axis] - 1);
    located.strides.push_back(distanceOf(step));
  }
  for (std::size_t loop = 0; loop < extents.size(); ++loop) {
    if (least[loop] < 0 || most[loop] >= extents[loop]) return std::nullopt;
  }
  return located;
}

void View::appendTo(Ints& key) const {
  key = joined(joined(joined(std::move(key), {plane, offset, std::ssize(extents)}), extents),
               strides);
}

Ints memoryOrderOf(const Shape& shape, const Ints& strides) {
  Ints order = iota(std::ssize(shape));
  for (const Int axis : order) {
    if (shape[axis] > 1 && strides[axis] == 0) return order;
  }
  for (Int& earlier : order) {
    for (Int& later : std::span(&earlier, order.data() + order.size())) {
      const bool areLong = shape[earlier] > 1 && shape[later] > 1;
      if (areLong && std::abs(strides[later]) > std::abs(strides[earlier]))
        std::swap(earlier, later);
    }
  }
  return order;
}

Ints permuted(const Ints& list, const Ints& order) {
  Ints result;
  for (const Int position : order) result.push_back(list[position]);
  return result;
}

Ints inverseOf(const Ints& order) {
  Ints inverse(order.size());
  for (Int position = 0; position < std::ssize(order); ++position)
    inverse[order[position]] = position;
  return inverse;
}

}  // namespace argand::program
