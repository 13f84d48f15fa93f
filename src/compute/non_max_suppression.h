#pragma once

#include <cstdint>
#include <span>

#include "core/types.h"

namespace argand::compute {

struct Suppression {
  Index maxCount;
  double iouThreshold, scoreThreshold;

  /// If positive, an overlap that does not exceed `iouThreshold` multiplies a box's score by
  /// `exp(-overlap^2 / (2 * sigma))`.
  double sigma;
};

/// Picks up to `maxCount` boxes in descending order of score, skipping those that overlap an
/// earlier pick by more than `iouThreshold`. A box is four numbers, [y1, x1, y2, x2]. Writes the
/// picks' indices and scores, and returns how many there are.
Index suppressNonMaxima(const Suppression& how, const double* boxes, std::span<const double> scores,
                        std::int32_t* picks, double* pickScores);

}  // namespace argand::compute
