#pragma once

#include <cstdint>

#include "simd/vec.h"

namespace argand::compute {

enum class Activation : std::uint8_t { Linear, Clamp, Elu, Sigmoid, Prelu };

/// What a fused kernel does to its float32 results while they are in registers or in cache: it adds
/// the bias, then the residual, and then applies the activation.
struct Epilogue {
  const float* bias = nullptr;      // one for each channel
  const float* residual = nullptr;  // laid out as the results are
  Activation activation = Activation::Linear;
  float low = 0, high = 0;        // of Clamp, which is also ReLU and ReLU6
  const float* slopes = nullptr;  // of Prelu, one for each channel

  /// For matrix products of any dtype: the results are added to what the output holds already.
  /// There is then no residual.
  bool accumulates = false;

  /// Engines apply this activation in registers, with `clamp`, and leave the others to `finish`.
  [[nodiscard]] bool clamps() const { return activation == Activation::Clamp; }

  /// Whether it does no more than accumulate.
  [[nodiscard]] bool isOnlySum() const {
    return bias == nullptr && residual == nullptr && activation == Activation::Linear;
  }

  /// What an engine's sums start from. Adding 0 turns -0 into 0, as adding it to a sum would.
  template <class T>
  ARGAND_INLINE static simd::Vec<T> startOf(const T* bias) {
    return simd::load(bias) + simd::Vec<T>{};
  }

  /// NaN stays NaN.
  ARGAND_INLINE static simd::Floats clamp(simd::Floats x, float low, float high) {
    return simd::min(simd::max(x, simd::splat(low)), simd::splat(high));
  }

  /// The epilogue of the results from element `offset` on, which is the start of a pixel.
  [[nodiscard]] Epilogue from(Index offset) const {
    Epilogue rest = *this;
    if (residual != nullptr) rest.residual += offset;
    return rest;
  }

  /// Applies an activation other than Clamp in place, to channels [first, first + count) of some
  /// pixels.
  void finish(float* out, Index pixels, Index pixelStride, Index first, Index count) const;

  /// Applies all of it in place to one pixel, for an engine that has applied none.
  void applyTo(float* out, Index channels) const;
};

}  // namespace argand::compute
