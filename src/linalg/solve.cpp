// Solutions of square systems, and inverses.

#include "linalg/linalg.h"
#include "linalg/lu.h"

namespace argand::linalg {

Tensor solve(const Tensor& a, const Tensor& b) {
  const Matrices left = squareMatrices(a), right(b, "b");
  Matrices x = solutionsOf(left, right);
  dispatchScalar(x.dtype(), [&]<class Scalar> {
    Lu<Scalar> lu;
    solveEach<Scalar>(
        left, right, x, [&](Index index) { lu.factorRegular(left, index); },
        [&](const Matrix<Scalar>& member) -> const auto& { return lu.solve(member); });
  });
  return x.tensor();
}

Tensor solveTriangular(const Tensor& a, const Tensor& b, bool lower) {
  const Matrices left = squareMatrices(a), right(b, "b");
  Matrices x = solutionsOf(left, right);
  dispatchScalar(x.dtype(), [&]<class Scalar> {
    Matrix<Scalar> triangular;
    const auto load = [&](Index index) {
      left.read(index, triangular);
      requirePivots(left, index, triangular);
    };
    solveEach<Scalar>(left, right, x, load, [&](Matrix<Scalar>& member) -> const auto& {
      if (lower) {
        substitute<Eigen::Lower>(triangular, member);
      } else {
        substitute<Eigen::Upper>(triangular, member);
      }
      return member;
    });
  });
  return x.tensor();
}

Tensor inv(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  const Index n = matrices.rows();
  Matrices inverses(matrices.dtype(), matrices.batch(), {n, n});
  if (a.size() == 0) return inverses.tensor();
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    Lu<Scalar> lu;
    const Matrix<Scalar> identity = Matrix<Scalar>::Identity(n, n);
    for (Index index = 0; index < matrices.count(); index++) {
      lu.factorRegular(matrices, index);
      inverses.write(index, lu.solve(identity));
    }
  });
  return inverses.tensor();
}

}  // namespace argand::linalg
