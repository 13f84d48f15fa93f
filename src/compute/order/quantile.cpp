#include "compute/order/quantile.h"

#include <atomic>
#include <cmath>
#include <span>

#include "compute/order/sort_keys.h"

namespace argand::compute {
namespace {

/// A line is read in chunks, until few enough of its keys are left for the scratch to hold them.
constexpr Index kChunk = 2048, kMostHeld = 1 << 16;

/// This many keys are sorted faster than their digits are counted.
constexpr Index kMostSorted = 48;

/// Moves the keys in `range` to the front, and returns their number. Lowers `beyond` to the least
/// key above the range. There must be room for a vector after the keys.
template <class Key>
[[gnu::noinline]] Index keepWithin(Key* keys, Index count, KeyRange<Key> range, Key& beyond) {
  constexpr int kLanes = simd::kLanes<Key>;
  simd::store(keys + count, simd::splat(keys[0]));
  auto least = simd::splat(beyond);
  Index kept = 0;
  for (Index i = 0; i < count; i += kLanes) {
    const auto some = simd::load(keys + i), above = some > range.high ? some : least;
    least = above < least ? above : least;
    const auto isWithin = (some >= range.low) & (some <= range.high);
    if (!simd::any(isWithin)) continue;
    simd::unrolled<kLanes>([&](int lane) {
      keys[kept] = some[lane];
      kept += static_cast<Index>(isWithin[lane] & (i + lane < count));
    });
  }
  simd::unrolled<kLanes>([&](int lane) { beyond = std::min<Key>(beyond, least[lane]); });
  return kept;
}

/// A radix selection: it counts the leading digit of the keys in a range, and narrows the range to
/// the digit that has the wanted rank.
template <class Key>
class Selection {
 public:
  Selection(DType dtype, Line<const Key> line, Index length, Index rank, Key* held)
      : coding_(dtype), line_(line), length_(length), held_(held), rank_(rank), count_(length) {}

  /// The numbers at the rank and after it, and the greatest of all, as their bits.
  std::array<Key, 3> find() {
    if (length_ <= kMostHeld) {
      load(0, length_, held_);
      range_ = rangeOf(held_, count_);
      greatest_ = range_.high;
    } else {
      while (count_ > kMostHeld && !isFound()) narrowInLine();
      beyond_ = tallyLine(isFound() ? nullptr : held_).beyond;
    }
    while (count_ > kMostSorted && !isFound()) {
      DigitCounts counts{};
      range_.countDigits(held_, count_, shift(), counts);
      const Index before = count_;
      narrow(counts);
      keepWithin(held_, before, range_, beyond_);
      range_ = rangeOf(held_, count_);
    }
    std::array<Key, 3> found{range_.low, range_.low, greatest_};
    if (!isFound()) {
      std::array<Key, kMostSorted> sorted;
      sortKeys<Key>({held_}, {sorted.data()}, count_);
      found = {sorted[rank_], sorted[std::min(rank_ + 1, count_ - 1)], greatest_};
    }
    if (rank_ + 1 == count_) found[1] = beyond_;
    coding_.decode(found.data(), found.size());
    return found;
  }

 private:
  /// What one piece of the line has in the range, and beyond it.
  struct Tally {
    DigitCounts counts{};
    KeyRange<Key> range{kGreatestKey<Key>, kLeastKey<Key>};
    Key beyond = kGreatestKey<Key>;
  };

  [[nodiscard]] bool isFound() const { return range_.low == range_.high; }
  [[nodiscard]] int shift() const { return std::max(range_.bits() - kDigitBits, 0); }

  void load(Index first, Index count, Key* keys) const {
    const Key* bits = line_.first + first * line_.stride;
    if (line_.stride != 1) copyLine<Key>({bits, line_.stride}, count, {keys, 1});
    coding_.encode(line_.stride != 1 ? keys : bits, count, keys);
  }

  [[gnu::noinline]] void narrow(const DigitCounts& counts) {
    using Distance = typename KeyRange<Key>::Distance;
    Distance digit = 0;
    for (; rank_ >= counts[digit]; ++digit) rank_ -= counts[digit];
    count_ = counts[digit];
    const Distance width = Distance{1} << shift();
    range_.low += static_cast<Key>(digit * width);
    range_.high =
        range_.low + static_cast<Key>(std::min(width - 1, range_.distanceOf(range_.high)));
  }

  /// Reads the whole line. Counts the digits of the keys in the range, or copies those to `copies`.
  [[gnu::noinline]] Tally tallyLine(Key* copies) const {
    const Pieces pieces(length_);
    std::array<Tally, Pieces::kMost> tallies;
    std::atomic<Index> copied = 0;
    pieces.forEach([&](Index piece, Index first, Index length) {
      Tally& tally = tallies[piece];
      std::array<Key, kChunk + simd::kLanes<Key>> keys;
      for (Index done = 0, count = 0; done < length; done += count) {
        load(first + done, count = std::min(kChunk, length - done), keys.data());
        const Index kept =
            count_ == length_ ? count : keepWithin(keys.data(), count, range_, tally.beyond);
        if (kept == 0) continue;
        tally.range = joined(tally.range, rangeOf(keys.data(), kept));
        if (copies != nullptr) std::copy_n(keys.data(), kept, copies + copied.fetch_add(kept));
        if (copies == nullptr) range_.countDigits(keys.data(), kept, shift(), tally.counts);
      }
    });
    Tally total;
    for (const Tally& tally : std::span(tallies).first(pieces.count())) {
      for (int digit = 0; digit < 1 << kDigitBits; ++digit)
        total.counts[digit] += tally.counts[digit];
      total.range = joined(total.range, tally.range);
      total.beyond = std::min(total.beyond, tally.beyond);
    }
    return total;
  }

  static KeyRange<Key> joined(KeyRange<Key> a, KeyRange<Key> b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }

  void narrowInLine() {
    const Tally tally = tallyLine(nullptr);
    greatest_ = std::max(greatest_, tally.range.high);
    narrow(tally.counts);
    range_ = {std::max(range_.low, tally.range.low), std::min(range_.high, tally.range.high)};
  }

  KeyCoding<Key> coding_;
  Line<const Key> line_;
  Index length_;
  Key* held_;

  /// The wanted key has this rank among the `count_` keys in `range_`.
  Index rank_, count_;
  KeyRange<Key> range_;
  Key beyond_ = kGreatestKey<Key>, greatest_ = kLeastKey<Key>;
};

double numberOf(DType, std::int64_t bits) { return std::bit_cast<double>(bits); }
double numberOf(DType dtype, std::int32_t bits) {
  return isFloat(dtype) ? double{std::bit_cast<float>(bits)} : bits;
}

/// Unlike `a + t * (b - a)`, this neither overflows nor makes NaN of an infinity.
double interpolate(double a, double b, double t) {
  return t == 0 || a == b ? a : std::clamp((1 - t) * a + t * b, a, b);
}

}  // namespace

void quantileOfLines(DType dtype, const AxisView& view, double q, const void* in, double* out) {
  const double place = q * static_cast<double>(view.length - 1);
  const auto rank = static_cast<Index>(place);
  dispatchKey(dtype, [&]<class Key> {
    const auto doLines = [&](Index begin, Index end, Key* held) {
      for (Index i = begin; i < end; ++i) {
        const Line<const Key> line = lineOf(static_cast<const Key*>(in), view, i);
        const auto [at, next, greatest] = Selection(dtype, line, view.length, rank, held).find();
        out[i] = std::isnan(numberOf(dtype, greatest))
                     ? NAN
                     : interpolate(numberOf(dtype, at), numberOf(dtype, next), place - rank);
      }
    };
    const Index room = std::min(view.length, kMostHeld) + simd::kLanes<Key>;
    parallelFor<Key>(view.outer * view.inner, 6.0 * view.length + 100, room, doLines);
  });
}

}  // namespace argand::compute
