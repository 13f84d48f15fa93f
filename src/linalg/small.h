#pragma once

// The textbook loops, in place. Up to this size they beat Eigen's blocked ones, whose fixed costs
// are most of a small matrix's time.

#include <cmath>
#include <utility>

#include "linalg/scaling.h"

namespace argand::linalg {

inline constexpr Index kLargestSmall = 80;

template <class Scalar>
void subtractScaled(Scalar* __restrict from, const Scalar* __restrict values, Scalar factor,
                    Index count) {
  for (Index i = 0; i < count; i++) from[i] -= values[i] * factor;
}

/// Leaves the factor in the lower triangle. Returns whether the matrix is positive definite.
template <class Scalar>
bool factorSmallCholesky(Matrix<Scalar>& a) {
  const Index n = a.rows();
  for (Index j = 0; j < n; j++) {
    for (Index k = 0; k < j; k++)
      subtractScaled(&a(j, j), &a(j, k), Eigen::numext::conj(a(j, k)), n - j);
    if (!(std::real(a(j, j)) > 0)) return false;
    const double pivot = std::sqrt(std::real(a(j, j)));
    a(j, j) = pivot;
    for (Index i = j + 1; i < n; i++) a(i, j) *= 1 / pivot;
  }
  return true;
}

/// LU with partial pivoting. `origins` starts as 0, 1, ... and ends with each row's origin.
template <class Scalar>
void factorSmallLu(Matrix<Scalar>& a, Eigen::VectorXi& origins) {
  const Index n = a.rows();
  for (Index k = 0; k < n; k++) {
    Index pivot = k;
    for (Index i = k + 1; i < n; i++)
      if (magnitude(a(i, k)) > magnitude(a(pivot, k))) pivot = i;
    if (a(pivot, k) == Scalar{0}) continue;
    std::swap(origins[k], origins[pivot]);
    for (Index j = 0; j < n && pivot != k; j++) std::swap(a(k, j), a(pivot, j));
    for (Index i = k + 1; i < n; i++) a(i, k) /= a(k, k);
    for (Index j = k + 1; j < n; j++)
      subtractScaled(&a(k + 1, j), &a(k + 1, k), a(k, j), n - k - 1);
  }
}

/// Solves for each column of `x`, with the triangle that Eigen's constant names.
template <int kTriangle, class Scalar>
void substituteSmall(const Matrix<Scalar>& a, Matrix<Scalar>& x) {
  constexpr bool kIsLower = (kTriangle & Eigen::Lower) != 0;
  const Index n = a.rows();
  for (Index column = 0; column < x.cols(); column++) {
    Scalar* const values = &x(0, column);
    for (Index step = 0; step < n; step++) {
      const Index k = kIsLower ? step : n - 1 - step, first = kIsLower ? k + 1 : 0;
      if constexpr ((kTriangle & Eigen::UnitDiag) == 0) values[k] /= a(k, k);
      subtractScaled(values + first, &a(0, k) + first, values[k], n - 1 - step);
    }
  }
}

}  // namespace argand::linalg
