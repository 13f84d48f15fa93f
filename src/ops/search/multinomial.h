#pragma once

#include "core/tensor.h"

namespace argand::ops {

/// Draws `samples` outcomes for each row of logits, or of probabilities if `normalized`. The draws
/// are independent, and the same for the same seed. A value that is not finite is never drawn.
Tensor multinomial(const Tensor& logits, Int samples, double seed, bool normalized);

}  // namespace argand::ops
