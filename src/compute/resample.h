#pragma once

#include "compute/polyphase.h"

namespace argand::compute {

/// Changes the rate of `rows` signals, for T float or double. Sample 0 of both lies at one time.
/// `in` describes the first row. The two rates are positive and differ.
///
/// It has two stages, which meet at twice the lower rate. A sharp filter, applied by FFT, halves or
/// doubles the rate and removes all that lies above the lower Nyquist frequency. So the polyphase
/// filter that makes up the rest of the ratio can have a wide transition, and few taps. Raising the
/// rate is the adjoint of lowering it, up to the ratio of the rates.
///
/// A sample affects only the outputs within the filters' reach, even if it is huge or NaN: where a
/// transform would spread its rounding error further, the sharp filter is a direct sum.
template <class T>
void resample(Int from, Int to, Index rows, Excerpt<const T> in, Index outputs, T* out);

}  // namespace argand::compute
