#pragma once

#include "linalg/matrices.h"

namespace argand::linalg {

/// Golub and Kahan's implicit QR iteration, for an upper bidiagonal matrix with a norm of about 1.
/// It leaves the singular values in `diagonal`, in descending order, and multiplies `u` and `v` by
/// the singular vectors. Those two may have no rows. Returns whether it converged.
bool diagonalize(Eigen::VectorXd& diagonal, Eigen::VectorXd& superdiagonal, Matrix<double>& u,
                 Matrix<double>& v);

}  // namespace argand::linalg
