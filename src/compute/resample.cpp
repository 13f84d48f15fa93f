#include "compute/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "compute/fft/plans.h"
#include "compute/framing.h"
#include "compute/resample_loops.h"
#include "compute/window_functions.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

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
constexpr std::array<Index, 7> kBlocks{512, 768, 1024, 1536, 2048, 3072, 4096};
constexpr Index kLongestBlock = kBlocks.back();
constexpr Index kMargin = 160;
static_assert(kMargin > kSharp.reach + 2 * kShort.reach && kMargin % 2 == 0);

// A transform's rounding error is in proportion to the peak of its whole block. So a chunk is
// summed directly if it and its two neighbours stay below this share of that peak.
template <class T>
constexpr T kQuiet = std::same_as<T, float> ? 0x1p-8 : 0x1p-20;
constexpr Index kChunk = 64;
static_assert(2 * kChunk <= kSharp.reach);

// With this many phases in each middle sample, interpolating between them errs by 1e-7.
constexpr Int kMostPhases = 2048;

// The short filter's length grows with the ratio. Above kLargestRateRatio, the signal is decimated
// first, by a filter that reaches less than four middle samples.
constexpr Int kDecimation = 1024;
static_assert(2 * kResamplingReach > kSharp.reach + kShort.reach + 4);

/// A row is cut into blocks of `length` middle samples, of which `fresh` are new in each.
struct Blocks {
  Index length, fresh;
};

/// The most middle samples that so many outputs need, wherever they start.
Int middleSamplesFor(Int from, Int to, Index outputs) {
  return to < from ? 2 * Int{outputs} : 2 * from * outputs / to + kShort.reach + 3;
}

/// The shortest blocks for as few as possible. The outputs need `needed` middle samples. If they
/// are the signal's first, its inputs end within `given`.
Blocks blocksFor(Int needed, std::optional<Int> given) {
  const auto lengthFor = [](Int least) { return *std::ranges::lower_bound(kBlocks, least); };
  // Around a whole signal the transform may wrap, so one margin of zeros serves both ends.
  const Int whole = std::max(needed, given.value_or(0)) + 2 * kShort.reach;
  if (given && whole + kMargin <= kLongestBlock) {
    const Index length = lengthFor(whole + kMargin);
    return {length, length - kMargin};
  }
  const Index count = ceilDiv(needed, kLongestBlock - 2 * kMargin);
  const Index length = lengthFor(ceilDiv(needed, count) + 2 * kMargin);
  return {length, length - 2 * kMargin};
}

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
std::shared_ptr<const Array<T>> sharpGains(Index block) {
  return planCache().obtain<Array<T>>({0, CacheKind::ResamplingGains, {sizeof(T), block}}, [&] {
    const auto plan = planOf<RealFft, double>(block);
    const Array<double> taps(block), bins(2 * planePitch(block / 2)), scratch(plan->scratchCount());
    for (Index i = 0; i < block; ++i) taps[i] = kSharp.at(std::min(i, block - i));
    plan->forward({taps.data(), block, nullptr}, planesAt(bins.data(), block / 2), 1,
                  scratch.data());
    Array<T> gains(block / 2 + 1);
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

/// Takes a signal through both stages a block at a time, so that the middle one stays in cache.
template <class T>
class Resampler {
 public:
  Resampler(Int from, Int to, const Blocks& blocks)
      : from_(from / std::gcd(from, to)),
        to_(to / std::gcd(from, to)),
        block_(blocks.length),
        fresh_(blocks.fresh),
        isLowering_(to < from),
        short_(isLowering_ ? shortFilter<T>(from, 2 * to, 2 * to)
                           : shortFilter<T>(2 * from, to, 2 * from)) {}

  [[nodiscard]] Int bytes() const {
    return short_->bytes() + sharp_->bytes() + gains_->bytes() + wide_->bytes() + narrow_->bytes();
  }

  /// `in` and `out` describe the first row, and the others follow it.
  void run(Index rows, Excerpt<const T> in, Excerpt<T> out) const {
    // The filters repeat every `from_` inputs. Without those periods, positions cannot overflow.
    const Int periods = std::clamp<Int>(in.first / from_, 0, out.first / to_);
    in.first -= periods * from_;
    out.first -= periods * to_;
    const Int start = 2 * (isLowering_ ? out.first : out.first * from_ / to_);
    const Int middleSamples = middleSamplesFor(from_, to_, out.count);
    const Index blocks = ceilDiv(middleSamples, fresh_);
    const double cycles = transformCycles(block_) + block_ * short_->cycles();
    const Int scratchCount =
        kBlockScratch + std::max(wide_->scratchCount(), narrow_->scratchCount());
    parallelFor<T>(rows * blocks, cycles, scratchCount, [&](Index begin, Index end, T* scratch) {
      for (Index item = begin; item < end; ++item) {
        const Index row = item / blocks;
        const Excerpt<const T> signal{in.samples + row * in.count, in.first, in.count};
        const Scratch room{
            scratch, planesAt(scratch + planePitch(kLongestBlock), block_ / 2),
            planesAt(scratch + planePitch(kLongestBlock) + 2 * planePitch(kLongestBlock / 2),
                     block_ / 4),
            scratch + kBlockScratch - planePitch(kLongestBlock), scratch + kBlockScratch};
        const Excerpt<T> result{out.samples + row * out.count, out.first, out.count};
        const Int first = start + Int{item % blocks} * fresh_;
        isLowering_ ? lower(signal, first, result, room)
                    : raise(signal, first, start + middleSamples, result, room);
      }
    });
  }

 private:
  struct Scratch {
    T* samples;
    Planes<T> wide, narrow;
    T *filtered, *forFft;
  };
  static constexpr Int kBlockScratch = 2 * planePitch(kLongestBlock) +
                                       2 * planePitch(kLongestBlock / 2) +
                                       2 * planePitch(kLongestBlock / 4);

  /// These write the outputs that belong to the fresh middle samples from `first` on.
  void lower(Excerpt<const T> in, Int first, Excerpt<T> out, const Scratch& room) const {
    short_->filter(in, {room.samples, first - kMargin, block_});
    wide_->forward({room.samples, block_, nullptr}, room.wide, 1, room.forFft);
    foldSpectrum<T>(block_, room.wide, gains_->data(), room.narrow);
    narrow_->inverse(room.narrow, room.filtered, T{1} / block_, room.forFft);
    const Index done = first / 2 - out.first, count = std::min(fresh_ / 2, out.count - done);
    recomputeQuiet({room.samples, 0, block_}, room.wide.re[0],
                   {room.filtered + kMargin / 2, kMargin / 2, count});
    std::copy_n(room.filtered + kMargin / 2, count, out.samples + done);
  }

  void raise(Excerpt<const T> in, Int first, Int middleEnd, Excerpt<T> out,
             const Scratch& room) const {
    const T* samples = samplesAt(in.samples, in.count, (first - kMargin) / 2 - in.first, block_ / 2,
                                 PadMode::Constant, room.samples);
    narrow_->forward({samples, block_ / 2, nullptr}, room.narrow, 1, room.forFft);
    unfoldSpectrum<T>(block_, room.narrow, gains_->data(), room.wide);
    wide_->inverse(room.wide, room.filtered, T{2} / block_, room.forFft);
    // The short filter looks back into the margin.
    const Int end = kMargin + std::min<Int>(fresh_, middleEnd - first);
    recomputeQuiet(
        {samples, 0, block_ / 2}, room.narrow.re[0],
        {room.filtered + kSharp.reach, kSharp.reach, static_cast<Index>(end - kSharp.reach)});
    const auto outputAt = [&](Int middle) {
      return static_cast<Index>(
          std::clamp<Int>(short_->firstOutputFrom(middle) - out.first, 0, out.count));
    };
    const Index begin = outputAt(first);
    short_->filter({room.filtered, first - kMargin, block_},
                   {out.samples + begin, out.first + begin, outputAt(first + fresh_) - begin});
  }

  /// Recomputes by direct sums the sharp filter's outputs that are too quiet for the rounding error
  /// of the block's transform, or all of them if the block is not finite. `sum` is the transform's
  /// first bin, which is NaN if any sample is.
  void recomputeQuiet(Excerpt<const T> block, T sum, Excerpt<T> out) const {
    std::array<T, kLongestBlock / kChunk + 1> peaks{};
    const T peak =
        findPeaks(block.samples, block_ / kChunk, isLowering_ ? kChunk : kChunk / 2, peaks.data());
    const bool isFinite = std::isfinite(sum) && std::isfinite(peak * block_ * block_);
    const Index width = isLowering_ ? kChunk / 2 : kChunk, last = out.first + out.count;
    for (Index chunk = out.first / width; chunk * width < last; ++chunk) {
      const T nearby = std::max(std::max(peaks[chunk - 1], peaks[chunk]), peaks[chunk + 1]);
      if (isFinite && nearby >= peak * kQuiet<T>) [[likely]]
        continue;
      const Index begin = std::max<Index>(chunk * width, out.first);
      sharp_->filter(block, {out.samples + (begin - out.first), begin,
                             std::min(chunk * width + width, last) - begin});
    }
  }

  Int from_, to_;
  Index block_, fresh_;
  bool isLowering_;
  std::shared_ptr<const Polyphase<T>> short_;
  std::shared_ptr<const Polyphase<T>> sharp_ = sharpFilter<T>(isLowering_);
  std::shared_ptr<const Array<T>> gains_ = sharpGains<T>(block_);
  std::shared_ptr<const RealFft<T>> wide_ = planOf<RealFft, T>(block_);
  std::shared_ptr<const RealFft<T>> narrow_ = planOf<RealFft, T>(block_ / 2);
};

template <class T>
PreparedRows prepare(Int from, Int to, Index rows, Stretch in, Stretch out) {
  if (from > kLargestRateRatio * to) {
    const Int start = in.first / kDecimation - kShort.reach - 1;
    const Index count = (in.first + in.count) / kDecimation + kShort.reach + 1 - start;
    const Int decimatedBytes = roundUp(Int{rows} * count * Int{sizeof(T)}, kCacheLine);
    const auto filter = shortFilter<T>(kDecimation, 1, 1);
    const PreparedRows rest = prepare<T>(from, to * kDecimation, rows, {start, count}, out);
    const auto run = [=](const void* inputs, void* outputs, void* scratch) {
      filter->filterRows(rows, {static_cast<const T*>(inputs), in.first, in.count},
                         {static_cast<T*>(scratch), start, count});
      rest.run(scratch, outputs, static_cast<std::byte*>(scratch) + decimatedBytes);
    };
    return {run, filter->bytes() + rest.tableBytes, decimatedBytes + rest.scratchBytes};
  }
  std::optional<Int> given;
  if (out.first == 0) given = ceilDiv(2 * std::min(from, to) * (in.first + in.count), from);
  const auto resampler = std::make_shared<const Resampler<T>>(
      from, to, blocksFor(middleSamplesFor(from, to, out.count), given));
  const auto run = [=](const void* inputs, void* outputs, void*) {
    resampler->run(rows, {static_cast<const T*>(inputs), in.first, in.count},
                   {static_cast<T*>(outputs), out.first, out.count});
  };
  return {run, resampler->bytes()};
}

}  // namespace

bool reachesAllOutputs(Int from, Int to, Index inputs, Index outputs) {
  const double seconds =
      std::max(static_cast<double>(inputs) / from, static_cast<double>(outputs) / to);
  return 2 * std::min(from, to) * seconds <= kSharp.reach;
}

PreparedRows prepareResampling(Int from, Int to, DType dtype, Index rows, Stretch inputs,
                               Stretch outputs) {
  return dispatchFloat(dtype, [&]<class T> { return prepare<T>(from, to, rows, inputs, outputs); });
}

ExcerptResampler prepareExcerptResampling(Int from, Int to, Index mostOutputs) {
  const auto resampler = std::make_shared<const Resampler<float>>(
      from, to, blocksFor(middleSamplesFor(from, to, mostOutputs), std::nullopt));
  return [=](Excerpt<const float> in, Excerpt<float> out) { resampler->run(1, in, out); };
}

}  // namespace argand::compute
