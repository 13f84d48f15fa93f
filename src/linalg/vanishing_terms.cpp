// The gradient of eigh has a term for each pair of eigenvectors: the slope of the loss as the two
// are rotated in their plane, divided by the gap between their eigenvalues. Where the gap is tiny,
// this file decides whether the term is usable, is 0, or has been lost to rounding.
//
// The svd of a is the eigh of [0 a; aᴴ 0], so the same tests serve it. That matrix has the
// eigenvalues s and -s, with the vectors [u; v] and [u; -v], and also 0 unless a is square.

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "linalg/linalg.h"
#include "linalg/precision.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

enum class Term : std::uint8_t { Counts, Vanishes, IsLost };

/// The terms of one member of a batch.
class Terms {
 public:
  Terms(Precision precision, Weighting weighting) : precision_(precision), weighting_(weighting) {}

  void read(const Matrices& values, const Matrices& turns, Index index) {
    values.read(index, values_);
    turns.read(index, turns_);
    measure();
  }

  /// Reads an svd as an eigh. One vector stands for all those of the eigenvalue 0.
  void readSingular(const Matrices& values, const Matrices& left, const Matrices& right,
                    Index index) {
    values.read(index, singular_);
    left.read(index, left_);
    right.read(index, right_);
    const Index k = singular_.cols(), n = singular_.rows() > 2 ? 2 * k + 1 : 2 * k;
    values_.setZero(2, n);
    turns_.setZero(n, n);
    for (Index j = 0; j < k; j++) {
      for (Index row = 0; row < 2; row++) {
        values_(row, j) = singular_(row, j);
        values_(row, k + j) = -singular_(row, j);
      }
      for (Index i = 0; i < k; i++) {
        turns_(i, j) = turns_(k + i, k + j) = left_(i, j) + right_(i, j);
        turns_(k + i, j) = turns_(i, k + j) = left_(i, j) - right_(i, j);
      }
      if (n > 2 * k) turns_(2 * k, j) = turns_(2 * k, k + j) = singular_(2, j);
    }
    measure();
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
    if (noise == 0 && !mayHideUse(weighting_)) return Term::Vanishes;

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

  /// The term of a singular value's own gradient. At 0 the value has a corner, where its slope is
  /// taken as 0. A product with its vectors has none, but needs vectors that are determined.
  [[nodiscard]] Term ofSingularValue(Index i, bool areVectorsDetermined) const {
    if (values_(0, i) != 0 || values_(1, i) == 0) return Term::Counts;
    if (weighting_ == Weighting::None) return Term::Vanishes;
    return areVectorsDetermined && weighting_ != Weighting::Unknown ? Term::Counts : Term::IsLost;
  }

 private:
  void measure() {
    sizes_.setZero(turns_.cols());
    for (Index j = 0; j < turns_.cols(); j++)
      for (const Complex turn : turns_.col(j)) sizes_[j] = std::max(sizes_[j], magnitude(turn));
    largestSize_ = sizes_.maxCoeff();
    largestValue_ = values_.row(0).cwiseAbs().maxCoeff();
    largestSlope_ = values_.row(1).cwiseAbs().maxCoeff();
  }

  Precision precision_;
  Weighting weighting_;
  Matrix<double> values_, singular_;
  Matrix<Complex> turns_, left_, right_;
  /// The size of the gradient with respect to each vector.
  Eigen::VectorXd sizes_;
  double largestSize_ = 0, largestValue_ = 0, largestSlope_ = 0;
};

/// Writes the results, unless a term is lost. Then it returns the index of that term's member.
std::optional<Index> classify(const Matrices& rows, const Matrices& matrices, Weighting weighting,
                              Matrices& results) {
  const Index n = matrices.rows();
  Terms terms(precisionOf(matrices), weighting);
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

/// As `classify`, for an svd.
std::optional<Index> classifySingular(const Matrices& rows, const Matrices& left,
                                      const Matrices& right, Weighting weighting,
                                      Matrices& results) {
  const Index k = left.rows();
  const bool isSquare = rows.rows() == 2, isReal = !isComplex(left.dtype());
  Terms terms(precisionOf(left), weighting);
  Matrix<double> vanishes;
  for (Index index = 0; index < left.count(); index++) {
    terms.readSingular(rows, left, right, index);
    vanishes.setZero(2 * k + 2, k);
    bool isLost = false;
    const auto mark = [&](Index i, Index j, Term term) {
      isLost = isLost || term == Term::IsLost;
      vanishes(i, j) = term == Term::Vanishes ? 1 : 0;
    };
    for (Index j = 0, count = terms.isFinite() ? k : 0; j < count; j++) {
      if (terms.dependsOnPhase(j))
        left.refuse(index, "has singular vectors on whose arbitrary phase the loss depends");
      for (Index i = 0; i < k; i++) {
        mark(i, j, i == j ? Term::Vanishes : terms.between(i, j));
        // This term turns the phase of u against that of v, and real vectors have none.
        mark(k + i, j, i == j && isReal ? Term::Vanishes : terms.between(k + i, j));
      }
      if (!isSquare) mark(2 * k, j, terms.between(2 * k, j));
      mark(2 * k + 1, j, terms.ofSingularValue(j, isSquare && isReal));
    }
    if (isLost) return index;
    results.write(index, vanishes);
  }
  return std::nullopt;
}

/// Uses `weighting` only where it matters, so that the results do not depend on whether it is
/// known.
template <class Classify>
std::optional<Index> firstLost(Weighting weighting, const Classify& classifyAll) {
  const std::optional<Index> lost = classifyAll(Weighting::Unknown);
  return lost && weighting != Weighting::Unknown ? classifyAll(weighting) : lost;
}

}  // namespace

Tensor vanishingTerms(const Tensor& values, const Tensor& turns, Weighting weighting) {
  const Matrices rows(values, "values"), matrices = squareMatrices(turns);
  const Index n = matrices.rows();
  requireShape(values, joined(matrices.batch(), {2, n}), "values");
  Matrices results(DType::Int32, matrices.batch(), {n, n});
  if (turns.size() == 0) return results.tensor();
  const std::optional<Index> lost = firstLost(
      weighting, [&](Weighting assumed) { return classify(rows, matrices, assumed, results); });
  if (lost) {
    matrices.refuse(*lost,
                    "has eigenvalues that are equal within rounding, and the loss "
                    "tells their vectors apart or weighs them by eigenvalues");
  }
  return results.tensor();
}

Tensor vanishingSingularTerms(const Tensor& values, const Tensor& left, const Tensor& right,
                              Weighting weighting) {
  const Matrices rows(values, "values"), ofU = squareMatrices(left, "left"), ofV(right, "right");
  const Index k = ofU.rows();
  requireShape(values, joined(ofU.batch(), {rows.rows() == 2 ? 2 : 3, k}), "values");
  requireShape(right, left.shape(), "right");
  Matrices results(DType::Int32, ofU.batch(), {2 * k + 2, k});
  if (left.size() == 0) return results.tensor();
  const std::optional<Index> lost = firstLost(weighting, [&](Weighting assumed) {
    return classifySingular(rows, ofU, ofV, assumed, results);
  });
  if (lost) {
    ofU.refuse(*lost,
               "has singular values that are equal or 0 within rounding, and the loss tells their "
               "vectors apart or weighs them by singular values");
  }
  return results.tensor();
}

}  // namespace argand::linalg
