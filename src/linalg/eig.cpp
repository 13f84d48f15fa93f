// Eigenvalues and eigenvectors of any square matrix, from its Schur form.

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "linalg/balance.h"
#include "linalg/linalg.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// For real matrices. Its eigenvalues are exactly real or exactly conjugate pairs.
class RealSolver {
 public:
  Eigen::ComputationInfo compute(const Matrix<double>& a, bool withVectors) {
    return solver_.compute(a, withVectors).info();
  }
  [[nodiscard]] Eigen::VectorXcd values() const { return solver_.eigenvalues(); }

  /// Eigen's own `eigenvectors` takes a pair with a small imaginary part for two real values.
  [[nodiscard]] Matrix<Complex> vectors() const {
    const Matrix<double>& parts = solver_.pseudoEigenvectors();
    Matrix<Complex> vectors = parts.cast<Complex>();
    for (Index j = 0; j < parts.cols(); j++) {
      if (solver_.eigenvalues()[j].imag() <= 0) continue;
      vectors.col(j).imag() = parts.col(j + 1);
      vectors.col(j + 1) = vectors.col(j).conjugate();
    }
    return vectors;
  }

 private:
  Eigen::EigenSolver<Matrix<double>> solver_;
};

/// For complex matrices. Eigen's ComplexEigenSolver overflows on a defective one.
class ComplexSolver {
 public:
  Eigen::ComputationInfo compute(const Matrix<Complex>& a, bool withVectors) {
    return schur_.compute(a, withVectors).info();
  }
  [[nodiscard]] Eigen::VectorXcd values() const { return schur_.matrixT().diagonal(); }

  /// By back substitution in the triangular factor.
  [[nodiscard]] Matrix<Complex> vectors() const {
    constexpr double kLargest = 0x1p200, kLeastGap = 0x1p-500;
    const Matrix<Complex>& t = schur_.matrixT();
    Matrix<Complex> x = Matrix<Complex>::Identity(t.rows(), t.cols());
    for (Index k = 0; k < t.rows(); k++) {
      const double leastGap =
          std::max(std::abs(t(k, k)) * std::numeric_limits<double>::epsilon(), kLeastGap);
      for (Index i = k; i > 0; i--) {
        x.col(k).head(i) += t.col(i).head(i) * x(i, k);
        const Complex gap = t(k, k) - t(i - 1, i - 1);
        x(i - 1, k) /= largestPart(&gap, 1) < leastGap ? leastGap : gap;
        const double size = largestPart(&x(i - 1, k), 1);
        if (size > kLargest) x.col(k) *= 1 / size;
      }
    }
    return schur_.matrixU() * x;
  }

 private:
  Eigen::ComplexSchur<Matrix<Complex>> schur_;
};

/// Gives each column length 1, and turns it so that its largest element is real.
void normalize(Matrix<Complex>& vectors) {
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

/// Returns the values, and fills `vectors` if there is one.
Tensor decompose(const Matrices& a, Matrices* vectors) {
  Matrices values(complexOf(a.dtype()), a.batch(), {a.rows()});
  if (a.tensor().size() == 0) return values.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    Matrix<Complex> columns;
    Balance<Scalar> balance;
    std::conditional_t<std::is_same_v<Scalar, double>, RealSolver, ComplexSolver> solver;
    for (Index index = 0; index < a.count(); index++) {
      a.read(index, member);
      const double outerScale = scaleForIteration(a, index, member);
      balance.apply(member);
      const double innerScale = scaleForIteration(a, index, member);
      requireConverged(a, index, solver.compute(member, vectors != nullptr));
      values.write(index, Eigen::VectorXcd(solver.values() * innerScale * outerScale));
      if (vectors == nullptr) continue;
      Matrix<Complex> balanced = solver.vectors();
      normalize(balanced);
      balance.undo(balanced, columns);
      normalize(columns);
      vectors->write(index, columns);
    }
  });
  return values.tensor();
}

}  // namespace

Tensors eig(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices vectors(complexOf(matrices.dtype()), matrices.batch(),
                   {matrices.rows(), matrices.rows()});
  return {decompose(matrices, &vectors), vectors.tensor()};
}

Tensor eigvals(const Tensor& a) { return decompose(squareMatrices(a), nullptr); }

}  // namespace argand::linalg
