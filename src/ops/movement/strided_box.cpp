#include "ops/movement/strided_box.h"

namespace argand::ops {
namespace {

constexpr std::size_t kMostLoops = 8;

/// Finds the loops over the elements of these rows, from the innermost outwards. Each repeats all
/// that came before it at a fixed distance.
bool findLoops(const Tensor& rows, Index rowLength, Shape& extents, Layout& layout) {
  if (!rows.hasValues() || rows.size() == 0) return false;
  const auto* row = rows.data<std::int32_t>();
  extents.push_back(rowLength);
  layout.strides.push_back(1);
  layout.offset = Int{row[0]} * rowLength;
  for (Index block = 1; block < rows.size(); block *= extents[0]) {
    const Int distance = row[block] - row[0];
    Index end = block;
    while (end < rows.size() && row[end] - row[end - block] == distance) ++end;
    const Index extent = end / block;
    if (extent < 2 || rows.size() / block % extent != 0 || extents.size() == kMostLoops)
      return false;
    extents = joined({extent}, extents);
    layout.strides = joined({distance * rowLength}, layout.strides);
  }
  return true;
}

}  // namespace

OptionalTensor pickedByStrides(const Tensor& x, const AxisView& view, const Tensor& rows,
                               const Shape& shape) {
  Shape extents;
  Layout layout{};
  if (x.hasValues() || !findLoops(rows, view.inner, extents, layout)) return {};
  layout.strides = joined({Int{view.length} * view.inner}, layout.strides);
  return copyOf(x, joined({view.outer}, extents), layout).withShape(shape);
}

OptionalTensor overwrittenByStrides(const Tensor& x, Index rowLength, const Tensor& rows,
                                    const Tensor& updates) {
  Shape extents;
  Layout box{};
  if ((x.hasValues() && updates.hasValues()) || !findLoops(rows, rowLength, extents, box))
    return {};
  std::vector<Piece> pieces;
  pieces.push_back({extents, box, updates, layoutOf(extents)});
  // Keeps a run of `x` at each step of the first `loops` loops.
  const auto keep = [&](Int loops, Int offset, Int length) {
    const Layout layout{offset, joined(subrange(box.strides, 0, loops), {1})};
    pieces.push_back({joined(subrange(extents, 0, loops), {length}), layout, x, layout});
  };
  // Each loop leaves a gap between its steps, so it has one gap fewer than steps.
  Int span = rowLength;
  for (Int loop = std::ssize(extents) - 2; loop >= 0; --loop) {
    const Int stride = box.strides[loop], gaps = --extents[loop];
    if (stride < span) return {};
    keep(loop + 1, box.offset + span, stride - span);
    span += gaps * stride;
  }
  keep(0, 0, box.offset);
  keep(0, box.offset + span, x.size() - box.offset - span);
  return assemble({x.dtype(), {x.size()}}, pieces).withShape(x.shape());
}

}  // namespace argand::ops
