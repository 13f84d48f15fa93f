#include "linalg/cholesky.h"

#include "linalg/linalg.h"

namespace argand::linalg {

Tensor cholesky(const Tensor& a, bool upper) {
  const Matrices matrices = squareMatrices(a);
  Matrices factors(matrices.dtype(), matrices.batch(), {matrices.rows(), matrices.rows()});
  if (a.size() == 0) return factors.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member;
    for (Index index = 0; index < matrices.count(); index++) {
      matrices.read(index, member);
      if (upper) member.transposeInPlace();
      if (!factorCholesky(member)) matrices.refuse(index, "is not positive definite");
      if (upper) member.transposeInPlace();
      factors.write(index, member);
    }
  });
  return factors.tensor();
}

}  // namespace argand::linalg
