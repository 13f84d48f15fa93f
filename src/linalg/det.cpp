// Determinants and cofactors.

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/linalg.h"
#include "linalg/lu.h"
#include "linalg/unbounded_lu.h"

namespace argand::linalg {
namespace {

/// Whether a number is so large or small that a product of a few like it could overflow or
/// underflow.
template <class Scalar>
bool isExtreme(Scalar x) {
  return !std::isfinite(magnitude(x)) || scaleFor(magnitude(x)) != 1;
}

/// Whether no pivot is zero or extreme. If none is, overflow and underflow have not affected them.
template <class Scalar>
bool hasOrdinaryPivots(const Lu<Scalar>& lu) {
  for (Index i = 0; i < lu.matrix.rows(); i++)
    if (lu.matrix(i, i) == Scalar{0} || isExtreme(lu.matrix(i, i))) return false;
  return true;
}

template <class Scalar>
Unbounded<Scalar> productOfPivots(const Lu<Scalar>& lu) {
  Unbounded<Scalar> product(static_cast<double>(lu.origins.determinant()));
  for (Index i = 0; i < lu.matrix.rows(); i++) product = product * Unbounded(lu.matrix(i, i));
  return product;
}

template <class Scalar>
Unbounded<Scalar> determinantOf(const Matrices& a, Index index, Lu<Scalar>& lu) {
  if (a.rows() == 0) return Unbounded<Scalar>(1);
  a.read(index, lu.matrix);
  // The search for a pivot may pass over a NaN.
  if (lu.matrix.hasNaN()) return Unbounded(Scalar{1} * std::numeric_limits<double>::quiet_NaN());
  lu.factor();
  const Unbounded<Scalar> determinant = productOfPivots(lu);
  if (hasOrdinaryPivots(lu)) return determinant;
  a.read(index, lu.matrix);
  const Scalar* const elements = lu.matrix.data();
  const bool hasExtremes = std::any_of(elements, elements + lu.matrix.size(), isExtreme<Scalar>);
  return hasExtremes && lu.matrix.allFinite() ? UnboundedLu(lu.matrix).determinant() : determinant;
}

/// Calls `use(index, determinant)` for each matrix of the batch.
template <class Scalar, class Use>
void eachDeterminant(const Matrices& a, const Use& use) {
  Lu<Scalar> lu;
  for (Index index = 0; index < a.count(); index++) use(index, determinantOf(a, index, lu));
}

/// Sets `cofactors` to the determinant times the transposed inverse. Returns false if a pivot is
/// zero or extreme, or the inverse is not finite. A tiny, inaccurate pivot does no harm: the
/// inverse divides by it and the determinant multiplies by it, so its error cancels.
template <class Scalar>
bool cofactorsByInverse(Lu<Scalar>& lu, Matrix<Scalar>& cofactors) {
  lu.factor();
  if (!hasOrdinaryPivots(lu)) return false;
  cofactors.setIdentity(lu.matrix.rows(), lu.matrix.rows());
  cofactors = lu.solve(cofactors).transpose();
  if (!cofactors.allFinite()) return false;
  const Unbounded<Scalar> determinant = productOfPivots(lu);
  for (Scalar& x : cofactors.reshaped()) x = (determinant * Unbounded(x)).value();
  return true;
}

}  // namespace

Tensor det(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices values(matrices.dtype(), matrices.batch(), {});
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    eachDeterminant<Scalar>(matrices, [&](Index index, const Unbounded<Scalar>& determinant) {
      values.writeNumber(index, determinant.value());
    });
  });
  return values.tensor();
}

Tensors slogdet(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices signs(matrices.dtype(), matrices.batch(), {});
  Matrices logs(realOf(matrices.dtype()), matrices.batch(), {});
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    eachDeterminant<Scalar>(matrices, [&](Index index, const Unbounded<Scalar>& determinant) {
      signs.writeNumber(index, determinant.sign());
      logs.writeNumber(index, determinant.logAbs());
    });
  });
  return {signs.tensor(), logs.tensor()};
}

Tensor cofactors(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices results(matrices.dtype(), matrices.batch(), {matrices.rows(), matrices.rows()});
  if (a.size() == 0) return results.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Lu<Scalar> lu;
    Matrix<Scalar> result;
    for (Index index = 0; index < matrices.count(); index++) {
      matrices.read(index, lu.matrix);
      if (!cofactorsByInverse(lu, result)) {
        matrices.read(index, lu.matrix);
        result = UnboundedLu(lu.matrix).cofactors();
      }
      results.write(index, result);
    }
  });
  return results.tensor();
}

}  // namespace argand::linalg
