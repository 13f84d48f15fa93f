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

}  // namespace argand::compute
