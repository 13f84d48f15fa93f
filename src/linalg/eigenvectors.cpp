#include "linalg/eigenvectors.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "linalg/scaling.h"
#include "linalg/small.h"

namespace argand::linalg {
namespace {

using Vector = Eigen::VectorXcd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// A pseudo-random weight, so that the errors of different vectors do not cancel in a weighted sum.
Complex weightAt(Index index) {
  const auto fraction = [](double x) { return x - std::floor(x); };
  const auto place = static_cast<double>(index + 1);
  return {0.5 + fraction(place * place * std::numbers::phi),
          2 * fraction(place * place * place * std::numbers::sqrt2) - 1};
}

/// The length of `a x - y`.
template <class Scalar>
double distance(const Matrix<Scalar>& a, const Vector& x, Vector y) {
  for (Index j = 0; j < a.cols(); j++)
    for (Index i = 0; i < a.rows(); i++) y[i] -= a(i, j) * x[j];
  return y.norm();
}

/// The residual of one weighted sum of the eigenvectors. It checks all of them in O(n²).
template <class Scalar>
double residualOfMixture(const Matrix<Scalar>& a, const Vector& values,
                         const Matrix<Complex>& vectors) {
  Vector mixed = Vector::Zero(a.rows()), scaled = mixed;
  for (Index j = 0; j < a.cols(); j++) {
    const Complex weight = weightAt(j);
    mixed += vectors.col(j) * weight;
    scaled += vectors.col(j) * (weight * values[j]);
  }
  return distance(a, mixed, std::move(scaled));
}

/// Finds the eigenvector for an eigenvalue w, as the vector that `a - w I` shrinks most. A step
/// takes O(n²), given the Schur form. It solves with the adjoint too, because plain inverse
/// iteration moves away from that vector if `a` is nearly defective.
class InverseIteration {
 public:
  explicit InverseIteration(const Matrix<Complex>& a)
      : schur_(a), leastPivot_(kEpsilon * a.norm()) {}

  [[nodiscard]] bool isUsable() const { return schur_.info() == Eigen::Success; }

  [[nodiscard]] Vector step(Complex value, const Vector& start) const {
    Vector x = schur_.matrixU().adjoint() * start;
    const Matrix<Complex>& t = schur_.matrixT();
    for (Index k = 0; k < x.size(); k++) {
      x[k] -= t.col(k).head(k).dot(x.head(k));
      divide(x, k, std::conj(t(k, k) - value));
    }
    for (Index k = x.size() - 1; k >= 0; k--) {
      divide(x, k, t(k, k) - value);
      subtractScaled(x.data(), &t(0, k), x[k], k);
    }
    return schur_.matrixU() * x;
  }

 private:
  /// Divides x[k] by the pivot, and rescales `x` if it might overflow. Only its direction matters.
  void divide(Vector& x, Index k, Complex pivot) const {
    x[k] /= magnitude(pivot) < leastPivot_ ? leastPivot_ : pivot;
    const double scale = scaleFor(magnitude(x[k]));
    if (scale > 1) x *= 1 / scale;
  }

  Eigen::ComplexSchur<Matrix<Complex>> schur_;
  double leastPivot_;
};

}  // namespace

void normalize(Eigen::Ref<Matrix<Complex>> vectors) {
  for (auto column : vectors.colwise()) {
    column *= 1 / scaleFor(largestPart(column.data(), column.size()));
    Index largest = 0;
    column.cwiseAbs2().maxCoeff(&largest);
    const Complex element = column[largest];
    const Complex turn = element.imag() == 0 ? 1 : std::conj(element) / std::abs(element);
    column *= turn / column.norm();
    column[largest].imag(0);
  }
}

template <class Scalar>
bool mendVectors(const Matrix<Scalar>& a, const Vector& values, Matrix<Complex>& vectors) {
  constexpr bool kIsReal = std::is_same_v<Scalar, double>;
  constexpr int kMostSteps = 4;
  const Index n = a.rows();
  const double tolerance = 32 * static_cast<double>(n) * kEpsilon * a.norm();
  if (residualOfMixture(a, values, vectors) <= tolerance) return true;

  std::optional<InverseIteration> iteration;
  for (Index j = 0; j < n; j++) {
    const Complex value = values[j];
    Vector x = vectors.col(j);
    if (kIsReal && j > 0 && value.imag() < 0) x = vectors.col(j - 1).conjugate();
    for (int step = 0; !(distance(a, x, x * value) <= tolerance); step++) {
      if (!iteration) iteration.emplace(a.template cast<Complex>());
      if (step == kMostSteps || !iteration->isUsable()) return false;
      // The first step starts from the given vector, so that the vectors of a repeated eigenvalue
      // stay distinct. If that fails, the iteration restarts from a pseudo-random vector.
      if (step == 1) x = Vector::NullaryExpr(n, [](Index i) { return weightAt(i); });
      x = iteration->step(value, x);
      normalize(x);
      if (kIsReal && value.imag() == 0) x = x.real().normalized().cast<Complex>();
    }
    vectors.col(j) = x;
  }
  return true;
}

template bool mendVectors(const Matrix<double>&, const Vector&, Matrix<Complex>&);
template bool mendVectors(const Matrix<Complex>&, const Vector&, Matrix<Complex>&);

}  // namespace argand::linalg
