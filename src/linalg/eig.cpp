// Eigenvalues and eigenvectors of any square matrix, from its Schur form.

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "linalg/balance.h"
#include "linalg/eigenvectors.h"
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

  /// Eigen's `eigenvectors` is not used, because it mistakes a conjugate pair with a small
  /// imaginary part for two real eigenvalues.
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

  /// Finds the eigenvectors by back substitution in the triangular factor.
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

/// The QR iteration works along rows. If the columns lie a multiple of 512 bytes apart, a row's
/// elements compete for the same few places in the caches. Such a matrix is given a border of
/// zeros, which splits off exactly before the first sweep.
template <class Scalar>
class Solver {
 public:
  Eigen::ComputationInfo compute(const Matrix<Scalar>& a, bool withVectors) {
    size_ = a.rows();
    if (size_ * sizeof(Scalar) % 512 != 0 || size_ < 64) return solver_.compute(a, withVectors);
    bordered_.setZero(size_ + 2, size_ + 2);
    bordered_.topLeftCorner(size_, size_) = a;
    return solver_.compute(bordered_, withVectors);
  }
  [[nodiscard]] Eigen::VectorXcd values() const { return solver_.values().head(size_); }
  [[nodiscard]] Matrix<Complex> vectors() const {
    return solver_.vectors().topLeftCorner(size_, size_);
  }

 private:
  std::conditional_t<std::is_same_v<Scalar, double>, RealSolver, ComplexSolver> solver_;
  Matrix<Scalar> bordered_;
  Index size_ = 0;
};

/// Decomposes the matrices of a batch one at a time, and reuses its memory between them.
template <class Scalar>
class Decomposition {
 public:
  Decomposition(const Matrices& a, bool withVectors) : a_(a), withVectors_(withVectors) {}

  void compute(Index index) {
    a_.read(index, member_);
    const double scale = scaleForIteration(a_, index, member_);
    if (!solveBalanced(index) && !solveAsItIs(index))
      a_.refuse(index, "is one for which no accurate eigenvectors were found");
    values_ *= scale;
  }

  [[nodiscard]] const Eigen::VectorXcd& values() const { return values_; }
  [[nodiscard]] const Matrix<Complex>& vectors() const { return vectors_; }

 private:
  /// Balancing gives the most accurate eigenvalues, but undoing it can magnify the errors of the
  /// vectors. Returns false if the solver fails or the vectors cannot be made accurate.
  bool solveBalanced(Index index) {
    balanced_ = member_;
    balance_.apply(balanced_);
    const double scale = scaleForIteration(a_, index, balanced_);
    if (solver_.compute(balanced_, withVectors_) != Eigen::Success) return false;
    values_ = solver_.values() * scale;
    if (!withVectors_) return true;
    Matrix<Complex> ofBalanced = solver_.vectors();
    normalize(ofBalanced);
    balance_.undo(ofBalanced, vectors_);
    normalize(vectors_);
    return mendVectors(member_, values_, vectors_);
  }

  bool solveAsItIs(Index index) {
    requireConverged(a_, index, solver_.compute(member_, withVectors_));
    values_ = solver_.values();
    if (!withVectors_) return true;
    vectors_ = solver_.vectors();
    normalize(vectors_);
    return mendVectors(member_, values_, vectors_);
  }

  const Matrices& a_;
  bool withVectors_;
  Matrix<Scalar> member_, balanced_;
  Balance<Scalar> balance_;
  Solver<Scalar> solver_;
  Eigen::VectorXcd values_;
  Matrix<Complex> vectors_;
};

/// Returns the values, and fills `vectors` if there is one.
Tensor decompose(const Matrices& a, Matrices* vectors) {
  Matrices values(complexOf(a.dtype()), a.batch(), {a.rows()});
  if (a.tensor().size() == 0) return values.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Decomposition<Scalar> decomposition(a, vectors != nullptr);
    for (Index index = 0; index < a.count(); index++) {
      decomposition.compute(index);
      values.write(index, decomposition.values());
      if (vectors) vectors->write(index, decomposition.vectors());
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
