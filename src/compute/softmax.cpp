#include "compute/softmax.h"

#include <algorithm>

#include "compute/reduce_run.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Weights are summed this many at a time, and those sums are added in double.
constexpr Index kSoftmaxRun = 256;

/// A weight is e^x times a constant, which cancels in the quotient. x is at most 0.
ARGAND_INLINE auto startWeight(simd::Floats x) {
  const simd::Int32s vanishes = x < simd::constant<simd::kLeastExponent + 1>;
  const auto [biasedExponent, r] = simd::startBoostedExp(x);
  return simd::detail::ReducedExp{biasedExponent & ~vanishes, vanishes ? simd::Floats{} : r};
}
ARGAND_INLINE simd::Floats finishWeight(simd::detail::ReducedExp x) { return simd::finishExp(x); }

ARGAND_INLINE simd::Doubles startWeight(simd::Doubles x) { return x; }
ARGAND_INLINE simd::Doubles finishWeight(simd::Doubles x) { return simd::exp(x); }

/// Writes the weights of whole vectors, and returns their sum.
template <class T>
[[gnu::noinline]] T writeWeights(const T* in, Index count, Vec<T> largest, T* __restrict out) {
  Vec<T> total{};
  // Starting each weight a step early halves the chain of operations that wait for each other.
  auto started = startWeight(simd::load(in) - largest);
  for (const T* end = in + count; in < end; in += kLanes<T>, out += kLanes<T>) {
    const Vec<T> weight = finishWeight(started);
    started = startWeight(simd::load(in + kLanes<T>) - largest);
    simd::store(out, weight);
    total += weight;
  }
  return simd::sumOfLanes(total);
}

template <class T>
[[gnu::noinline]] void softmaxRow(const T* in, Index length, T* out) {
  constexpr Index kStep = kLanes<T>;
  const Vec<T> largest = simd::splat(reduceRun<MaximumIgnoringNan>(in, length));
  const Index whole = length - length % kStep;
  const Vec<T> last = simd::firstLanes<Vec<T>>(length - whole)
                          ? finishWeight(startWeight(simd::load(in + whole) - largest))
                          : Vec<T>{};
  double total = simd::sumOfLanes(last);
  for (Index i = 0; i < whole; i += kSoftmaxRun)
    total += writeWeights(in + i, std::min(kSoftmaxRun, whole - i), largest, out + i);

  const Vec<T> scale = simd::splat(static_cast<T>(1 / total));
  const auto normalize = [&](T* at) { simd::store(at, simd::load(at) * scale); };
  T* const end = out + whole;
  for (; end - out >= 4 * kStep; out += 4 * kStep)
    simd::unrolled<4>([&](int i) { normalize(out + i * kStep); });
  for (; out < end; out += kStep) normalize(out);
  simd::storeUpTo(end, last * scale, length - whole);
}

}  // namespace

void softmaxRows(DType dtype, Index rows, Index length, const void* in, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    parallelFor(rows, 3.0 * length + 40, [&](Index begin, Index end) {
      for (Index row = begin; row < end; ++row) {
        softmaxRow(static_cast<const T*>(in) + row * length, length,
                   static_cast<T*>(out) + row * length);
      }
    });
  });
}

}  // namespace argand::compute
