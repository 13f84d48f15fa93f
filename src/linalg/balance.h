#pragma once

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "linalg/scaling.h"

namespace argand::linalg {

/// An exact similarity transform that makes eigenvalues well determined, after Parlett and Reinsch
/// (1969). LAPACK applies one and Eigen does not: without it, the roots from a companion matrix, or
/// the eigenvalues of a matrix in mixed units, can be wrong in every digit.
template <class Scalar>
class Balance {
 public:
  void apply(Matrix<Scalar>& a) {
    begin_ = 0;
    end_ = a.rows();
    origins_.resize(a.rows());
    std::iota(origins_.begin(), origins_.end(), 0);
    scales_.setOnes(a.rows());
    while (isolateOne(a)) {
    }
    while (evenNorms(a)) {
    }
  }

  /// Turns eigenvectors of the balanced matrix into those of the original, not normalised.
  void undo(const Matrix<Complex>& vectors, Matrix<Complex>& original) const {
    original.resizeLike(vectors);
    for (Index i = 0; i < vectors.rows(); i++)
      original.row(origins_[i]) = vectors.row(i) * scales_[i];
  }

 private:
  /// If a row or a column is zero off the diagonal, its diagonal element is an eigenvalue. This
  /// moves one such row to the end, or column to the start, out of the block that is still to be
  /// balanced. Returns whether it found one.
  bool isolateOne(Matrix<Scalar>& a) {
    for (Index i = begin_; i < end_; i++) {
      bool isRowZero = true, isColumnZero = true;
      for (Index j = begin_; j < end_ && (isRowZero || isColumnZero); j++) {
        isRowZero = isRowZero && (j == i || a(i, j) == Scalar{0});
        isColumnZero = isColumnZero && (j == i || a(j, i) == Scalar{0});
      }
      if (!isRowZero && !isColumnZero) continue;
      const Index place = isColumnZero ? begin_++ : --end_;
      a.row(i).swap(a.row(place));
      a.col(i).swap(a.col(place));
      std::swap(origins_[i], origins_[place]);
      return true;
    }
    return false;
  }

  /// Scales each row and column once, to bring their norms closer together. The norms include the
  /// diagonal, which keeps the eigenvectors accurate (James, Langou and Lowery, 2014). Returns
  /// whether it changed the matrix.
  bool evenNorms(Matrix<Scalar>& a) {
    constexpr double kLeastGain = 0.95;
    constexpr int kLargestExponent = 900;
    bool hasGained = false;
    for (Index i = begin_; i < end_; i++) {
      double column = 0, row = 0;
      for (Index j = begin_; j < end_; j++) {
        column += magnitude(a(j, i));
        row += magnitude(a(i, j));
      }
      if (column == 0 || row == 0) continue;
      const int exponent = (std::ilogb(row) - std::ilogb(column)) / 2;
      if (std::abs(exponent + std::ilogb(scales_[i])) > kLargestExponent) continue;
      const double factor = std::ldexp(1.0, exponent);
      if (column * factor + row / factor >= kLeastGain * (column + row)) continue;
      const Scalar diagonal = a(i, i);
      a.col(i) *= factor;
      a.row(i) *= 1 / factor;
      a(i, i) = diagonal;
      scales_[i] *= factor;
      hasGained = true;
    }
    return hasGained;
  }

  Index begin_ = 0, end_ = 0;
  std::vector<Index> origins_;
  Eigen::VectorXd scales_;
};

}  // namespace argand::linalg
