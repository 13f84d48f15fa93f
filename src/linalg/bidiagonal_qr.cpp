#include "linalg/bidiagonal_qr.h"

#include <cmath>
#include <limits>
#include <utility>

namespace argand::linalg {
namespace {

constexpr Index kMostSweepsPerValue = 30;

/// The plane rotation that turns (x, y) into (length, 0).
struct Rotation {
  Rotation(double x, double y) : length(std::sqrt(x * x + y * y)) {
    if (length < 0x1p-400) [[unlikely]] {
      // The squares may have underflowed.
      x *= 0x1p600;
      y *= 0x1p600;
      const double scaled = std::sqrt(x * x + y * y);
      length = scaled * 0x1p-600;
      cosine = scaled > 0 ? x / scaled : 1;
      sine = scaled > 0 ? y / scaled : 0;
      return;
    }
    cosine = x / length;
    sine = y / length;
  }

  void turn(double& x, double& y) const {
    const double first = x;
    x = cosine * first + sine * y;
    y = cosine * y - sine * first;
  }

  void turnColumns(Matrix<double>& matrix, Index first, Index second) const {
    const Index rows = matrix.rows();
    double* __restrict const x = matrix.data() + first * rows;
    double* __restrict const y = matrix.data() + second * rows;
    const Rotation rotation = *this;
    for (Index i = 0; i < rows; i++) rotation.turn(x[i], y[i]);
  }

  double length, cosine, sine;
};

bool isNegligible(double value, double neighbours) {
  return std::abs(value) <= std::numeric_limits<double>::epsilon() / 2 * neighbours + 0x1p-100;
}

/// Rows and columns [first, last] of the matrix, which no 0 on the superdiagonal `e` divides.
struct Block {
  Eigen::VectorXd &d, &e;
  Matrix<double>&u, &v;
  Index first, last;

  /// A shifted sweep cannot pass a 0 on the diagonal, so the rest of its row or column is rotated
  /// away. Returns whether there was one.
  [[nodiscard]] bool splitAtZero() const {
    for (Index k = last; k >= first; k--) {
      if (!isNegligible(d[k],
                        (k > first ? std::abs(e[k - 1]) : 0) + (k < last ? std::abs(e[k]) : 0)))
        continue;
      d[k] = 0;
      k < last ? clearRow(k) : clearLastColumn();
      return true;
    }
    return false;
  }

  void clearRow(Index row) const {
    double bulge = std::exchange(e[row], 0);
    for (Index k = row + 1; k <= last; k++) {
      const Rotation rotation(d[k], std::exchange(bulge, 0));
      d[k] = rotation.length;
      if (k < last) rotation.turn(e[k], bulge);
      rotation.turnColumns(u, k, row);
    }
  }

  void clearLastColumn() const {
    double bulge = std::exchange(e[last - 1], 0);
    for (Index k = last - 1; k >= first; k--) {
      const Rotation rotation(d[k], std::exchange(bulge, 0));
      d[k] = rotation.length;
      if (k > first) rotation.turn(e[k - 1], bulge);
      rotation.turnColumns(v, k, last);
    }
  }

  /// Wilkinson's shift: of the last 2×2 block of B Bᵀ, the eigenvalue nearer to its last element.
  [[nodiscard]] double shift() const {
    const double before = d[last - 1], own = d[last], between = e[last - 1];
    const double half = ((before + own) * (before - own) + between * between) / 2;
    const double coupling = own * between * own * between;
    return own * own - coupling / (half + std::copysign(std::sqrt(half * half + coupling), half));
  }

  /// Chases a bulge from the top of the block to its bottom.
  void sweep() const {
    double pivot = d[first] * d[first] - shift(), bulge = d[first] * e[first];
    for (Index k = first; k < last; k++) {
      const Rotation right(pivot, std::exchange(bulge, 0));
      if (k > first) e[k - 1] = right.length;
      right.turn(d[k], e[k]);
      right.turn(bulge, d[k + 1]);
      const Rotation left(d[k], std::exchange(bulge, 0));
      d[k] = left.length;
      left.turn(e[k], d[k + 1]);
      if (k + 1 < last) left.turn(bulge, e[k + 1]);
      pivot = e[k];
      right.turnColumns(v, k, k + 1);
      left.turnColumns(u, k, k + 1);
    }
  }
};

void sortDescending(Eigen::VectorXd& values, Matrix<double>& u, Matrix<double>& v) {
  for (Index k = 0; k < values.size(); k++) {
    if (values[k] < 0) v.col(k) *= -1;
    values[k] = std::abs(values[k]);
  }
  for (Index k = 0; k < values.size(); k++) {
    Index largest = k;
    for (Index i = k + 1; i < values.size(); i++)
      if (values[i] > values[largest]) largest = i;
    if (largest == k) continue;
    std::swap(values[k], values[largest]);
    u.col(k).swap(u.col(largest));
    v.col(k).swap(v.col(largest));
  }
}

}  // namespace

bool diagonalize(Eigen::VectorXd& diagonal, Eigen::VectorXd& superdiagonal, Matrix<double>& u,
                 Matrix<double>& v) {
  const auto joinsPrevious = [&](Index k) {
    return k > 0 &&
           !isNegligible(superdiagonal[k - 1], std::abs(diagonal[k - 1]) + std::abs(diagonal[k]));
  };
  Index sweepsLeft = kMostSweepsPerValue * diagonal.size();
  for (Index last = diagonal.size() - 1; last > 0;) {
    Index first = last;
    while (joinsPrevious(first)) first--;
    if (first > 0) superdiagonal[first - 1] = 0;
    if (first == last) {
      last--;
      continue;
    }
    if (sweepsLeft-- == 0) return false;
    const Block block{diagonal, superdiagonal, u, v, first, last};
    if (!block.splitAtZero()) block.sweep();
  }
  sortDescending(diagonal, u, v);
  return true;
}

}  // namespace argand::linalg
