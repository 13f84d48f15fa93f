// Some columns of an orthonormal factor are not determined by the matrix. This file checks that a
// loss does not depend on how they were chosen.

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "linalg/linalg.h"
#include "linalg/precision.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// The first column of r that depends on those before it, or the number of rows if there is none.
Index firstDependent(const Matrix<Complex>& r, Precision precision) {
  for (Index j = 0; j < r.rows(); j++) {
    const double size = largestPart(&r(0, j), j + 1);
    if (std::isfinite(size) && magnitude(r(j, j)) * precision.tolerance <= precision.epsilon * size)
      return j;
  }
  return r.rows();
}

bool isZeroFrom(const Matrix<Complex>& x, Index row, Index column) {
  return (x.bottomRightCorner(x.rows() - row, x.cols() - column).array() == Complex{}).all();
}

}  // namespace

Tensor checkExtraColumns(const Tensor& columns, const Tensor& gradient) {
  const Matrices vectors(columns, "columns"), slopes(gradient, "gradient");
  requireShape(gradient, columns.shape(), "gradient");
  Matrices ones(DType::Int32, vectors.batch(), {1, 1});
  const double rounding = 8 * (std::sqrt(vectors.rows()) + 4) * precisionOf(vectors).epsilon;
  dispatchScalar(promote(vectors.dtype(), slopes.dtype()), [&]<class Scalar> {
    Matrix<Scalar> member, adjoint, slope, turns;
    for (Index index = 0; index < vectors.count(); index++) {
      ones.writeNumber(index, 1.0);
      slopes.read(index, slope);
      const double size = largestPart(slope.data(), slope.size());
      if (size == 0) continue;
      vectors.read(index, member);
      adjoint = member.adjoint();
      turns.noalias() = adjoint * slope;
      // No rotation within the span changes the loss if these are Hermitian.
      const double noise = rounding * std::max(size, largestPart(turns.data(), turns.size()));
      for (Index j = 0; j < turns.cols(); j++) {
        for (Index i = 0; i <= j; i++) {
          if (magnitude(turns(i, j) - Eigen::numext::conj(turns(j, i))) > noise)
            vectors.refuse(index,
                           "is not square, and the loss depends on the arbitrary vectors that "
                           "make its factor square; use the reduced form");
        }
      }
    }
  });
  return ones.tensor();
}

Tensor dependentColumns(const Tensor& r, const Tensor& dq, const Tensor& dr, Weighting weighting) {
  const Matrices factors(r, "r"), ofQ(dq, "dq"), ofR(dr, "dr");
  const Index k = factors.rows();
  require(k <= factors.columns(), "r must not be tall");
  requireShape(dq, joined(factors.batch(), {ofQ.rows(), k}), "dq");
  requireShape(dr, r.shape(), "dr");
  Matrices results(DType::Int32, factors.batch(), {1, k});
  // The other columns of a real square q determine its last.
  const Index determined = !isComplex(r.dtype()) && ofQ.rows() == k ? k - 1 : k;
  Matrix<Complex> member, slope;
  Matrix<double> isDependent(1, k);
  for (Index index = 0; index < factors.count(); index++) {
    factors.read(index, member);
    const Index first = firstDependent(member, precisionOf(factors));
    const auto isUnused = [&](const Matrices& gradient, Index row) {
      gradient.read(index, slope);
      return isZeroFrom(slope, row, first);
    };
    if (first < determined && (mayHideUse(weighting) || !isUnused(ofQ, 0) || !isUnused(ofR, first)))
      factors.refuse(index,
                     "is rank-deficient within rounding, and the loss uses the columns of q or "
                     "rows of r that this leaves arbitrary");
    for (Index j = 0; j < k; j++) isDependent(0, j) = j >= first ? 1 : 0;
    results.write(index, isDependent);
  }
  return results.tensor();
}

}  // namespace argand::linalg
