#include "compute/magnitudes.h"

#include <algorithm>
#include <cmath>

#include "simd/vec.h"

namespace argand::compute {

using simd::kLanes, simd::Vec;

template <class T>
Magnitudes magnitudesOf(const T* values, Index count) {
  constexpr int kVectors = 4;
  constexpr Index kStep = kVectors * kLanes<T>;
  // Sums restart after this many values, so that float32 does not stall.
  constexpr Index kPart = 4096;
  double squares = 0, largest = 0;
  Index done = 0;
  while (done + kStep <= count) {
    std::array<Vec<T>, kVectors> sums{}, peaks{};
    for (const Index end = std::min(count - done, kPart) / kStep * kStep + done; done < end;
         done += kStep) {
      simd::unrolled<kVectors>([&](int v) {
        const Vec<T> value = simd::load(values + done + v * kLanes<T>);
        sums[v] = simd::madd(value, value, sums[v]);
        peaks[v] = simd::max(peaks[v], simd::abs(value));
      });
    }
    squares += simd::sumOfLanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
    const Vec<T> peak = simd::max(simd::max(peaks[0], peaks[1]), simd::max(peaks[2], peaks[3]));
    simd::unrolled<kLanes<T>>([&](int lane) { largest = std::max<double>(largest, peak[lane]); });
  }
  for (; done < count; ++done) {
    squares += values[done] * values[done];
    largest = std::max<double>(largest, std::abs(values[done]));
  }
  const bool isOutOfRange = std::isinf(squares) || squares / count < std::numeric_limits<T>::min();
  return {largest, isOutOfRange ? largest * std::sqrt(count) : std::sqrt(squares)};
}

double sumOfMagnitudes(const float* values, Index count) {
  constexpr Index kPart = 1024;
  double total = 0;
  for (Index first = 0; first < count; first += kPart) {
    Vec<float> sums{};
    for (Index i = first, end = std::min(first + kPart, count); i < end; i += kLanes<float>)
      sums += simd::abs(simd::loadUpTo(values + i, end - i));
    total += simd::sumOfLanes(sums);
  }
  return total;
}

bool hasNegative(const float* values, Index count) {
  constexpr int kVectors = 8;
  constexpr Index kStep = kVectors * kLanes<float>;
  Index done = 0;
  for (; done + kStep <= count; done += kStep) {
    simd::MaskOf<Vec<float>> isNegative{};
    simd::unrolled<kVectors>(
        [&](int v) { isNegative |= simd::load(values + done + v * kLanes<float>) < 0; });
    if (simd::any(isNegative)) return true;
  }
  return std::any_of(values + done, values + count, [](float value) { return value < 0; });
}

template <class T>
bool isWhole(const T* values, Index count) {
  for (Index i = 0; i < count; i += kLanes<T>) {
    const Vec<T> value = simd::loadUpTo(values + i, count - i);
    if (simd::any(value - simd::floor(value) != 0)) return false;
  }
  return true;
}

Index countNearSet(const std::uint8_t* bools, Index count) {
  constexpr Index kRun = kLanes<std::uint8_t>;
  Index near = 0;
  for (Index i = 0; i < count; i += kRun)
    near += simd::any(simd::loadUpTo(bools + i, count - i)) ? std::min(kRun, count - i) : 0;
  return near;
}

template Magnitudes magnitudesOf(const float*, Index);
template Magnitudes magnitudesOf(const double*, Index);
template bool isWhole(const float*, Index);
template bool isWhole(const double*, Index);

}  // namespace argand::compute
