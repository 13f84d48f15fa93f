#pragma once

#include <algorithm>
#include <limits>

#include "compute/functors/arithmetic.h"

/// The reduction of one contiguous run, for the engines that need it. `Combine` is a functor.
namespace argand::compute {

/// A maximum that ignores NaN, which costs less than one that keeps it.
struct MaximumIgnoringNan {
  template <class V>
  V operator()(V a, V b) const {
    return simd::max(a, b);
  }
};

/// The value that leaves any other unchanged under `Combine`.
template <class Combine, class T>
constexpr T identityOf() {
  using Limits = std::numeric_limits<T>;
  constexpr T kHighest = std::same_as<T, std::uint8_t>
                             ? 1
                             : (Limits::has_infinity ? Limits::infinity() : Limits::max());
  if (std::same_as<Combine, Multiply>) return 1;
  if (std::same_as<Combine, Minimum>) return kHighest;
  if (std::same_as<Combine, Maximum> || std::same_as<Combine, MaximumIgnoringNan>)
    return Limits::has_infinity ? -kHighest : Limits::min();
  return 0;
}

/// Reduces `count` values to one vector of partial results, pairwise.
template <class Combine, class T>
[[gnu::noinline]] simd::Vec<T> reduceToLanes(const T* in, Index count) {
  constexpr Index kLeafElements = 1024;
  constexpr Index kStep = simd::kLanes<T>;
  constexpr Combine combine{};
  if (count > kLeafElements) {
    const Index half = roundUp(count / 2, 4 * kStep);
    return combine(reduceToLanes<Combine>(in, half),
                   reduceToLanes<Combine>(in + half, count - half));
  }
  const simd::Vec<T> identity = simd::splat(identityOf<Combine, T>());
  auto partial = simd::repeated<4>(identity);
  for (; count >= 4 * kStep; count -= 4 * kStep, in += 4 * kStep) {
    simd::unrolled<4>([&](int k) { partial[k] = combine(partial[k], simd::load(in + k * kStep)); });
  }
  simd::Vec<T> total = combine(combine(partial[0], partial[1]), combine(partial[2], partial[3]));
  for (; count > 0; count -= kStep, in += kStep) {
    const auto isInside = simd::firstLanes<simd::Vec<T>>(std::min(count, kStep));
    total = combine(total, isInside ? simd::load(in) : identity);
  }
  return total;
}

/// Reduces `count` values to one.
template <class Combine, class T>
T reduceRun(const T* in, Index count) {
  const simd::Vec<T> lanes = reduceToLanes<Combine>(in, count);
  simd::Vec<T> total = lanes;
  simd::unrolled<simd::kLanes<T> - 1>(
      [&](int i) { total = Combine{}(total, simd::splat<T>(lanes[i + 1])); });
  return total[0];
}

}  // namespace argand::compute
