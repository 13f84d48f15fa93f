#include "compute/non_max_suppression.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/block.h"

namespace argand::compute {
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

Index suppressNonMaxima(const Suppression& how, const double* boxes, std::span<const double> scores,
                        std::int32_t* picks, double* pickScores) {
  const Array<Candidate> storage(std::ssize(scores));
  Candidate* const heap = storage.data();
  Candidate* end = heap;
  const auto pushIfAboveThreshold = [&](const Candidate& candidate) {
    if (!(candidate.score > how.scoreThreshold)) return;
    *end++ = candidate;
    std::push_heap(heap, end);
  };
  for (std::int32_t box = 0; const double score : scores) pushIfAboveThreshold({score, box++, 0});

  std::int32_t count = 0;
  while (count < how.maxCount && end != heap) {
    std::pop_heap(heap, end);
    const Candidate best = *--end;
    double score = best.score;
    // The latest picks have the nearest scores, and so are the likeliest to overlap.
    for (Index i = count - 1; i >= best.picksSeen && score > how.scoreThreshold; --i) {
      const double overlap = intersectionOverUnion(boxes + 4 * best.box, boxes + 4 * picks[i]);
      if (overlap > how.iouThreshold) {
        score = -std::numeric_limits<double>::infinity();
      } else if (how.sigma > 0 && overlap > 0) {
        score *= std::exp(-0.5 * overlap * overlap / how.sigma);
      }
    }
    if (score == best.score) {
      pickScores[count] = score;
      picks[count++] = best.box;
    } else {
      pushIfAboveThreshold({score, best.box, count});
    }
  }
  return count;
}

}  // namespace argand::compute
