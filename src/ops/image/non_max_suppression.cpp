#include "ops/image/non_max_suppression.h"

#include <algorithm>

#include "compute/non_max_suppression.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/pad.h"

namespace argand::ops {

Tensors softNonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                              double iouThreshold, double scoreThreshold, double sigma) {
  requireRank(scores, 1, "scores");
  requireShape(boxes, {scores.size(), 4}, "boxes");
  require(maxCount >= 0, "maxOutputSize must not be negative, but is ", maxCount);
  require(iouThreshold >= 0 && iouThreshold <= 1, "iouThreshold must be in [0, 1], not ",
          iouThreshold);
  require(sigma >= 0, "softNmsSigma must be 0 or more, not ", sigma);
  const Tensor corners = toDoubles(boxes);
  const Tensor doubleScores = toDoubles(scores);

  const Int mostPicks = std::min<Int>(maxCount, scores.size());
  Tensor picks = Tensor::allocate(DType::Int32, {mostPicks});
  Tensor pickScores = Tensor::allocate(DType::Float64, {mostPicks});
  const Index count = compute::suppressNonMaxima(
      {static_cast<Index>(mostPicks), iouThreshold, scoreThreshold, sigma}, corners.data<double>(),
      doubleScores.values<double>(), picks.writable<std::int32_t>(), pickScores.writable<double>());
  return {withLength(picks, 0, count),
          cast(withLength(pickScores, 0, count), promote(scores.dtype(), DType::Float32))};
}

Tensor nonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                         double iouThreshold, double scoreThreshold) {
  return softNonMaxSuppression(boxes, scores, maxCount, iouThreshold, scoreThreshold, 0)[0];
}

Tensors nonMaxSuppressionPadded(const Tensor& boxes, const Tensor& scores, Int maxCount,
                                double iouThreshold, double scoreThreshold, bool pad) {
  const Tensor picks = nonMaxSuppression(boxes, scores, maxCount, iouThreshold, scoreThreshold);
  return {pad ? withLength(picks, 0, maxCount) : picks, scalar(picks.size(), DType::Int32)};
}

}  // namespace argand::ops
