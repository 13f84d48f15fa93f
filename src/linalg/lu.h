#pragma once

// The LU factorisation with partial pivoting, and substitution in triangular matrices.

#include <Eigen/LU>

#include "linalg/small.h"

namespace argand::linalg {

/// As in LAPACK, a matrix is singular only if a pivot is exactly 0.
template <class Scalar>
void requirePivots(const Matrices& a, Index index, const Matrix<Scalar>& triangular) {
  for (Index i = 0; i < triangular.rows(); i++)
    if (triangular(i, i) == Scalar{0}) a.refuse(index, "is singular");
}

/// Solves a triangular system in place. Eigen's solver packs its operands first, which costs more
/// than it saves for a small matrix or a single column.
template <int kTriangle, class Scalar>
void substitute(const Matrix<Scalar>& triangular, Matrix<Scalar>& x) {
  if (x.cols() == 1 || triangular.rows() <= kLargestSmall / 4)
    return substituteSmall<kTriangle>(triangular, x);
  triangular.template triangularView<kTriangle>().solveInPlace(x);
}

/// An LU factorisation. It is reused across a batch, so that small matrices need no allocation.
template <class Scalar>
struct Lu {
  /// The matrix to factor. `factor` overwrites it with L and U.
  Matrix<Scalar> matrix;
  Eigen::PermutationMatrix<Eigen::Dynamic> origins;
  Matrix<Scalar> x;

  void factor() {
    origins.setIdentity(matrix.rows());
    if (matrix.rows() <= kLargestSmall) return factorSmallLu(matrix, origins.indices());
    const Eigen::PartialPivLU<Eigen::Ref<Matrix<Scalar>>> inPlace(matrix);
    origins = inPlace.permutationP().inverse();
  }

  void factorRegular(const Matrices& a, Index index) {
    a.read(index, matrix);
    factor();
    requirePivots(a, index, matrix);
    // Dividing by a pivot that has overflowed would give a plausible 0.
    if (matrix.diagonal().allFinite()) return;
    a.read(index, x);
    if (x.allFinite()) a.refuse(index, "is so large that its factors overflow");
  }

  const Matrix<Scalar>& solve(const Matrix<Scalar>& b) {
    x.resizeLike(b);
    for (Index j = 0; j < b.cols(); j++)
      for (Index i = 0; i < b.rows(); i++) x(i, j) = b(origins.indices()[i], j);
    substitute<Eigen::UnitLower>(matrix, x);
    substitute<Eigen::Upper>(matrix, x);
    return x;
  }
};

}  // namespace argand::linalg
