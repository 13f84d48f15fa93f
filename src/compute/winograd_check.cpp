#include "compute/winograd_check.h"

#include "compute/gemm.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::Int32s, simd::load;

// The fraction of the peak times the norm that a result's sum of |x||w| must reach. A larger one
// would lower the worst error, but more results of ordinary data would need a closer look.
constexpr double kLeastShare = 1.0 / 128;

// Below this, neither a window's total nor a channel's norm can make the method overflow.
constexpr float kLargest = 0x1p60;

// A term of a plain sum costs several times more here than in a matrix product.
constexpr Int kTermsPerRecomputedTerm = 16;

// Most checks of a single result end within this many terms, and are not worth counting.
constexpr Index kUncountedTerms = 32;

/// The length of an axis with the padding that its windows reach.
Index spanOf(const WindowAxis& axis) { return (axis.output - 1) * axis.stride + axis.filter; }

Int cornerCountOf(const Window& window) {
  return Int{window.batch} * spanOf(window.height()) * spanOf(window.width());
}

/// Writes the largest magnitude of each pixel, which ignores NaN, and the sum of them all.
[[gnu::noinline]] void measurePixels(const float* in, Index pixels, Index channels, float* peaks,
                                     float* totals) {
  const Int32s isInRest = simd::firstLanes<Floats>(channels % 4);
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    Floats peak{}, total{};
    const auto include = [&](Floats magnitudes) {
      peak = simd::max(peak, magnitudes);
      total += magnitudes;
    };
    Index left = channels;
    for (; left >= 16; left -= 16, in += 16)
      simd::unrolled<4>([&](int i) { include(simd::abs(load(in + 4 * i))); });
    for (; left >= 4; left -= 4, in += 4) include(simd::abs(load(in)));
    if (left > 0) include(isInRest ? simd::abs(load(in)) : Floats{});
    in += left;
    peak = simd::max(peak, Floats{peak[2], peak[3], peak[0], peak[1]});
    total += Floats{total[2], total[3], total[0], total[1]};
    peaks[pixel] = simd::max(peak, Floats{peak[1], peak[0], peak[3], peak[2]})[0];
    totals[pixel] = (total + Floats{total[1], total[0], total[3], total[2]})[0];
  }
}

/// Joins each peak and total with the next ones, `step` apart, wherever there are `taps` of them.
[[gnu::noinline]] void joinAlong(Index taps, Index step, Index count, float* peaks, float* totals) {
  const Index reach = (taps - 1) * step;
  for (Index i = 0; i < count - reach; i += 4) {
    Floats peak = load(peaks + i), total = load(totals + i);
    for (Index at = i + reach; at > i; at -= step) {
      peak = simd::max(peak, load(peaks + at));
      total += load(totals + at);
    }
    simd::storeUpTo(peaks + i, peak, count - reach - i);
    simd::storeUpTo(totals + i, total, count - reach - i);
  }
}

void measureWindows(const Window& window, const float* in, float* peaks, float* totals) {
  const WindowAxis &height = window.height(), &width = window.width();
  const Index rows = spanOf(height), columns = spanOf(width);
  const Index first = std::max<Index>(-width.before, 0);
  const Index pixels = std::min(width.input, columns - width.before) - first;
  const Index rowLength = width.input * window.channels;
  parallelFor(window.batch * rows, 0.4 * rowLength, [&](Index begin, Index end) {
    for (float* plane : {peaks, totals})
      std::fill(plane + begin * columns, plane + end * columns, 0.0F);
    for (Index row = begin; row < end; ++row) {
      const Index y = row % rows - height.before, corner = row * columns + width.before + first;
      if (y < 0 || y >= height.input || pixels <= 0) continue;
      measurePixels(in + (row / rows * height.input + y) * rowLength + first * window.channels,
                    pixels, window.channels, peaks + corner, totals + corner);
    }
  });
  joinAlong(height.filter, columns, window.batch * rows * columns, peaks, totals);
  joinAlong(width.filter, 1, window.batch * rows * columns, peaks, totals);
}

/// The first weights of four channels. Those of each further term follow kFloatPanel apart.
const float* weightsOf(const float* filter, Index depth, Index channel) {
  return filter + (channel - channel % kFloatPanel) * depth + channel % kFloatPanel;
}

/// Writes each channel's threshold: the sum of |x||w| that a result needs under a peak of 1.
/// Returns whether the filter suits the method at all.
bool findThresholds(const float* filter, Index depth, Index inputChannels, Index channels,
                    float* thresholds) {
  Int32s nonZeros{};
  for (Index channel = 0; channel < channels; channel += 4) {
    // The squares are in double, where that of a float neither overflows nor vanishes.
    std::array<simd::Doubles, 2> squares{};
    const float* at = weightsOf(filter, depth, channel);
    Floats largestTap{};
    for (Index done = 0; done < depth; done += inputChannels) {
      Floats tap{};
      for (Index term = 0; term < inputChannels; ++term, at += kFloatPanel) {
        const Floats weights = load(at);
        tap += weights;
        const simd::Doubles low{weights[0], weights[1]}, high{weights[2], weights[3]};
        squares[0] += low * low;
        squares[1] += high * high;
        nonZeros -= weights != 0;
      }
      largestTap = simd::max(largestTap, simd::abs(tap));
    }
    for (Index lane = 0; lane < std::min<Index>(4, channels - channel); ++lane) {
      const double norm = std::sqrt(squares[lane / 2][lane % 2]);
      if (!(norm <= kLargest)) return false;
      // Where many weights of a tap have one sign, a huge pixel adds up to more than the norm says.
      thresholds[channel + lane] =
          static_cast<float>(kLeastShare * std::max<double>(norm, largestTap[lane]));
    }
  }
  // A filter of so few weights picks or shifts pixels, which plain sums do exactly.
  constexpr Int kFewWeights = 4;
  return simd::sumOfLanes(nonZeros) > kFewWeights * channels;
}

/// The ratio of a window's total to its peak from which all of its results are accepted.
///
/// Call a weight small if `spare` times its magnitude is below the threshold. At worst, each small
/// weight meets a value as large as the peak. If the total exceeds those values by `spare` peaks,
/// then the other weights still bring the sum of |x||w| to the threshold.
float leastSpreadOf(const float* filter, Index depth, Index channels, const float* thresholds) {
  // Hardly any window is near that worst case, so it need reach only this part of the threshold.
  constexpr float kPart = 0.5;
  // For normally distributed weights, this makes the result about the least that it can be.
  const float spare = std::sqrt(static_cast<float>(depth)) / 2;
  std::int32_t most = 0;
  for (Index channel = 0; channel < channels; channel += 4) {
    const Floats threshold = simd::loadUpTo(thresholds + channel, channels - channel);
    Int32s smalls{};
    const float* at = weightsOf(filter, depth, channel);
    for (Index term = 0; term < depth; ++term, at += kFloatPanel)
      smalls -= spare / kPart * simd::abs(load(at)) < threshold;
    for (int lane = 0; lane < 4; ++lane) most = std::max<std::int32_t>(most, smalls[lane]);
  }
  return static_cast<float>(most) + spare;
}

/// The least sum of |x||w| with which results are accepted. It is NaN for one that is not finite,
/// because the method subtracts infinities that the plain sum only adds.
ARGAND_INLINE Floats leastSumFor(Floats results, Floats peak, const float* thresholds) {
  return simd::madd(peak, load(thresholds), results * Floats{});
}

}  // namespace

struct WinogradCheck::Pixel {
  Index image, y, x;
  float peak;
  float* results;
};

/// The measures are each channel's threshold, and then the result of `leastSpreadOf`. That last one
/// is NaN if the filter does not suit the method.
void WinogradCheck::measureFilter(const float* filter, Index depth, Index inputChannels,
                                  Index channels, float* measures) {
  measures[channels] = findThresholds(filter, depth, inputChannels, channels, measures)
                           ? leastSpreadOf(filter, depth, channels, measures)
                           : NAN;
}

Int WinogradCheck::scratchCount(const Window& window) { return 2 * cornerCountOf(window); }

WinogradCheck::WinogradCheck(const Convolution& convolution, float* scratch)
    : convolution_(convolution),
      peaks_(scratch),
      totals_(scratch + cornerCountOf(convolution.window)),
      termsLeft_(-1) {
  if (std::isnan(convolution.measures[convolution.channels])) return;
  const Window& window = convolution.window;
  const Int sums = ceilDiv(convolution.channels, 4) * window.outputRows() * window.width().output;
  termsLeft_ = sums * window.height().filter * window.width().filter * window.channels /
               kTermsPerRecomputedTerm;
  measureWindows(window, convolution.in, peaks_, totals_);
}

[[gnu::noinline]] Index WinogradCheck::recomputeVector(const Pixel& pixel, Index channel) const {
  const Window& window = convolution_.window;
  const WindowAxis &height = window.height(), &width = window.width();
  const Index channels = convolution_.channels, count = channels - channel;
  const Floats results = simd::loadUpTo(pixel.results + channel, count);
  const Floats least =
      leastSumFor(results, simd::splat(pixel.peak), convolution_.measures + channel);
  const Int32s isAtRisk = ~(simd::abs(results) >= least) & simd::firstLanes<Floats>(count);
  if (!simd::any(isAtRisk)) return 0;

  // Zeros count as terms whether they are padding or input, so that both give the same results.
  const Index rowLength = width.filter * window.channels;
  const Index left = width.position(pixel.x, 0);
  const Index begin = std::max<Index>(-left, 0) * window.channels;
  const Index end = std::min(width.filter, width.input - left) * window.channels;
  Floats sums{}, magnitudes{};
  for (Index row = 0; row < height.filter; ++row) {
    const Index y = height.position(pixel.y, row);
    if (y < 0 || y >= height.input) continue;
    const Index corner = ((pixel.image * height.input + y) * width.input + left) * window.channels;
    const float* weights = weightsOf(convolution_.filter, height.filter * rowLength, channel) +
                           row * rowLength * kFloatPanel;
    for (Index term = begin; term < end;) {
      // A test after each term would be a branch that no processor could predict.
      constexpr Index kTermsPerTest = 8;
      const Index stop = term - term % kTermsPerTest + kTermsPerTest;
      for (; term < std::min(stop, end); ++term) {
        const Floats products = convolution_.in[corner + term] * load(weights + term * kFloatPanel);
        sums += products;
        magnitudes += simd::abs(products);
      }
      if (!simd::any(isAtRisk & ~(magnitudes >= least)))
        return row * rowLength + std::min(stop, rowLength);
    }
  }
  simd::storeUpTo(pixel.results + channel, sums, count);
  return height.filter * rowLength;
}

[[gnu::noinline]] Int WinogradCheck::recomputePixel(const Pixel& pixel) const {
  const Index channels = convolution_.channels;
  const float *const results = pixel.results, *const thresholds = convolution_.measures;
  const Floats peak = simd::splat(pixel.peak);
  Int terms = 0;
  for (Index channel = 0; channel < channels; channel += 4) {
    // The last vector overlaps the one before it, so that it holds no other pixel's results.
    const Index first = std::min(channel, channels - 4);
    const Floats values = load(results + first);
    if (simd::any(~(simd::abs(values) >= leastSumFor(values, peak, thresholds + first))))
      terms += std::max<Index>(recomputeVector(pixel, channel) - kUncountedTerms, 0);
  }
  return terms;
}

[[gnu::noinline]] void WinogradCheck::finish(Index image, Index y, Index left, Index pixels) {
  const WindowAxis &height = convolution_.window.height(), &width = convolution_.window.width();
  const Index channels = convolution_.channels, stride = width.stride;
  const Index offset = ((image * height.output + y) * width.output + left) * channels;
  const Index firstCorner = (image * spanOf(height) + y) * spanOf(width) + left * stride;
  const float *const peaks = peaks_ + firstCorner, *const totals = totals_ + firstCorner;
  const float leastSpread = convolution_.measures[channels];
  float* const results = convolution_.out + offset;
  Int terms = 0;
  for (Index i = 0; i < pixels; ++i) {
    const float peak = peaks[i * stride], total = totals[i * stride];
    if (total >= leastSpread * peak && total <= kLargest) continue;
    terms += recomputePixel({image, y, left + i, peak, results + i * channels});
  }
  if (terms > 0) termsLeft_.fetch_sub(terms, std::memory_order_relaxed);
  finishUnchecked(image, y, left, pixels);
}

void WinogradCheck::finishUnchecked(Index image, Index y, Index left, Index pixels) const {
  const Window& window = convolution_.window;
  const Index channels = convolution_.channels;
  const Index offset =
      ((image * window.height().output + y) * window.width().output + left) * channels;
  convolution_.epilogue.from(offset).finish(convolution_.out + offset,
                                            {pixels, channels, 0, channels}, false);
}

}  // namespace argand::compute
