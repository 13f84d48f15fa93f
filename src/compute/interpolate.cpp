#include "compute/interpolate.h"

#include <utility>

#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::kLanes;
using simd::Vec;

template <class T>
ARGAND_INLINE Vec<T> blend(Vec<T> from, Vec<T> to, Vec<T> fraction) {
  return simd::madd(to - from, fraction, from);
}

template <class T>
ARGAND_INLINE Vec<T> blendAt(const T* from, const T* to, Vec<T> fraction) {
  return blend<T>(simd::load(from), simd::load(to), fraction);
}

/// Writes whole vectors: each pixel overwrites the excess of the one before, and `out` has room
/// for that of the last.
template <class T>
[[gnu::noinline]] void stretchRow(const T* in, std::span<const Between> columns, Index channels,
                                  T* out) {
  for (const Between& column : columns) {
    const T* left = in + column.low * channels;
    const T* right = in + column.high * channels;
    const Vec<T> fraction = simd::splat(static_cast<T>(column.fraction));
    simd::store(out, blendAt(left, right, fraction));
    for (Index c = kLanes<T>; c < channels; c += kLanes<T>) {
      simd::store(out + c, blendAt(left + c, right + c, fraction));
    }
    out += channels;
  }
}

template <class T>
[[gnu::noinline]] void blendRows(const T* top, const T* bottom, T weight, Index length, T* out) {
  constexpr Index kStep = 4 * kLanes<T>;
  const Vec<T> fraction = simd::splat(weight);
  for (; length >= kStep; length -= kStep, top += kStep, bottom += kStep, out += kStep) {
    simd::unrolled<4>([&](int i) {
      const Index at = i * kLanes<T>;
      simd::store(out + at, blendAt(top + at, bottom + at, fraction));
    });
  }
  for (Index i = 0; i < length; i += kLanes<T>) {
    simd::storeUpTo(out + i, blendAt(top + i, bottom + i, fraction), length - i);
  }
}

template <class T>
void resize(Index batch, const ImageSize& size, std::span<const Between> rows,
            std::span<const Between> columns, const T* in, T* out) {
  const Index height = std::ssize(rows);
  const Index length = std::ssize(columns) * size.channels;
  const Int padded = roundUp(Int{length} + kLanes<T>, kLanes<T>);
  parallelFor<T>(batch * height, length, 2 * padded, [&](Index begin, Index end, T* scratch) {
    // The last two source rows, stretched: neighbouring output rows mostly share them.
    struct Stretched {
      T* values;
      Index row;
    } top{scratch, -1}, bottom{scratch + padded, -1};
    const auto hold = [&](Stretched& slot, Index row) {
      if (std::exchange(slot.row, row) == row) return;
      stretchRow(in + row * size.width * size.channels, columns, size.channels, slot.values);
    };
    for (Index i = begin; i < end; ++i) {
      const Between& row = rows[i % height];
      const Index first = i / height * size.height;
      if (bottom.row == first + row.low) std::swap(top, bottom);
      hold(top, first + row.low);
      if (row.high != row.low) hold(bottom, first + row.high);
      blendRows(top.values, row.high == row.low ? top.values : bottom.values,
                static_cast<T>(row.fraction), length, out + i * length);
    }
  });
}

template <class T>
void sample(const ImageSize& size, Interpolation interpolation, std::span<const Point> points,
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
        const Vec<T> top = blendAt(topLeft + c, topRight + c, across);
        const Vec<T> bottom = blendAt(bottomLeft + c, bottomRight + c, across);
        simd::storeUpTo(out + c, blend<T>(top, bottom, down), channels - c);
      }
    }
    out += channels;
  }
}

}  // namespace

void resizeBilinear(DType dtype, Index batch, const ImageSize& size, std::span<const Between> rows,
                    std::span<const Between> columns, const void* in, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    resize(batch, size, rows, columns, static_cast<const T*>(in), static_cast<T*>(out));
  });
}

void samplePoints(DType dtype, const ImageSize& size, Interpolation interpolation,
                  std::span<const Point> points, const void* in, const void* fill, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    sample(size, interpolation, points, static_cast<const T*>(in), static_cast<const T*>(fill),
           static_cast<T*>(out));
  });
}

}  // namespace argand::compute
