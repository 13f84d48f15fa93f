#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/shape.h"

namespace argand::compute {

/// The nested loops that walk several strided operands in step. Dimensions of size one are dropped,
/// and neighbours that every operand crosses evenly are merged.
class LoopNest {
 public:
  static constexpr int kMaxOperands = 5;
  using Offsets = std::array<Index, kMaxOperands>;

  struct Loop {
    Index extent;
    Offsets strides;
  };

  /// `shape` has at least one element and at most kMaxElements.
  LoopNest(const Shape& shape, std::span<const Ints> strides);

  /// The same for two operands.
  LoopNest(const Shape& shape, const Ints& first, const Ints& second);

  /// From the `loops()` of another.
  explicit LoopNest(std::span<const Loop> loops) : depth_(static_cast<int>(loops.size())) {
    std::ranges::copy(loops, loops_.begin());
  }

  [[nodiscard]] std::span<const Loop> loops() const { return std::span(loops_).first(depth_); }

  /// Removes a loop and returns it.
  Loop take(int position);

  /// Removes and returns the innermost loop, or a loop of one step if none is left.
  Loop takeInnermost() { return depth_ > 0 ? take(depth_ - 1) : Loop{1, {}}; }

  /// The number of iterations of the remaining loops.
  [[nodiscard]] Index steps() const;

  /// Where each operand is at one of those iterations.
  [[nodiscard]] Offsets offsetsAt(Index step) const;

 private:
  void addLoops(const Shape& shape, std::span<const Ints* const> strides);

  // Every loop has at least two steps and there are under 2^31 elements, so 31 loops are enough.
  std::array<Loop, 31> loops_;
  int depth_ = 0;
};

/// Cuts the two innermost loops of a nest into numbered rectangles, for threads and caches.
class Tiling {
 public:
  struct Tile {
    LoopNest::Offsets offsets;
    Index rows, columns;
  };

  Tiling(const LoopNest& outer, const LoopNest::Loop& rows, Index tileRows,
         const LoopNest::Loop& columns, Index tileColumns);

  [[nodiscard]] Index count() const { return outer_.steps() * down_ * across_; }
  [[nodiscard]] Index elementsPerTile() const { return tileRows_ * tileColumns_; }
  [[nodiscard]] Tile operator[](Index number) const;

 private:
  const LoopNest& outer_;
  const LoopNest::Loop& rows_;
  const LoopNest::Loop& columns_;
  Index tileRows_, tileColumns_, down_, across_;
};

}  // namespace argand::compute
