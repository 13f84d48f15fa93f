#pragma once

#include "core/types.h"

/// Signals as overlapping frames, for T float or double.
namespace argand::compute {

/// What lies beyond the ends of a signal: its mirror image about the end sample, or zeros.
enum class PadMode : std::uint8_t { Reflect, Constant };

/// Each of `signals` rows has `samples` samples, and `frames` frames. Frame k starts at sample
/// `k * frameStep - margin`.
struct Framing {
  Index signals, samples, frames;
  Index frameLength, frameStep, margin;
  PadMode padMode;

  /// The samples of a frame, numbered through all rows: where they lie, or else copied to `room`.
  template <class T>
  const T* frameAt(const T* rows, Index frame, T* room) const;
};

/// Samples [first, first + count) of a row of `length` samples, in the same way.
template <class T>
const T* samplesAt(const T* row, Index length, Int first, Index count, PadMode padMode, T* room);

/// Writes each sample as the sum of the frames over it. There is no margin, and the frames fit.
template <class T>
void overlapAdd(const Framing& framing, const T* frames, T* samples);

/// The window over the summed squares of its copies `step` apart, or zero where that sum is. Frames
/// that were cut with the window, times this, add up to their signal. Returns the least of those
/// sums over the greatest.
double synthesisWindow(const float* window, Index length, Index step, float* result);

/// `totals[i] += a[i] * b[i]`.
template <class T>
void addProducts(const T* a, const T* b, Index count, T* totals);

}  // namespace argand::compute
