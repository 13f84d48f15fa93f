#pragma once

#include "compute/prepared_rows.h"
#include "core/dtype.h"

namespace argand::compute {

/// Changes the rate of `rows` signals of a float dtype. The first input and the first output lie at
/// the same time. The two rates are positive and differ.
///
/// It has two stages, which meet at twice the lower rate. A sharp filter, applied by FFT, halves or
/// doubles the rate and removes all that lies above the lower Nyquist frequency. So the polyphase
/// filter that makes up the rest of the ratio can have a wide transition, and few taps. Raising the
/// rate is the adjoint of lowering it, up to the ratio of the rates.
///
/// A sample affects only the outputs within the filters' reach, even if it is huge or NaN: where a
/// transform would spread its rounding error further, the sharp filter is a direct sum.
PreparedRows prepareResampling(Int from, Int to, DType dtype, Index rows, Index inputs,
                               Index outputs);

/// Whether the signals are so short that each input is within the filters' reach of each output.
bool reachesAllOutputs(Int from, Int to, Index inputs, Index outputs);

}  // namespace argand::compute
