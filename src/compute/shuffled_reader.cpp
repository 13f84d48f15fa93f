#include "compute/shuffled_reader.h"

#include "simd/shuffle.h"

namespace argand::compute {
namespace {

// A longer table takes longer to make, and a shorter one is started more often.
constexpr Index kUsualElements = 96;

// Making the table takes as long as copying about this many matrices.
constexpr Index kLeastMatrices = 16;

}  // namespace

bool ShuffledReader::suits(const LoopNest& nest) {
  const auto loops = nest.loops();
  if (loops.size() < 3) return false;
  const Index matrix = loops.back().extent * loops[loops.size() - 2].extent;
  return matrix < kMostElements && nest.steps() >= kLeastMatrices * matrix;
}

[[gnu::cold]] ShuffledReader::ShuffledReader(int elementBytes, const LoopNest& nest)
    : bytes_(elementBytes), outer_(nest), rows_(outer_.takeInnermost()) {
  std::array<Index, kMostElements> offsets;
  offsets[0] = 0;
  while (true) {
    const bool fits = !outer_.loops().empty() && rows_.extent <= kMostElements / rowElements_;
    rowsInTable_ =
        fits ? rows_.extent : std::clamp<Index>(kUsualElements / rowElements_, 1, rows_.extent);
    for (Index i = rowElements_; i < rowElements_ * rowsInTable_; ++i)
      offsets[i] = offsets[i - rowElements_] + rows_.strides[0];
    if (!fits) break;
    rowElements_ *= rows_.extent;
    rows_ = outer_.takeInnermost();
  }
  cutIntoPieces(std::span(offsets).first(rowElements_ * rowsInTable_));
}

[[gnu::cold]] void ShuffledReader::cutIntoPieces(std::span<const Index> offsets) {
  const Index lanes = 16 / bytes_, count = std::ssize(offsets);
  const std::size_t bytes = bytes_;
  int number = 0;
  for (Index first = 0, end = 0; first < count; first = end, ++number) {
    Index lowest = offsets[first], highest = lowest;
    for (; end < std::min(first + lanes, count); ++end) {
      const Index low = std::min(lowest, offsets[end]), high = std::max(highest, offsets[end]);
      if (high - low >= lanes) break;
      lowest = low;
      highest = high;
      pieceOfElement_[end] = number;
    }
    Piece& piece = pieces_[number] = {{}, lowest * bytes, first * bytes};
    std::uint8_t* lane = piece.lanes.data();
    for (Index i = first; i < end; ++i) {
      for (std::size_t byte = 0; byte < bytes; ++byte)
        *lane++ = (offsets[i] - lowest) * bytes + byte;
    }
  }
  pieces_[number] = {{}, 0, count * bytes};
}

void ShuffledReader::read(const std::byte* plane, Index begin, Index count, std::byte* to) const {
  const std::size_t bytes = bytes_, tableBytes = rowsInTable_ * rowElements_ * bytes,
                    tableStride = rowsInTable_ * bytes * rows_.strides[0];
  const auto shuffled = [](const std::byte* from, const std::uint8_t* lanes) {
    return simd::pickBytes(simd::load(reinterpret_cast<const std::uint8_t*>(from)),
                           simd::load(lanes));
  };
  Index skipped = begin % rowElements_, row = begin / rowElements_ % rows_.extent;
  for (Index step = begin / rowElements_ / rows_.extent; count > 0; ++step, row = skipped = 0) {
    const Index length = std::min(count, (rows_.extent - row) * rowElements_ - skipped);
    const std::byte* from = plane + (outer_.offsetsAt(step)[0] + row * rows_.strides[0]) * bytes;
    // Each store spills into the place of the next. The first may start within its piece.
    const Piece* piece = &pieces_[pieceOfElement_[skipped]];
    std::size_t start = skipped * bytes;
    simd::store(to, shuffled(from + piece->from, piece->lanes.data() + (start - piece->to)));
    ++piece;
    std::byte* out = to;
    for (std::size_t left = start + length * bytes;; left -= tableBytes) {
      for (const std::size_t end = std::min(left, tableBytes); piece->to < end; ++piece)
        simd::store(out + (piece->to - start), shuffled(from + piece->from, piece->lanes.data()));
      if (left <= tableBytes) break;
      piece = pieces_.data();
      from += tableStride;
      out += tableBytes - start;
      start = 0;
    }
    to += length * bytes;
    count -= length;
  }
}

}  // namespace argand::compute
