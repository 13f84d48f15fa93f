#pragma once

// Matrices by plain loops, as an oracle that shares nothing with Eigen.

#include <string>
#include <vector>

#include "support/tensors.h"

namespace argand::testing {

struct PlainMatrix {
  Index rows = 0, columns = 0;
  Values values = Values(rows * columns);

  std::complex<double>& at(Index i, Index j) { return values[i * columns + j]; }
  [[nodiscard]] std::complex<double> at(Index i, Index j) const { return values[i * columns + j]; }
};

inline PlainMatrix plainOf(const Tensor& x) { return {x.dim(0), x.dim(1), valuesOf(x)}; }

/// A real dtype drops the imaginary parts.
inline Tensor tensorOf(const PlainMatrix& a, DType dtype) {
  Tensor x = Tensor::allocate(dtype, {a.rows, a.columns});
  dispatchFloat(realOf(dtype), [&]<class T> {
    for (Index i = 0; i < x.size(); i++) {
      x.writable<T>(0)[i] = static_cast<T>(a.values[i].real());
      if (isComplex(dtype)) x.writable<T>(1)[i] = static_cast<T>(a.values[i].imag());
    }
  });
  return x;
}

inline PlainMatrix diagonalOf(const Values& diagonal, Index rows, Index columns) {
  PlainMatrix a{rows, columns};
  for (Index i = 0; i < std::ssize(diagonal); i++) a.at(i, i) = diagonal[i];
  return a;
}

inline PlainMatrix identity(Index n) { return diagonalOf(Values(n, 1), n, n); }

inline PlainMatrix operator*(const PlainMatrix& a, const PlainMatrix& b) {
  REQUIRE(a.columns == b.rows);
  PlainMatrix c{a.rows, b.columns};
  for (Index i = 0; i < a.rows; i++)
    for (Index k = 0; k < a.columns; k++)
      for (Index j = 0; j < b.columns; j++) c.at(i, j) += a.at(i, k) * b.at(k, j);
  return c;
}

inline PlainMatrix operator*(PlainMatrix a, double factor) {
  for (auto& value : a.values) value *= factor;
  return a;
}

inline PlainMatrix adjoint(const PlainMatrix& a) {
  PlainMatrix b{a.columns, a.rows};
  for (Index i = 0; i < a.rows; i++)
    for (Index j = 0; j < a.columns; j++) b.at(j, i) = std::conj(a.at(i, j));
  return b;
}

inline double errorOf(const PlainMatrix& actual, const PlainMatrix& expected) {
  REQUIRE(actual.rows == expected.rows);
  return relativeError(actual.values, expected.values);
}

inline double orthogonalityError(const PlainMatrix& q) {
  return errorOf(adjoint(q) * q, identity(q.columns));
}

/// A product of three reflections. It is real unless `dtype` is complex.
inline PlainMatrix randomUnitary(DType dtype, Index n, unsigned seed) {
  PlainMatrix q = identity(n);
  for (unsigned k = 0; k < 3; k++) {
    const PlainMatrix v = plainOf(randomTensor(dtype, {n, 1}, seed + 100 * k));
    const PlainMatrix change = (q * v) * adjoint(v) * (2 / (adjoint(v) * v).values[0].real());
    for (Index i = 0; i < n * n; i++) q.values[i] -= change.values[i];
  }
  return q;
}

struct Spectrum {
  std::string name;
  /// Not negative, and descending.
  Values values;
};

/// The kinds that are hard for iterations and for deflation.
inline std::vector<Spectrum> spectraOf(Index n) {
  std::vector<Spectrum> spectra = {{"even", {}},     {"clustered", {}}, {"graded", {}},
                                   {"low rank", {}}, {"repeated", {}},  {"zero", {}}};
  for (Index i = 0; i < n; i++) {
    const double rest = static_cast<double>(n - i) / static_cast<double>(n);
    const bool isEarly = 2 * i < n;
    spectra[0].values.emplace_back(1 + rest);
    spectra[1].values.emplace_back((isEarly ? 2 : 1) + 1e-13 * rest);
    spectra[2].values.emplace_back(std::pow(1e-20, 1 - rest));
    spectra[3].values.emplace_back(isEarly ? 1 + rest : 0);
    spectra[4].values.emplace_back(1);
    spectra[5].values.emplace_back(0);
  }
  return spectra;
}

}  // namespace argand::testing
