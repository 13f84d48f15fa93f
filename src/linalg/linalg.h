#pragma once

// Linear algebra with NumPy's conventions. Matrices are a tensor's last two axes, and the axes
// before those broadcast. Everything is computed in double precision. Results have the precision
// of the operands, for which integers count as float32.

#include <cstdint>

#include "core/tensor.h"

namespace argand::linalg {

/// The x of `a x = b`. This and the next three throw for a singular or indefinite matrix.
Tensor solve(const Tensor& a, const Tensor& b);

/// Reads only the one triangle of `a`.
Tensor solveTriangular(const Tensor& a, const Tensor& b, bool lower);

Tensor inv(const Tensor& a);

/// The lower factor, from the lower triangle.
Tensor cholesky(const Tensor& a);

Tensor det(const Tensor& a);

/// The sign and the logarithm of the magnitude.
Tensors slogdet(const Tensor& a);

/// The derivative of the determinant with respect to each element, for a matrix of any rank.
Tensor cofactors(const Tensor& a);

/// q and r. A complete q is square.
Tensors qr(const Tensor& a, bool complete);

// The rest iterate, so they throw for a matrix that is not finite.

/// u, s and vh, with s descending.
Tensors svd(const Tensor& a, bool fullMatrices);
Tensor svdvals(const Tensor& a);

// These three take singular values up to a fraction of the largest as 0.

/// Of several solutions, the shortest. The fraction is max(m, n) times the epsilon of doubles.
Tensor lstsq(const Tensor& a, const Tensor& b);

/// The fraction is 1e-15, or from 16 rows or columns on that of `lstsq`.
Tensor pinv(const Tensor& a);

/// The fraction is max(m, n) times the epsilon of the dtype of `a`.
Tensor matrixRank(const Tensor& a);

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle.
Tensors eigh(const Tensor& a);
Tensor eigvalsh(const Tensor& a);

/// Which vectors of `eigh` a loss combines with eigenvalues. js/linalg/weighting.ts has the same
/// list.
enum class Weighting : std::uint8_t { None, Some, All };

/// The gradient through `eigh`'s vectors has a term for each two of them, divided by the gap
/// between their eigenvalues. This gives int32 matrices with 1 for the terms that count as 0, and
/// throws if rounding has lost a term. Each member of `values` has the rows w and dw, and `turns`
/// is vᴴ dv.
Tensor vanishingTerms(const Tensor& values, const Tensor& turns, Weighting weighting);

/// Complex eigenvalues, and eigenvectors as columns of length 1 whose largest element is real.
Tensors eig(const Tensor& a);
Tensor eigvals(const Tensor& a);

}  // namespace argand::linalg
