#include <algorithm>

#include "compute/gemm.h"
#include "compute/loop_nest.h"

namespace argand::compute {
namespace {

Array<Index> positionsOf(const Shape& shape, const Ints& strides) {
  Array<Index> positions(elementCount(shape));
  LoopNest nest(shape, std::span(&strides, 1));
  const LoopNest::Loop inner = nest.takeInnermost();
  Index* out = positions.data();
  for (Index step = 0, steps = nest.steps(); step < steps; ++step) {
    const Index first = nest.offsetsAt(step)[0];
    for (Index i = 0; i < inner.extent; ++i) *out++ = first + i * inner.strides[0];
  }
  return positions;
}

}  // namespace

LeftLayout::LeftLayout(const Shape& rowShape, const Ints& rowStrides, const Shape& runShape,
                       const Ints& runStrides, Index runLength)
    : rows_(positionsOf(rowShape, rowStrides)) {
  for (const Index offset : positionsOf(runShape, runStrides)) addRun({offset, runLength});
}

void LeftLayout::addRun(Run run) {
  for (Index offset = run.offset, end = offset + run.length; offset < end;) {
    const bool continues = !runs_.empty() && runs_.back().offset + runs_.back().length == offset &&
                           runs_.back().length < kLongestRun;
    if (!continues) runs_.push_back({offset, 0});
    const Index taken = std::min(end - offset, kLongestRun - runs_.back().length);
    runs_.back().length += taken;
    offset += taken;
  }
}

}  // namespace argand::compute
