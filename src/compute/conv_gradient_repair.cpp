#include "compute/conv_gradient_repair.h"

#include <cmath>

#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::Int32s;
using Place = std::array<Index, 3>;

/// The depth, row and column of a numbered input pixel or tap.
Place placeOf(const Window& window, Index WindowAxis::* extent, Index number) {
  const Index rows = window.height().*extent, columns = window.width().*extent;
  return {number / columns / rows % window.depth().*extent, number / columns % rows,
          number % columns};
}

Index volumeOf(const Window& window, Index WindowAxis::* extent) {
  return (window.depth().*extent) * (window.height().*extent) * (window.width().*extent);
}

/// The output pixel at which a tap lies on an input pixel, or -1 if there is none.
Index outputJoining(const Window& window, Index pixel, Index tap) {
  const Place inputs = placeOf(window, &WindowAxis::input, pixel);
  const Place taps = placeOf(window, &WindowAxis::filter, tap);
  Index output = pixel / volumeOf(window, &WindowAxis::input);
  for (int i = 0; i < 3; ++i) {
    const WindowAxis& axis = window.axes[i];
    const Index distance = inputs[i] - axis.position(0, taps[i]), at = distance / axis.stride;
    if (distance < 0 || distance % axis.stride != 0 || at >= axis.output) return -1;
    output = output * axis.output + at;
  }
  return output;
}

float dot(const float* a, const float* b, Index count) {
  Floats sums{};
  for (Index i = 0; i < count; i += 4)
    sums += simd::loadUpTo(a + i, count - i) * simd::loadUpTo(b + i, count - i);
  return simd::sumOfLanes(sums);
}

/// The gradients of four output channels' weights, for one tap and input channel. `in` and `dy`
/// point to those channels. It stops as soon as all the `wanted` ones are NaN.
Floats sumOverPixels(const Window& window, const Place& tap, const float* in, const float* dy,
                     Index outputChannels, Int32s wanted) {
  // Short sums are in float32, and their totals in double, so that long ones do not drift.
  constexpr Index kPixelsPerFloatSum = 64;
  const auto& [depth, height, width] = window.axes;
  const auto [begin, end] = width.outputsReaching(tap[2]);
  simd::Doubles low{}, high{};
  Int32s isOpen = wanted;
  for (Index row = 0; row < window.outputRows() && simd::any(isOpen); ++row) {
    const Index z = depth.position(row / height.output % depth.output, tap[0]);
    const Index y = height.position(row % height.output, tap[1]);
    if (z < 0 || z >= depth.input || y < 0 || y >= height.input) continue;
    const Index inputRow =
        (row / height.output / depth.output * depth.input + z) * height.input + y;
    for (Index x = begin; x < end && simd::any(isOpen);) {
      Floats sums{};
      for (const Index stop = std::min(x + kPixelsPerFloatSum, end); x < stop; ++x) {
        sums += in[(inputRow * width.input + width.position(x, tap[2])) * window.channels] *
                simd::load(dy + (row * width.output + x) * outputChannels);
      }
      low += simd::Doubles{sums[0], sums[1]};
      high += simd::Doubles{sums[2], sums[3]};
      isOpen &= ~simd::isNan(sums);
    }
  }
  const auto narrow = [](double sum) { return static_cast<float>(sum); };
  return Floats{narrow(low[0]), narrow(low[1]), narrow(high[0]), narrow(high[1])};
}

}  // namespace

void repairInputGradient(const Window& window, Index outputChannels, const float* dy,
                         const float* filter, float* dx) {
  const Index channels = window.channels, taps = volumeOf(window, &WindowAxis::filter);
  const Index pixels = window.batch * volumeOf(window, &WindowAxis::input);
  parallelFor(pixels, 10.0 * channels * taps, [&](Index begin, Index end) {
    for (Index i = begin * channels; i < end * channels; ++i) {
      if (!std::isnan(dx[i])) continue;
      float sum = 0;
      for (Index tap = 0; tap < taps && !std::isnan(sum); ++tap) {
        const Index output = outputJoining(window, i / channels, tap);
        if (output < 0) continue;
        sum += dot(dy + output * outputChannels,
                   filter + (tap * channels + i % channels) * outputChannels, outputChannels);
      }
      dx[i] = sum;
    }
  });
}

void repairFilterGradient(const Window& window, Index outputChannels, const float* in,
                          const float* dy, float* dw) {
  const Index channels = window.channels;
  const double cycles = 1.0 * window.outputRows() * window.width().output;
  parallelFor(
      volumeOf(window, &WindowAxis::filter) * channels, cycles, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
          const Place tap = placeOf(window, &WindowAxis::filter, row / channels);
          for (Index first = 0, left = outputChannels; left > 0; first += 4, left -= 4) {
            float* const at = dw + row * outputChannels + first;
            const Floats sums = simd::loadUpTo(at, left);
            const Int32s isNan = simd::isNan(sums);
            const Floats again =
                sumOverPixels(window, tap, in + row % channels, dy + first, outputChannels, isNan);
            simd::storeUpTo(at, isNan ? again : sums, left);
          }
        }
      });
}

}  // namespace argand::compute
