// Eigenvalues and eigenvectors of Hermitian matrices.

#include <Eigen/Eigenvalues>

#include "linalg/linalg.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// Returns the values, and fills `vectors` if there is one.
Tensor decompose(const Matrices& a, Matrices* vectors) {
  Matrices values(realOf(a.dtype()), a.batch(), {a.rows()});
  if (a.tensor().size() == 0) return values.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    Eigen::VectorXd unscaled;
    Eigen::SelfAdjointEigenSolver<Matrix<Scalar>> solver;
    for (Index index = 0; index < a.count(); index++) {
      a.read(index, member);
      // LAPACK reads neither of these, so they may hold anything.
      member.template triangularView<Eigen::StrictlyUpper>().setZero();
      for (Index i = 0; i < a.rows(); i++) member(i, i) = std::real(member(i, i));

      const double scale = scaleForIteration(a, index, member);
      solver.compute(member, vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
      requireConverged(a, index, solver.info());
      unscaled = solver.eigenvalues() * scale;
      values.write(index, unscaled);
      if (vectors) vectors->write(index, solver.eigenvectors());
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
