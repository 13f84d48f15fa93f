#include "compute/top_k.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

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

/// An integer that sorts as the value does. Both zeros have the same key, and NaN has the largest.
std::int64_t keyOf(double value) {
  if (std::isnan(value)) return std::numeric_limits<std::int64_t>::max();
  // A branch on the sign could not be predicted.
  const std::int64_t sign = std::bit_cast<std::int64_t>(value) >> 63;
  return (std::bit_cast<std::int64_t>(std::abs(value)) ^ sign) - sign;
}

/// Puts `entry` at `slot` or under it, in a heap whose root ranks lowest.
[[gnu::noinline]] void siftDown(Entry* heap, Index size, Index slot, Entry entry) {
  for (Index child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
    if (child + 1 < size && heap[child + 1].ranksBelow(heap[child])) ++child;
    if (!heap[child].ranksBelow(entry)) break;
    heap[slot] = heap[child];
    slot = child;
  }
  heap[slot] = entry;
}

/// Fills `heap` with the `k` largest values of the row. Its root is the smallest of them.
template <class T>
[[gnu::noinline]] void keepLargest(const T* row, Index length, Index k, Entry* heap) {
  const auto entryAt = [&](Index i) { return Entry{keyOf(row[i]), static_cast<std::int32_t>(i)}; };
  for (Index i = k - 1; i >= 0; --i) siftDown(heap, k, i, entryAt(i));
  T lowest = row[heap->position];
  for (Index i = k; i < length; ++i) {
    if (row[i] <= lowest || !heap->ranksBelow(entryAt(i))) continue;
    siftDown(heap, k, 0, entryAt(i));
    lowest = row[heap->position];
  }
}

/// A stable radix sort, highest first. Returns which of the two arrays then has the entries.
Entry* sortByRank(Entry* entries, Entry* spare, Index count) {
  std::uint64_t varying = 0;
  for (Index i = 0; i < count; ++i) varying |= entries[i].key ^ entries[0].key;
  for (int shift = std::countr_zero(varying); shift < 64 && varying >> shift != 0; shift += 8) {
    const auto digitOf = [shift](const Entry& entry) {
      // This turns the signed order into the opposite unsigned one.
      const std::uint64_t key = entry.key ^ std::numeric_limits<std::int64_t>::max();
      return static_cast<std::uint8_t>(key >> shift);
    };
    std::array<Index, 256> places{};
    for (Index i = 0; i < count; ++i) ++places[digitOf(entries[i])];
    for (Index total = 0; Index& place : places) total += std::exchange(place, total);
    for (Index i = 0; i < count; ++i) spare[places[digitOf(entries[i])]++] = entries[i];
    std::swap(entries, spare);
  }
  return entries;
}

constexpr Index kSampleSize = 512;
constexpr Index kLongestUnsampled = 8 * kSampleSize;

/// For a large `k`, it is faster to list the values that may be among the largest, and sort those
/// candidates, than to keep a heap. Returns how many candidates to have room for, or 0 to use a
/// heap.
Index capacityFor(Int length, Int k) {
  if (length <= kLongestUnsampled) return k >= 32 && 8 * k >= length ? length : 0;
  return 64 * k >= length ? std::min(length, k + length / 4) : 0;
}

/// A value a little below the k-th largest of a long row, estimated from a sample.
template <class T>
[[gnu::cold]] double boundFor(const T* row, Index length, Index k, Entry* heap) {
  // This many of the sample's values are expected among the k largest. The bound's rank in the
  // sample is four standard deviations more.
  const double expected = static_cast<double>(k) / length * kSampleSize;
  const auto rank =
      static_cast<Index>(expected + 4 * std::sqrt(expected * (1 - expected / kSampleSize)) + 2);
  if (rank >= kSampleSize) return -HUGE_VAL;
  std::array<T, kSampleSize> sample;
  for (Index i = 0; i < kSampleSize; ++i) sample[i] = row[Int{i} * length / kSampleSize];
  keepLargest(sample.data(), kSampleSize, rank, heap);
  return sample[heap->position];
}

/// Lists the values that are not below a bound, and returns how many there are, or 0 if they exceed
/// `capacity`. A short row has no bound. For a long one, an unlucky sample lists fewer than `k`.
template <class T>
Index listCandidates(const T* row, Index length, Index k, Index capacity, Entry* entries) {
  const double bound = length > kLongestUnsampled ? boundFor(row, length, k, entries) : -HUGE_VAL;
  Index count = 0;
  // The loop does not branch on the values, which could not be predicted. NaN counts as a
  // candidate.
  for (Index i = 0; i < length && count <= capacity; ++i) {
    entries[count].position = static_cast<std::int32_t>(i);
    count += static_cast<Index>(!(row[i] < bound));
  }
  if (count > capacity) return 0;
  for (Index i = 0; i < count; ++i) entries[i].key = keyOf(row[entries[i].position]);
  return count;
}

// Up to this many comparisons, a search for each result is faster than a heap, whose branches
// cannot be predicted.
constexpr Int kMostSearchSteps = 256;

/// Finds the `k` largest entries one after another, and strikes each out.
void searchRepeatedly(std::span<Entry> entries, Index k, std::int32_t* out) {
  constexpr std::int64_t kStruckOut = std::numeric_limits<std::int64_t>::min();
  for (std::int32_t& position : std::span(out, k)) {
    Entry best{kStruckOut, 0};
    for (const Entry& entry : entries) {
      best.position += (entry.position - best.position) & -static_cast<int>(entry.key > best.key);
      best.key = std::max(best.key, entry.key);
    }
    position = best.position;
    entries[position].key = kStruckOut;
  }
}

}  // namespace

void topPositions(DType dtype, Index rows, Index length, Index k, const void* in,
                  std::int32_t* out) {
  const bool searches = length <= 64 && length * k <= kMostSearchSteps;
  const Index capacity = searches ? length : capacityFor(length, k);
  const auto doRows = [&](Index begin, Index end, Entry* entries) {
    for (Index row = begin; row < end; ++row) {
      Index candidates = 0;
      dispatchReal(dtype, [&]<class T> {
        const T* values = static_cast<const T*>(in) + row * length;
        if (capacity > 0) candidates = listCandidates(values, length, k, capacity, entries);
        if (candidates < k) keepLargest(values, length, k, entries);
      });
      if (searches) {
        searchRepeatedly(std::span(entries, length), k, out + row * k);
        continue;
      }
      if (candidates >= k) {
        const Entry* sorted = sortByRank(entries, entries + candidates, candidates);
        for (Index i = 0; i < k; ++i) out[row * k + i] = sorted[i].position;
        continue;
      }
      // The heap yields its smallest value first, so the row of results is written backwards.
      for (Index left = k - 1; left >= 0; --left) {
        out[row * k + left] = entries->position;
        siftDown(entries, left, 0, entries[left]);
      }
    }
  };
  parallelFor<Entry>(rows, 3.0 * length + 100.0 * k, std::max<Int>(2 * Int{capacity}, k), doRows);
}

}  // namespace argand::compute
