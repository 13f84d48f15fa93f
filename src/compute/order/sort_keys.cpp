#include "compute/order/sort_keys.h"

#include <utility>

namespace argand::compute {
namespace {

/// Up to this many keys, comparing all pairs is faster than going through a table of digits.
template <class Key>
constexpr Index kMostCompared = 640 / sizeof(Key);

/// A key's place is the number of smaller ones. No branch depends on the keys.
template <class Key>
void sortByComparing(Entries<Key> from, Entries<Key> to, Index count) {
  constexpr int kVectors = 4, kLanes = simd::kLanes<Key>;
  std::array<Key, kMostCompared<Key>> smaller;
  std::array<std::uint8_t, kMostCompared<Key> + sizeof(simd::Bools)> equalsPlaced;
  for (Index first = 0; first < count; first += kVectors * kLanes) {
    std::array<simd::Vec<Key>, kVectors> keys, sums{};
    simd::unrolled<kVectors>([&](int v) { keys[v] = simd::load(from.keys + first + v * kLanes); });
    for (Index i = 0; i < count; ++i) {
      const auto other = simd::splat(from.keys[i]);
      simd::unrolled<kVectors>([&](int v) { sums[v] -= other < keys[v]; });
    }
    simd::unrolled<kVectors>([&](int v) { simd::store(&smaller[first + v * kLanes], sums[v]); });
    simd::store(&equalsPlaced[first], simd::Bools{});
  }
  for (Index i = 0; i < count; ++i) {
    const auto rank = static_cast<Index>(smaller[i]);
    const Index place = rank + equalsPlaced[rank]++;
    to.keys[place] = from.keys[i];
    if (to.positions != nullptr) to.positions[place] = from.positions[i];
  }
}

/// `places` has the next place in `to` for each digit.
template <class Key>
[[gnu::noinline]] void distribute(Entries<Key> from, Entries<Key> to, Index count,
                                  KeyRange<Key> range, int shift, DigitCounts& places) {
  for (Index i = 0; i < count; ++i) {
    const Key key = from.keys[i];
    const Index place = places[range.digitOf(key, shift)]++;
    to.keys[place] = key;
    if (to.positions != nullptr) to.positions[place] = from.positions[i];
  }
}

/// One pass of a radix sort. It moves nothing, and returns false, if all keys have the same digit.
template <class Key>
bool sortByDigit(Entries<Key> from, Entries<Key> to, Index count, KeyRange<Key> range, int shift) {
  const Pieces pieces(count);
  std::array<DigitCounts, Pieces::kMost> places;
  pieces.forEach([&](Index piece, Index first, Index length) {
    places[piece] = {};
    range.countDigits(from.keys + first, length, shift, places[piece]);
  });
  Index likeFirst = 0;
  for (int piece = 0; piece < pieces.count(); ++piece)
    likeFirst += places[piece][range.digitOf(from.keys[0], shift)];
  if (likeFirst == count) return false;

  std::int32_t total = 0;
  for (int digit = 0; digit < 1 << kDigitBits; ++digit) {
    int piece = 0;
    do {
      total += std::exchange(places[piece][digit], total);
    } while (++piece < pieces.count());
  }
  pieces.forEach([&](Index piece, Index first, Index length) {
    distribute(from + first, to, length, range, shift, places[piece]);
  });
  return true;
}

}  // namespace

template <class Key>
void sortKeys(Entries<Key> from, Entries<Key> to, Index count) {
  if (count <= kMostCompared<Key>) return sortByComparing(from, to, count);

  // The leading digits tell most keys apart, and the few that share them are sorted afterwards.
  const KeyRange<Key> range = rangeOf(from.keys, count);
  const int leadingDigits = count <= 2048 ? 3 : 4;
  const int unsortedBits = std::max(range.bits() - leadingDigits * kDigitBits, 0);
  Entries<Key> sorted = from, spare = to;
  for (int shift = unsortedBits; shift < range.bits(); shift += kDigitBits) {
    if (sortByDigit(sorted, spare, count, range, shift)) std::swap(sorted, spare);
  }
  if (sorted.keys != to.keys) sorted.copyTo(to, count);
  if (unsortedBits == 0) return;

  const auto leadOf = [&](Index i) { return range.distanceOf(to.keys[i]) >> unsortedBits; };
  for (Index first = 0, end = 1; first < count; first = end++) {
    bool isInOrder = true;
    for (; end < count && leadOf(end) == leadOf(first); ++end)
      isInOrder &= to.keys[end - 1] <= to.keys[end];
    if (isInOrder) continue;
    (to + first).copyTo(from, end - first);
    sortKeys(from, to + first, end - first);
  }
}

template void sortKeys(Entries<std::int32_t>, Entries<std::int32_t>, Index);
template void sortKeys(Entries<std::int64_t>, Entries<std::int64_t>, Index);

}  // namespace argand::compute
