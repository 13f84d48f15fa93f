#include "ops/image/resize_taps.h"

#include <algorithm>
#include <cmath>

#include "core/choice.h"

namespace argand::ops {
namespace {

// These number the choices of an option. They are plain ints, so that all share one `choose`.
enum Radius : std::uint8_t { kNearest, kLinear, kCubic };
enum Coordinates : std::uint8_t { kHalfPixel, kSymmetric, kPytorch, kCorners, kAsymmetric, kForNn };
enum Rounding : std::uint8_t { kPreferFloor, kPreferCeil, kFloor, kCeil };

/// Where a pixel of the resized axis lies on the original one.
template <class T>
T positionOf(T pixel, T original, T resized, T scale, int coordinates) {
  constexpr T kHalf = 0.5;
  if (scale == 1) return pixel;
  if (resized == 1 && (coordinates == kPytorch || coordinates == kCorners)) return 0;
  if (coordinates == kCorners) return pixel * (original - 1) / (resized - 1);
  if (coordinates == kAsymmetric) return pixel / scale;
  if (coordinates == kForNn) return (pixel + kHalf) / scale;
  if (coordinates != kSymmetric) return (pixel + kHalf) / scale - kHalf;
  // onnxruntime has the offset in float32, and the rest of this one in double.
  const T offset = original / 2 * (1 - resized / (scale * original));
  return static_cast<T>(offset + (pixel + 0.5) / scale - 0.5);
}

double nearestTo(double position, int rounding) {
  // As in onnxruntime, a position that float32 has moved a little off a half is still a tie.
  constexpr double kReach = 0.5 + 1e-6;
  if (rounding == kPreferFloor) return std::ceil(position - kReach);
  if (rounding == kPreferCeil) return std::floor(position + kReach);
  return rounding == kFloor ? std::floor(position) : std::ceil(position);
}

/// The triangle, or Keys's cubic with the parameter `a`. Both are exactly 0 at 1 and beyond 2.
double filterAt(double distance, int radius, double a) {
  if (distance >= radius) return 0;
  if (radius == kLinear) return 1 - distance;
  if (distance < 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return a * (distance - 1) * (distance - 2) * (distance - 2);
}

}  // namespace

Tensors resizeTaps(Int original, Int resized, double scale, std::string_view mode,
                   std::string_view coordinates, std::string_view nearestMode, double cubicA,
                   bool excludeOutside, bool antialias) {
  const int radius =
      choose<int>("mode", mode, {{"nearest", kNearest}, {"linear", kLinear}, {"cubic", kCubic}});
  const int mapping = choose<int>("coordinates", coordinates,
                                  {{"half_pixel", kHalfPixel},
                                   {"half_pixel_symmetric", kSymmetric},
                                   {"pytorch_half_pixel", kPytorch},
                                   {"align_corners", kCorners},
                                   {"asymmetric", kAsymmetric},
                                   {"tf_half_pixel_for_nn", kForNn}});
  const int rounding = choose<int>("nearestMode", nearestMode,
                                   {{"round_prefer_floor", kPreferFloor},
                                    {"round_prefer_ceil", kPreferCeil},
                                    {"floor", kFloor},
                                    {"ceil", kCeil}});
  // Against aliasing, the filter is widened by as much as the axis shrinks.
  const double squeeze = antialias ? std::min(scale, 1.0) : 1;
  const double reach = std::ceil(radius / squeeze);
  require(original > 0 && resized > 0 && scale * kMaxElements >= 1 && scale <= kMaxElements &&
              2 * reach * resized <= kMaxElements,
          "cannot resize a length of ", original, " to ", resized, " with scale ", scale);
  const Index taps = std::max<Index>(2 * static_cast<Index>(reach), 1);

  Tensors tables;
  for (const DType dtype : {DType::Int32, DType::Float64})
    tables.push_back(Tensor::allocate(dtype, {resized, taps}));
  auto* indices = tables[0].writable<std::int32_t>();
  auto* weights = tables[1].writable<double>();
  for (Index pixel = 0; pixel < resized; ++pixel, indices += taps, weights += taps) {
    const double position = positionOf<double>(pixel, original, resized, scale, mapping);
    // onnxruntime finds the nearest pixel in float32, which decides the ties.
    const double first =
        radius == kNearest
            ? nearestTo(positionOf<float>(pixel, original, resized, scale, mapping), rounding)
            : std::floor(position) - reach + 1;
    double total = 0;
    for (Index tap = 0; tap < taps; ++tap) {
      const double place = first + tap, inside = std::clamp(place, 0.0, original - 1.0);
      indices[tap] = static_cast<std::int32_t>(inside);
      weights[tap] = excludeOutside && place != inside
                         ? 0
                         : filterAt(std::abs(place - position) * squeeze, radius, cubicA);
      total += weights[tap];
    }
    // With no weight at all, as for the nearest pixel, the first tap takes everything.
    if (total == 0) total = weights[0] = 1;
    for (Index tap = 0; tap < taps; ++tap) weights[tap] /= total;
  }
  return tables;
}

}  // namespace argand::ops
