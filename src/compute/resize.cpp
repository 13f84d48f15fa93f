#include "compute/resize.h"

#include <algorithm>
#include <utility>

#include "compute/lerp.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes;
using simd::Vec;

/// Resizes one row. It stores whole vectors, which may reach past a pixel's channels. The next
/// pixel overwrites those lanes, and `out` needs room for one vector after the last pixel.
template <class T>
[[gnu::noinline]] void resizeRow(const T* in, std::span<const LinearTap> columns, Index channels,
                                 T* out) {
  for (const LinearTap& column : columns) {
    const T* left = in + column.low * channels;
    const T* right = in + column.high * channels;
    const Vec<T> fraction = simd::splat(static_cast<T>(column.fraction));
    simd::store(out, lerpAt(left, right, fraction));
    for (Index c = kLanes<T>; c < channels; c += kLanes<T>) {
      simd::store(out + c, lerpAt(left + c, right + c, fraction));
    }
    out += channels;
  }
}

template <class T>
[[gnu::noinline]] void lerpRows(const T* top, const T* bottom, T weight, Index length, T* out) {
  constexpr Index kStep = 4 * kLanes<T>;
  const Vec<T> fraction = simd::splat(weight);
  for (; length >= kStep; length -= kStep, top += kStep, bottom += kStep, out += kStep) {
    simd::unrolled<4>([&](int i) {
      const Index at = i * kLanes<T>;
      simd::store(out + at, lerpAt(top + at, bottom + at, fraction));
    });
  }
  for (Index i = 0; i < length; i += kLanes<T>) {
    simd::storeUpTo(out + i, lerpAt(top + i, bottom + i, fraction), length - i);
  }
}

template <class T>
void resize(Index batch, const ImageSize& size, std::span<const LinearTap> rows,
            std::span<const LinearTap> columns, const T* in, T* out) {
  const Index height = std::ssize(rows);
  const Index length = std::ssize(columns) * size.channels;
  const Int padded = roundUp(Int{length} + kLanes<T>, kLanes<T>);
  parallelFor<T>(batch * height, length, 2 * padded, [&](Index begin, Index end, T* scratch) {
    // The last two source rows are kept at their new width, because neighbouring output rows mostly
    // need the same two.
    struct ResizedRow {
      T* values;
      Index row;
    } top{scratch, -1}, bottom{scratch + padded, -1};
    const auto resizeInto = [&](ResizedRow& slot, Index row) {
      if (std::exchange(slot.row, row) == row) return;
      resizeRow(in + row * size.width * size.channels, columns, size.channels, slot.values);
    };
    for (Index i = begin; i < end; ++i) {
      const LinearTap& row = rows[i % height];
      const Index first = i / height * size.height;
      if (bottom.row == first + row.low) std::swap(top, bottom);
      resizeInto(top, first + row.low);
      if (row.high != row.low) resizeInto(bottom, first + row.high);
      lerpRows(top.values, row.high == row.low ? top.values : bottom.values,
               static_cast<T>(row.fraction), length, out + i * length);
    }
  });
}

double scaleOf(const ResizeGrid& grid, Index original, Index resized) {
  return grid.alignCorners && resized > 1 ? (original - 1.0) / (resized - 1.0)
                                          : 1.0 * original / resized;
}

}  // namespace

void resizeBilinear(DType dtype, Index batch, const ImageSize& size,
                    std::span<const LinearTap> rows, std::span<const LinearTap> columns,
                    const void* in, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    resize(batch, size, rows, columns, static_cast<const T*>(in), static_cast<T*>(out));
  });
}

Array<LinearTap> linearTaps(const ResizeGrid& grid, Index original, Index resized) {
  Array<LinearTap> taps(resized);
  const double step = scaleOf(grid, original, resized);
  const double shift = grid.halfPixelCenters ? 0.5 : 0;
  for (Index i = 0; i < resized; ++i) {
    const double at = std::clamp((i + shift) * step - shift, 0.0, original - 1.0);
    taps[i] = {static_cast<std::int32_t>(at), static_cast<std::int32_t>(std::ceil(at)),
               at - std::floor(at)};
  }
  return taps;
}

void splitTaps(std::span<const LinearTap> taps, TapSide side, std::int32_t* pixels,
               double* weights) {
  for (const auto [low, high, fraction] : taps) {
    *pixels++ = side == TapSide::High ? high : low;
    *weights++ = side == TapSide::High ? fraction : 1 - fraction;
  }
}

void nearestPixels(const ResizeGrid& grid, Index original, Index resized, std::int32_t* out) {
  // This computes in float32, so that a position on the border of two pixels picks the same one as
  // in TensorFlow.
  const auto step = static_cast<float>(scaleOf(grid, original, resized));
  for (Index i = 0; i < resized; ++i) {
    const float at = (static_cast<float>(i) + (grid.halfPixelCenters ? 0.5F : 0)) * step;
    out[i] = static_cast<std::int32_t>(
        std::min<double>(grid.alignCorners ? std::round(at) : at, original - 1));
  }
}

}  // namespace argand::compute
