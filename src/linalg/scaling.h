#pragma once

// Eigen squares elements, and a square can overflow or underflow though the element does not.
// Scaling by a power of two prevents that, and is exact.

#include <algorithm>
#include <cmath>

#include "linalg/matrices.h"

namespace argand::linalg {

/// |re| + |im|. It is close enough to the modulus for comparisons, and squares nothing.
template <class Scalar>
double magnitude(Scalar x) {
  return std::abs(std::real(x)) + std::abs(std::imag(x));
}

/// The largest real or imaginary part in magnitude. NaN if any is NaN.
template <class Scalar>
double largestPart(const Scalar* values, Index count) {
  const Index parts = count * (Eigen::NumTraits<Scalar>::IsComplex ? 2 : 1);
  const Eigen::Map<const Eigen::ArrayXd> all(reinterpret_cast<const double*>(values), parts);
  return parts == 0 ? 0 : all.abs().template maxCoeff<Eigen::PropagateNaN>();
}

/// A power of two by which to divide values up to `largest`: 1 if they are safe already.
inline double scaleFor(double largest) {
  const bool isSafe = largest > 0x1p-100 && largest < 0x1p100;
  if (isSafe || largest == 0 || !std::isfinite(largest)) return 1;
  // Within these limits its reciprocal is a normal number too.
  return std::ldexp(1.0, std::clamp(std::ilogb(largest), -1000, 1000));
}

/// Divides a member of `a` by a power of two that makes it safe, and returns that power. Throws if
/// the member is not finite, since an iteration on it would never converge.
template <class Scalar>
double scaleForIteration(const Matrices& a, Index index, Matrix<Scalar>& member) {
  const double largest = largestPart(member.data(), member.size());
  if (!std::isfinite(largest)) a.refuse(index, "is not finite: it has NaN or an infinity");
  const double scale = scaleFor(largest);
  if (scale != 1) member *= 1 / scale;
  return scale;
}

inline void requireConverged(const Matrices& a, Index index, Eigen::ComputationInfo status) {
  if (status != Eigen::Success) a.refuse(index, "is one on which the iteration does not converge");
}

}  // namespace argand::linalg
