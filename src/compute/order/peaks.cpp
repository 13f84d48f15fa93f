#include "compute/order/peaks.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/order/sort.h"
#include "core/block.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using Positions = std::vector<std::int32_t>;

constexpr int kMarksInWord = 32;

/// Sets bit i of a word if sample i + 1 is above the one before it, and not below the one after.
template <class T>
[[gnu::noinline]] std::uint32_t markCrests(const T* x, Index count) {
  using Mask = simd::MaskOf<simd::Vec<T>>;
  Mask marks{}, bits{};
  simd::unrolled<simd::kLanes<T>>([&](int lane) { bits[lane] = 1 << lane; });
  for (Index i = 0; i < count; i += simd::kLanes<T>) {
    const auto middle = simd::load(x + i + 1);
    marks |= (middle > simd::load(x + i)) & (middle >= simd::load(x + i + 2)) & (bits << i);
  }
  std::uint32_t word = 0;
  simd::unrolled<simd::kLanes<T>>([&](int lane) { word |= marks[lane]; });
  return word & ~0U >> (kMarksInWord - count);
}

class Signal {
 public:
  Signal(DType dtype, Index length, const void* in) : dtype_(dtype), length_(length), in_(in) {}

  [[nodiscard]] Index length() const { return length_; }

  double operator[](Index i) const {
    if (dtype_ == DType::Float32) return static_cast<const float*>(in_)[i];
    if (dtype_ == DType::Float64) return static_cast<const double*>(in_)[i];
    return static_cast<const std::int32_t*>(in_)[i];
  }

  /// The peak of a flat top is its middle sample, or the first of the two there.
  [[nodiscard]] Positions maximaFrom(double height) const {
    const Index inner = std::max<Index>(length_ - 2, 0);
    std::vector<std::uint32_t> words(ceilDiv(inner, kMarksInWord));
    parallelFor(std::ssize(words), kMarksInWord, [&](Index begin, Index end) {
      for (Index w = begin; w < end; ++w) {
        const Index first = w * kMarksInWord, count = std::min<Index>(kMarksInWord, inner - first);
        dispatchNumber(dtype_, [&]<class T> {
          words[w] = markCrests(static_cast<const T*>(in_) + first, count);
        });
      }
    });
    const Signal x = *this;
    Index crests = 0;
    for (const std::uint32_t word : words) crests += std::popcount(word);
    Positions peaks;
    peaks.reserve(crests);
    for (Index w = 0; w < std::ssize(words); ++w) {
      for (std::uint32_t word = words[w]; word != 0; word &= word - 1) {
        const Index first = w * kMarksInWord + std::countr_zero(word) + 1;
        const double top = x[first];
        if (top < height) continue;
        Index end = first + 1;
        while (end < length_ - 1 && x[end] == top) ++end;
        if (x[end] < top) peaks.push_back(static_cast<std::int32_t>(first + (end - 1 - first) / 2));
      }
    }
    return peaks;
  }

 private:
  DType dtype_;
  Index length_;
  const void* in_;
};

/// A peak after `from` that is the highest within `distance` on both sides, or else the last peak.
Index nextDominant(const Signal& x, const Positions& peaks, double distance, Index from) {
  for (Index start = from, best = from, i = from + 1; i < std::ssize(peaks); ++i) {
    if (peaks[i] - peaks[best] < distance) {
      best = x[peaks[i]] >= x[peaks[best]] ? i : best;
    } else {
      if (peaks[best] - peaks[start] >= distance) return best;
      start = best = i;
    }
  }
  return std::ssize(peaks) - 1;
}

/// From the highest down, and of equal ones from the last, each peak drops those too near it. A
/// dominant peak always stays, so the runs between such peaks are sorted one at a time.
void dropCrowded(const Signal& x, const Positions& peaks, double distance,
                 std::vector<std::uint8_t>& isDropped) {
  constexpr Index kShortestRun = 4096;
  for (Index first = 0, last = 0; last < std::ssize(peaks) - 1; first = last) {
    last = nextDominant(x, peaks, distance, first + kShortestRun);
    const Index count = last - first + 1;
    const Array<double> heights(count);
    const Array<std::int32_t> order(count);
    for (Index i = 0; i < count; ++i) heights[i] = x[peaks[first + i]];
    leadingPositions(DType::Float64, Direction::Ascending, 1, count, count, heights.data(),
                     order.data());
    for (Index rank = count - 1; rank >= 0; --rank) {
      const Index peak = first + order[rank];
      if (isDropped[peak] != 0) continue;
      const std::int32_t at = peaks[peak];
      for (Index i = peak - 1; i >= first && at - peaks[i] < distance; --i) isDropped[i] = 1;
      for (Index i = peak + 1; i <= last && peaks[i] - at < distance; ++i) isDropped[i] = 1;
    }
  }
}

/// A peak's base is the lowest sample before the signal gets higher than the peak, is NaN, or ends.
/// This drops the peaks that rise too little above their base on one side: the left if `step` is 1.
void dropShallow(const Signal& x, const Positions& peaks, double prominence, Index step,
                 std::vector<std::uint8_t>& isDropped) {
  // The peaks that no later one has yet reached the height of. A search takes over their bases, so
  // it reads only the samples since the peak before.
  struct Summit {
    double height, base;
  };
  std::vector<Summit> summits;
  const Index count = std::ssize(peaks);
  Index before = step > 0 ? -1 : x.length();
  for (Index i = step > 0 ? 0 : count - 1; i >= 0 && i < count; before = peaks[i], i += step) {
    const double height = x[peaks[i]];
    double base = height;
    Index at = peaks[i];
    for (; at != before && !std::isnan(x[at]); at -= step) base = std::min(base, x[at]);
    if (at != before) summits.clear();
    for (; !summits.empty() && summits.back().height <= height; summits.pop_back())
      base = std::min(base, summits.back().base);
    summits.push_back({height, base});
    isDropped[i] |= static_cast<std::uint8_t>(!(height - base >= prominence));
  }
}

}  // namespace

Positions findPeaks(DType dtype, Index length, const void* in, const PeakConditions& least) {
  const Signal x(dtype, length, in);
  Positions peaks = x.maximaFrom(least.height.value_or(-HUGE_VAL));
  const Index count = std::ssize(peaks);
  if (count == 0 || !(least.distance || least.prominence)) return peaks;

  std::vector<std::uint8_t> isDropped(count);
  if (least.distance) dropCrowded(x, peaks, *least.distance, isDropped);
  if (least.prominence) {
    for (const Index step : {1, -1}) dropShallow(x, peaks, *least.prominence, step, isDropped);
  }
  Index kept = 0;
  for (Index i = 0; i < count; ++i) {
    peaks[kept] = peaks[i];
    kept += 1 - isDropped[i];
  }
  peaks.erase(peaks.begin() + kept, peaks.end());
  return peaks;
}

}  // namespace argand::compute
