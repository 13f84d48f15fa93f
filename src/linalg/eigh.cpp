// Eigenvalues and eigenvectors of Hermitian matrices.

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "linalg/linalg.h"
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

  const Matrix<Scalar>& vectors() {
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

/// Returns the values, and fills `vectors` if there is one.
Tensor decompose(const Matrices& a, Matrices* vectors) {
  Matrices values(realOf(a.dtype()), a.batch(), {a.rows()});
  if (a.tensor().size() == 0) return values.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    Eigen::VectorXd unscaled;
    HermitianSolver<Scalar> solver;
    for (Index index = 0; index < a.count(); index++) {
      a.read(index, member);
      // LAPACK ignores the upper triangle and the diagonal's imaginary parts, so they may hold
      // anything.
      member.template triangularView<Eigen::StrictlyUpper>().setZero();
      for (Index i = 0; i < a.rows(); i++) member(i, i) = std::real(member(i, i));

      const double scale = scaleForIteration(a, index, member);
      requireConverged(a, index, solver.compute(member, vectors != nullptr));
      unscaled = solver.values() * scale;
      values.write(index, unscaled);
      if (vectors) vectors->write(index, solver.vectors());
    }
  });
  return values.tensor();
}

}  // namespace

Tensors eigh(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices vectors(matrices.dtype(), matrices.batch(), {matrices.rows(), matrices.rows()});
  return {decompose(matrices, &vectors), vectors.tensor()};
}

Tensor eigvalsh(const Tensor& a) { return decompose(squareMatrices(a), nullptr); }

}  // namespace argand::linalg
