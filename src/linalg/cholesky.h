#pragma once

#include <Eigen/Cholesky>

#include "linalg/small.h"

namespace argand::linalg {

/// Replaces `a` by the lower factor of its lower triangle. Returns whether it is positive definite.
template <class Scalar>
bool factorCholesky(Matrix<Scalar>& a) {
  a.template triangularView<Eigen::StrictlyUpper>().setZero();
  if (a.rows() <= kLargestSmall) return factorSmallCholesky(a);
  const Eigen::LLT<Eigen::Ref<Matrix<Scalar>>> inPlace(a);
  // Eigen reports success when a pivot is NaN.
  return inPlace.info() == Eigen::Success && !a.diagonal().hasNaN();
}

}  // namespace argand::linalg
