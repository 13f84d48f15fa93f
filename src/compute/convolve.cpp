#include "compute/convolve.h"

#include <algorithm>
#include <array>

#include "compute/magnitudes.h"
#include "core/parallel.h"
#include "core/shape.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Eight sums and one tap fit the registers.
constexpr int kVectors = 8;

template <class T>
constexpr Index kTile = kVectors * kLanes<T>;

// Sums restart after this many taps or rows, which keeps their rounding error down.
constexpr Index kTapsPerPartialSum = 512, kRowsPerPartialSum = 8;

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

/// The same for any number of taps. Halves are summed apart, so that long sums do not drift.
template <class T>
void addManyTaps(const T* samples, const T* taps, Index count, T* totals) {
  if (count <= kTapsPerPartialSum) return addTaps(samples, taps, count, totals);
  std::array<T, kTile<T>> part{};
  const Index half = count / 2;
  addManyTaps(samples, taps, half, part.data());
  addManyTaps(samples - half, taps + half, count - half, part.data());
  for (Index i = 0; i < kTile<T>; ++i) totals[i] += part[i];
}

/// Adds the outputs of one row, of which there are at most kTile.
template <class T>
void addRow(ConvolvedAxis axis, const T* signal, const T* kernel, T* totals) {
  // Convolution commutes, and the vectors run along the signal, so that should be the longer.
  if (axis.taps > axis.samples) {
    std::swap(axis.taps, axis.samples);
    std::swap(signal, kernel);
  }
  const auto [samples, taps, first, count] = axis;
  // The taps that lie on the signal at every output of a whole tile.
  const Index sharedEnd = std::min(taps, first + 1);
  const Index sharedBegin =
      std::min<Int>(std::max<Int>(Int{first} + kTile<T> - samples, 0), sharedEnd);
  if (sharedBegin < sharedEnd)
    addManyTaps(signal + (first - sharedBegin), kernel + sharedBegin, sharedEnd - sharedBegin,
                totals);
  const bool isInside = sharedEnd - sharedBegin == taps;
  for (Index i = 0; i < count && !isInside; ++i) {
    const Index at = first + i;
    const auto addEdge = [&](Index begin, Index end) {
      for (Index tap = begin; tap < end; ++tap) totals[i] += kernel[tap] * signal[at - tap];
    };
    const Index begin = std::max<Index>(at + 1 - samples, 0);
    addEdge(begin, sharedBegin);
    addEdge(std::max(begin, sharedEnd), std::min(taps, at + 1));
  }
}

/// A run of outputs along the last axis, at one place on each other axis.
template <class T>
struct Tile {
  std::array<ConvolvedAxis, kMaxRank> axes;
  int last;
  const T *signal, *kernel;

  /// Adds each pair of rows that meet here. The earlier axes have chosen the two slices.
  void add(int level, Index signalSlice, Index kernelSlice, T* totals) const {
    const ConvolvedAxis& axis = axes[level];
    const Index samplesAt = signalSlice * axis.samples, tapsAt = kernelSlice * axis.taps;
    if (level == last) return addRow(axis, signal + samplesAt, kernel + tapsAt, totals);
    addSlices(level, samplesAt + axis.first, tapsAt,
              std::max<Index>(axis.first + 1 - axis.samples, 0),
              std::min(axis.taps, axis.first + 1), totals);
  }

  /// The same for taps [begin, end) of an axis before the last. Many are summed in halves.
  void addSlices(int level, Index newest, Index tapsAt, Index begin, Index end, T* totals) const {
    if (end - begin <= (level + 1 == last ? kRowsPerPartialSum : 1)) {
      for (Index tap = begin; tap < end; ++tap) add(level + 1, newest - tap, tapsAt + tap, totals);
      return;
    }
    std::array<T, kTile<T>> part{};
    const Index middle = begin + (end - begin) / 2;
    addSlices(level, newest, tapsAt, begin, middle, part.data());
    addSlices(level, newest, tapsAt, middle, end, part.data());
    for (Index i = 0; i < kTile<T>; ++i) totals[i] += part[i];
  }
};

template <class T>
void convolveRows(std::span<const ConvolvedAxis> axes, const Rows& signals, const Rows& kernels,
                  const std::uint8_t* wanted, T* out) {
  const int last = std::ssize(axes) - 1;
  const Index width = axes[last].count, tiles = ceilDiv(width, kTile<T>);
  Index rows = std::max(signals.count, kernels.count);
  Index signalStride = signals.count > 1 ? 1 : 0, kernelStride = kernels.count > 1 ? 1 : 0;
  for (const ConvolvedAxis& axis : axes) {
    signalStride *= axis.samples;
    kernelStride *= axis.taps;
  }
  double cycles = 6.0 * std::min(axes[last].samples, axes[last].taps) + 40;
  for (const ConvolvedAxis& axis : axes.first(last)) {
    rows *= axis.count;
    cycles *= std::min(axis.samples, axis.taps);
  }
  parallelFor(rows * tiles, cycles, [&](Index begin, Index end) {
    Tile<T> tile;
    tile.last = last;
    std::ranges::copy(axes, tile.axes.begin());
    for (Index item = begin; item < end; ++item) {
      const Index row = item / tiles, done = item % tiles * kTile<T>;
      const Index count = std::min(kTile<T>, width - done);
      if (wanted != nullptr && countNearSet(wanted + row * width + done, count) == 0) continue;
      tile.axes[last].first = axes[last].first + done;
      tile.axes[last].count = count;
      Index rest = row;
      for (int level = last - 1; level >= 0; rest /= axes[level--].count)
        tile.axes[level].first = axes[level].first + rest % axes[level].count;
      tile.signal = static_cast<const T*>(signals.planes[0]) + rest * signalStride;
      tile.kernel = static_cast<const T*>(kernels.planes[0]) + rest * kernelStride;
      std::array<T, kTile<T>> totals{};
      tile.add(0, 0, 0, totals.data());
      for (Index i = 0; i < count; i += kLanes<T>)
        simd::storeUpTo(out + row * width + done + i, simd::load(&totals[i]), count - i);
    }
  });
}

}  // namespace

void convolveDirectly(std::span<const ConvolvedAxis> axes, const Rows& signals, const Rows& kernels,
                      const std::uint8_t* wanted, void* out) {
  dispatchFloat(signals.dtype, [&]<class T> {
    convolveRows(axes, signals, kernels, wanted, static_cast<T*>(out));
  });
}

}  // namespace argand::compute
