#include "compute/fft/stft.h"

#include <algorithm>

#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

// istft divides its output into pieces for the threads. A frame that crosses the boundary of two
// pieces is transformed twice, so a piece is many frames long.
constexpr Int kFrameLengthsPerPiece = 16;
constexpr Int kLeastPieceSamples = 4096;

template <class T>
[[gnu::noinline]] void divideOrZero(const T* __restrict weights, Index count,
                                    T* __restrict totals) {
  for (Index i = 0; i < count; ++i) totals[i] = weights[i] != 0 ? totals[i] / weights[i] : 0;
}

}  // namespace

template <class T>
FrameFft<T>::FrameFft(Index fftLength, bool isComplex)
    : real(isComplex ? nullptr : planOf<RealFft, T>(fftLength)),
      complex(isComplex ? planOf<ComplexFft, T>(fftLength) : nullptr),
      length(fftLength),
      bins(isComplex ? length : length / 2 + 1),
      planes(isComplex ? 2 : 1),
      scratchCount(isComplex ? complex->scratchCount() : real->scratchCount()),
      bytes(isComplex ? complex->bytes() : real->bytes()) {}

template <class T>
void stft(const Framing& framing, const FrameFft<T>& plan, const T* window, Planes<const T> samples,
          Planes<T> bins) {
  const Index fftLength = plan.length;
  const Index used = std::min(framing.frameLength, fftLength);
  const Int room = planePitch(framing.frameLength);
  const Int inputRoom = plan.real ? 0 : 2 * planePitch(fftLength);
  const auto doFrames = [&](Index begin, Index end, T* scratch) {
    for (Index frame = begin; frame < end; ++frame) {
      const Planes<T> spectrum = bins + frame * plan.bins;
      if (plan.real) {
        plan.real->forward({framing.frameAt(samples.re, frame, scratch), used, window}, spectrum, 1,
                           scratch + room);
        continue;
      }
      const Planes<T> input = planesAt(scratch + room, fftLength);
      for (const auto& [to, from] : {std::pair{input.re, samples.re}, {input.im, samples.im}}) {
        std::fill_n(to, fftLength, T{0});
        addProducts(framing.frameAt(from, frame, scratch), window, used, to);
      }
      plan.complex->transform(input, spectrum, 1, scratch + room + inputRoom);
    }
  };
  parallelFor<T>(framing.signals * framing.frames, transformCycles(fftLength) * plan.planes / 2,
                 room + inputRoom + plan.scratchCount, doFrames);
}

template <class T>
void istft(const Framing& framing, const FrameFft<T>& plan, const T* window, Planes<const T> bins,
           Planes<T> samples) {
  const Index fftLength = plan.length;
  const Int step = framing.frameStep;
  // A short transform holds only the start of each frame, so the rest has no weight.
  const Index used = std::min(framing.frameLength, fftLength);
  const Index pieceLength = std::min<Int>(
      framing.samples, std::max(kFrameLengthsPerPiece * framing.frameLength, kLeastPieceSamples));
  const Index pieces = ceilDiv(framing.samples, pieceLength);
  const Int frameRoom = planePitch(fftLength);
  const Int weightRoom = planePitch(pieceLength);

  const auto doPiece = [&](Index signal, Index offset, T* scratch) {
    T* const weights = scratch + plan.planes * frameRoom;
    T* const rest = weights + weightRoom;
    const auto totalsOf = [&](int plane) {
      return (plane == 0 ? samples.re : samples.im) + signal * framing.samples + offset;
    };
    const Index count = std::min(pieceLength, framing.samples - offset);
    std::fill(scratch, weights + count, T{0});
    for (int plane = 0; plane < plan.planes; ++plane) std::fill_n(totalsOf(plane), count, T{0});

    const Int begin = Int{framing.margin} + offset;
    const Int firstFrame = std::max<Int>(begin - used + step, 0) / step;
    for (Int k = firstFrame; k < framing.frames && k * step < begin + count; ++k) {
      const Planes<const T> spectrum = bins + (signal * framing.frames + k) * plan.bins;
      if (plan.real) {
        plan.real->inverse(spectrum, scratch, T{1} / fftLength, rest);
      } else {
        plan.complex->transform(spectrum.swapped(), {scratch + frameRoom, scratch},
                                T{1} / fftLength, rest);
      }
      const Index from = std::max<Int>(begin - k * step, 0);
      const Index to = k * step + from - begin;
      const Index overlap = std::min(used - from, count - to);
      addProducts(window + from, window + from, overlap, weights + to);
      for (int plane = 0; plane < plan.planes; ++plane)
        addProducts(scratch + plane * frameRoom + from, window + from, overlap,
                    totalsOf(plane) + to);
    }
    for (int plane = 0; plane < plan.planes; ++plane) divideOrZero(weights, count, totalsOf(plane));
  };
  const double cycles = transformCycles(fftLength) * pieceLength / static_cast<double>(step);
  parallelFor<T>(framing.signals * pieces, cycles,
                 plan.planes * frameRoom + weightRoom + plan.scratchCount,
                 [&](Index begin, Index end, T* scratch) {
                   for (Index i = begin; i < end; ++i)
                     doPiece(i / pieces, i % pieces * pieceLength, scratch);
                 });
}

template struct FrameFft<float>;
template struct FrameFft<double>;
template void stft(const Framing&, const FrameFft<float>&, const float*, Planes<const float>,
                   Planes<float>);
template void stft(const Framing&, const FrameFft<double>&, const double*, Planes<const double>,
                   Planes<double>);
template void istft(const Framing&, const FrameFft<float>&, const float*, Planes<const float>,
                    Planes<float>);
template void istft(const Framing&, const FrameFft<double>&, const double*, Planes<const double>,
                    Planes<double>);

}  // namespace argand::compute
