#include "compute/interleave.h"

#include "simd/shuffle.h"

namespace argand::compute {

using simd::kLanes;

template <class T>
void splitPairs(const T* pairs, Index count, T* first, T* second) {
  for (Index i = 0; i < count; i += kLanes<T>) {
    auto a = simd::load(pairs + 2 * i);
    auto b = simd::load(pairs + 2 * i + kLanes<T>);
    simd::deinterleave(a, b);
    simd::storeUpTo(first + i, a, count - i);
    simd::storeUpTo(second + i, b, count - i);
  }
}

template <class T>
void joinPairs(const T* first, const T* second, Index count, T* pairs) {
  for (Index i = 0; i < count; i += kLanes<T>) {
    auto a = simd::load(first + i);
    auto b = simd::load(second + i);
    simd::interleave(a, b);
    simd::storeUpTo(pairs + 2 * i, a, 2 * (count - i));
    simd::storeUpTo(pairs + 2 * i + kLanes<T>, b, 2 * (count - i) - kLanes<T>);
  }
}

template void splitPairs(const float*, Index, float*, float*);
template void splitPairs(const double*, Index, double*, double*);
template void joinPairs(const float*, const float*, Index, float*);
template void joinPairs(const double*, const double*, Index, double*);

}  // namespace argand::compute
