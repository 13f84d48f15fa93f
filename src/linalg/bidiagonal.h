#pragma once

// A repair to Eigen's divide-and-conquer SVD, to be included wherever that is used.
//
// The bidiagonal form of a matrix such as one of all ones falls off by a rounding unit at each
// step, down to 1e-300. Eigen does not rescale the parts that it divides the form into, so their
// vectors overflow and come out far from orthogonal. This sets entries that are far below the
// rounding error to zero first. It relies on the pinned version of Eigen.

#include <Eigen/SVD>

namespace argand::linalg {

/// Eigen has scaled the matrix so that its largest element is 1.
template <class Reflections, class Bidiagonal>
void bidiagonalize(Reflections& inPlace, Bidiagonal& form) {
  constexpr double kNegligible = 0x1p-100;
  Eigen::internal::upperbidiagonalization_inplace_blocked(inPlace, form);
  const auto flush = [&](auto diagonal) {
    diagonal = (diagonal.array().abs() < kNegligible).select(0, diagonal);
  };
  flush(form.template diagonal<0>());
  flush(form.template diagonal<1>());
}

}  // namespace argand::linalg

namespace Eigen::internal {

template <>
inline UpperBidiagonalization<MatrixXd>& UpperBidiagonalization<MatrixXd>::compute(
    const MatrixXd& matrix) {
  argand::linalg::bidiagonalize(m_householder = matrix, m_bidiagonal);
  m_isInitialized = true;
  return *this;
}

template <>
inline UpperBidiagonalization<MatrixXcd>& UpperBidiagonalization<MatrixXcd>::compute(
    const MatrixXcd& matrix) {
  argand::linalg::bidiagonalize(m_householder = matrix, m_bidiagonal);
  m_isInitialized = true;
  return *this;
}

}  // namespace Eigen::internal
