#include "compute/warp.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "compute/lerp.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

/// A coordinate that samples the fill pixel.
constexpr double kOutside = std::numeric_limits<double>::quiet_NaN();

struct SourcePoint {
  double y, x;
};

/// One row of one output image, whose source points are to be found.
struct OutputRow {
  const ImageSize &from, &to;
  Index image, row;
  std::span<SourcePoint> points;
};

/// The source coordinate of sample `i` of `count` along one axis of a box. It multiplies by `i`
/// before it divides, so that rounding does not move a crop's last sample off the image's edge.
double positionInBox(double from, double to, Index i, Index count, Index extent) {
  const double offset =
      count > 1 ? (to - from) * i / static_cast<double>(count - 1) : (to - from) / 2;
  const double at = (from + offset) * (extent - 1);
  return at >= 0 && at <= extent - 1 ? at : kOutside;
}

/// Maps a coordinate outside the image to the one that `mode` reads instead. The constant mode
/// leaves it outside, where it samples the fill pixel.
double applyFillMode(double at, double extent, FillMode mode) {
  const double last = extent - 1;
  if (mode == FillMode::Constant || (at >= 0 && at <= last)) return at;
  if (last <= 0) return 0;
  if (mode == FillMode::Reflect) {
    at -= 2 * extent * std::floor(at / (2 * extent));
    if (at >= extent) at = 2 * extent - 1 - at;
  } else if (mode == FillMode::Wrap) {
    // TensorFlow divides by `last`, not by `extent`, to count the periods, and this follows it.
    at -= extent * (std::trunc(at / last) - (at < 0 ? 1 : 0));
  }
  return std::clamp(at, 0.0, last);
}

// Each `locate` fills in the row's points, and returns the index of their source image.

Index locate(const Crops& crops, const OutputRow& out) {
  const double* box = crops.boxes + 4 * out.image;
  const double y = positionInBox(box[0], box[2], out.row, out.to.height, out.from.height);
  for (Index x = 0; SourcePoint& point : out.points) {
    point = {y, positionInBox(box[1], box[3], x++, out.to.width, out.from.width)};
  }
  return crops.images[out.image];
}

Index locate(const Projections& projections, const OutputRow& out) {
  const double* m = projections.matrices + (projections.isShared ? 0 : 8 * out.image);
  const double y = out.row;
  for (double x = 0; SourcePoint& point : out.points) {
    const double divisor = m[6] * x + m[7] * y + 1;
    point = {
        applyFillMode((m[3] * x + m[4] * y + m[5]) / divisor, out.from.height, projections.mode),
        applyFillMode((m[0] * x + m[1] * y + m[2]) / divisor, out.from.width, projections.mode)};
    if (divisor == 0) point.x = kOutside;
    ++x;
  }
  return out.image;
}

/// A point halfway between two pixels is rounded up, as it is in tfjs's other backends.
Index locate(const Rotation& rotation, const OutputRow& out) {
  const double sine = std::sin(rotation.radians), cosine = std::cos(rotation.radians);
  const double down = out.row - rotation.pivotY;
  for (Index x = 0; SourcePoint& point : out.points) {
    const double across = x++ - rotation.pivotX;
    point = {std::floor(across * sine + down * cosine + rotation.pivotY + 0.5),
             std::floor(across * cosine - down * sine + rotation.pivotX + 0.5)};
  }
  return out.image;
}

/// Samples one image. A pixel outside it, or at a coordinate of NaN, reads as `fill`.
template <class T>
void sample(const ImageSize& size, Interpolation interpolation, std::span<const SourcePoint> points,
            const T* in, const T* fill, T* out) {
  const auto [height, width, channels] = size;
  const auto pixelAt = [&](double y, double x) {
    if (!(y >= 0 && y < height && x >= 0 && x < width)) return fill;
    return in + (static_cast<Index>(y) * width + static_cast<Index>(x)) * channels;
  };
  for (const auto [y, x] : points) {
    const bool touchesImage = y > -1 && y < height && x > -1 && x < width;
    if (interpolation == Interpolation::Nearest || !touchesImage) {
      const T* pixel = pixelAt(std::round(y), std::round(x));
      for (Index c = 0; c < channels; c += kLanes<T>) {
        simd::storeUpTo(out + c, simd::load(pixel + c), channels - c);
      }
    } else {
      const T* topLeft = pixelAt(std::floor(y), std::floor(x));
      const T* topRight = pixelAt(std::floor(y), std::ceil(x));
      const T* bottomLeft = pixelAt(std::ceil(y), std::floor(x));
      const T* bottomRight = pixelAt(std::ceil(y), std::ceil(x));
      const Vec<T> across = simd::splat(static_cast<T>(x - std::floor(x)));
      const Vec<T> down = simd::splat(static_cast<T>(y - std::floor(y)));
      for (Index c = 0; c < channels; c += kLanes<T>) {
        const Vec<T> top = lerpAt(topLeft + c, topRight + c, across);
        const Vec<T> bottom = lerpAt(bottomLeft + c, bottomRight + c, across);
        simd::storeUpTo(out + c, lerp(top, bottom, down), channels - c);
      }
    }
    out += channels;
  }
}

}  // namespace

void warp(DType dtype, const Mapping& mapping, Interpolation interpolation, const ImageSize& from,
          Index count, const ImageSize& to, const void* in, const void* fill, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    const auto doRows = [&](Index begin, Index end, SourcePoint* scratch) {
      const std::span<SourcePoint> points(scratch, to.width);
      for (Index row = begin; row < end; ++row) {
        const OutputRow where{from, to, row / to.height, row % to.height, points};
        const Index image =
            std::visit([&](const auto& how) { return locate(how, where); }, mapping);
        sample(from, interpolation, points,
               static_cast<const T*>(in) + image * from.height * from.width * from.channels,
               static_cast<const T*>(fill), static_cast<T*>(out) + row * to.width * to.channels);
      }
    };
    parallelFor<SourcePoint>(count * to.height, to.width * (40.0 + to.channels), to.width, doRows);
  });
}

}  // namespace argand::compute
