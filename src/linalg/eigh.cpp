// Eigenvalues and eigenvectors of Hermitian matrices.

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/error.h"
#include "linalg/cholesky.h"
#include "linalg/linalg.h"
#include "linalg/lu.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// Runs Eigen's tridiagonalisation and its QR iteration, and scales the matrix between them.
/// Eigen's test for convergence assumes a norm of about 1. With a larger norm, it may never accept
/// a cluster of eigenvalues.
template <class Scalar>
class HermitianSolver {
 public:
  /// Reads only the lower triangle.
  Eigen::ComputationInfo compute(const Matrix<Scalar>& a, bool withVectors) {
    form_.compute(a);
    diagonal_ = form_.diagonal();
    subdiagonal_ = form_.subDiagonal();
    const double largest = std::max(largestPart(diagonal_.data(), diagonal_.size()),
                                    largestPart(subdiagonal_.data(), subdiagonal_.size()));
    scale_ = largest > 0 ? std::ldexp(4.0, std::ilogb(largest)) : 1;
    diagonal_ /= scale_;
    subdiagonal_ /= scale_;
    const int options = withVectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly;
    return solver_.computeFromTridiagonal(diagonal_, subdiagonal_, options).info();
  }

  [[nodiscard]] auto values() const { return solver_.eigenvalues() * scale_; }

  Matrix<Scalar>& vectors() {
    vectors_ = solver_.eigenvectors().template cast<Scalar>();
    form_.matrixQ().applyThisOnTheLeft(vectors_, workspace_);
    return vectors_;
  }

 private:
  Eigen::Tridiagonalization<Matrix<Scalar>> form_;
  Eigen::VectorXd diagonal_, subdiagonal_;
  double scale_ = 1;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver_;
  Matrix<Scalar> vectors_;
  Eigen::RowVector<Scalar, Eigen::Dynamic> workspace_;
};

/// LAPACK ignores the upper triangle and the diagonal's imaginary parts, so they may hold anything.
template <class Scalar>
void readHermitian(const Matrices& a, Index index, Matrix<Scalar>& member) {
  a.read(index, member);
  for (Index j = 0; j < a.rows(); j++) {
    member(j, j) = std::real(member(j, j));
    for (Index i = 0; i < j; i++) member(i, j) = Eigen::numext::conj(member(j, i));
  }
}

/// With b = l lᴴ, the problem a v = b v w is the ordinary one for l⁻¹ a l⁻ᴴ, with the vectors lᴴ v.
template <class Scalar>
class Reduction {
 public:
  /// Does nothing if that member was the last to be factored.
  void factor(const Matrices& b, Index index) {
    if (std::exchange(index_, index) == index) return;
    readHermitian(b, index, lower_);
    if (!std::isfinite(largestPart(lower_.data(), lower_.size())))
      b.refuse(index, "is not finite: it has NaN or an infinity", "the matrix b");
    if (!factorCholesky(lower_)) b.refuse(index, "is not positive definite", "the matrix b");
    upper_ = lower_.adjoint();
  }

  void reduce(Matrix<Scalar>& a) {
    substitute<Eigen::Lower>(lower_, a);
    adjoint_ = a.adjoint();
    a.swap(adjoint_);
    substitute<Eigen::Lower>(lower_, a);
  }

  void restore(Matrix<Scalar>& vectors) const { substitute<Eigen::Upper>(upper_, vectors); }

 private:
  Index index_ = -1;
  Matrix<Scalar> lower_, upper_, adjoint_;
};

/// The values, and then the vectors if they are wanted.
Tensors decompose(const Tensor& left, const std::optional<Tensor>& right, bool withVectors) {
  const Matrices a = squareMatrices(left), b = right ? squareMatrices(*right, "b") : a;
  const Index n = a.rows(), vectorCount = withVectors ? n : 0;
  require(b.rows() == n, "a has shape ", left.shape(), ", so b needs ", n, " rows, not ", b.rows());
  const DType dtype = promote(a.dtype(), b.dtype());
  const Shape batch = broadcastShapes(a.batch(), b.batch());
  Matrices values(realOf(dtype), batch, {n}), vectors(dtype, batch, {n, vectorCount});
  if (values.tensor().size() == 0) return {values.tensor(), vectors.tensor()};
  dispatchScalar(dtype, [&]<class Scalar> {
    Matrix<Scalar> member;
    Eigen::VectorXd unscaled;
    HermitianSolver<Scalar> solver;
    Reduction<Scalar> reduction;
    for (Index position = 0; position < values.count(); position++) {
      const Index index = a.indexAt(batch, position);
      readHermitian(a, index, member);
      if (right) {
        reduction.factor(b, b.indexAt(batch, position));
        reduction.reduce(member);
      }
      const double scale = scaleForIteration(a, index, member);
      requireConverged(a, index, solver.compute(member, withVectors));
      unscaled = solver.values() * scale;
      values.write(position, unscaled);
      if (!withVectors) continue;
      Matrix<Scalar>& found = solver.vectors();
      if (right) reduction.restore(found);
      vectors.write(position, found);
    }
  });
  return {values.tensor(), vectors.tensor()};
}

}  // namespace

Tensors eigh(const Tensor& a, const std::optional<Tensor>& b) { return decompose(a, b, true); }

Tensor eigvalsh(const Tensor& a, const std::optional<Tensor>& b) {
  return decompose(a, b, false)[0];
}

}  // namespace argand::linalg
