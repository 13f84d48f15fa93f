#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "linalg/unbounded.h"

namespace argand::linalg {

/// The LU factorisation in numbers that neither overflow nor underflow. It is slow, and is for
/// matrices that are singular or have extreme elements.
template <class Scalar>
class UnboundedLu {
 public:
  explicit UnboundedLu(const Matrix<Scalar>& a) : n_(a.rows()), lu_(n_, Row(n_)), origins_(n_) {
    std::iota(origins_.begin(), origins_.end(), 0);
    for (Index i = 0; i < n_; i++)
      for (Index j = 0; j < n_; j++) lu_[i][j] = Number(a(i, j));
    for (Index k = 0; k < n_; k++) eliminate(k);
  }

  [[nodiscard]] Unbounded<Scalar> determinant() const {
    Number product(sign_);
    for (Index i = 0; i < n_; i++) product = product * lu_[i][i];
    return product;
  }

  /// From P a = L U, the adjugate of `a` is det(P) adj(U) L⁻¹ P. The cofactors are its transpose.
  [[nodiscard]] Matrix<Scalar> cofactors() const {
    Matrix<Scalar> result(n_, n_);
    Number pivotsBefore(sign_);
    for (Index i = 0; i < n_; i++) {
      Row row = adjugateRowOfU(i);
      for (Index k = n_ - 1; k >= 0; k--) {
        for (Index j = 0; j < k; j++) row[j] = row[j] - row[k] * lu_[k][j];
        result(origins_[k], i) = (pivotsBefore * row[k]).value();
      }
      pivotsBefore = pivotsBefore * lu_[i][i];
    }
    return result;
  }

 private:
  using Number = Unbounded<Scalar>;
  using Row = std::vector<Number>;

  void eliminate(Index k) {
    Index pivot = k;
    for (Index i = k + 1; i < n_; i++)
      if (lu_[i][k].logAbs() > lu_[pivot][k].logAbs()) pivot = i;
    if (lu_[pivot][k].isZero()) return;
    if (pivot != k) sign_ = -sign_;
    std::swap(lu_[k], lu_[pivot]);
    std::swap(origins_[k], origins_[pivot]);
    for (Index i = k + 1; i < n_; i++) {
      lu_[i][k] = lu_[i][k] / lu_[k][k];
      for (Index j = k + 1; j < n_; j++) lu_[i][j] = lu_[i][j] - lu_[i][k] * lu_[k][j];
    }
  }

  /// Row `i` of the adjugate of U, without the factor that is the product of the earlier pivots.
  /// Where substitution would divide one element by a pivot, this multiplies all the others by it,
  /// so a pivot may be 0.
  [[nodiscard]] Row adjugateRowOfU(Index i) const {
    Row row(n_);
    row[i] = Number(1);
    for (Index j = i + 1; j < n_; j++) {
      for (Index k = i; k < j; k++) {
        row[j] = row[j] - row[k] * lu_[k][j];
        row[k] = row[k] * lu_[j][j];
      }
    }
    return row;
  }

  Index n_;
  std::vector<Row> lu_;
  std::vector<Index> origins_;
  double sign_ = 1;
};

}  // namespace argand::linalg
