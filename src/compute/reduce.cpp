#include "compute/reduce.h"

#include <algorithm>
#include <array>

#include "compute/functors/arithmetic.h"
#include "core/block.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

constexpr Index kLeafElements = 1024;
constexpr Index kSoftmaxRun = 256;
constexpr Index kLeafRows = 64;
constexpr Index kStripBytes = 4096;

/// A maximum that passes over NaN, which is cheaper. In a softmax, NaN spreads through the sum.
struct Larger {
  template <class V>
  V operator()(V a, V b) const {
    return simd::max(a, b);
  }
};

template <class Combine, class T>
constexpr T identityOf() {
  using Limits = std::numeric_limits<T>;
  constexpr T kHighest = std::same_as<T, std::uint8_t>
                             ? 1
                             : (Limits::has_infinity ? Limits::infinity() : Limits::max());
  if (std::same_as<Combine, Multiply>) return 1;
  if (std::same_as<Combine, Minimum>) return kHighest;
  if (std::same_as<Combine, Maximum> || std::same_as<Combine, Larger>)
    return Limits::has_infinity ? -kHighest : Limits::min();
  return 0;
}

template <class Combine, class T>
struct Reducer {
  static constexpr T kIdentity = identityOf<Combine, T>();
  static constexpr Index kStep = kLanes<T>;
  static constexpr Index kStrip = kStripBytes / sizeof(T);
  static constexpr Combine combine{};

  /// Reduces a run to one vector.
  static Vec<T> foldRun(const T* in, Index count) {
    if (count > kLeafElements) {
      const Index half = roundUp(count / 2, 4 * kStep);
      return combine(foldRun(in, half), foldRun(in + half, count - half));
    }
    auto partial = simd::repeated<4>(simd::splat(kIdentity));
    for (; count >= 4 * kStep; count -= 4 * kStep, in += 4 * kStep) {
      simd::unrolled<4>(
          [&](int k) { partial[k] = combine(partial[k], simd::load(in + k * kStep)); });
    }
    Vec<T> total = combine(combine(partial[0], partial[1]), combine(partial[2], partial[3]));
    for (; count > 0; count -= kStep, in += kStep) {
      const auto isInside = simd::firstLanes<Vec<T>>(std::min(count, kStep));
      total = combine(total, isInside ? simd::load(in) : simd::splat(kIdentity));
    }
    return total;
  }

  static T reduceRun(const T* in, Index count) {
    const Vec<T> lanes = foldRun(in, count);
    Vec<T> total = lanes;
    simd::unrolled<kStep - 1>([&](int i) { total = combine(total, simd::splat<T>(lanes[i + 1])); });
    return total[0];
  }

  /// Reduces `rows` rows to one, of `width` elements and room for a whole last vector.
  static void foldRows(const T* in, Index rows, Index stride, Index width, T* total) {
    if (rows > kLeafRows) {
      std::array<T, kStrip> second;
      const Index half = rows / 2;
      foldRows(in, half, stride, width, total);
      foldRows(in + half * stride, rows - half, stride, width, second.data());
      return include<1>(second.data(), 0, width, total);
    }
    for (Index i = 0; i < width; i += kStep) simd::store(total + i, simd::splat(kIdentity));
    for (; rows >= 4; rows -= 4, in += 4 * stride) include<4>(in, stride, width, total);
    for (; rows > 0; --rows, in += stride) include<1>(in, stride, width, total);
  }

  template <int Rows>
  static void include(const T* in, Index stride, Index width, T* total) {
    for (Index i = 0; i < width; i += kStep) {
      Vec<T> value = simd::load(in + i);
      simd::unrolled<Rows - 1>(
          [&](int k) { value = combine(value, simd::load(in + i + (k + 1) * stride)); });
      simd::store(total + i, combine(simd::load(total + i), value));
    }
  }

  /// Item i is one strip of columns of one outer slice.
  static void reduceItems(const AxisView& view, const void* from, void* to, Index begin,
                          Index end) {
    const T* in = static_cast<const T*>(from);
    T* out = static_cast<T*>(to);
    const Index strips = ceilDiv(view.inner, kStrip);
    for (Index item = begin; item < end; ++item) {
      if (view.inner == 1) {
        out[item] = reduceRun(in + item * view.length, view.length);
        continue;
      }
      const Index slice = item / strips;
      const Index column = item % strips * kStrip;
      const Index width = std::min(kStrip, view.inner - column);
      std::array<T, kStrip> total;
      foldRows(in + slice * view.length * view.inner + column, view.length, view.inner, width,
               total.data());
      for (Index i = 0; i < width; i += kStep) {
        simd::storeUpTo(out + slice * view.inner + column + i, simd::load(&total[i]), width - i);
      }
    }
  }
};

using ReduceItems = void (*)(const AxisView&, const void*, void*, Index, Index);

template <class T>
ReduceItems reducerOf(Reduction kind) {
  if (kind == Reduction::Max) return Reducer<Maximum, T>::reduceItems;
  if (kind == Reduction::Min) return Reducer<Minimum, T>::reduceItems;
  if constexpr (std::same_as<T, std::uint8_t>) {
    refuse(DType::Bool);
  } else {
    return kind == Reduction::Sum ? Reducer<Add, T>::reduceItems
                                  : Reducer<Multiply, T>::reduceItems;
  }
}

/// Something proportional to e^x, for x <= 0.
ARGAND_INLINE simd::Floats softmaxWeight(simd::Floats x) {
  return x < simd::constant<simd::kLeastExponent + 1> ? simd::Floats{} : simd::boostedExp(x);
}
ARGAND_INLINE simd::Doubles softmaxWeight(simd::Doubles x) { return simd::exp(x); }

/// Writes the weights of whole vectors, and returns their sum.
template <class T>
[[gnu::noinline]] T weigh(const T* in, Index count, Vec<T> largest, T* __restrict out) {
  Vec<T> total{};
  for (const T* end = in + count; in < end; in += kLanes<T>, out += kLanes<T>) {
    const Vec<T> weight = softmaxWeight(simd::load(in) - largest);
    simd::store(out, weight);
    total += weight;
  }
  return simd::sumOfLanes(total);
}

template <class T>
[[gnu::noinline]] void softmaxRow(const T* in, Index length, T* out) {
  constexpr Index kStep = kLanes<T>;
  const Vec<T> largest = simd::splat(Reducer<Larger, T>::reduceRun(in, length));
  const Index whole = length - length % kStep;
  const Vec<T> last = simd::firstLanes<Vec<T>>(length - whole)
                          ? softmaxWeight(simd::load(in + whole) - largest)
                          : Vec<T>{};
  double total = simd::sumOfLanes(last);
  for (Index i = 0; i < whole; i += kSoftmaxRun)
    total += weigh(in + i, std::min(kSoftmaxRun, whole - i), largest, out + i);

  const Vec<T> scale = simd::splat(static_cast<T>(1 / total));
  const auto normalize = [&](T* at) { simd::store(at, simd::load(at) * scale); };
  T* const end = out + whole;
  for (; end - out >= 4 * kStep; out += 4 * kStep)
    simd::unrolled<4>([&](int i) { normalize(out + i * kStep); });
  for (; out < end; out += kStep) normalize(out);
  simd::storeUpTo(end, last * scale, length - whole);
}

}  // namespace

void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out) {
  const ReduceItems items = dispatchReal(dtype, [&]<class T> { return reducerOf<T>(kind); });
  const Index strip = kStripBytes / planeElementBytes(dtype);
  const double cycles = 0.4 * view.length * std::min(view.inner, strip) + 20;
  parallelFor(view.outer * ceilDiv(view.inner, strip), cycles,
              [&](Index begin, Index end) { items(view, in, out, begin, end); });
}

void addRows(DType dtype, Index rowLength, std::span<const std::int32_t> places, void* to,
             const void* from) {
  dispatchNumber(dtype, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      for (Index i = 0; i < rowLength && place >= 0; i += kLanes<T>) {
        T* out = static_cast<T*>(to) + place * rowLength + i;
        simd::storeUpTo(out, simd::load(out) + simd::load(in + i), rowLength - i);
      }
      in += rowLength;
    }
  });
}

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
