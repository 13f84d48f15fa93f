#include "compute/order/sort.h"

#include <cmath>

#include "compute/order/sort_keys.h"
#include "core/scratch_layout.h"

namespace argand::compute {
namespace {

constexpr double kSortCycles = 16;

/// Keys put -0 before 0, but the two are equal, so the zeros are copied from the row in its order.
template <class Key>
void restoreZeros(const Key* row, Index length, Key* sorted) {
  Key* zero = sorted;
  while (*zero != kLeastKey<Key>) ++zero;
  for (Index i = 0; i < length; ++i) {
    if (row[i] == 0 || row[i] == kLeastKey<Key>) *zero++ = row[i];
  }
}

template <class Key>
bool hasNegativeZero(const Key* row, Index length) {
  simd::Vec<Key> found{};
  for (Index i = 0; i < length; i += simd::kLanes<Key>)
    found |= simd::loadUpTo(row + i, length - i) == kLeastKey<Key>;
  return simd::any(found);
}

/// Finds the first `k` entries of a row in the memory of about 2k. It lists the keys up to a limit,
/// and whenever the list is full, sorts it, keeps `k`, and lowers the limit to the last of those.
template <class Key>
class Shortlist {
 public:
  Shortlist(DType dtype, Direction direction, Index length, Index k, ScratchLayout& scratch)
      : coding_(dtype),
        inversion_(direction == Direction::Descending ? -1 : 0),
        length_(length),
        k_(k),
        capacity_(std::min<Int>(length, std::max<Int>(2 * Int{k}, kLeastCapacity))) {
    const Int room = Int{capacity_} + kLanes;
    listed_ = {scratch.take<Key>(room), scratch.take<std::int32_t>(room)};
    sorted_ = {scratch.take<Key>(room), k < length ? scratch.take<std::int32_t>(room) : nullptr};
  }

  void find(const Key* row, std::int32_t* out) {
    if (k_ == length_) sorted_.positions = out;
    // With no estimate, a large k would fill the list several times.
    const bool estimates = length_ > 8 * kSampleSize && k_ >= length_ / 64;
    if (!estimates || !findUpTo(row, estimateLimit(row))) findUpTo(row, kGreatestKey<Key>);
    if (k_ == length_) return;
    for (Index i = 0; i < k_; ++i) out[i] = sorted_.positions[i];
  }

 private:
  static constexpr int kLanes = simd::kLanes<Key>;
  static constexpr Index kLeastCapacity = 32, kSampleSize = 512;

  /// A key that is very likely a little beyond the k-th.
  [[gnu::cold]] Key estimateLimit(const Key* row) const {
    // This many of the sample are expected among the first k. The limit's rank in the sample is
    // four standard deviations more.
    const double expected = static_cast<double>(k_) / length_ * kSampleSize;
    const auto rank =
        static_cast<Index>(expected + 4 * std::sqrt(expected * (1 - expected / kSampleSize)) + 2);
    if (rank >= kSampleSize) return kGreatestKey<Key>;
    std::array<Key, 2 * kSampleSize> sample;
    copyLine<Key>({row, length_ / kSampleSize}, kSampleSize, {sample.data(), 1});
    coding_.encode(sample.data(), kSampleSize, sample.data());
    Key* const sorted = sample.data() + kSampleSize;
    sortKeys<Key>({sample.data()}, {sorted}, kSampleSize);
    const Key limit = sorted[inversion_ != 0 ? kSampleSize - 1 - rank : rank];
    return coding_.withEqualZeros(simd::splat(limit))[0] ^ inversion_;
  }

  /// Returns whether at least `k` keys are within the limit.
  [[gnu::noinline]] bool findUpTo(const Key* row, Key limit) const {
    const Shortlist self = *this;
    // Skipping vectors pays only where its branch can be predicted.
    const bool listsFew = k_ < length_ / 32;
    Index count = 0;
    for (Index next = 0;;) {
      for (; next < self.length_ && count < self.capacity_; next += kLanes) {
        const auto ascending =
            self.coding_.withEqualZeros(self.coding_.keysOf(simd::load(row + next)));
        const auto keys = ascending ^ self.inversion_;
        if (listsFew && !simd::any(keys <= limit)) continue;
        simd::unrolled<kLanes>([&](int lane) {
          self.listed_.keys[count] = keys[lane];
          self.listed_.positions[count] = static_cast<std::int32_t>(next + lane);
          count += static_cast<Index>((keys[lane] <= limit) & (next + lane < self.length_));
        });
      }
      if (count < k_) return false;
      sortKeys(listed_, sorted_, count);
      if (next >= length_ || sorted_.keys[k_ - 1] == kLeastKey<Key>) return true;
      // A later key that equals the k-th would come after it.
      limit = sorted_.keys[k_ - 1] - 1;
      sorted_.copyTo(listed_, count = k_);
    }
  }

  KeyCoding<Key> coding_;
  Key inversion_;
  Index length_, k_, capacity_;
  Entries<Key> listed_, sorted_;
};

}  // namespace

void sortRows(DType dtype, Index rows, Index length, const void* in, void* out) {
  dispatchKey(dtype, [&]<class Key> {
    parallelFor<Key>(rows, kSortCycles * length, length, [&](Index begin, Index end, Key* keys) {
      const KeyCoding<Key> coding(dtype);
      for (Index row = begin; row < end; ++row) {
        const Key* values = static_cast<const Key*>(in) + row * length;
        Key* sorted = static_cast<Key*>(out) + row * length;
        coding.encode(values, length, keys);
        sortKeys<Key>({keys}, {sorted}, length);
        if (!isFloat(dtype)) continue;
        coding.decode(sorted, length);
        if (hasNegativeZero(values, length)) restoreZeros(values, length, sorted);
      }
    });
  });
}

void leadingPositions(DType dtype, Direction direction, Index rows, Index length, Index k,
                      const void* in, std::int32_t* out) {
  dispatchKey(dtype, [&]<class Key> {
    const auto doRows = [&](Index begin, Index end, std::byte* scratch) {
      ScratchLayout layout(scratch);
      Shortlist<Key> shortlist(dtype, direction, length, k, layout);
      for (Index row = begin; row < end; ++row)
        shortlist.find(static_cast<const Key*>(in) + row * length, out + row * k);
    };
    ScratchLayout layout;
    const Shortlist<Key> measured(dtype, direction, length, k, layout);
    parallelFor<std::byte>(rows, length + 2 * kSortCycles * k + 100, layout.bytes(), doRows);
  });
}

}  // namespace argand::compute
