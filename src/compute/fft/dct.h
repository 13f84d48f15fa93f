#pragma once

#include "compute/prepared_rows.h"
#include "core/dtype.h"

namespace argand::compute {

/// Output k of n is `scale` times the sum over j of `x[j] * cos(pi * t)`, where t is
///
///   type 1: j k / (n - 1)        type 3: j (k + 1/2) / n
///   type 2: (j + 1/2) k / n      type 4: (j + 1/2) (k + 1/2) / n
///
/// The inputs and outputs that lie on an axis of symmetry have a further factor: the first and last
/// of both for type 1, the first output for type 2, and the first input for type 3.
struct CosineTransform {
  int type;
  double scale, inputEnds, outputEnds;
};

/// The transform of `rows` rows of `length` values of a float dtype. Type 1 needs two values.
PreparedRows prepareDct(const CosineTransform& how, DType dtype, Index rows, Index length);

}  // namespace argand::compute
