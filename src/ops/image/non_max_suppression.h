#pragma once

#include "core/tensor.h"

/// Picks boxes in descending order of score, skipping those whose intersection over union with an
/// earlier pick is above `iouThreshold`. A box is two opposite corners, [y1, x1, y2, x2].
namespace argand::ops {

/// The indices of the picks.
Tensor nonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                         double iouThreshold, double scoreThreshold);

/// The indices and the number of picks. With `pad`, zeros extend the indices to `maxCount`.
Tensors nonMaxSuppressionPadded(const Tensor& boxes, const Tensor& scores, Int maxCount,
                                double iouThreshold, double scoreThreshold, bool pad);

/// The indices and their scores. If `sigma` is positive, an overlap that does not exceed
/// `iouThreshold` lowers a box's score (Soft-NMS).
Tensors softNonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                              double iouThreshold, double scoreThreshold, double sigma);

}  // namespace argand::ops
