#pragma once

#include "compute/polyphase.h"
#include "compute/prepared_rows.h"
#include "core/dtype.h"

namespace argand::compute {

/// Samples [first, first + count) of a signal.
struct Stretch {
  Int first;
  Index count;
};

/// Changes the rate of `rows` signals of a float dtype, which are zero beyond the given inputs.
/// Input 0 and output 0 lie at the same time. The two rates are positive and differ.
///
/// It has two stages, which meet at twice the lower rate. A sharp filter, applied by FFT, halves or
/// doubles the rate and removes all that lies above the lower Nyquist frequency. So the polyphase
/// filter that makes up the rest of the ratio can have a wide transition, and few taps. Raising the
/// rate is the adjoint of lowering it, up to the ratio of the rates.
///
/// A sample affects only the outputs within the filters' reach, even if it is huge or NaN: where a
/// transform would spread its rounding error further, the sharp filter is a direct sum.
PreparedRows prepareResampling(Int from, Int to, DType dtype, Index rows, Stretch inputs,
                               Stretch outputs);

/// The same for one float32 signal, whose stretches differ from call to call. A call gives at most
/// `mostOutputs`, and does not allocate.
using ExcerptResampler = std::function<void(Excerpt<const float>, Excerpt<float>)>;
ExcerptResampler prepareExcerptResampling(Int from, Int to, Index mostOutputs);

/// The most that the rates of `prepareExcerptResampling` may differ by.
inline constexpr Int kLargestRateRatio = 4096;

/// An output depends only on inputs within this many samples of the lower rate.
inline constexpr Int kResamplingReach = 78;

/// Whether the signals are so short that each input is within the filters' reach of each output.
bool reachesAllOutputs(Int from, Int to, Index inputs, Index outputs);

}  // namespace argand::compute
