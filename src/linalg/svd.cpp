// The singular value decomposition, and the rank, pseudo-inverse and least squares that use it.

// Choosing the factors at run time is deprecated, but each choice at compile time is another copy
// of the solver to download.
#define EIGEN_NO_DEPRECATED_WARNING

#include <Eigen/SVD>
#include <algorithm>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "linalg/bidiagonal.h"
#include "linalg/linalg.h"
#include "linalg/precision.h"
#include "linalg/qr_iteration_svd.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// Eigen's default. Its divide and conquer hands problems below this size to Jacobi's method.
constexpr int kUsualLeafSize = 16;

/// With more vectors than this, divide and conquer is faster than QR iteration.
constexpr Index kMostIteratedVectors = 200;

Index valueCount(const Matrices& a) { return std::min(a.rows(), a.columns()); }

/// The decomposition of one member of a batch at a time.
template <class Scalar>
class Decomposition {
 public:
  Decomposition(const Matrices& a, Factors factors) : a_(a), factors_(factors) {
    if (valueCount(a) > 0) return;
    // Eigen takes no empty matrix.
    const bool isFull = factors == Factors::Full;
    u_.setIdentity(a.rows(), isFull ? a.rows() : 0);
    v_.setIdentity(a.columns(), isFull ? a.columns() : 0);
  }

  void compute(Index index) {
    if (isEmpty()) return;
    a_.read(index, member_);
    scale_ = scaleForIteration(a_, index, member_);
    if (!iterate()) divideAndConquer(index);
    values_ = scaled_ * scale_;
  }

  [[nodiscard]] const Eigen::VectorXd& values() const { return values_; }
  [[nodiscard]] const Matrix<Scalar>& u() const { return u_; }
  [[nodiscard]] const Matrix<Scalar>& v() const { return v_; }

  /// How many singular values are above `cutoff` times the largest.
  [[nodiscard]] Index rank(double cutoff) const {
    return isEmpty() ? 0 : (scaled_.array() > scaled_[0] * cutoff).count();
  }

  /// Sets `x` to V S⁺ `projected`, which has a row for each singular value within the rank.
  void applyInverse(Matrix<Scalar>& projected, Matrix<Scalar>& x) const {
    for (Index i = 0; i < projected.rows(); i++) projected.row(i) /= scaled_[i];
    x.noalias() = v().leftCols(projected.rows()) * projected;
    if (scale_ != 1) x *= 1 / scale_;
  }

 private:
  [[nodiscard]] bool isEmpty() const { return valueCount(a_) == 0; }

  /// Returns false if QR iteration does not suit the member, or does not converge.
  bool iterate() {
    const bool suits = a_.columns() >= kUsualLeafSize &&
                       (factors_ == Factors::None || valueCount(a_) <= kMostIteratedVectors);
    if (!suits || valueCount(a_) == 1 || !iteration_.compute(member_, factors_)) return false;
    scaled_.swap(iteration_.values);
    u_.swap(iteration_.u);
    v_.swap(iteration_.v);
    return true;
  }

  /// Where many singular values nearly coincide, Eigen's divide and conquer sometimes gives vectors
  /// that are off by 1e-9. Another leaf size rounds differently, so it is doubled until the result
  /// is accurate. At worst the whole matrix goes to Jacobi's method, which is reliable.
  void divideAndConquer(Index index) {
    for (int leafSize = kUsualLeafSize;; leafSize *= 2) {
      if (std::exchange(leafSize_, leafSize) != leafSize) solver_.emplace().setSwitchSize(leafSize);
      solver_->compute(member_, options());
      if (a_.columns() < leafSize || (solver_->info() == Eigen::Success && isAccurate())) break;
    }
    requireConverged(a_, index, solver_->info());
    scaled_ = solver_->singularValues();
    if (factors_ == Factors::None) return;
    u_ = solver_->matrixU();
    v_ = solver_->matrixV();
  }

  /// Checks orthogonality and a v = u s on one weighted sum of the vectors, which takes O(m n).
  [[nodiscard]] bool isAccurate() const {
    if (factors_ == Factors::None) return true;
    using Vector = Eigen::Vector<Scalar, Eigen::Dynamic>;
    const Eigen::VectorXd& s = solver_->singularValues();
    Vector mixture(s.size());
    for (Index i = 0; i < s.size(); i++)
      mixture[i] = 1 + std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    const auto size = static_cast<double>(std::max(a_.rows(), a_.columns()));
    const double tolerance = 16 * size * std::numeric_limits<double>::epsilon();
    const auto left = solver_->matrixU().leftCols(s.size()),
               right = solver_->matrixV().leftCols(s.size());
    const Vector direction = right * mixture;
    const auto isUndone = [&](const auto& vectors, const Vector& mixed) {
      const Vector undone = vectors.adjoint() * mixed;
      return (undone - mixture).norm() <= tolerance * mixture.norm();
    };
    if (!isUndone(left, left * mixture) || !isUndone(right, direction)) return false;
    mixture.array() *= s.array();
    Vector residual = left * mixture;
    residual.noalias() -= member_ * direction;
    return residual.norm() <= tolerance * s[0];
  }

  [[nodiscard]] unsigned options() const {
    if (factors_ == Factors::None) return 0;
    return factors_ == Factors::Thin ? Eigen::ComputeThinU | Eigen::ComputeThinV
                                     : Eigen::ComputeFullU | Eigen::ComputeFullV;
  }

  const Matrices& a_;
  Factors factors_;
  Matrix<Scalar> member_, u_, v_;
  Eigen::VectorXd scaled_, values_;
  double scale_ = 1;
  QrIterationSvd<Scalar> iteration_;
  std::optional<Eigen::BDCSVD<Matrix<Scalar>>> solver_;
  int leafSize_ = 0;
};

/// Calls `use(index, decomposition)` for each member.
template <class Use>
void eachDecomposition(const Matrices& a, Factors factors, const Use& use) {
  if (a.count() == 0) return;
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Decomposition<Scalar> decomposition(a, factors);
    for (Index index = 0; index < a.count(); index++) {
      decomposition.compute(index);
      use(index, decomposition);
    }
  });
}

}  // namespace

Tensors svd(const Tensor& a, bool fullMatrices) {
  const Matrices matrices(a, "a");
  const Index m = matrices.rows(), n = matrices.columns(), k = valueCount(matrices);
  Matrices us(matrices.dtype(), matrices.batch(), {m, fullMatrices ? m : k});
  Matrices values(realOf(matrices.dtype()), matrices.batch(), {k});
  Matrices vhs(matrices.dtype(), matrices.batch(), {fullMatrices ? n : k, n});
  const Factors factors = fullMatrices ? Factors::Full : Factors::Thin;
  eachDecomposition(matrices, factors,
                    [&]<class Scalar>(Index index, const Decomposition<Scalar>& usv) {
                      us.write(index, usv.u());
                      values.write(index, usv.values());
                      vhs.write(index, Matrix<Scalar>(usv.v().adjoint()));
                    });
  return {us.tensor(), values.tensor(), vhs.tensor()};
}

Tensor svdvals(const Tensor& a) {
  const Matrices matrices(a, "a");
  Matrices values(realOf(matrices.dtype()), matrices.batch(), {valueCount(matrices)});
  eachDecomposition(matrices, Factors::None,
                    [&](Index index, const auto& usv) { values.write(index, usv.values()); });
  return values.tensor();
}

Tensor matrixRank(const Tensor& a, std::optional<double> tolerance) {
  const Matrices matrices(a, "a");
  Matrices ranks(DType::Int32, matrices.batch(), {});
  const double cutoff = precisionOf(matrices).epsilon *
                        static_cast<double>(std::max(matrices.rows(), matrices.columns()));
  eachDecomposition(matrices, Factors::None, [&](Index index, const auto& usv) {
    const Index rank = tolerance ? (usv.values().array() > *tolerance).count() : usv.rank(cutoff);
    ranks.writeNumber(index, static_cast<double>(rank));
  });
  return ranks.tensor();
}

Tensor pinv(const Tensor& a, double cutoff) {
  const Matrices matrices(a, "a");
  Matrices inverses(matrices.dtype(), matrices.batch(), {matrices.columns(), matrices.rows()});
  eachDecomposition(
      matrices, Factors::Thin, [&]<class Scalar>(Index index, const Decomposition<Scalar>& usv) {
        Matrix<Scalar> projected = usv.u().leftCols(usv.rank(cutoff)).adjoint(), inverse;
        usv.applyInverse(projected, inverse);
        inverses.write(index, inverse);
      });
  return inverses.tensor();
}

Tensor lstsq(const Tensor& a, const Tensor& b, double cutoff) {
  const Matrices left(a, "a"), right(b, "b");
  Matrices x = solutionsOf(left, right);
  dispatchScalar(x.dtype(), [&]<class Scalar> {
    Decomposition<Scalar> usv(left, Factors::Thin);
    Matrix<Scalar> uh, projected, solution;
    const auto factor = [&](Index index) {
      usv.compute(index);
      uh = usv.u().leftCols(usv.rank(cutoff)).adjoint();
    };
    solveEach<Scalar>(left, right, x, factor, [&](const Matrix<Scalar>& member) -> const auto& {
      projected.noalias() = uh * member;
      usv.applyInverse(projected, solution);
      return solution;
    });
  });
  return x.tensor();
}

}  // namespace argand::linalg
