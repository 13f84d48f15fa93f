// What comes of the LU factorisation with partial pivoting, and of triangular matrices.

#include <Eigen/LU>
#include <cmath>
#include <limits>
#include <numbers>

#include "linalg/linalg.h"
#include "linalg/scaling.h"

namespace argand::linalg {
namespace {

/// As in LAPACK, a matrix is singular only if a pivot is exactly 0.
template <class Scalar>
void requirePivots(const Matrices& a, Index index, const Matrix<Scalar>& triangular) {
  for (Index i = 0; i < triangular.rows(); i++)
    if (triangular(i, i) == Scalar{0}) a.refuse(index, "is singular");
}

/// Eigen's solver for many columns packs its operands first, which one column does not repay.
template <int kTriangle, class Scalar>
void substitute(const Matrix<Scalar>& triangular, Matrix<Scalar>& x) {
  const auto triangle = triangular.template triangularView<kTriangle>();
  if (x.cols() == 1) {
    triangle.solveInPlace(x.col(0));
  } else {
    triangle.solveInPlace(x);
  }
}

/// One solver serves a whole batch, because allocation is most of a small matrix's time.
template <class Scalar>
class LuSolver {
 public:
  void factor(const Matrices& a, Index index) {
    a.read(index, member_);
    lu_.compute(member_);
    requirePivots(a, index, lu_.matrixLU());
  }

  const Matrix<Scalar>& solve(const Matrix<Scalar>& b) {
    x_.noalias() = lu_.permutationP() * b;
    substitute<Eigen::UnitLower>(lu_.matrixLU(), x_);
    substitute<Eigen::Upper>(lu_.matrixLU(), x_);
    return x_;
  }

 private:
  Matrix<Scalar> member_, x_;
  Eigen::PartialPivLU<Matrix<Scalar>> lu_;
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
  Matrix<Scalar> member;
  Eigen::PartialPivLU<Matrix<Scalar>> lu;
  for (Index index = 0; index < a.count(); index++) {
    Determinant<Scalar> determinant;
    a.read(index, member);
    if (member.hasNaN()) {
      // The search for a pivot may pass over it.
      determinant.mantissa *= std::numeric_limits<double>::quiet_NaN();
    } else if (a.rows() > 0) {
      lu.compute(member);
      determinant.mantissa = static_cast<double>(lu.permutationP().determinant());
      for (Index i = 0; i < a.rows(); i++) determinant.multiplyBy(lu.matrixLU()(i, i));
    }
    use(index, determinant);
  }
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  const Matrices left = squareMatrices(a), right(b, "b");
  Matrices x = solutionsOf(left, right);
  dispatchScalar(x.dtype(), [&]<class Scalar> {
    LuSolver<Scalar> solver;
    solveEach<Scalar>(
        left, right, x, [&](Index index) { solver.factor(left, index); },
        [&](const Matrix<Scalar>& member) -> const auto& { return solver.solve(member); });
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
    LuSolver<Scalar> solver;
    const Matrix<Scalar> identity = Matrix<Scalar>::Identity(n, n);
    for (Index index = 0; index < matrices.count(); index++) {
      solver.factor(matrices, index);
      inverses.write(index, solver.solve(identity));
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
