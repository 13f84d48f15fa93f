#include "compute/convolve.h"

#include <algorithm>
#include <array>

#include "core/parallel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Eight sums and one tap fit the registers.
constexpr int kVectors = 8;

template <class T>
constexpr Index kTile = kVectors * kLanes<T>;

// Sums restart after this many taps, which keeps their rounding error down.
constexpr Index kTapsPerPartialSum = 512;

/// Adds `count` taps to the kTile outputs in `totals`. The first tap multiplies the samples from
/// `samples` on, and each later one starts a sample earlier.
template <class T>
[[gnu::noinline]] void addTaps(const T* samples, const T* taps, Index count, T* totals) {
  std::array<Vec<T>, kVectors> sums{};
  for (const T* end = taps + count; taps != end; ++taps, --samples) {
    const Vec<T> tap = simd::splat(*taps);
    simd::unrolled<kVectors>([&](int v) {
      sums[v] = simd::madd(tap, simd::load(samples + v * kLanes<T>), sums[v]);
      if (v == kVectors / 2 - 1) simd::scheduleHere(taps, 0, sums[0], sums[1], sums[2], sums[3]);
    });
  }
  simd::unrolled<kVectors>([&](int v) {
    simd::store(totals + v * kLanes<T>, simd::load(totals + v * kLanes<T>) + sums[v]);
  });
}

/// Writes outputs [first, first + count) of one row, for a count of at most kTile.
template <class T>
void convolveTile(const ConvolveSize& size, const T* signal, const T* kernel, Index first,
                  Index count, T* out) {
  std::array<T, kTile<T>> totals{};
  // The taps that lie on the signal at every output of a whole tile.
  const Index sharedEnd = std::min(size.taps, first + 1);
  const Index sharedBegin =
      std::min<Int>(std::max<Int>(Int{first} + kTile<T> - size.samples, 0), sharedEnd);
  for (Index tap = sharedBegin; tap < sharedEnd; tap += kTapsPerPartialSum) {
    addTaps(signal + (first - tap), kernel + tap, std::min(kTapsPerPartialSum, sharedEnd - tap),
            totals.data());
  }
  const bool isInside = sharedEnd - sharedBegin == size.taps;
  for (Index i = 0; i < count && !isInside; ++i) {
    const Index at = first + i;
    const auto addEdge = [&](Index begin, Index end) {
      for (Index tap = begin; tap < end; ++tap) totals[i] += kernel[tap] * signal[at - tap];
    };
    const Index begin = std::max<Index>(at + 1 - size.samples, 0);
    addEdge(begin, sharedBegin);
    addEdge(std::max(begin, sharedEnd), std::min(size.taps, at + 1));
  }
  for (Index i = 0; i < count; i += kLanes<T>)
    simd::storeUpTo(out + i, simd::load(&totals[i]), count - i);
}

}  // namespace

template <class T>
void convolveRows(ConvolveSize size, Batched<T> signals, Batched<T> kernels, T* out) {
  // Convolution commutes, and the vectors run along the signal, so that should be the longer.
  if (size.taps > size.samples) {
    std::swap(size.taps, size.samples);
    std::swap(signals, kernels);
  }
  const Index tiles = ceilDiv(size.count, kTile<T>);
  parallelFor(size.rows * tiles, 6.0 * size.taps + 40, [&](Index begin, Index end) {
    for (Index item = begin; item < end; ++item) {
      const Index row = item / tiles, done = item % tiles * kTile<T>;
      convolveTile(size, signals.data + row * signals.stride, kernels.data + row * kernels.stride,
                   size.first + done, std::min(kTile<T>, size.count - done),
                   out + row * size.count + done);
    }
  });
}

template <class T>
bool isWhole(const T* values, Index count) {
  return std::all_of(values, values + count,
                     [](T value) { return value - std::floor(value) == 0; });
}

template void convolveRows(ConvolveSize, Batched<float>, Batched<float>, float*);
template void convolveRows(ConvolveSize, Batched<double>, Batched<double>, double*);
template bool isWhole(const float*, Index);
template bool isWhole(const double*, Index);

}  // namespace argand::compute
