// Residuals and orthogonality of matrices made from known spectra, in every dtype and at any scale.

#include <bit>
#include <catch2/generators/catch_generators.hpp>

#include "linalg/linalg.h"
#include "linalg/plain_matrix.h"

namespace argand::testing {
namespace {

using enum DType;

/// A backward stable method errs by a modest multiple of the size and the rounding unit.
double toleranceFor(DType dtype, Index n) {
  return isDouble(dtype) ? 8 * static_cast<double>(n + 2) * 0x1p-52 : 16 * 0x1p-23;
}

/// Their squares leave the range of the dtype.
std::vector<double> scalesFor(DType dtype) {
  return isDouble(dtype) ? std::vector{1.0, 1e250, 1e-250} : std::vector{1.0, 1e25, 1e-25};
}

/// Calls `check(tensor, spectrum)` for matrices with each kind of singular values. Where
/// `isHermitian` is set, those are its eigenvalues too.
template <class Check>
void eachMatrix(DType dtype, Index m, Index n, bool isHermitian, const Check& check) {
  const PlainMatrix u = randomUnitary(dtype, m, 1);
  const PlainMatrix vh = adjoint(isHermitian ? u : randomUnitary(dtype, n, 2));
  for (const Spectrum& spectrum : spectraOf(std::min(m, n))) {
    const PlainMatrix a = u * diagonalOf(spectrum.values, m, n) * vh;
    for (const double scale : scalesFor(dtype)) {
      CAPTURE(infoOf(dtype).name, m, n, spectrum.name, scale);
      Spectrum scaled = spectrum;
      for (auto& value : scaled.values) value *= scale;
      check(tensorOf(a * scale, dtype), scaled);
    }
  }
}

/// The matrix whose elements are `element(row, column)`.
template <class Element>
PlainMatrix matrixBy(Index rows, Index columns, const Element& element) {
  PlainMatrix a{rows, columns};
  for (Index i = 0; i < rows; i++)
    for (Index j = 0; j < columns; j++) a.at(i, j) = static_cast<double>(element(i, j));
  return a;
}

void checkSvd(const Tensor& a, bool isFull) {
  const double tolerance = toleranceFor(a.dtype(), std::max(a.dim(0), a.dim(1)));
  const Tensors usv = linalg::svd(a, isFull);
  const PlainMatrix u = plainOf(usv[0]), vh = plainOf(usv[2]);
  CHECK(orthogonalityError(u) < tolerance);
  CHECK(orthogonalityError(adjoint(vh)) < tolerance);
  CHECK(errorOf(u * diagonalOf(valuesOf(usv[1]), u.columns, vh.rows) * vh, plainOf(a)) < tolerance);
  CHECK(relativeError(valuesOf(linalg::svdvals(a)), valuesOf(usv[1])) < tolerance);
}

bool isTriangular(const PlainMatrix& a, bool lower) {
  for (Index i = 0; i < a.rows; i++)
    for (Index j = 0; j < a.columns; j++)
      if ((lower ? j > i : j < i) && a.at(i, j) != 0.0) return false;
  return true;
}

bool isWellConditioned(const Spectrum& spectrum) {
  return spectrum.values.back().real() > 0.1 * spectrum.values.front().real();
}

void checkEig(const Tensor& a) {
  const Tensors wv = linalg::eig(a);
  const Index n = a.dim(0);
  const PlainMatrix v = plainOf(wv[1]), gram = adjoint(v) * v, av = plainOf(a) * v;
  const PlainMatrix vw = v * diagonalOf(valuesOf(wv[0]), n, n);
  double largest = 0;
  for (const auto& value : valuesOf(a)) largest = std::max(largest, std::abs(value));
  const double tolerance = toleranceFor(a.dtype(), n);
  CHECK(std::ranges::equal(av.values, vw.values, [&](auto left, auto right) {
    return std::abs(left - right) <= 4 * tolerance * largest;
  }));
  for (Index j = 0; j < n; j++) REQUIRE(std::abs(gram.at(j, j) - 1.0) < tolerance);
  CHECK(valuesOf(linalg::eigvals(a)) == valuesOf(wv[0]));
}

}  // namespace

TEST_CASE("QR and the SVD reproduce a matrix with orthonormal factors", "[linalg]") {
  const DType dtype = GENERATE(Float32, Float64, Complex64, Complex128);
  // From 16 columns the SVD divides and conquers, and beyond 4 to 1 it starts with a QR.
  const auto [m, n] =
      GENERATE(table<Index, Index>({{1, 1}, {4, 4}, {2, 7}, {9, 3}, {34, 34}, {3, 20}, {70, 16}}));
  const double tolerance = toleranceFor(dtype, std::max(m, n));
  eachMatrix(dtype, m, n, false, [&](const Tensor& a, const Spectrum& spectrum) {
    for (const bool isFull : {false, true}) {
      const Tensors qr = linalg::qr(a, isFull);
      const PlainMatrix q = plainOf(qr[0]), r = plainOf(qr[1]);
      CHECK(q.columns == (isFull ? a.dim(0) : std::min(a.dim(0), a.dim(1))));
      CHECK(isTriangular(r, false));
      CHECK(orthogonalityError(q) < tolerance);
      CHECK(errorOf(q * r, plainOf(a)) < tolerance);
      checkSvd(a, isFull);
    }
    CHECK(relativeError(valuesOf(linalg::svdvals(a)), spectrum.values) < tolerance);
  });
}

TEST_CASE("The SVD holds where the bidiagonal form falls off towards underflow", "[linalg]") {
  const DType dtype = GENERATE(Float64, Complex128);
  const auto [m, n] = GENERATE(table<Index, Index>({{21, 21}, {33, 33}, {47, 40}, {40, 200}}));
  const PlainMatrix noise = plainOf(randomTensor(Float64, {m, n}));
  const Index half = std::min(m, n) / 2;
  const auto faintUnless = [&](bool isLoud, Index i, Index j) {
    return noise.at(i, j).real() * (isLoud ? 1 : 1e-155);
  };
  const std::array matrices{
      matrixBy(m, n, [](Index, Index) { return 1; }),
      matrixBy(m, n, [](Index, Index j) { return j + 1; }),
      matrixBy(m, n, [](Index i, Index j) { return i * j % 3; }),
      matrixBy(m, n, [&](Index i, Index j) { return faintUnless(i + j == 0, i, j); }),
      matrixBy(m, n, [&](Index i, Index j) { return faintUnless(std::min(i, j) >= half, i, j); })};
  for (std::size_t kind = 0; kind < matrices.size(); kind++) {
    CAPTURE(infoOf(dtype).name, m, n, kind);
    checkSvd(tensorOf(matrices[kind], dtype), false);
  }
}

TEST_CASE("eigh converges on clusters of eigenvalues far above the elements", "[linalg]") {
  const DType dtype = GENERATE(Float64, Complex128);
  const Index n = 131;
  // A corner of a Hadamard matrix, nearly all of whose eigenvalues are one of two.
  const PlainMatrix a = matrixBy(n, n, [](Index i, Index j) {
    return std::popcount(static_cast<unsigned>(i & j)) % 2 == 0 ? 1.2 : -1.2;
  });
  const Tensors wv = linalg::eigh(tensorOf(a, dtype));
  const PlainMatrix v = plainOf(wv[1]);
  CHECK(orthogonalityError(v) < toleranceFor(dtype, n));
  CHECK(errorOf(v * diagonalOf(valuesOf(wv[0]), n, n) * adjoint(v), a) < toleranceFor(dtype, n));
}

TEST_CASE("The pseudo-inverse meets Penrose's conditions, and lstsq applies it", "[linalg]") {
  const DType dtype = GENERATE(Float32, Float64, Complex64, Complex128);
  const auto [m, n] = GENERATE(table<Index, Index>({{6, 6}, {4, 9}, {23, 17}}));
  const double tolerance = toleranceFor(dtype, std::max(m, n));
  const Tensor b = randomTensor(dtype, {m, 2});
  eachMatrix(dtype, m, n, false, [&](const Tensor& tensor, const Spectrum& spectrum) {
    if (spectrum.name == "graded") return;
    const auto rank = std::ssize(spectrum.values) - std::ranges::count(spectrum.values, 0.0);
    CHECK(linalg::matrixRank(tensor).data<std::int32_t>()[0] == rank);
    // Rounding to single precision gives full rank, which only matrixRank allows for.
    if (!isDouble(dtype) && rank < std::min(m, n)) return;
    const PlainMatrix a = plainOf(tensor), x = plainOf(linalg::pinv(tensor, 1e-13));
    CHECK(errorOf(a * x * a, a) < tolerance);
    CHECK(errorOf(x * a * x, x) < tolerance);
    CHECK(errorOf(adjoint(a * x), a * x) < tolerance);
    CHECK(errorOf(adjoint(x * a), x * a) < tolerance);
    CHECK(errorOf(plainOf(linalg::lstsq(tensor, b, 1e-13)), x * plainOf(b)) < tolerance);
  });
}

TEST_CASE("Hermitian matrices give back their spectra and their Cholesky factors", "[linalg]") {
  const DType dtype = GENERATE(Float32, Float64, Complex64, Complex128);
  const Index n = GENERATE(1, 2, 5, 37, 83);
  const double tolerance = toleranceFor(dtype, n);
  eachMatrix(dtype, n, n, true, [&](const Tensor& a, const Spectrum& spectrum) {
    const Tensors wv = linalg::eigh(a);
    const Values ascending(spectrum.values.rbegin(), spectrum.values.rend());
    const PlainMatrix v = plainOf(wv[1]);
    CHECK(relativeError(valuesOf(wv[0]), ascending) < tolerance);
    CHECK(relativeError(valuesOf(linalg::eigvalsh(a)), ascending) < tolerance);
    CHECK(orthogonalityError(v) < tolerance);
    CHECK(errorOf(v * diagonalOf(valuesOf(wv[0]), n, n) * adjoint(v), plainOf(a)) < tolerance);
    if (!isWellConditioned(spectrum)) return;
    const PlainMatrix l = plainOf(linalg::cholesky(a, false));
    CHECK(isTriangular(l, true));
    CHECK(errorOf(l * adjoint(l), plainOf(a)) < tolerance);
  });
}

TEST_CASE("Solutions and inverses leave small residuals", "[linalg]") {
  const DType dtype = GENERATE(Float32, Float64, Complex64, Complex128);
  const Index n = GENERATE(1, 3, 8, 41, 83);
  const double tolerance = toleranceFor(dtype, n);
  eachMatrix(dtype, n, n, false, [&](const Tensor& a, const Spectrum& spectrum) {
    if (!isWellConditioned(spectrum)) return;
    CHECK(errorOf(plainOf(a) * plainOf(linalg::inv(a)), identity(n)) < tolerance);
    const Tensor upper = linalg::qr(a, false)[1], lower = tensorOf(adjoint(plainOf(upper)), dtype);
    for (const Index columns : {1, 3}) {
      const Tensor b = randomTensor(dtype, {n, columns});
      CHECK(errorOf(plainOf(a) * plainOf(linalg::solve(a, b)), plainOf(b)) < tolerance);
      CHECK(errorOf(plainOf(upper) * plainOf(linalg::solveTriangular(upper, b, false)),
                    plainOf(b)) < tolerance);
      CHECK(errorOf(plainOf(lower) * plainOf(linalg::solveTriangular(lower, b, true)), plainOf(b)) <
            tolerance);
    }
    // Three reflections on each side leave the determinant positive.
    double logarithm = 0;
    for (const auto& value : spectrum.values) logarithm += std::log(value.real());
    const Tensors signAndLog = linalg::slogdet(a);
    CHECK(relativeError(valuesOf(signAndLog[0]), {1}) < tolerance);
    CHECK(std::abs(valuesOf(signAndLog[1])[0] - logarithm) < tolerance * (1 + std::abs(logarithm)));
  });
}

TEST_CASE("The cofactors of a diagonal matrix are products of its other elements", "[linalg]") {
  const DType dtype = GENERATE(Float64, Complex128);
  for (const Values& d : {Values{2, 3, 5}, Values{2, 0, 5}, Values{1e200, 1e-200, 1e50}}) {
    const PlainMatrix cofactors = plainOf(linalg::cofactors(tensorOf(diagonalOf(d, 3, 3), dtype)));
    CHECK(errorOf(cofactors, diagonalOf({d[1] * d[2], d[0] * d[2], d[0] * d[1]}, 3, 3)) < 1e-15);
  }
}

TEST_CASE("A term at equal eigenvalues vanishes only if the loss has no weights", "[linalg]") {
  using enum linalg::Weighting;
  const Tensor values = tensorOf({2, 2, {4, 4, 0, 0}}, Float64);
  const Tensor turns = tensorOf({2, 2, {0, 1, 1, 0}}, Float64);
  CHECK(valuesOf(linalg::vanishingTerms(values, turns, None)) == Values{1, 1, 1, 1});
  CHECK_THROWS(linalg::vanishingTerms(values, turns, Some));
  CHECK_THROWS(linalg::vanishingTerms(values, tensorOf({2, 2, {0, 1, 0, 0}}, Float64), None));
}

TEST_CASE("A singular value of 0 loses a term only if its vector would leave the span",
          "[linalg]") {
  using enum linalg::Weighting;
  const Tensor turns = tensorOf({1, 1, {1}}, Float64);
  const auto marks = [&](double outside) {
    const Tensor values = tensorOf({3, 1, {0, 0, outside}}, Float64);
    return valuesOf(linalg::vanishingSingularTerms(values, turns, turns, None));
  };
  CHECK(marks(0) == Values{1, 1, 1, 0});
  CHECK_THROWS(marks(1));
}

TEST_CASE("A loss may not tell arbitrary columns apart", "[linalg]") {
  using enum linalg::Weighting;
  const Tensor unit = tensorOf(identity(2), Float64),
               zero = tensorOf({2, 2, {0, 0, 0, 0}}, Float64);
  CHECK(valuesOf(linalg::checkExtraColumns(unit, unit)) == Values{1});
  CHECK_THROWS(linalg::checkExtraColumns(unit, tensorOf({2, 2, {0, 1, 0, 0}}, Float64)));
  CHECK(valuesOf(linalg::dependentColumns(zero, zero, zero, None)) == Values{1, 1});
  CHECK_THROWS(linalg::dependentColumns(zero, unit, zero, None));
  CHECK_THROWS(linalg::dependentColumns(zero, zero, zero, All));
}

TEST_CASE("eig mends the vectors that the first solver gets wrong", "[linalg]") {
  const DType dtype = GENERATE(Float64, Complex128);
  checkEig(tensorOf({2, 2, {1, -1, 9, -5}}, dtype));
  checkEig(tensorOf({3, 3, {1e-16, 1e-16, 3e-16, 1e16, 1e16, 1e16, 1e-8, 3e-8, 2e-8}}, dtype));
}

TEST_CASE("eig finds a vector for each value, of defective and cyclic matrices too", "[linalg]") {
  const DType dtype = GENERATE(Float32, Float64, Complex64, Complex128);
  const Index n = GENERATE(1, 2, 3, 6, 30);
  eachMatrix(dtype, n, n, false, [](const Tensor& a, const Spectrum&) { checkEig(a); });

  PlainMatrix jordan = identity(n), cyclic{n, n}, nilpotent{n, n};
  for (Index i = 0; i < n; i++) {
    cyclic.at(i, (i + 1) % n) = 1;
    if (i > 0) jordan.at(i - 1, i) = nilpotent.at(i, i - 1) = 1;
  }
  for (const PlainMatrix& a : {jordan, cyclic, nilpotent}) {
    CAPTURE(infoOf(dtype).name, n, a.at(0, 0), a.at(n - 1, 0));
    checkEig(tensorOf(a, dtype));
  }
  CHECK(valuesOf(linalg::eigvals(tensorOf(nilpotent, dtype))) == Values(n, 0));
}

TEST_CASE("A change of units leaves the eigenvalues as they were", "[linalg]") {
  const DType dtype = GENERATE(Float64, Complex128);
  const Index n = 7;
  const PlainMatrix u = randomUnitary(dtype, n, 3);
  PlainMatrix a = u * diagonalOf({1, 2, 3, 4, 5, 6, 7}, n, n) * adjoint(u);
  for (Index i = 0; i < n; i++)
    for (Index j = 0; j < n; j++) a.at(i, j) *= std::pow(1e9, static_cast<double>(i - j));
  Values values = valuesOf(linalg::eigvals(tensorOf(a, dtype)));
  std::ranges::sort(values, {}, [](auto value) { return value.real(); });
  CHECK(relativeError(values, {1, 2, 3, 4, 5, 6, 7}) < 1e-13);
}

}  // namespace argand::testing
