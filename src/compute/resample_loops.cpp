#include "compute/resample_loops.h"

#include <algorithm>
#include <array>

#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

template <class T>
ARGAND_INLINE Point<T> mirrored(Point<T> z) {
  return {simd::reversed(z.re), -simd::reversed(z.im)};
}

}  // namespace

template <class T>
T findPeaks(const T* samples, Index chunks, Index width, T* peaks) {
  for (Index chunk = 0; chunk < chunks; chunk += kLanes<T>) {
    std::array<simd::Vec<T>, kLanes<T>> largest{};
    for (const T *from = samples + chunk * width, *end = from + width; from != end;
         from += kLanes<T>) {
      simd::unrolled<kLanes<T>>([&](int i) {
        largest[i] = simd::max(largest[i], simd::abs(simd::load(from + i * width)));
      });
    }
    simd::transpose(largest.data());
    simd::unrolled<kLanes<T>>([&](int i) { largest[0] = simd::max(largest[0], largest[i]); });
    simd::store(peaks + chunk, largest[0]);
  }
  return *std::max_element(peaks, peaks + chunks);
}

template <class T>
void foldSpectrum(Index block, Planes<const T> wide, const T* gains, Planes<T> narrow) {
  for (Index low = 0; low <= block / 4; low += kLanes<T>) {
    const Index high = block / 2 + 1 - kLanes<T> - low;
    narrow.store(low, wide.load(low) * simd::load(gains + low) +
                          mirrored<T>(wide.load(high) * simd::load(gains + high)));
  }
}

template <class T>
void unfoldSpectrum(Index block, Planes<const T> narrow, const T* gains, Planes<T> wide) {
  for (Index low = 0; low < block / 4; low += kLanes<T>) {
    const Index high = block / 2 + 1 - kLanes<T> - low;
    wide.store(low, narrow.load(low) * simd::load(gains + low));
    wide.store(high, mirrored<T>(narrow.load(low)) * simd::load(gains + high));
  }
  wide.store(block / 4, narrow.load(block / 4) * simd::splat(gains[block / 4]), 1);
}

template float findPeaks(const float*, Index, Index, float*);
template void foldSpectrum(Index, Planes<const float>, const float*, Planes<float>);
template void unfoldSpectrum(Index, Planes<const float>, const float*, Planes<float>);
template double findPeaks(const double*, Index, Index, double*);
template void foldSpectrum(Index, Planes<const double>, const double*, Planes<double>);
template void unfoldSpectrum(Index, Planes<const double>, const double*, Planes<double>);

}  // namespace argand::compute
