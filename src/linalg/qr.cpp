#include <Eigen/QR>
#include <algorithm>

#include "linalg/linalg.h"
#include "linalg/scaling.h"

namespace argand::linalg {

Tensors qr(const Tensor& a, bool complete) {
  const Matrices matrices(a, "a");
  const Index m = matrices.rows(), n = matrices.columns(), k = complete ? m : std::min(m, n);
  Matrices qs(matrices.dtype(), matrices.batch(), {m, k});
  Matrices rs(matrices.dtype(), matrices.batch(), {k, n});
  if (k == 0) return {qs.tensor(), rs.tensor()};
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Matrix<Scalar> member, q, r;
    Eigen::VectorXd scales(n);
    Eigen::HouseholderQR<Matrix<Scalar>> householder;
    for (Index index = 0; index < matrices.count(); index++) {
      matrices.read(index, member);
      // Scaling a column scales the same column of r, and leaves q as it is.
      for (Index j = 0; j < n; j++) {
        scales[j] = scaleFor(largestPart(member.col(j).data(), m));
        if (scales[j] != 1) member.col(j) *= 1 / scales[j];
      }
      householder.compute(member);
      q.setIdentity(m, k);
      q.applyOnTheLeft(householder.householderQ());
      r = householder.matrixQR().topRows(k).template triangularView<Eigen::Upper>();
      for (Index j = 0; j < n; j++) r.col(j) *= scales[j];
      qs.write(index, q);
      rs.write(index, r);
    }
  });
  return {qs.tensor(), rs.tensor()};
}

}  // namespace argand::linalg
