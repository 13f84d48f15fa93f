// What comes of the LU factorisation with partial pivoting, and of triangular matrices.

#include <Eigen/LU>
#include <cmath>
#include <limits>
#include <numbers>

#include "linalg/linalg.h"
#include "linalg/scaling.h"
#include "linalg/small.h"

namespace argand::linalg {
namespace {

/// As in LAPACK, a matrix is singular only if a pivot is exactly 0.
template <class Scalar>
void requirePivots(const Matrices& a, Index index, const Matrix<Scalar>& triangular) {
  for (Index i = 0; i < triangular.rows(); i++)
    if (triangular(i, i) == Scalar{0}) a.refuse(index, "is singular");
}

/// Eigen's solver packs its operands first, which a small matrix or one column does not repay.
template <int kTriangle, class Scalar>
void substitute(const Matrix<Scalar>& triangular, Matrix<Scalar>& x) {
  if (x.cols() == 1 || triangular.rows() <= kLargestSmall / 4)
    return substituteSmall<kTriangle>(triangular, x);
  triangular.template triangularView<kTriangle>().solveInPlace(x);
}

/// One serves a whole batch, so that a small matrix needs no allocation.
template <class Scalar>
struct Lu {
  /// The matrix, and after `factor` its two triangles.
  Matrix<Scalar> matrix;
  Eigen::PermutationMatrix<Eigen::Dynamic> origins;
  Matrix<Scalar> x;

  void factor() {
    origins.setIdentity(matrix.rows());
    if (matrix.rows() <= kLargestSmall) return factorSmallLu(matrix, origins.indices());
    const Eigen::PartialPivLU<Eigen::Ref<Matrix<Scalar>>> inPlace(matrix);
    origins = inPlace.permutationP().inverse();
  }

  void factorRegular(const Matrices& a, Index index) {
    a.read(index, matrix);
    factor();
    requirePivots(a, index, matrix);
  }

  const Matrix<Scalar>& solve(const Matrix<Scalar>& b) {
    x.resizeLike(b);
    for (Index j = 0; j < b.cols(); j++)
      for (Index i = 0; i < b.rows(); i++) x(i, j) = b(origins.indices()[i], j);
    substitute<Eigen::UnitLower>(matrix, x);
    substitute<Eigen::Upper>(matrix, x);
    return x;
  }
};

/// mantissa * 2^exponent, because a product of pivots may leave the range of doubles on its way.
template <class Scalar>
struct Determinant {
  Scalar mantissa = 1;
  int exponent = 0;

  void multiplyBy(Scalar factor) { mantissa = withoutScale(mantissa * withoutScale(factor)); }

  [[nodiscard]] Scalar value() const {
    if constexpr (std::is_same_v<Scalar, double>) {
      return std::ldexp(mantissa, exponent);
    } else {
      return {std::ldexp(mantissa.real(), exponent), std::ldexp(mantissa.imag(), exponent)};
    }
  }

  [[nodiscard]] Scalar sign() const {
    const double magnitude = std::abs(mantissa);
    if constexpr (std::is_same_v<Scalar, double>) {
      if (std::isinf(mantissa)) return std::copysign(1.0, mantissa);
    }
    return magnitude == 0 ? Scalar{0} : mantissa / magnitude;
  }

  [[nodiscard]] double logAbs() const {
    return std::log(std::abs(mantissa)) + exponent * std::numbers::ln2;
  }

 private:
  /// Moves the scale of `x` into the exponent.
  Scalar withoutScale(Scalar x) {
    const double scale = scaleFor(largestPart(&x, 1));
    if (scale == 1) return x;
    exponent += std::ilogb(scale);
    return x * (1 / scale);
  }
};

/// Calls `use(index, determinant)` for each member.
template <class Scalar, class Use>
void eachDeterminant(const Matrices& a, const Use& use) {
  Lu<Scalar> lu;
  for (Index index = 0; index < a.count(); index++) {
    Determinant<Scalar> determinant;
    a.read(index, lu.matrix);
    if (lu.matrix.hasNaN()) {
      // The search for a pivot may pass over it.
      determinant.mantissa *= std::numeric_limits<double>::quiet_NaN();
    } else if (a.rows() > 0) {
      lu.factor();
      determinant.mantissa = static_cast<double>(lu.origins.determinant());
      for (Index i = 0; i < a.rows(); i++) determinant.multiplyBy(lu.matrix(i, i));
    }
    use(index, determinant);
  }
}

}  // namespace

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

Tensor det(const Tensor& a) {
  const Matrices matrices = squareMatrices(a);
  Matrices values(matrices.dtype(), matrices.batch(), {});
  dispatchScalar(a.dtype(), [&]<class Scalar> {
    eachDeterminant<Scalar>(matrices, [&](Index index, const Determinant<Scalar>& determinant) {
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
    eachDeterminant<Scalar>(matrices, [&](Index index, const Determinant<Scalar>& determinant) {
      signs.writeNumber(index, determinant.sign());
      logs.writeNumber(index, determinant.logAbs());
    });
  });
  return {signs.tensor(), logs.tensor()};
}

}  // namespace argand::linalg
