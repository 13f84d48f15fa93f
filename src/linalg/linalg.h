#pragma once

// Linear algebra with NumPy's conventions. Matrices are a tensor's last two axes, and the axes
// before those broadcast. Everything is computed in double precision. Results have the precision
// of the operands, for which integers count as float32.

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

/// q and r. A complete q is square.
Tensors qr(const Tensor& a, bool complete);

// The rest iterate, so they throw for a matrix that is not finite.

/// u, s and vh, with s descending.
Tensors svd(const Tensor& a, bool fullMatrices);
Tensor svdvals(const Tensor& a);

/// These three take singular values up to max(m, n) * epsilon of the largest as 0, with the
/// epsilon of the dtype of `a`. Of several solutions, lstsq gives the shortest.
Tensor lstsq(const Tensor& a, const Tensor& b);
Tensor pinv(const Tensor& a);
Tensor matrixRank(const Tensor& a);

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle.
Tensors eigh(const Tensor& a);
Tensor eigvalsh(const Tensor& a);

/// Complex eigenvalues, and eigenvectors as columns of length 1 whose largest element is real.
Tensors eig(const Tensor& a);
Tensor eigvals(const Tensor& a);

}  // namespace argand::linalg
