#include "compute/mel.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/plans.h"
#include "core/parallel.h"
#include "simd/complex_math.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;

// Slaney's scale is linear up to the knee, and above it takes 27 mels to multiply by 6.4.
constexpr double kKneeHz = 1000;
constexpr double kKneeMel = 15;
constexpr double kLogStep = 1.8562979903656263 / 27;

/// HTK's mels are left unscaled, since only their spacing matters.
double melOf(double hz, MelScale scale) {
  if (scale == MelScale::Htk) return std::log1p(hz / 700);
  return hz < kKneeHz ? hz * kKneeMel / kKneeHz : kKneeMel + std::log(hz / kKneeHz) / kLogStep;
}

double hzOf(double mel, MelScale scale) {
  if (scale == MelScale::Htk) return 700 * std::expm1(mel);
  return mel < kKneeMel ? mel * kKneeHz / kKneeMel
                        : kKneeHz * std::exp((mel - kKneeMel) * kLogStep);
}

/// Turns kLanes spectra, `pitch` apart, into a vector for each bin that has a frame in each lane.
template <class T, class Level>
[[gnu::noinline]] void levelsByBin(Planes<const T> spectra, Index pitch, Index bins, Vec<T>* levels,
                                   const Level& levelOf) {
  for (const Vec<T>* end = levels + bins; levels < end; levels += kLanes<T>) {
    std::array<Vec<T>, kLanes<T>> rows;
    unrolled<kLanes<T>>([&](int frame) __attribute__((always_inline)) {
      rows[frame] = levelOf(spectra.load(frame * pitch));
    });
    simd::transpose(rows.data());
    unrolled<kLanes<T>>([&](int bin) { levels[bin] = rows[bin]; });
    spectra = spectra + kLanes<T>;
  }
}

/// With a frame in each lane, a band is a plain sum of vectors, whatever its length.
template <class T>
[[gnu::noinline]] void sumBands(const Array<MelBank::Band>& bands, const T* weights,
                                const Vec<T>* levels, Vec<T>* sums) {
  for (const MelBank::Band& band : bands) {
    const Vec<T>* level = levels + band.firstBin;
    Vec<T> even{}, odd{};
    Index left = band.bins;
    for (; left >= 2; left -= 2, level += 2, weights += 2) {
      even = simd::madd(simd::splat(weights[0]), level[0], even);
      odd = simd::madd(simd::splat(weights[1]), level[1], odd);
    }
    if (left > 0) even = simd::madd(simd::splat(*weights++), level[0], even);
    *sums++ = even + odd;
  }
}

template <class T>
[[gnu::noinline]] void storeByFrame(Vec<T>* sums, Index bands, Index frames, T* out) {
  for (Index band = 0; band < bands; band += kLanes<T>) {
    simd::transpose(sums + band);
    for (Index frame = 0; frame < frames; ++frame)
      simd::storeUpTo(out + frame * bands + band, sums[band + frame], bands - band);
  }
}

}  // namespace

MelBank::MelBank(const MelDesign& design) : bands_(design.bands) {
  const Array<double> edges(design.bands + 2);
  const double low = melOf(design.lowHz, design.scale), high = melOf(design.highHz, design.scale);
  for (Index i = 0; i < edges.size(); ++i)
    edges[i] = hzOf(low + (high - low) * i / (design.bands + 1), design.scale);

  const double binHz = design.sampleRate / design.fftLength;
  const Index bins = design.fftLength / 2 + 1;
  const auto clamped = [&](double bin) { return static_cast<Index>(std::fmin(bin, bins)); };
  Int total = 0;
  for (Index i = 0; i < design.bands; ++i) {
    const Index first = clamped(std::floor(edges[i] / binHz) + 1);
    bands_[i] = {first, std::max<Index>(clamped(std::ceil(edges[i + 2] / binHz)) - first, 0)};
    total += bands_[i].bins;
    emptyBands_ += bands_[i].bins == 0;
  }

  weights_ = Array<double>(total);
  double* weight = weights_.data();
  for (Index i = 0; i < design.bands; ++i) {
    const double left = edges[i], peak = edges[i + 1], right = edges[i + 2];
    const double height = design.hasUnitArea ? 2 / (right - left) : 1;
    for (Index k = 0; k < bands_[i].bins; ++k) {
      const double hz = (bands_[i].firstBin + k) * binHz;
      *weight++ =
          height *
          std::max(std::min((hz - left) / (peak - left), (right - hz) / (right - peak)), 0.0);
    }
  }
}

template <class T>
void melSpectrogram(const Framing& framing, const MelAnalysis<T>& analysis, const T* samples,
                    T* out) {
  const RealFft<T>& plan = *analysis.fft.real;
  const Index bins = analysis.fft.bins, bands = analysis.bank.bands().size();
  const Index used = std::min(framing.frameLength, analysis.fft.length);
  const Index total = framing.signals * framing.frames;
  const Int pitch = planePitch(bins);
  // The two planes of the spectra, the levels and the sums, for a frame in each lane.
  const Int groupRoom = kLanes<T> * (3 * pitch + planePitch(bands));
  const Int frameRoom = planePitch(framing.frameLength);

  const auto doGroups = [&](Index begin, Index end, T* scratch) {
    const Planes<T> spectra{scratch, scratch + kLanes<T> * pitch};
    Vec<T>* const levels = reinterpret_cast<Vec<T>*>(scratch) + 2 * pitch;
    Vec<T>* const sums = levels + pitch;
    T* const room = scratch + groupRoom;
    // The lanes that no frame writes could hold subnormal numbers, which are slow to multiply.
    std::fill_n(scratch, 2 * kLanes<T> * pitch, T{0});
    for (Index group = begin; group < end; ++group) {
      const Index first = group * kLanes<T>, frames = std::min<Index>(kLanes<T>, total - first);
      for (Index i = 0; i < frames; ++i) {
        plan.forward({framing.frameAt(samples, first + i, room), used, analysis.window},
                     spectra + i * pitch, 1, room + frameRoom);
      }
      if (analysis.power == 2) {
        levelsByBin<T>(spectra, pitch, bins, levels, [](Point<T> z) { return squaredAbs(z); });
      } else {
        levelsByBin<T>(spectra, pitch, bins, levels, [](Point<T> z) { return abs(z); });
        for (Index bin = 0; analysis.power != 1 && bin < bins; ++bin)
          levels[bin] = simd::pow(levels[bin], simd::splat(static_cast<T>(analysis.power)));
      }
      sumBands(analysis.bank.bands(), analysis.weights, levels, sums);
      storeByFrame(sums, bands, frames, out + first * bands);
    }
  };
  parallelFor<T>(ceilDiv(total, kLanes<T>), kLanes<T> * transformCycles(analysis.fft.length) / 2,
                 groupRoom + frameRoom + plan.scratchCount(), doGroups);
}

template void melSpectrogram(const Framing&, const MelAnalysis<float>&, const float*, float*);
template void melSpectrogram(const Framing&, const MelAnalysis<double>&, const double*, double*);

}  // namespace argand::compute
