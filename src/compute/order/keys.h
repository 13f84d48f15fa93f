#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "core/dtype.h"
#include "core/parallel.h"
#include "core/shape.h"
#include "simd/vec.h"

/// The engines of this folder order keys: integers as wide as the numbers that they stand for,
/// which compare as those do. The key of -0 is just below that of 0, and NaN has the greatest.
namespace argand::compute {

template <class Key>
inline constexpr Key kLeastKey = std::numeric_limits<Key>::min();
template <class Key>
inline constexpr Key kGreatestKey = std::numeric_limits<Key>::max();

/// Calls `body.operator()<Key>()` with the keys' type for int32, float32 or float64.
template <class Body>
void dispatchKey(DType dtype, const Body& body) {
  if (dtype == DType::Float64) return body.template operator()<std::int64_t>();
  body.template operator()<std::int32_t>();
}

/// Converts between the bits of numbers and their keys.
template <class Key>
class KeyCoding {
 public:
  using Keys = simd::Vec<Key>;

  explicit KeyCoding(DType dtype)
      : isFloat_(Keys{} - Key{isFloat(dtype)}),
        infinity_(Keys{} + (isFloat(dtype) ? infinityBits() : kGreatestKey<Key>)) {}

  [[nodiscard]] ARGAND_INLINE Keys keysOf(Keys bits) const {
    return (bits & greatest_) > infinity_ ? greatest_ : flipped(bits);
  }

  /// Gives -0 the key of 0, so that a stable sort keeps the two in their order.
  [[nodiscard]] ARGAND_INLINE Keys withEqualZeros(Keys keys) const {
    return keys - ((keys < 0) & isFloat_);
  }

  /// `bits` may be `keys` itself.
  [[gnu::noinline]] void encode(const Key* bits, Index count, Key* keys) const {
    const KeyCoding coding = *this;
    for (Index i = 0; i < count; i += simd::kLanes<Key>)
      simd::storeUpTo(keys + i, coding.keysOf(simd::load(bits + i)), count - i);
  }

  /// Turns keys back into numbers, in place.
  [[gnu::noinline]] void decode(Key* keys, Index count) const {
    const KeyCoding coding = *this;
    for (Index i = 0; i < count; i += simd::kLanes<Key>)
      simd::storeUpTo(keys + i, coding.flipped(simd::loadUpTo(keys + i, count - i)), count - i);
  }

 private:
  /// A float is a sign and a magnitude, so the bits of negative ones count the wrong way.
  [[nodiscard]] ARGAND_INLINE Keys flipped(Keys bits) const {
    return bits ^ ((bits < 0) & isFloat_ & greatest_);
  }

  static constexpr Key infinityBits() {
    using Float = std::conditional_t<sizeof(Key) == sizeof(float), float, double>;
    return std::bit_cast<Key>(std::numeric_limits<Float>::infinity());
  }

  Keys isFloat_, infinity_;
  Keys greatest_ = Keys{} + kGreatestKey<Key>;
};

/// The numbers along one axis of a tensor, as their bits.
template <class Key>
struct Line {
  Key* first;
  Index stride;
};

template <class Key>
Line<Key> lineOf(Key* tensor, const AxisView& view, Index line) {
  return {tensor + line / view.inner * view.length * view.inner + line % view.inner, view.inner};
}

template <class Key>
[[gnu::noinline]] void copyLine(Line<const Key> from, Index count, Line<Key> to) {
  for (Index i = 0; i < count; ++i) to.first[i * to.stride] = from.first[i * from.stride];
}

inline constexpr int kDigitBits = 8;

/// How many keys have each digit.
using DigitCounts = std::array<std::int32_t, 1 << kDigitBits>;

/// The keys from `low` to `high`, both included. Digits are those of a key's distance from `low`,
/// so a narrow range has few of them.
template <class Key>
struct KeyRange {
  using Distance = std::make_unsigned_t<Key>;

  Key low = kLeastKey<Key>, high = kGreatestKey<Key>;

  [[nodiscard]] int bits() const { return std::bit_width(distanceOf(high)); }
  [[nodiscard]] Distance distanceOf(Key key) const { return static_cast<Distance>(key - low); }
  [[nodiscard]] std::uint8_t digitOf(Key key, int shift) const {
    return static_cast<std::uint8_t>(distanceOf(key) >> shift);
  }

  [[gnu::noinline]] void countDigits(const Key* keys, Index count, int shift,
                                     DigitCounts& counts) const {
    const KeyRange range = *this;
    for (Index i = 0; i < count; ++i) ++counts[range.digitOf(keys[i], shift)];
  }
};

/// The narrowest range that holds the keys, of which there is at least one.
template <class Key>
[[gnu::noinline]] KeyRange<Key> rangeOf(const Key* keys, Index count) {
  constexpr int kLanes = simd::kLanes<Key>;
  simd::Vec<Key> low = simd::splat(keys[0]), high = low;
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto some = simd::load(keys + i);
    low = some < low ? some : low;
    high = some > high ? some : high;
  }
  KeyRange<Key> range{keys[0], keys[0]};
  for (int lane = 0; lane < kLanes; ++lane) {
    const Key rest = keys[std::min(i + lane, count - 1)];
    range = {std::min({range.low, Key{low[lane]}, rest}),
             std::max({range.high, Key{high[lane]}, rest})};
  }
  return range;
}

/// Divides a long run of keys among the threads. Each piece counts its own digits.
class Pieces {
 public:
  static constexpr int kMost = 16;

  explicit Pieces(Index length)
      : length_(length), count_(std::min(threadsFor(kCyclesEach * length), kMost)) {}

  [[nodiscard]] int count() const { return count_; }

  /// Calls `body(piece, first, length)`.
  template <class Body>
  void forEach(const Body& body) const {
    parallelFor(count_, kCyclesEach * length_ / count_, [&](Index begin, Index end) {
      for (Index piece = begin; piece < end; ++piece)
        body(piece, startOf(piece), startOf(piece + 1) - startOf(piece));
    });
  }

 private:
  static constexpr double kCyclesEach = 2;

  [[nodiscard]] Index startOf(Int piece) const { return length_ * piece / count_; }

  Index length_;
  int count_;
};

}  // namespace argand::compute
