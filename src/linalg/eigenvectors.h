#pragma once

// Checks eigenvectors against their matrix, and finds them again where they fail.

#include "linalg/matrices.h"

namespace argand::linalg {

/// Scales each column to length 1, with the phase that makes its largest element real.
void normalize(Eigen::Ref<Matrix<Complex>> vectors);

/// Computes again each normalised eigenvector v whose residual `a v - w v` is larger than rounding
/// explains. Returns whether all are then accurate. For a real matrix, conjugate pairs must be
/// adjacent, and they stay conjugate.
template <class Scalar>
bool mendVectors(const Matrix<Scalar>& a, const Eigen::VectorXcd& values, Matrix<Complex>& vectors);

}  // namespace argand::linalg
