#include "compute/epilogue.h"

#include "compute/functors/activation.h"

namespace argand::compute {

void Epilogue::finish(float* out, Index pixels, Index pixelStride, Index first, Index count) const {
  const auto apply = [&](const auto& activate) {
    for (Index pixel = 0; pixel < pixels; ++pixel, out += pixelStride) {
      for (Index channel = first, left = count; left > 0; channel += 4, left -= 4) {
        simd::storeUpTo(out + channel, activate(simd::loadUpTo(out + channel, left), channel),
                        left);
      }
    }
  };
  using simd::Floats;
  if (activation == Activation::Elu) apply([](Floats x, Index) { return Elu{}(x); });
  if (activation == Activation::Sigmoid) apply([](Floats x, Index) { return Sigmoid{}(x); });
  if (activation == Activation::Prelu) {
    apply([&](Floats x, Index channel) { return Prelu{}(x, simd::load(slopes + channel)); });
  }
}

void Epilogue::applyTo(float* out, Index channels) const {
  if (bias == nullptr && residual == nullptr && activation == Activation::Linear) return;
  for (Index c = 0; c < channels; c += 4) {
    simd::Floats value = simd::load(out + c);
    if (bias != nullptr) value += simd::load(bias + c);
    if (residual != nullptr) value += simd::load(residual + c);
    simd::storeUpTo(out + c, clamps() ? clamp(value, low, high) : value, channels - c);
  }
  finish(out, 1, 0, 0, channels);
}

}  // namespace argand::compute
