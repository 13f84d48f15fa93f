#pragma once

// Checks eigenvectors against their matrix, and finds them again where they fail.

#include "linalg/matrices.h"

namespace argand::linalg {

/// Gives each column length 1, and turns it so that its largest element is real.
void normalize(Eigen::Ref<Matrix<Complex>> vectors);

/// Replaces each normalised vector for which `a v - v w` is more than rounding explains. Returns
/// whether all are then accurate. A real matrix's conjugate pairs are neighbours, and stay
/// conjugate.
template <class Scalar>
bool mendVectors(const Matrix<Scalar>& a, const Eigen::VectorXcd& values, Matrix<Complex>& vectors);

}  // namespace argand::linalg
