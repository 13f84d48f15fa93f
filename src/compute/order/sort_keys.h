#pragma once

#include "compute/order/keys.h"

namespace argand::compute {

/// Keys, and the positions that move with them. Without `positions`, only the keys are sorted.
template <class Key>
struct Entries {
  Key* keys;
  std::int32_t* positions = nullptr;

  Entries operator+(Index offset) const {
    return {keys + offset, positions != nullptr ? positions + offset : nullptr};
  }
  void copyTo(Entries to, Index count) const {
    std::copy_n(keys, count, to.keys);
    if (positions != nullptr) std::copy_n(positions, count, to.positions);
  }
};

/// Writes the entries to `to` in ascending order, and equal ones as they came. It overwrites
/// `from`, and may read 64 bytes past its keys. The time is linear for any keys.
template <class Key>
void sortKeys(Entries<Key> from, Entries<Key> to, Index count);

}  // namespace argand::compute
