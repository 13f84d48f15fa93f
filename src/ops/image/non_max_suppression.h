#pragma once

#include "core/tensor.h"

/// Picks boxes by falling score, passing over those whose intersection over union with an earlier
/// pick is above `iouThreshold`. A box is two opposite corners, [y1, x1, y2, x2].
namespace argand::ops {

/// The indices of the picks.
Tensor nonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                         double iouThreshold, double scoreThreshold);

/// The indices, filled up with zeros if `pad`, and the number of picks.
Tensors nonMaxSuppressionPadded(const Tensor& boxes, const Tensor& scores, Int maxCount,
                                double iouThreshold, double scoreThreshold, bool pad);

/// The indices and their scores. If `sigma` is positive, a smaller overlap lowers a box's score.
Tensors softNonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                              double iouThreshold, double scoreThreshold, double sigma);

}  // namespace argand::ops
