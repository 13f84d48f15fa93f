#include "compute/framing.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/parallel.h"

namespace argand::compute {
namespace {

/// As in NumPy, a signal shorter than its margin is mirrored again and again.
Index reflectedIndex(Int place, Index length) {
  const Int period = std::max<Int>(2 * (Int{length} - 1), 1);
  Int phase = std::abs(place);
  if (phase >= period) phase %= period;
  return std::min(phase, period - phase);
}

}  // namespace

template <class T>
const T* samplesAt(const T* row, Index length, Int first, Index count, PadMode padMode, T* room) {
  if (first >= 0 && first + count <= length) return row + first;
  const Index begin = std::clamp<Int>(-first, 0, count);
  const Index end = std::clamp<Int>(length - first, begin, count);
  if (begin < end) std::copy_n(row + (first + begin), end - begin, room + begin);
  for (const auto& [from, to] : {std::pair{Index{0}, begin}, {end, count}}) {
    if (padMode == PadMode::Constant) {
      std::fill(room + from, room + to, T{0});
    } else {
      for (Index i = from; i < to; ++i) room[i] = row[reflectedIndex(first + i, length)];
    }
  }
  return room;
}

template <class T>
const T* Framing::frameAt(const T* rows, Index frame, T* room) const {
  return samplesAt(rows + frame / frames * samples, samples,
                   Int{frame % frames} * frameStep - margin, frameLength, padMode, room);
}

template <class T>
void overlapAdd(const Framing& framing, const T* frames, T* samples) {
  const Index length = framing.frameLength;
  parallelFor(framing.signals, 0.5 * framing.frames * length, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      std::fill_n(samples + row * framing.samples, framing.samples, T{0});
      for (Index k = 0; k < framing.frames; ++k) {
        const T* __restrict frame = frames + (row * framing.frames + k) * length;
        T* __restrict totals = samples + row * framing.samples + k * framing.frameStep;
        for (Index i = 0; i < length; ++i) totals[i] += frame[i];
      }
    }
  });
}

double synthesisWindow(const float* window, Index length, Index step, float* result) {
  double least = std::numeric_limits<double>::infinity(), greatest = 0;
  for (Index phase = 0; phase < step; ++phase) {
    double weight = 0;
    for (Index i = phase; i < length; i += step) weight += double{window[i]} * window[i];
    for (Index i = phase; i < length; i += step)
      result[i] = weight != 0 ? static_cast<float>(window[i] / weight) : 0;
    least = std::min(weight, least);
    greatest = std::max(weight, greatest);
  }
  return least / greatest;
}

template <class T>
[[gnu::noinline]] void addProducts(const T* __restrict a, const T* __restrict b, Index count,
                                   T* __restrict totals) {
  for (Index i = 0; i < count; ++i) totals[i] += a[i] * b[i];
}

template const float* samplesAt(const float*, Index, Int, Index, PadMode, float*);
template const double* samplesAt(const double*, Index, Int, Index, PadMode, double*);
template const float* Framing::frameAt(const float*, Index, float*) const;
template const double* Framing::frameAt(const double*, Index, double*) const;
template void overlapAdd(const Framing&, const float*, float*);
template void overlapAdd(const Framing&, const double*, double*);
template void addProducts(const float*, const float*, Index, float*);
template void addProducts(const double*, const double*, Index, double*);

}  // namespace argand::compute
