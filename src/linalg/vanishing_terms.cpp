// The gradient of eigh has a term for each pair of eigenvectors: the slope of the loss as the two
// are rotated in their plane, divided by the gap between their eigenvalues. Where the gap is tiny,
// this file decides whether the term is usable, is 0, or has been lost to rounding.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/error.h"
#include "linalg/linalg.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

struct Precision {
  double epsilon;
  /// The largest relative error that rounding may cause in a term.
  double tolerance;
};

constexpr Precision kSingle{std::numeric_limits<float>::epsilon(), 0.02};
constexpr Precision kDouble{std::numeric_limits<double>::epsilon(), 1e-6};

enum class Term : std::uint8_t { Counts, Vanishes, IsLost };

/// The terms of one member of a batch.
class Terms {
 public:
  Terms(Precision precision, Weighting weighting) : precision_(precision), weighting_(weighting) {}

  void read(const Matrices& values, const Matrices& turns, Index index) {
    values.read(index, values_);
    turns.read(index, turns_);
    sizes_.setZero(turns_.cols());
    for (Index j = 0; j < turns_.cols(); j++)
      for (const Complex turn : turns_.col(j)) sizes_[j] = std::max(sizes_[j], magnitude(turn));
    largestSize_ = sizes_.maxCoeff();
    largestValue_ = values_.row(0).cwiseAbs().maxCoeff();
    largestSlope_ = values_.row(1).cwiseAbs().maxCoeff();
  }

  /// A member that is not finite needs no check, since its gradient will not be finite either.
  [[nodiscard]] bool isFinite() const { return turns_.allFinite() && values_.allFinite(); }

  [[nodiscard]] bool dependsOnPhase(Index i) const {
    return std::abs(turns_(i, i).imag()) > precision_.tolerance * largestSize_;
  }

  [[nodiscard]] Term between(Index i, Index j) const {
    const auto [epsilon, tolerance] = precision_;
    const double first = values_(0, i), second = values_(0, j), gap = std::abs(first - second);
    if (gap * tolerance > 2 * epsilon * largestValue_) return Term::Counts;

    // If neither vector has a gradient, the loss does not use them. The exception is a loss that
    // multiplies every vector by its eigenvalue, where an eigenvalue of 0 hides the use.
    const double noise = epsilon * (sizes_[i] + sizes_[j]);
    if (noise == 0 && weighting_ != Weighting::All) return Term::Vanishes;

    // If the loss depends only on the plane that the two vectors span, the slope is 0 here and
    // nearby. If it combines vectors with eigenvalues, a slope of 0 may instead be a gap of 0 times
    // a derivative that is not known here.
    const double slope = magnitude(turns_(i, j) - std::conj(turns_(j, i)));
    const double leastSlope = 8 * (std::sqrt(turns_.rows()) + 4) * epsilon * largestSize_;
    if (weighting_ == Weighting::None && slope <= leastSlope) return Term::Vanishes;

    // The eigenvalues were computed in double, and then rounded.
    const double gapError =
        epsilon * std::max(std::abs(first), std::abs(second)) + kDouble.epsilon * largestValue_;
    const bool isGapKnown = gapError < tolerance * gap;
    const bool isSlopeKnown = noise <= tolerance * std::max(slope, gap * largestSlope_);
    return isGapKnown && isSlopeKnown ? Term::Counts : Term::IsLost;
  }

 private:
  Precision precision_;
  Weighting weighting_;
  Matrix<double> values_;
  Matrix<Complex> turns_;
  /// The size of the gradient with respect to each vector.
  Eigen::VectorXd sizes_;
  double largestSize_ = 0, largestValue_ = 0, largestSlope_ = 0;
};

/// Writes the results, unless a term is lost. Then it returns the index of that term's member.
std::optional<Index> classify(const Matrices& rows, const Matrices& matrices, Weighting weighting,
                              Matrices& results) {
  const Index n = matrices.rows();
  Terms terms(isDouble(matrices.dtype()) ? kDouble : kSingle, weighting);
  Matrix<double> vanishes;
  for (Index index = 0; index < matrices.count(); index++) {
    terms.read(rows, matrices, index);
    vanishes.setIdentity(n, n);
    for (Index j = 0, count = terms.isFinite() ? n : 0; j < count; j++) {
      if (terms.dependsOnPhase(j))
        matrices.refuse(index, "has an eigenvector on whose arbitrary phase the loss depends");
      for (Index i = 0; i < j; i++) {
        const Term term = terms.between(i, j);
        if (term == Term::IsLost) return index;
        vanishes(i, j) = vanishes(j, i) = term == Term::Vanishes ? 1 : 0;
      }
    }
    results.write(index, vanishes);
  }
  return std::nullopt;
}

}  // namespace

Tensor vanishingTerms(const Tensor& values, const Tensor& turns, Weighting weighting) {
  const Matrices rows(values, "values"), matrices = squareMatrices(turns);
  const Index n = matrices.rows();
  requireShape(values, joined(matrices.batch(), {2, n}), "values");
  Matrices results(DType::Int32, matrices.batch(), {n, n});
  if (turns.size() == 0) return results.tensor();
  std::optional<Index> lost = classify(rows, matrices, Weighting::All, results);
  if (lost && weighting != Weighting::All) lost = classify(rows, matrices, weighting, results);
  if (lost) {
    matrices.refuse(*lost,
                    "has eigenvalues that are equal within rounding, and the loss "
                    "tells their vectors apart or weighs them by eigenvalues");
  }
  return results.tensor();
}

}  // namespace argand::linalg
