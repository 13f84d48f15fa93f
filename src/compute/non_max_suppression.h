#pragma once

#include <cstdint>
#include <span>

#include "core/types.h"

namespace argand::compute {

struct Suppression {
  Index maxCount;
  double iouThreshold, scoreThreshold;

  /// If positive, an overlap below the threshold lowers a box's score by a Gaussian of this width.
  double sigma;
};

/// Picks up to `maxCount` boxes by falling score, skipping those that overlap an earlier pick. A
/// box is four numbers, [y1, x1, y2, x2]. Writes the picks' indices and scores, and returns how
/// many.
Index suppressNonMaxima(const Suppression& how, const double* boxes, std::span<const double> scores,
                        std::int32_t* picks, double* pickScores);

}  // namespace argand::compute
