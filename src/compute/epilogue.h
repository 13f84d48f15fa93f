#pragma once

#include <cstdint>

#include "simd/vec.h"

namespace argand::compute {

enum class Activation : std::uint8_t { Linear, Relu, Relu6, Elu, Sigmoid, Prelu };

/// What a fused kernel does to its float32 results while they are in registers or in cache.
struct Epilogue {
  const float* bias = nullptr;  // one for each channel
  Activation activation = Activation::Linear;
  const float* slopes = nullptr;  // of Prelu, one for each channel

  /// Whether the activation is ReLU or ReLU6, which engines apply in registers with `clamp`.
  [[nodiscard]] bool clamps() const {
    return activation == Activation::Relu || activation == Activation::Relu6;
  }

  [[nodiscard]] simd::Floats ceiling() const {
    return simd::splat(activation == Activation::Relu6 ? 6
                                                       : std::numeric_limits<float>::infinity());
  }

  ARGAND_INLINE static simd::Floats clamp(simd::Floats x, simd::Floats ceiling) {
    return simd::min(simd::max(x, simd::Floats{}), ceiling);
  }

  /// Applies any other activation in place, to channels [first, first + count) of some pixels.
  void finish(float* out, Index pixels, Index pixelStride, Index first, Index count) const;
};

}  // namespace argand::compute
