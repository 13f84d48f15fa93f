#include "compute/reduce.h"

#include <algorithm>
#include <array>

#include "compute/reduce_run.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

constexpr Index kLeafRows = 64;
constexpr Index kStripBytes = 4096;

template <class Combine, class T>
struct Reducer {
  static constexpr T kIdentity = identityOf<Combine, T>();
  static constexpr Index kStep = kLanes<T>;
  static constexpr Index kStrip = kStripBytes / sizeof(T);
  static constexpr Combine combine{};

  /// Reduces `rows` rows of `width` elements to one. `total` has room for a whole last vector.
  static void foldRows(const T* in, Index rows, Index stride, Index width, T* total) {
    if (rows > kLeafRows) {
      std::array<T, kStrip> second;
      const Index half = rows / 2;
      foldRows(in, half, stride, width, total);
      foldRows(in + half * stride, rows - half, stride, width, second.data());
      return accumulate<1>(second.data(), 0, width, total);
    }
    for (Index i = 0; i < width; i += kStep) simd::store(total + i, simd::splat(kIdentity));
    for (; rows >= 4; rows -= 4, in += 4 * stride) accumulate<4>(in, stride, width, total);
    for (; rows > 0; --rows, in += stride) accumulate<1>(in, stride, width, total);
  }

  /// Combines `Rows` rows into `total`.
  template <int Rows>
  static void accumulate(const T* in, Index stride, Index width, T* total) {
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
        out[item] = reduceRun<Combine>(in + item * view.length, view.length);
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

}  // namespace

void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out) {
  const ReduceItems items = dispatchReal(dtype, [&]<class T> { return reducerOf<T>(kind); });
  const Index strip = kStripBytes / planeElementBytes(dtype);
  const double cycles = 0.4 * view.length * std::min(view.inner, strip) + 20;
  parallelFor(view.outer * ceilDiv(view.inner, strip), cycles,
              [&](Index begin, Index end) { items(view, in, out, begin, end); });
}

}  // namespace argand::compute
