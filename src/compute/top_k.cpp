#include "compute/top_k.h"

#include <bit>
#include <cmath>
#include <limits>

#include "core/parallel.h"

namespace argand::compute {
namespace {

struct Entry {
  std::int64_t key;
  std::int32_t position;

  [[nodiscard]] bool ranksBelow(const Entry& other) const {
    return key < other.key || (key == other.key && position > other.position);
  }
};

/// An integer that orders as the value does, with both zeros alike and NaN on top.
std::int64_t keyOf(double value) {
  if (std::isnan(value)) return std::numeric_limits<std::int64_t>::max();
  const auto magnitude = std::bit_cast<std::int64_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

/// Puts `entry` at `slot` or under it, in a heap whose root ranks lowest.
[[gnu::noinline]] void sink(Entry* heap, Index size, Index slot, Entry entry) {
  for (Index child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
    if (child + 1 < size && heap[child + 1].ranksBelow(heap[child])) ++child;
    if (!heap[child].ranksBelow(entry)) break;
    heap[slot] = heap[child];
    slot = child;
  }
  heap[slot] = entry;
}

template <class T>
void keepLargest(const T* row, Index length, Index k, Entry* heap) {
  const auto entryAt = [&](Index i) { return Entry{keyOf(row[i]), static_cast<std::int32_t>(i)}; };
  for (Index i = k - 1; i >= 0; --i) sink(heap, k, i, entryAt(i));
  T lowest = row[heap->position];
  for (Index i = k; i < length; ++i) {
    if (row[i] <= lowest || !heap->ranksBelow(entryAt(i))) continue;
    sink(heap, k, 0, entryAt(i));
    lowest = row[heap->position];
  }
}

}  // namespace

void topPositions(DType dtype, Index rows, Index length, Index k, const void* in,
                  std::int32_t* out) {
  parallelFor<Entry>(rows, 3.0 * length + 100.0 * k, k, [&](Index begin, Index end, Entry* heap) {
    for (Index row = begin; row < end; ++row) {
      dispatchReal(dtype, [&]<class T> {
        keepLargest(static_cast<const T*>(in) + row * length, length, k, heap);
      });
      for (Index left = k - 1; left >= 0; --left) {
        out[row * k + left] = heap->position;
        sink(heap, left, 0, heap[left]);
      }
    }
  });
}

}  // namespace argand::compute
