#include <Eigen/Cholesky>

#include "linalg/linalg.h"
#include "linalg/small.h"

namespace argand::linalg {
namespace {

template <class Scalar>
bool factorInPlace(Matrix<Scalar>& a) {
  if (a.rows() <= kLargestSmall) return factorSmallCholesky(a);
  const Eigen::LLT<Eigen::Ref<Matrix<Scalar>>> inPlace(a);
  // Eigen reports success when a pivot is NaN.
  return inPlace.info() == Eigen::Success && !a.diagonal().hasNaN();
}

}  // namespace

Tensor cholesky(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices factors(matrices.dtype(), matrices.batch(), {matrices.rows(), matrices.rows()});
  if (a.size() == 0) return factors.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    for (Index index = 0; index < matrices.count(); index++) {
      matrices.read(index, member);
      if (!factorInPlace(member)) matrices.refuse(index, "is not positive definite");
      member.template triangularView<Eigen::StrictlyUpper>().setZero();
      factors.write(index, member);
    }
  });
  return factors.tensor();
}

}  // namespace argand::linalg
