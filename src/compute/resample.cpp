#include "compute/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "compute/fft/plans.h"
#include "compute/framing.h"
#include "compute/polyphase.h"
#include "compute/window_functions.h"
#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

/// A sinc under Kaiser's window. Times are in samples of the middle rate, where the stages meet,
/// and frequencies in cycles for each such sample. The lower Nyquist frequency is then 0.25.
struct Lowpass {
  double cutoff;
  int reach;
  double beta;

  [[nodiscard]] double at(double time) const {
    if (std::abs(time) > reach) return 0;
    const double sinc =
        time == 0 ? 2 * cutoff
                  : std::sin(2 * std::numbers::pi * cutoff * time) / (std::numbers::pi * time);
    return sinc * kaiserWindow(beta, time + reach, 2.0 * reach);
  }
};

// Both pass up to 0.225, and stop by about 110 dB: from 0.25, and from its first image at 0.75.
constexpr Lowpass kSharp{0.2375, 144, 11.1};
constexpr Lowpass kShort{0.4875, 7, 11.3};

// Overlap-save at the middle rate: each end of a block is invalid as far as both filters reach.
constexpr Index kBlock = 4096;
constexpr Index kMargin = 160;
constexpr Index kFresh = kBlock - 2 * kMargin;
static_assert(kMargin > kSharp.reach + 2 * kShort.reach && kMargin % 2 == 0);

// A transform's rounding error is in proportion to the peak of its whole block. So a chunk is
// summed directly if it and its two neighbours stay below this share of that peak.
template <class T>
constexpr T kQuiet = std::same_as<T, float> ? 0x1p-8 : 0x1p-20;
constexpr Index kChunks = 64;
static_assert(2 * kBlock / kChunks <= kSharp.reach);

// With this many phases in each middle sample, interpolating between them errs by 1e-7.
constexpr Int kMostPhases = 2048;

// The short filter's length grows with the ratio. Above this ratio, the signal is decimated first.
constexpr Int kLargestRatio = 4096;
constexpr Int kDecimation = 1024;

/// The short filter between two rates, of which `middle` is one.
template <class T>
std::shared_ptr<const Polyphase<T>> shortFilter(Int from, Int to, Int middle) {
  const Int common = std::gcd(from, to), up = to / common, down = from / common;
  const Int stepsPerSample = middle == to ? down : up;
  const Cache::Key key{0, CacheKind::ResamplingFilter, {sizeof(T), up, down, stepsPerSample}};
  return planCache().obtain<Polyphase<T>>(key, [&] {
    if (up == down) return Polyphase<T>({1, 1, 0, 1}, 1, [](double) { return 1.0; });
    const Int centre = kShort.reach * stepsPerSample;
    const Index phases = std::min(up, ceilDiv(kMostPhases * up, stepsPerSample));
    return Polyphase<T>({up, down, centre, 2 * centre + 1}, phases, [&](double k) {
      return kShort.at((k - centre) / stepsPerSample) * up / stepsPerSample;
    });
  });
}

/// The sharp filter's gain at each bin of a block. It is real, since the filter has no delay.
template <class T>
std::shared_ptr<const Array<T>> sharpGains() {
  return planCache().obtain<Array<T>>({0, CacheKind::ResamplingGains, {sizeof(T)}}, [] {
    const auto plan = planOf<RealFft, double>(kBlock);
    const Array<double> taps(kBlock), bins(2 * planePitch(kBlock / 2)),
        scratch(plan->scratchCount());
    for (Index i = 0; i < kBlock; ++i) taps[i] = kSharp.at(std::min(i, kBlock - i));
    plan->forward({taps.data(), kBlock, nullptr}, planesAt(bins.data(), kBlock / 2), 1,
                  scratch.data());
    Array<T> gains(kBlock / 2 + 1);
    std::copy_n(bins.data(), gains.size(), gains.data());
    return gains;
  });
}

/// The sharp filter as a direct sum, which halves or doubles the rate.
template <class T>
std::shared_ptr<const Polyphase<T>> sharpFilter(bool isLowering) {
  const Int up = isLowering ? 1 : 2;
  return planCache().obtain<Polyphase<T>>({0, CacheKind::ResamplingTaps, {sizeof(T), up}}, [&] {
    return Polyphase<T>({up, 2 / up, kSharp.reach, 2 * kSharp.reach + 1}, up,
                        [&](double k) { return kSharp.at(k - kSharp.reach) * up; });
  });
}

/// The largest magnitude in each of a block's kChunks chunks of `width` samples. It passes over
/// NaN.
template <class T>
[[gnu::noinline]] std::array<T, kChunks> peaksOf(const T* samples, Index width) {
  std::array<T, kChunks> peaks;
  for (Index chunk = 0; chunk < kChunks; chunk += kLanes<T>) {
    std::array<simd::Vec<T>, kLanes<T>> largest{};
    for (const T *from = samples + chunk * width, *end = from + width; from != end;
         from += kLanes<T>) {
      simd::unrolled<kLanes<T>>([&](int i) {
        largest[i] = simd::max(largest[i], simd::abs(simd::load(from + i * width)));
      });
    }
    simd::transpose(largest.data());
    simd::unrolled<kLanes<T>>([&](int i) { largest[0] = simd::max(largest[0], largest[i]); });
    simd::store(&peaks[chunk], largest[0]);
  }
  return peaks;
}

template <class T>
ARGAND_INLINE Point<T> mirrored(Point<T> z) {
  return {simd::reversed(z.re), -simd::reversed(z.im)};
}

/// Filters a block's spectrum, and gives twice that of every other sample: bins k and
/// `kBlock / 2 - k` become one.
template <class T>
[[gnu::noinline]] void fold(Planes<const T> wide, const T* gains, Planes<T> narrow) {
  for (Index low = 0; low <= kBlock / 4; low += kLanes<T>) {
    const Index high = kBlock / 2 + 1 - kLanes<T> - low;
    narrow.store(low, wide.load(low) * simd::load(gains + low) +
                          mirrored<T>(wide.load(high) * simd::load(gains + high)));
  }
}

/// The adjoint of `fold`: the filtered spectrum of the samples with a zero after each.
template <class T>
[[gnu::noinline]] void unfold(Planes<const T> narrow, const T* gains, Planes<T> wide) {
  for (Index low = 0; low < kBlock / 4; low += kLanes<T>) {
    const Index high = kBlock / 2 + 1 - kLanes<T> - low;
    wide.store(low, narrow.load(low) * simd::load(gains + low));
    wide.store(high, mirrored<T>(narrow.load(low)) * simd::load(gains + high));
  }
  wide.store(kBlock / 4, narrow.load(kBlock / 4) * simd::splat(gains[kBlock / 4]), 1);
}

/// Takes a signal through both stages a block at a time, so that the middle one stays in cache.
template <class T>
class Resampler {
 public:
  Resampler(Int from, Int to)
      : isLowering_(to < from),
        short_(isLowering_ ? shortFilter<T>(from, 2 * to, 2 * to)
                           : shortFilter<T>(2 * from, to, 2 * from)) {}

  [[nodiscard]] Int bytes() const {
    return short_->bytes() + sharp_->bytes() + gains_->bytes() + wide_->bytes() + narrow_->bytes();
  }

  void run(Index rows, Excerpt<const T> in, Index outputs, T* out, Int middleSamples) const {
    const Index blocks = ceilDiv(middleSamples, kFresh);
    const double cycles = transformCycles(kBlock) + kBlock * short_->cycles();
    const Int scratchCount =
        kBlockScratch + std::max(wide_->scratchCount(), narrow_->scratchCount());
    parallelFor<T>(rows * blocks, cycles, scratchCount, [&](Index begin, Index end, T* scratch) {
      for (Index item = begin; item < end; ++item) {
        const Index row = item / blocks;
        const Excerpt<const T> signal{in.samples + row * in.count, in.first, in.count};
        const Scratch room{
            scratch, planesAt(scratch + planePitch(kBlock), kBlock / 2),
            planesAt(scratch + planePitch(kBlock) + 2 * planePitch(kBlock / 2), kBlock / 4),
            scratch + kBlockScratch - planePitch(kBlock), scratch + kBlockScratch};
        const Int first = Int{item % blocks} * kFresh;
        isLowering_ ? lower(signal, first, outputs, out + row * outputs, room)
                    : raise(signal, first, middleSamples, outputs, out + row * outputs, room);
      }
    });
  }

 private:
  struct Scratch {
    T* samples;
    Planes<T> wide, narrow;
    T *filtered, *forFft;
  };
  static constexpr Int kBlockScratch =
      2 * planePitch(kBlock) + 2 * planePitch(kBlock / 2) + 2 * planePitch(kBlock / 4);

  /// These write the outputs that belong to the kFresh middle samples from `first` on.
  void lower(Excerpt<const T> in, Int first, Index outputs, T* out, const Scratch& room) const {
    short_->filter(in, {room.samples, first - kMargin, kBlock});
    wide_->forward({room.samples, kBlock, nullptr}, room.wide, 1, room.forFft);
    fold<T>(room.wide, gains_->data(), room.narrow);
    narrow_->inverse(room.narrow, room.filtered, T{1} / kBlock, room.forFft);
    const Index count = std::min<Int>(kFresh / 2, outputs - first / 2);
    recomputeQuiet({room.samples, 0, kBlock}, room.wide.re[0],
                   {room.filtered + kMargin / 2, kMargin / 2, count});
    std::copy_n(room.filtered + kMargin / 2, count, out + first / 2);
  }

  void raise(Excerpt<const T> in, Int first, Int middleSamples, Index outputs, T* out,
             const Scratch& room) const {
    const T* samples = samplesAt(in.samples, in.count, (first - kMargin) / 2 - in.first, kBlock / 2,
                                 PadMode::Constant, room.samples);
    narrow_->forward({samples, kBlock / 2, nullptr}, room.narrow, 1, room.forFft);
    unfold<T>(room.narrow, gains_->data(), room.wide);
    wide_->inverse(room.wide, room.filtered, T{2} / kBlock, room.forFft);
    // The short filter looks back into the margin.
    const Int end = kMargin + std::min<Int>(kFresh, middleSamples - first);
    recomputeQuiet(
        {samples, 0, kBlock / 2}, room.narrow.re[0],
        {room.filtered + kSharp.reach, kSharp.reach, static_cast<Index>(end - kSharp.reach)});
    const auto outputAt = [&](Int middle) {
      return static_cast<Index>(std::clamp<Int>(short_->firstOutputFrom(middle), 0, outputs));
    };
    const Index begin = outputAt(first);
    short_->filter({room.filtered, first - kMargin, kBlock},
                   {out + begin, begin, outputAt(first + kFresh) - begin});
  }

  /// Recomputes by direct sums the sharp filter's outputs that are too quiet for the rounding error
  /// of the block's transform, or all of them if the block is not finite. `sum` is the transform's
  /// first bin, which is NaN if any sample is.
  void recomputeQuiet(Excerpt<const T> block, T sum, Excerpt<T> out) const {
    const std::array<T, kChunks> peaks = peaksOf(block.samples, block.count / kChunks);
    const T peak = std::ranges::max(peaks);
    const bool isFinite = std::isfinite(sum) && std::isfinite(peak * kBlock * kBlock);
    const Index width = (isLowering_ ? kBlock / 2 : kBlock) / kChunks, last = out.first + out.count;
    for (Index chunk = out.first / width; chunk * width < last; ++chunk) {
      const T nearby = std::max(std::max(peaks[chunk - 1], peaks[chunk]), peaks[chunk + 1]);
      if (isFinite && nearby >= peak * kQuiet<T>) [[likely]]
        continue;
      const Index begin = std::max<Index>(chunk * width, out.first);
      sharp_->filter(block, {out.samples + (begin - out.first), begin,
                             std::min(chunk * width + width, last) - begin});
    }
  }

  bool isLowering_;
  std::shared_ptr<const Polyphase<T>> short_;
  std::shared_ptr<const Polyphase<T>> sharp_ = sharpFilter<T>(isLowering_);
  std::shared_ptr<const Array<T>> gains_ = sharpGains<T>();
  std::shared_ptr<const RealFft<T>> wide_ = planOf<RealFft, T>(kBlock);
  std::shared_ptr<const RealFft<T>> narrow_ = planOf<RealFft, T>(kBlock / 2);
};

/// Each row of the input holds the `inputs` samples from `first` on.
template <class T>
PreparedRows prepare(Int from, Int to, Index rows, Int first, Index inputs, Index outputs) {
  if (from > kLargestRatio * to) {
    const Int start = first / kDecimation - kShort.reach - 1;
    const Index count = (first + inputs) / kDecimation + kShort.reach + 1 - start;
    const Int decimatedBytes = roundUp(Int{rows} * count * Int{sizeof(T)}, kCacheLine);
    const auto filter = shortFilter<T>(kDecimation, 1, 1);
    const PreparedRows rest = prepare<T>(from, to * kDecimation, rows, start, count, outputs);
    const auto run = [=](const void* in, void* out, void* scratch) {
      filter->filterRows(rows, {static_cast<const T*>(in), first, inputs},
                         {static_cast<T*>(scratch), start, count});
      rest.run(scratch, out, static_cast<std::byte*>(scratch) + decimatedBytes);
    };
    return {run, filter->bytes() + rest.tableBytes, decimatedBytes + rest.scratchBytes};
  }
  const Int middleSamples =
      to < from ? 2 * Int{outputs} : 2 * from * outputs / to + kShort.reach + 1;
  const Resampler<T> resampler(from, to);
  const auto run = [=](const void* in, void* out, void*) {
    resampler.run(rows, {static_cast<const T*>(in), first, inputs}, outputs, static_cast<T*>(out),
                  middleSamples);
  };
  return {run, resampler.bytes()};
}

}  // namespace

PreparedRows prepareResampling(Int from, Int to, DType dtype, Index rows, Index inputs,
                               Index outputs) {
  return dispatchFloat(dtype,
                       [&]<class T> { return prepare<T>(from, to, rows, 0, inputs, outputs); });
}

}  // namespace argand::compute
