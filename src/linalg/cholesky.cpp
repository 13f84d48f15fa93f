#include <Eigen/Cholesky>

#include "linalg/linalg.h"
#include "linalg/matrices.h"

namespace argand::linalg {

Tensor cholesky(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices factors(matrices.dtype(), matrices.batch(), {matrices.rows(), matrices.rows()});
  if (a.size() == 0) return factors.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    for (Index index = 0; index < matrices.count(); index++) {
      matrices.read(index, member);
      const Eigen::LLT<Eigen::Ref<Matrix<Scalar>>> inPlace(member);
      // Eigen takes a pivot of NaN for positive.
      if (inPlace.info() != Eigen::Success || member.diagonal().hasNaN())
        matrices.refuse(index, "is not positive definite");
      member.template triangularView<Eigen::StrictlyUpper>().setZero();
      factors.write(index, member);
    }
  });
  return factors.tensor();
}

}  // namespace argand::linalg
