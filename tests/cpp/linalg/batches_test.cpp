// Shapes, batches, and input that has no answer.

#include <catch2/generators/catch_generators.hpp>
#include <functional>
#include <limits>

#include "core/cache.h"
#include "core/error.h"
#include "linalg/linalg.h"
#include "linalg/plain_matrix.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

using enum DType;

/// Every function, as one of a single operand.
std::vector<std::function<Tensors(const Tensor&)>> allFunctions() {
  using namespace linalg;
  return {
      [](const Tensor& a) -> Tensors { return {solve(a, a), inv(a)}; },
      [](const Tensor& a) -> Tensors {
        return {solveTriangular(a, a, true), solveTriangular(a, a, false)};
      },
      [](const Tensor& a) -> Tensors { return {cholesky(a, false)}; },
      [](const Tensor& a) -> Tensors { return {det(a), slogdet(a)[0], slogdet(a)[1]}; },
      [](const Tensor& a) -> Tensors { return {cofactors(a)}; },
      [](const Tensor& a) { return qr(a, true); },
      [](const Tensor& a) { return qr(a, false); },
      [](const Tensor& a) { return svd(a, true); },
      [](const Tensor& a) { return svd(a, false); },
      [](const Tensor& a) -> Tensors {
        return {svdvals(a), lstsq(a, a, 1e-15), pinv(a, 1e-15), matrixRank(a)};
      },
      [](const Tensor& a) -> Tensors { return {eigvalsh(a), eigvals(a)}; },
      [](const Tensor& a) { return eigh(a); },
      [](const Tensor& a) { return eigh(a, a); },
      eig,
  };
}

/// A batch of matrices whose lower triangles are positive definite.
Tensor dominant(DType dtype, Index count, Index n) {
  Tensor a = randomTensor(dtype, {count, n, n});
  dispatchFloat(realOf(dtype), [&]<class T> {
    for (Index row = 0; row < count * n; row++)
      a.writable<T>()[row * n + row % n] += static_cast<T>(2 * n);
  });
  return a;
}

Values memberOf(const Tensor& x, Index index) {
  const Values all = valuesOf(x);
  const Index size = x.size() / x.dim(0);
  return {all.begin() + index * size, all.begin() + (index + 1) * size};
}

}  // namespace

TEST_CASE("A member of a batch gets what it would alone", "[linalg]") {
  const DType dtype = GENERATE(Float32, Complex128);
  const Index n = GENERATE(3, 18);
  const Tensor batch = dominant(dtype, 3, n);
  const Tensor last = tensorOf({n, n, memberOf(batch, 2)}, dtype);
  for (const auto& f : allFunctions()) {
    const Tensors together = f(batch), alone = f(last);
    for (std::size_t k = 0; k < alone.size(); k++)
      CHECK(memberOf(together[k], 2) == valuesOf(alone[k]));
  }
}

TEST_CASE("Batches broadcast, and dtypes promote", "[linalg]") {
  const Tensor a = dominant(Float32, 2, 3), b = randomTensor(Complex128, {4, 3, 2});
  const Tensor x = linalg::solve(a.withShape({2, 1, 3, 3}), b);
  REQUIRE(x.shape() == Shape{2, 4, 3, 2});
  REQUIRE(x.dtype() == Complex128);
  for (Index i = 0; i < 8; i++) {
    const PlainMatrix product =
        PlainMatrix{3, 3, memberOf(a, i / 4)} * PlainMatrix{3, 2, memberOf(x.withShape({8, 6}), i)};
    CHECK(relativeError(product.values, memberOf(b, i % 4)) < 1e-14);
  }
  CHECK(linalg::det(randomTensor(Int32, {2, 2})).dtype() == Float32);
}

TEST_CASE("An error gives the matrix's place in its batch", "[linalg]") {
  const Tensor a = tensorOf<double>({2, 2, 1, 1}, {1, 2, 0, -1});
  CHECK_THROWS_WITH(linalg::inv(a), "the matrix at index [1,0] of the batch is singular");
  CHECK_THROWS_WITH(linalg::solveTriangular(a, a, true), ContainsSubstring("[1,0]"));
  CHECK_THROWS_WITH(linalg::cholesky(tensorOf<float>({1, 1}, {-1}), false),
                    "the matrix is not positive definite");
}

TEST_CASE("Any shape and any special values give results or an Error", "[linalg]") {
  using Limits = std::numeric_limits<double>;
  const std::array specials = {
      0.0,  Limits::quiet_NaN(), Limits::infinity(), -Limits::max(), Limits::denorm_min(), 1e-160,
      1e160};
  std::mt19937 random(16);
  int resultCount = 0, errorCount = 0;
  for (int trial = 0; trial < 300; trial++) {
    const std::array<Int, 6> extents = {0, 1, 2, 3, 5, 17};
    const Int m = extents[random() % 6], n = trial % 3 == 0 ? extents[random() % 6] : m;
    Tensor a =
        randomTensor(trial % 2 == 0 ? Float64 : Complex128, {trial % 50 == 0 ? 0 : 1, m, n}, trial);
    for (int k = 0; k < trial % 7 && a.size() > 0; k++)
      a.writable<double>(static_cast<int>(random() % a.planes()))[random() % a.size()] =
          specials[random() % specials.size()];
    for (const auto& f : allFunctions()) {
      try {
        resultCount += static_cast<int>(f(a).size());
      } catch (const Error&) {
        errorCount++;
      }
    }
  }
  CHECK(resultCount > errorCount);
  CHECK(errorCount > 0);
}

TEST_CASE("A failed allocation throws, and leaks nothing", "[linalg]") {
  // A failed allocation would empty them.
  clearCaches();
  const Tensor a = dominant(Complex64, 2, 3);
  for (const auto& f : allFunctions()) {
    const Int before = bytesInUse();
    Int failures = 0;
    for (bool hasSucceeded = false; !hasSucceeded;) {
      try {
        const WatchedHeap heap({.firstFailure = failures});
        hasSucceeded = !f(a).empty();
      } catch (const std::exception&) {
        failures++;
      }
    }
    const Int after = bytesInUse();
    CHECK(failures > 0);
    CHECK(after == before);
  }
}

}  // namespace argand::testing
