#pragma once

// A repair to Eigen's divide-and-conquer SVD, to be included wherever that is used.
//
// For some matrices, such as one of all ones, each entry of the bidiagonal form is about epsilon
// times the one before, down to 1e-300. Eigen splits the form into parts and does not rescale them,
// so their vectors overflow and come out far from orthogonal. This file first sets to zero the
// entries that are far below the rounding error. It relies on the pinned version of Eigen.

#include <Eigen/SVD>

namespace argand::linalg {

/// The threshold can be absolute, because Eigen has scaled the largest element of the matrix to 1.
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
