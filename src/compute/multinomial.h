#pragma once

#include <cstdint>

#include "core/types.h"

namespace argand::compute {

struct Draws {
  Index rows, outcomes, samples;
  double seed;
  bool normalized;  // whether the weights are probabilities and not logits
};

/// Draws `samples` outcomes from each row of weights. Throws for a negative probability, and for a
/// row from which nothing can be drawn. `scratch` has room for one row.
void multinomial(const Draws& draws, const double* weights, std::int32_t* out, double* scratch);

}  // namespace argand::compute
