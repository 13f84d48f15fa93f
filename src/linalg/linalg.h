#pragma once

// Linear algebra with NumPy's conventions. Matrices are a tensor's last two axes, and the axes
// before those broadcast. Everything is computed in double precision. Results have the precision
// of the operands, for which integers count as float32.

#include <cstdint>
#include <optional>

#include "core/tensor.h"

namespace argand::linalg {

/// The x of `a x = b`. This and the next three throw for a singular or indefinite matrix.
Tensor solve(const Tensor& a, const Tensor& b);

/// Reads only the one triangle of `a`.
Tensor solveTriangular(const Tensor& a, const Tensor& b, bool lower);

Tensor inv(const Tensor& a);

/// The lower factor, from the lower triangle, or the upper factor from the upper.
Tensor cholesky(const Tensor& a, bool upper);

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

// The next two treat a singular value as 0 if it is at most `cutoff` times the largest.

/// The least-squares solution of least norm.
Tensor lstsq(const Tensor& a, const Tensor& b, double cutoff);
Tensor pinv(const Tensor& a, double cutoff);

/// How many singular values are above `tolerance`. By default that is the largest times max(m, n)
/// times the epsilon of the dtype of `a`.
Tensor matrixRank(const Tensor& a, std::optional<double> tolerance = {});

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle. With a positive
/// definite `b`, they solve a v = b v w, and vᴴ b v is the identity.
Tensors eigh(const Tensor& a, const std::optional<Tensor>& b = {});
Tensor eigvalsh(const Tensor& a, const std::optional<Tensor>& b = {});

/// How many of the vectors of a factorisation a loss combines with its values, as v f(w) vᴴ does.
/// With Unknown, a function throws if the answer matters. js/linalg/weighting.ts has the same list.
enum class Weighting : std::uint8_t { None, Some, All, Unknown };

/// Whether a vector may be in use though its gradient is 0, because its value is 0.
inline bool mayHideUse(Weighting weighting) {
  return weighting == Weighting::All || weighting == Weighting::Unknown;
}

/// The gradient through the eigenvectors of `eigh` has a term for each pair of them, which is
/// divided by the gap between their eigenvalues. This returns int32 matrices with 1 for each term
/// that should be taken as 0. It throws if rounding has made a term impossible to compute.
///
/// Each matrix of `values` has two rows: the eigenvalues w and their gradient dw. `turns` is vᴴ dv,
/// for the eigenvectors v and their gradient dv.
Tensor vanishingTerms(const Tensor& values, const Tensor& turns, Weighting weighting);

/// The same for a reduced `svd` with k values. `left` is uᴴ du and `right` is vᴴ dv. The rows of
/// `values` are s, ds and, unless the matrix is square, the size of each longer vector's gradient
/// outside the span of those vectors.
///
/// A result has 2 k + 2 rows of k. They mark the terms that are divided by the differences of two
/// values (k rows), by their sums (k rows) and by one value (a row), and then the terms of ds.
Tensor vanishingSingularTerms(const Tensor& values, const Tensor& left, const Tensor& right,
                              Weighting weighting);

/// `columns` are those that a full `svd` or complete `qr` adds to a factor. This throws unless
/// their `gradient` is that of a loss which depends only on their span. It returns an int32 matrix
/// of one 1 for each member, by using which a program keeps the check.
Tensor checkExtraColumns(const Tensor& columns, const Tensor& gradient);

/// For a reduced `qr`, an int32 row with 1 from the first column that depends on those before it.
/// It throws if the gradients `dq` and `dr` show that the loss uses what those leave arbitrary.
Tensor dependentColumns(const Tensor& r, const Tensor& dq, const Tensor& dr, Weighting weighting);

/// Complex eigenvalues, and eigenvectors as columns of length 1 whose largest element is real.
Tensors eig(const Tensor& a);
Tensor eigvals(const Tensor& a);

}  // namespace argand::linalg
