#include "compute/pool_depthwise_gradient.h"

#include "compute/copy.h"
#include "compute/pool_depthwise.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

/// Calls `visit(output, input, weight)` with the offsets of a pixel of each, for every tap that
/// lies on the input, over output rows [begin, end).
template <class Visit>
void forEachTap(const Window& window, Index begin, Index end, const Visit& visit) {
  const WindowAxis& width = window.width();
  const Index channels = window.channels;
  const Index firstTap = width.tapsInside(width.output - 1).begin;
  const Index endTap = std::min(width.filter, width.input + width.before);
  for (Index row = begin; row < end; ++row) {
    window.forEachRowInside(row, [&](Index inputRow, Index filterRow) {
      for (Index tap = firstTap; tap < endTap; ++tap) {
        const WindowAxis::Range outputs = width.outputsReaching(tap);
        for (Index x = outputs.begin; x < outputs.end; ++x) {
          visit((row * width.output + x) * channels,
                (inputRow * width.input + width.position(x, tap)) * channels,
                (filterRow * width.filter + tap) * channels);
        }
      }
    });
  }
}

/// `to += values * factors`, where null factors are ones.
ARGAND_INLINE void addProducts(float* to, const float* values, const float* factors, Index count) {
  for (Index i = 0; i < count; i += 4) {
    const simd::Floats factor = factors != nullptr ? simd::load(factors + i) : simd::constant<1.0F>;
    simd::storeUpTo(to + i, simd::madd(simd::load(values + i), factor, simd::load(to + i)),
                    count - i);
  }
}

// Short sums are in float32, and their totals in double, so that long ones do not drift.
constexpr Index kPixelsPerFloatSum = 128;

/// For each channel, adds to `sums` the dot product of `pixels` pixels of `a` with every
/// `stride`-th of `b`.
[[gnu::noinline]] void addChannelDots(const float* a, const float* b, Index stride, Index pixels,
                                      Index channels, double* sums) {
  for (Index c = 0; c < channels; c += 4) {
    std::array<simd::Floats, 4> partial{};
    const float *left = a + c, *right = b + c;
    const auto addPixel = [&](int which) {
      partial[which] = simd::madd(simd::load(left), simd::load(right), partial[which]);
      left += channels;
      right += stride * channels;
    };
    Index rest = pixels;
    for (; rest >= 4; rest -= 4) simd::unrolled<4>(addPixel);
    for (; rest > 0; --rest) addPixel(0);
    const simd::Floats sum = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    simd::unrolled<4>([&](int lane) {
      if (c + lane < channels) sums[c + lane] += sum[lane];
    });
  }
}

/// With a stride of 1, the gradient is the same kind of op on dy, with the filter reversed.
void runReversed(Window window, const float* dy, const float* weights, float* dx, float* reversed) {
  Int taps = 1;
  for (WindowAxis& axis : window.axes) {
    std::swap(axis.input, axis.output);
    axis.before = (axis.filter - 1) * axis.dilation - axis.before;
    if (weights != nullptr) taps *= axis.filter;
  }
  if (weights == nullptr) return poolOrDepthwise(WindowOp::Sum, window, dy, nullptr, {}, dx);
  const Index channels = window.channels;
  copyMatrix(sizeof(float), taps, channels, {reversed, channels, 1},
             {weights + (taps - 1) * channels, -channels, 1});
  poolOrDepthwise(WindowOp::Depthwise, window, dy, reversed, {}, dx);
}

}  // namespace

void inputGradient(const Window& window, const float* dy, const float* weights, float* dx,
                   float* scratch) {
  const auto isDense = [](const WindowAxis& axis) { return axis.stride == 1 && axis.input > 0; };
  if (std::ranges::all_of(window.axes, isDense))
    return runReversed(window, dy, weights, dx, scratch);
  const Index rows = window.batch * window.depth().input * window.height().input;
  std::fill_n(dx, rows * window.width().input * window.channels, 0.0F);
  forEachTap(window, 0, window.outputRows(), [&](Index output, Index input, Index weight) {
    addProducts(dx + input, dy + output, weights != nullptr ? weights + weight : nullptr,
                window.channels);
  });
}

void filterGradient(const Window& window, const float* dy, const float* in, float* dw,
                    double* sums) {
  const WindowAxis& width = window.width();
  const Index channels = window.channels;
  const Int count = weightCountOf(window);
  std::fill_n(sums, count, 0.0);
  for (Index row = 0; row < window.outputRows(); ++row) {
    window.forEachRowInside(row, [&](Index inputRow, Index filterRow) {
      for (Index tap = 0; tap < width.filter; ++tap) {
        const auto [begin, end] = width.outputsReaching(tap);
        for (Index x = begin; x < end; x += kPixelsPerFloatSum) {
          addChannelDots(dy + (row * width.output + x) * channels,
                         in + (inputRow * width.input + width.position(x, tap)) * channels,
                         width.stride, std::min(kPixelsPerFloatSum, end - x), channels,
                         &sums[(filterRow * width.filter + tap) * channels]);
        }
      }
    });
  }
  std::transform(sums, sums + count, dw, [](double sum) { return static_cast<float>(sum); });
}

void locateMaxima(const Window& window, const float* in, const float* weights,
                  std::int32_t* inputAt, std::int32_t* weightAt) {
  using simd::Floats, simd::Int32s;
  const Index rowLength = window.width().output * window.channels;
  const double cycles = 1.0 * rowLength * window.height().filter * window.width().filter;
  parallelFor<float>(
      window.outputRows(), cycles, rowLength, [&](Index begin, Index end, float* best) {
        for (Index row = begin; row < end; ++row) {
          std::fill_n(best, rowLength, -std::numeric_limits<float>::infinity());
          std::fill_n(inputAt + row * rowLength, rowLength, -1);
          if (weights != nullptr) std::fill_n(weightAt + row * rowLength, rowLength, -1);
          forEachTap(window, row, row + 1, [&](Index output, Index input, Index weight) {
            for (Index c = 0, left = window.channels; left > 0; c += 4, left -= 4) {
              float* record = best + (output - row * rowLength) + c;
              Floats value = simd::load(in + input + c);
              if (weights != nullptr) value += simd::load(weights + weight + c);
              const Int32s wins =
                  (value > simd::load(record)) | (simd::loadUpTo(inputAt + output + c, left) < 0);
              const auto note = [&](std::int32_t* places, Index first) {
                const Int32s here = Int32s{0, 1, 2, 3} + static_cast<std::int32_t>(first + c);
                simd::storeUpTo(places + output + c,
                                wins ? here : simd::loadUpTo(places + output + c, left), left);
              };
              simd::storeUpTo(record, simd::max(simd::load(record), value), left);
              note(inputAt, input);
              if (weights != nullptr) note(weightAt, weight);
            }
          });
        }
      });
}

}  // namespace argand::compute
