#pragma once

#include <array>
#include <cstdint>

#include "compute/loop_nest.h"

namespace argand::compute {

/// Reads strided elements in order where the innermost loops are so short that starting one would
/// take longer than running it. A table lists the loads and shuffles for a few steps of the first
/// loop that it cannot hold whole.
class ShuffledReader {
 public:
  /// Whether it is faster for this nest than taking its two innermost loops as a matrix.
  static bool suits(const LoopNest& nest);

  /// It reads the nest's first operand, none of whose strides is negative.
  ShuffledReader(int elementBytes, const LoopNest& nest);

  /// Copies elements [begin, begin + count) to `to`, and may overwrite 16 bytes after them.
  void read(const std::byte* plane, Index begin, Index count, std::byte* to) const;

 private:
  /// The table holds the innermost loops that have at most this many elements together.
  static constexpr Index kMostElements = 256;

  /// Consecutive elements that one load reaches. All its numbers count bytes.
  struct Piece {
    std::array<std::uint8_t, 16> lanes;
    std::size_t from, to;
  };

  void cutIntoPieces(std::span<const Index> offsets);

  int bytes_;
  LoopNest outer_;
  LoopNest::Loop rows_;
  Index rowElements_ = 1, rowsInTable_;

  // A last piece marks the end.
  std::array<Piece, kMostElements + 1> pieces_;
  std::array<std::uint8_t, kMostElements> pieceOfElement_;
};

}  // namespace argand::compute
