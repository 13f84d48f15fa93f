#include "compute/fft/stft.h"

#include <algorithm>

#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

// A piece of output redoes the frames that straddle its start, so it is many frames long.
constexpr Int kFrameLengthsPerPiece = 16;
constexpr Int kLeastPieceSamples = 4096;

template <class T>
void addWindowed(const T* __restrict frame, const T* __restrict window, Index count,
                 T* __restrict total, T* __restrict weight) {
  for (Index i = 0; i < count; ++i) {
    total[i] += frame[i] * window[i];
    weight[i] += window[i] * window[i];
  }
}

}  // namespace

template <class T>
void stft(const Framing& framing, const T* window, const T* samples, Planes<T> bins) {
  const auto plan = planOf<RealFft, T>(framing.fftLength);
  const Index used = std::min(framing.frameLength, framing.fftLength);
  const auto doFrames = [&](Index begin, Index end, T* scratch) {
    for (Index frame = begin; frame < end; ++frame) {
      const Index start =
          frame / framing.frames * framing.samples + frame % framing.frames * framing.frameStep;
      plan->forward({samples + start, used, window}, bins + frame * (framing.fftLength / 2 + 1), 1,
                    scratch);
    }
  };
  parallelFor<T>(framing.signals * framing.frames, transformCycles(framing.fftLength) / 2,
                 plan->scratchCount(), doFrames);
}

template <class T>
void istft(const Framing& framing, const T* window, Planes<const T> bins, Index skipped,
           T* samples) {
  const auto plan = planOf<RealFft, T>(framing.fftLength);
  const Int step = framing.frameStep;
  const Index pieceLength = std::min<Int>(
      framing.samples, std::max(kFrameLengthsPerPiece * framing.frameLength, kLeastPieceSamples));
  const Index pieces = ceilDiv(framing.samples, pieceLength);
  const Int frameRoom = planePitch(std::max(framing.fftLength, framing.frameLength));
  const Int weightRoom = planePitch(pieceLength);

  const auto doPiece = [&](Index signal, Index offset, T* scratch) {
    T* frame = scratch;
    T* weight = frame + frameRoom;
    T* total = samples + signal * framing.samples + offset;
    const Index count = std::min(pieceLength, framing.samples - offset);
    std::fill_n(frame, frameRoom + count, T{0});
    std::fill_n(total, count, T{0});

    const Int begin = Int{skipped} + offset;
    const Int firstFrame = std::max<Int>(begin - framing.frameLength + step, 0) / step;
    for (Int k = firstFrame; k < framing.frames && k * step < begin + count; ++k) {
      plan->inverse(bins + (signal * framing.frames + k) * (framing.fftLength / 2 + 1), frame,
                    T{1} / framing.fftLength, weight + weightRoom);
      const Index from = std::max<Int>(begin - k * step, 0);
      const Index to = k * step + from - begin;
      addWindowed(frame + from, window + from, std::min(framing.frameLength - from, count - to),
                  total + to, weight + to);
    }
    for (Index i = 0; i < count; ++i) total[i] = weight[i] != 0 ? total[i] / weight[i] : 0;
  };
  const double cycles =
      transformCycles(framing.fftLength) * pieceLength / static_cast<double>(step);
  parallelFor<T>(framing.signals * pieces, cycles, frameRoom + weightRoom + plan->scratchCount(),
                 [&](Index begin, Index end, T* scratch) {
                   for (Index i = begin; i < end; ++i)
                     doPiece(i / pieces, i % pieces * pieceLength, scratch);
                 });
}

template void stft(const Framing&, const float*, const float*, Planes<float>);
template void stft(const Framing&, const double*, const double*, Planes<double>);
template void istft(const Framing&, const float*, Planes<const float>, Index, float*);
template void istft(const Framing&, const double*, Planes<const double>, Index, double*);

}  // namespace argand::compute
