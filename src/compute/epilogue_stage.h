#pragma once

#include "compute/epilogue.h"
#include "compute/functors/arithmetic.h"

namespace argand::compute {

/// Applies a stage, unless it is null, to sums in registers. They are pixels of `Vectors` vectors
/// each, from `channel` on. `residualOf(pixel)` points to a pixel's residual at that channel.
template <int Vectors, std::size_t Count, class ResidualOf>
ARGAND_INLINE void applyStage(const EpilogueStage* stage, Index channel,
                              const ResidualOf& residualOf, std::array<simd::Floats, Count>& sums) {
  using simd::load, simd::unrolled;
  static_assert(Vectors <= 4, "a wider pixel would read too far past its operands");
  if (stage == nullptr) return;
  const auto apply = [&](auto functor, const auto*... operands) __attribute__((always_inline)) {
    unrolled<Count>([&](int i) __attribute__((always_inline)) {
      sums[i] = functor(sums[i], load(operands + channel + i % Vectors * 4)...);
    });
  };
  if (stage->bias != nullptr) apply(Add{}, stage->bias);
  if (stage->mean != nullptr) {
    apply(Normalize{}, stage->mean, stage->scale, stage->shift);
  } else if (stage->scale != nullptr) {
    apply(Multiply{}, stage->scale);
    if (stage->shift != nullptr) apply(Add{}, stage->shift);
  }
  if (stage->addsResidual)
    unrolled<Count>([&](int i) { sums[i] += load(residualOf(i / Vectors) + i % Vectors * 4); });
  if (stage->low)
    unrolled<Count>([&](int i) { sums[i] = simd::max(sums[i], simd::splat(*stage->low)); });
  if (stage->high)
    unrolled<Count>([&](int i) { sums[i] = simd::min(sums[i], simd::splat(*stage->high)); });
}

}  // namespace argand::compute
