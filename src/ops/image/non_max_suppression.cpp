#include "ops/image/non_max_suppression.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/pad.h"

namespace argand::ops {
namespace {

struct Candidate {
  double score;
  std::int32_t box;
  /// How many of the picks `score` already accounts for.
  std::int32_t picksSeen;

  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && box > other.box);
  }
};

double intersectionOverUnion(const double* a, const double* b) {
  double intersection = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [aLow, aHigh] = std::minmax(a[axis], a[axis + 2]);
    const auto [bLow, bHigh] = std::minmax(b[axis], b[axis + 2]);
    const double shared = std::min(aHigh, bHigh) - std::max(aLow, bLow);
    if (!(shared > 0)) return 0;
    intersection *= shared;
  }
  const auto area = [](const double* box) {
    return std::abs((box[2] - box[0]) * (box[3] - box[1]));
  };
  return intersection / (area(a) + area(b) - intersection);
}

}  // namespace

Tensors softNonMaxSuppression(const Tensor& boxes, const Tensor& scores, Int maxCount,
                              double iouThreshold, double scoreThreshold, double sigma) {
  requireRank(scores, 1, "scores");
  requireShape(boxes, {scores.size(), 4}, "boxes");
  require(maxCount >= 0, "maxOutputSize must not be negative, but is ", maxCount);
  require(iouThreshold >= 0 && iouThreshold <= 1, "iouThreshold must be in [0, 1], not ",
          iouThreshold);
  require(sigma >= 0, "softNmsSigma must be 0 or more, not ", sigma);
  const Tensor corners = toDoubles(boxes);
  const Tensor given = toDoubles(scores);

  const Array<Candidate> storage(scores.size());
  Candidate* const heap = storage.data();
  Candidate* end = heap;
  const auto offer = [&](const Candidate& candidate) {
    if (!(candidate.score > scoreThreshold)) return;
    *end++ = candidate;
    std::push_heap(heap, end);
  };
  for (std::int32_t box = 0; box < scores.size(); ++box) offer({given.data<double>()[box], box, 0});

  const Int room = std::min<Int>(maxCount, end - heap);
  Tensor picks = Tensor::allocate(DType::Int32, {room});
  Tensor pickScores = Tensor::allocate(DType::Float64, {room});
  auto* picked = picks.writable<std::int32_t>();
  std::int32_t count = 0;
  while (count < room && end != heap) {
    std::pop_heap(heap, end);
    const Candidate best = *--end;
    double score = best.score;
    // The latest picks have the nearest scores, and so are the likeliest to overlap.
    for (Index i = count - 1; i >= best.picksSeen && score > scoreThreshold; --i) {
      const double overlap = intersectionOverUnion(corners.data<double>() + 4 * best.box,
                                                   corners.data<double>() + 4 * picked[i]);
      if (overlap > iouThreshold) {
        score = -std::numeric_limits<double>::infinity();
      } else if (sigma > 0 && overlap > 0) {
        score *= std::exp(-0.5 * overlap * overlap / sigma);
      }
    }
    if (score == best.score) {
      pickScores.writable<double>()[count] = score;
      picked[count++] = best.box;
    } else {
      offer({score, best.box, count});
    }
  }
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
