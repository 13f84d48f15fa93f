#pragma once

#include <Eigen/QR>
#include <cstdint>

#include "linalg/bidiagonal.h"
#include "linalg/bidiagonal_qr.h"
#include "linalg/scaling.h"

namespace argand::linalg {

enum class Factors : std::uint8_t { None, Thin, Full };

/// The singular value decomposition by QR iteration on the bidiagonal form. It is faster than
/// divide and conquer for the values alone, and for the vectors of a matrix of middling size.
template <class Scalar>
class QrIterationSvd {
 public:
  /// Returns whether it converged. `a` is finite and not empty.
  bool compute(const Matrix<Scalar>& a, Factors factors) {
    const double largest = largestPart(a.data(), a.size());
    const double scale = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
    const bool isWide = a.cols() > a.rows();
    if (isWide) {
      tall_ = a.adjoint();
    } else {
      tall_ = a;
    }
    tall_ *= 1 / scale;
    if (!decomposeTall(factors)) return false;
    values *= scale;
    if (isWide) u.swap(v);
    return true;
  }

  Eigen::VectorXd values;
  Matrix<Scalar> u, v;

 private:
  bool decomposeTall(Factors factors) {
    const Index m = tall_.rows(), n = tall_.cols();
    // Reducing a very tall matrix to a triangle first halves the work.
    const bool isReduced = m > 3 * n;
    if (isReduced) {
      qr_.compute(tall_);
      tall_ = qr_.matrixQR().topRows(n);
      tall_.template triangularView<Eigen::StrictlyLower>().setZero();
    }
    Eigen::internal::UpperBidiagonalization<Matrix<Scalar>> form(tall_.rows(), n);
    form.compute(tall_);
    auto bands = form.bidiagonal();
    values = bands.template diagonal<0>();
    superdiagonal_ = bands.template diagonal<1>();
    left_.setIdentity(factors == Factors::None ? 0 : n, n);
    right_ = left_;
    if (!diagonalize(values, superdiagonal_, left_, right_)) return false;
    if (factors == Factors::None) return true;

    v = right_.template cast<Scalar>();
    v.applyOnTheLeft(form.householderV());
    u.setIdentity(m, factors == Factors::Full ? m : n);
    u.topLeftCorner(n, n) = left_.template cast<Scalar>();
    if (isReduced) {
      u.topLeftCorner(n, n).applyOnTheLeft(form.householderU());
      u.applyOnTheLeft(qr_.householderQ());
    } else {
      u.applyOnTheLeft(form.householderU());
    }
    return true;
  }

  Matrix<Scalar> tall_;
  Eigen::HouseholderQR<Matrix<Scalar>> qr_;
  Eigen::VectorXd superdiagonal_;
  Matrix<double> left_, right_;
};

}  // namespace argand::linalg
