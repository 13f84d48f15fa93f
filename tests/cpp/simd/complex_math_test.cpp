#include "simd/complex_math.h"

#include <catch2/catch_test_macros.hpp>
#include <complex>
#include <cstdio>
#include <random>

#include "simd/ulps.h"

namespace argand::testing {
namespace {

using Exact = std::complex<long double>;

template <class T>
using Lanes = simd::Complex<simd::Vec<T>>;

/// A function of one argument ignores the second.
template <class T>
struct Function {
  const char* name;
  double boundInUlps;
  Lanes<T> (*actual)(Lanes<T>, Lanes<T>);
  Exact (*exact)(Exact, Exact);
};

// std::complex's functions call C's.
#define UNARY(name, bound)                                            \
  Function<T> {                                                       \
    #name, bound, [](Lanes<T> z, Lanes<T>) { return simd::name(z); }, \
        [](Exact z, Exact) { return std::name(z); }                   \
  }

template <class T>
std::vector<Function<T>> unaryFunctions() {
  return {UNARY(exp, 4),
          UNARY(log, 4),
          UNARY(sqrt, 2),
          UNARY(sin, 4),
          UNARY(cos, 4),
          UNARY(tan, 6),
          UNARY(sinh, 4),
          UNARY(cosh, 4),
          UNARY(tanh, 6),
          {"abs", 2, [](Lanes<T> z, Lanes<T>) { return Lanes<T>{simd::abs(z), {}}; },
           [](Exact z, Exact) { return Exact(std::abs(z)); }}};
}

/// In units of the last place of the larger part. Infinite unless a part that is NaN or infinite is
/// matched. If `isStrict`, the sign of a zero counts, and a part that overflows is not the larger.
template <class T>
double errorOf(const Function<T>& function, std::complex<T> a, std::complex<T> b,
               bool isStrict = false) {
  // The other lanes hold an ordinary value.
  const auto inFirstLane = [](std::complex<T> z) {
    Lanes<T> lanes{simd::splat<T>(0.5), simd::splat<T>(2)};
    lanes.re[0] = z.real();
    lanes.im[0] = z.imag();
    return lanes;
  };
  const Lanes<T> actual = function.actual(inFirstLane(a), inFirstLane(b));
  const Exact exact = function.exact(a, b);
  long double distance = 0, magnitude = 0;
  for (const auto& [part, wanted] :
       {std::pair{actual.re[0], exact.real()}, {actual.im[0], exact.imag()}}) {
    const auto rounded = static_cast<T>(wanted);
    if (!std::isfinite(rounded) || !std::isfinite(part)) {
      // C leaves the sign of an infinity open if the other part is NaN.
      const bool isSignOpen = std::isnan(exact.real()) || std::isnan(exact.imag());
      const bool matches = std::isnan(rounded)
                               ? std::isnan(part)
                               : part == rounded || (isSignOpen && part == -rounded);
      if (!matches) return HUGE_VAL;
      if (!isStrict && std::isfinite(wanted)) magnitude = std::max(magnitude, std::abs(wanted));
      continue;
    }
    if (isStrict && wanted == 0 && std::signbit(part) != std::signbit(wanted)) return HUGE_VAL;
    distance = std::max(distance, std::abs(part - wanted));
    magnitude = std::max(magnitude, std::abs(wanted));
  }
  return static_cast<double>(distance / spacingAt<T>(magnitude));
}

template <class T>
class RandomPoints {
 public:
  /// Each part has its own magnitude, of up to 2^±octaves.
  std::complex<T> next(int octaves) { return {part(octaves), part(octaves)}; }

 private:
  T part(int octaves) {
    return std::ldexp(std::uniform_real_distribution<T>(-1, 1)(generator_),
                      std::uniform_int_distribution(-octaves, octaves)(generator_));
  }

  std::mt19937 generator_{1};
};

template <class T>
void checkRandomPoints(int count, bool prints) {
  std::vector<Function<T>> functions = unaryFunctions<T>();
  functions.push_back({"div", 4, [](Lanes<T> a, Lanes<T> b) { return a / b; },
                       [](Exact a, Exact b) { return a / b; }});
  for (const Function<T>& function : functions) {
    RandomPoints<T> points;
    double worst = 0;
    std::pair<std::complex<T>, std::complex<T>> where;
    for (int i = 0; i < count; ++i) {
      const int octaves = std::array{1, 3, 8, std::numeric_limits<T>::max_exponent - 4}[i % 4];
      const std::pair pair{points.next(octaves), points.next(octaves)};
      const double error = errorOf(function, pair.first, pair.second);
      if (error > worst) where = pair;
      worst = std::max(worst, error);
    }
    CAPTURE(function.name, sizeof(T), where.first, where.second);
    CHECK(worst <= function.boundInUlps);
    if (prints) std::printf("| %s | %.2f | %g |\n", function.name, worst, function.boundInUlps);
  }
}

template <class T>
void checkSpecialValues() {
  for (const Function<T>& function : unaryFunctions<T>()) {
    for (const T re : specialValues<T>()) {
      for (const T im : specialValues<T>()) {
        // C leaves some signs open beside a value that is not finite.
        const bool isStrict = std::isfinite(re) && std::isfinite(im);
        CAPTURE(function.name, sizeof(T), re, im);
        CHECK(errorOf<T>(function, {re, im}, {}, isStrict) <= function.boundInUlps);
      }
    }
  }
}

template <class T>
void checkPowers() {
  const Function<T> power{"pow", 0, simd::pow, [](Exact a, Exact b) { return std::pow(a, b); }};
  RandomPoints<T> points;
  for (int i = 0; i < 5000; ++i) {
    const std::complex<T> base = points.next(2);
    const std::complex<T> exponent = i % 2 == 0 ? points.next(2) : std::complex<T>(i % 19 - 9);
    // The exponential magnifies the rounding of its argument.
    const double magnification = 1 + std::abs(exponent) * (1 + std::abs(std::log(base)));
    CAPTURE(sizeof(T), base, exponent);
    REQUIRE(errorOf(power, base, exponent) <= 4 * magnification);
  }
}

}  // namespace

TEST_CASE("complex functions keep to their bounds", "[math]") {
  checkRandomPoints<float>(20'000, false);
  checkRandomPoints<double>(20'000, false);
}

TEST_CASE("complex functions have C's special values", "[math]") {
  checkSpecialValues<float>();
  checkSpecialValues<double>();
}

TEST_CASE("complex powers are as accurate as their condition allows", "[math]") {
  checkPowers<float>();
  checkPowers<double>();
}

TEST_CASE("table of complex functions", "[.accuracy]") {
  std::puts("complex64");
  checkRandomPoints<float>(400'000, true);
  std::puts("complex128");
  checkRandomPoints<double>(400'000, true);
}

}  // namespace argand::testing
