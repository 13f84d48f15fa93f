#include "compute/loop_nest.h"

namespace argand::compute {

LoopNest::LoopNest(const Shape& shape, std::span<const Ints> strides) {
  std::array<const Ints*, kMaxOperands> each{};
  for (std::size_t operand = 0; operand < strides.size(); ++operand)
    each[operand] = &strides[operand];
  addLoops(shape, std::span(each).first(strides.size()));
}

LoopNest::LoopNest(const Shape& shape, const Ints& first, const Ints& second) {
  addLoops(shape, std::array{&first, &second});
}

void LoopNest::addLoops(const Shape& shape, std::span<const Ints* const> strides) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    Loop loop{static_cast<Index>(shape[axis]), {}};
    bool merges = depth_ > 0;
    for (std::size_t operand = 0; operand < strides.size(); ++operand) {
      const Int stride = (*strides[operand])[axis];
      loop.strides[operand] = stride;
      merges = merges && loops_[depth_ - 1].strides[operand] == stride * shape[axis];
    }
    if (merges) loop.extent *= loops_[--depth_].extent;
    loops_[depth_++] = loop;
  }
}

LoopNest::Loop LoopNest::take(int position) {
  const Loop taken = loops_[position];
  --depth_;
  for (int later = position; later < depth_; ++later) loops_[later] = loops_[later + 1];
  return taken;
}

Index LoopNest::steps() const {
  Index product = 1;
  for (const Loop& loop : loops()) product *= loop.extent;
  return product;
}

LoopNest::Offsets LoopNest::offsetsAt(Index step) const {
  Offsets offsets{};
  for (int level = depth_ - 1; level >= 0; --level) {
    const Loop& loop = loops_[level];
    const Index position = step % loop.extent;
    step /= loop.extent;
    for (int operand = 0; operand < kMaxOperands; ++operand) {
      offsets[operand] += position * loop.strides[operand];
    }
  }
  return offsets;
}

Tiling::Tiling(const LoopNest& outer, const LoopNest::Loop& rows, Index tileRows,
               const LoopNest::Loop& columns, Index tileColumns)
    : outer_(outer),
      rows_(rows),
      columns_(columns),
      tileRows_(std::clamp<Index>(tileRows, 1, rows.extent)),
      tileColumns_(std::clamp<Index>(tileColumns, 1, columns.extent)),
      down_((rows.extent - 1) / tileRows_ + 1),
      across_((columns.extent - 1) / tileColumns_ + 1) {}

Tiling::Tile Tiling::operator[](Index number) const {
  const Index column = number % across_ * tileColumns_;
  const Index row = number / across_ % down_ * tileRows_;
  Tile tile{outer_.offsetsAt(number / across_ / down_), std::min(tileRows_, rows_.extent - row),
            std::min(tileColumns_, columns_.extent - column)};
  for (int operand = 0; operand < LoopNest::kMaxOperands; ++operand) {
    tile.offsets[operand] += row * rows_.strides[operand] + column * columns_.strides[operand];
  }
  return tile;
}

}  // namespace argand::compute
