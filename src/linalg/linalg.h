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

// The functions below iterate, so they throw for a matrix that is not finite.

/// u, s and vh, with s descending.
Tensors svd(const Tensor& a, bool fullMatrices);
Tensor svdvals(const Tensor& a);

// The next three treat a singular value as 0 if it is at most a cut-off times the largest.

/// The least-squares solution of least norm. The cut-off is max(m, n) times the epsilon of doubles.
Tensor lstsq(const Tensor& a, const Tensor& b);

/// The cut-off is 1e-15. With 16 or more rows or columns, it is that of `lstsq`.
Tensor pinv(const Tensor& a);

/// The cut-off is max(m, n) times the epsilon of the dtype of `a`.
Tensor matrixRank(const Tensor& a);

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle.
Tensors eigh(const Tensor& a);
Tensor eigvalsh(const Tensor& a);

/// How many of the eigenvectors from `eigh` a loss combines with eigenvalues, as v f(w) vᴴ does.
/// js/linalg/weighting.ts has the same list.
enum class Weighting : std::uint8_t { None, Some, All };

/// The gradient through the eigenvectors of `eigh` has a term for each pair of them, which is
/// divided by the gap between their eigenvalues. This returns int32 matrices with 1 for each term
/// that should be taken as 0. It throws if rounding has made a term impossible to compute.
///
/// Each matrix of `values` has two rows: the eigenvalues w and their gradient dw. `turns` is vᴴ dv,
/// for the eigenvectors v and their gradient dv. `weighting` counts only if All, the strictest,
/// would throw.
Tensor vanishingTerms(const Tensor& values, const Tensor& turns, Weighting weighting);

/// Complex eigenvalues, and eigenvectors as columns of length 1 whose largest element is real.
Tensors eig(const Tensor& a);
Tensor eigvals(const Tensor& a);

}  // namespace argand::linalg
