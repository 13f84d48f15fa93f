#pragma once

#include <numeric>

#include "compute/order/sort_keys.h"
#include "core/scratch_layout.h"

namespace argand::compute {

/// The keys of `size` consecutive samples, of which some are in a window. Those are a list in
/// sorted order, whose nodes are the ranks. A cursor divides the list into a lower and an upper
/// part.
template <class Key>
class SortedBlock {
 public:
  SortedBlock(Index size, ScratchLayout& scratch) : size_(size) {
    const Int nodes = Int{size} + 1;
    input_ = scratch.take<Key>(nodes);
    sorted_.keys = scratch.take<Key>(nodes);
    for (std::int32_t** list : {&sorted_.positions, &rankAt_, &previous_, &next_})
      *list = scratch.take<std::int32_t>(nodes);
  }

  /// Where the keys go, in the samples' order, before `sortAndEmpty`.
  [[nodiscard]] Key* input() const { return input_; }

  /// Stands for a block with no samples.
  void clear() {
    isBlank_ = true;
    cursor_ = size_;
    lowerCount_ = 0;
  }

  /// It unlinks the samples from the last to the first. Each node then still has the neighbours
  /// that it will have when the samples enter in their order.
  [[gnu::noinline]] void sortAndEmpty() {
    std::iota(rankAt_, rankAt_ + size_, 0);
    sortKeys<Key>({input_, rankAt_}, sorted_, size_);
    // The list is a ring, and node `size_` is its end.
    for (Index rank = 0; rank < size_; ++rank) {
      rankAt_[sorted_.positions[rank]] = previous_[rank + 1] = static_cast<std::int32_t>(rank);
      next_[rank] = static_cast<std::int32_t>(rank + 1);
    }
    previous_[0] = static_cast<std::int32_t>(size_);
    next_[size_] = 0;
    for (Index t = size_ - 1; t >= 0; --t) unlink(rankAt_[t]);
    clear();
    isBlank_ = false;
  }

  /// Moves sample `t` out of the older block and into the newer. Once the window is full, it
  /// returns the median's position from the start of the newer block.
  friend Index slide(SortedBlock& older, SortedBlock& newer, Index t) {
    if (!older.isBlank_) older.remove(t);
    newer.insert(t);
    const auto holderOfLeastUpper = [&]() -> SortedBlock& {
      if (older.cursor_ == older.size_) return newer;
      if (newer.cursor_ == newer.size_) return older;
      return older.sorted_.keys[older.cursor_] <= newer.sorted_.keys[newer.cursor_] ? older : newer;
    };
    if (older.lowerCount_ + newer.lowerCount_ < newer.size_ / 2) holderOfLeastUpper().advance();
    const SortedBlock& holder = holderOfLeastUpper();
    return holder.sorted_.positions[holder.cursor_] - (&holder == &older ? older.size_ : 0);
  }

 private:
  void unlink(Index rank) const {
    next_[previous_[rank]] = next_[rank];
    previous_[next_[rank]] = previous_[rank];
  }

  /// The lower part loses one sample, if it has any.
  void remove(Index t) {
    const Index rank = rankAt_[t];
    unlink(rank);
    const bool wasUpper = rank >= cursor_;
    if (rank == cursor_) cursor_ = next_[rank];
    if (lowerCount_ == 0) return;
    if (wasUpper) cursor_ = previous_[cursor_];
    --lowerCount_;
  }

  /// The lower part keeps its size.
  void insert(Index t) {
    const std::int32_t rank = rankAt_[t];
    next_[previous_[rank]] = previous_[next_[rank]] = rank;
    if (rank < cursor_) cursor_ = previous_[cursor_];
  }

  void advance() {
    cursor_ = next_[cursor_];
    ++lowerCount_;
  }

  Index size_;
  Key* input_;
  Entries<Key> sorted_;
  std::int32_t *rankAt_, *previous_, *next_;

  /// The first node of the upper part.
  Index cursor_ = 0;
  Index lowerCount_ = 0;
  bool isBlank_ = true;
};

}  // namespace argand::compute
