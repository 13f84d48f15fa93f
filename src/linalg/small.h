#pragma once

// Unblocked factorisations, in place. Up to kLargestSmall rows they are faster than Eigen's blocked
// ones, whose fixed costs are most of a small matrix's time.

#include <algorithm>
#include <array>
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

/// Subtracts from `x` the four columns of `a` that start at `first`, each times its factor. Only
/// the rows from `top` down change.
template <class Scalar>
void subtractFour(Scalar* __restrict x, const Matrix<Scalar>& a, Index first, Index top,
                  std::array<Scalar, 4> factors) {
  const Index n = a.rows();
  const Scalar* const c = &a(0, first);
  for (Index i = top; i < n; i++)
    x[i] -= (c[i] * factors[0] + c[n + i] * factors[1]) +
            (c[2 * n + i] * factors[2] + c[3 * n + i] * factors[3]);
}

/// Leaves the factor in the lower triangle. Returns whether the matrix is positive definite.
template <class Scalar>
bool factorSmallCholesky(Matrix<Scalar>& a) {
  const Index n = a.rows();
  for (Index j = 0; j < n; j++) {
    const auto factor = [&](Index k) { return Eigen::numext::conj(a(j, k)); };
    Index k = 0;
    for (; k + 4 <= j; k += 4)
      subtractFour(&a(0, j), a, k, j, {factor(k), factor(k + 1), factor(k + 2), factor(k + 3)});
    for (; k < j; k++) subtractScaled(&a(j, j), &a(j, k), factor(k), n - j);
    if (!(std::real(a(j, j)) > 0)) return false;
    const double pivot = std::sqrt(std::real(a(j, j)));
    a(j, j) = pivot;
    for (Index i = j + 1; i < n; i++) a(i, j) *= 1 / pivot;
  }
  return true;
}

/// LU with partial pivoting, a column at a time. `origins` must start as 0, 1, ..., and ends with
/// the original index of each row.
template <class Scalar>
void factorSmallLu(Matrix<Scalar>& a, Eigen::VectorXi& origins) {
  const Index n = a.rows();
  for (Index k = 0; k < n; k++) {
    Scalar* const x = &a(0, k);
    for (Index first = 0; first < k; first += 4) {
      const bool isFour = first + 4 <= k;
      const Index top = isFour ? first + 4 : n;
      for (Index j = first; j < std::min(first + 4, k); j++)
        subtractScaled(x + j + 1, &a(j, j) + 1, x[j], top - j - 1);
      if (isFour)
        subtractFour(x, a, first, top, {x[first], x[first + 1], x[first + 2], x[first + 3]});
    }
    Index pivot = k;
    for (Index i = k + 1; i < n; i++)
      if (magnitude(a(i, k)) > magnitude(a(pivot, k))) pivot = i;
    if (a(pivot, k) == Scalar{0}) continue;
    std::swap(origins[k], origins[pivot]);
    for (Index j = 0; j < n && pivot != k; j++) std::swap(a(k, j), a(pivot, j));
    for (Index i = k + 1; i < n; i++) a(i, k) /= a(k, k);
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
