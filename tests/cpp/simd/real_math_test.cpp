#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <cstdio>
#include <random>

#include "compute/functors/power.h"
#include "simd/hyperbolic.h"
#include "simd/trigonometric.h"
#include "simd/ulps.h"

namespace argand::testing {
namespace {

using simd::Doubles, simd::Floats;

/// A function of one argument ignores the second.
struct Function {
  const char* name;
  double boundInUlps;
  Floats (*ofFloats)(Floats, Floats);
  Doubles (*ofDoubles)(Doubles, Doubles);
  double (*exact)(double, double);
};

#define UNARY(name, bound, exact)                                 \
  Function {                                                      \
    #name, bound, [](Floats x, Floats) { return simd::name(x); }, \
        [](Doubles x, Doubles) { return simd::name(x); },         \
        [](double x, double) { return exact(x); }                 \
  }

double logistic(double x) { return static_cast<double>(1 / (1 + std::exp(-1.0L * x))); }

const Function kUnary[] = {
    UNARY(exp, 1.5, std::exp),     UNARY(expm1, 2, std::expm1),   UNARY(log, 1, std::log),
    UNARY(log1p, 2, std::log1p),   UNARY(sigmoid, 3, logistic),   UNARY(erf, 1.5, std::erf),
    UNARY(erfc, 6, std::erfc),     UNARY(log2, 2, std::log2),     UNARY(log10, 2, std::log10),
    UNARY(sin, 2, std::sin),       UNARY(cos, 2, std::cos),       UNARY(tan, 4, std::tan),
    UNARY(asin, 3, std::asin),     UNARY(acos, 3, std::acos),     UNARY(atan, 3, std::atan),
    UNARY(sinh, 3, std::sinh),     UNARY(cosh, 2, std::cosh),     UNARY(tanh, 3, std::tanh),
    UNARY(asinh, 2.5, std::asinh), UNARY(acosh, 2.5, std::acosh), UNARY(atanh, 3, std::atanh),
};
const Function kBinary[] = {
    {"pow", 1, simd::pow, simd::pow, std::pow},
    {"atan2", 3, simd::atan2, simd::atan2, std::atan2},
};

/// Infinite unless NaN, an infinity or an exact zero is matched, sign and all.
template <class T>
double ulpsBetween(T actual, double exact) {
  if (std::isnan(exact) || std::isnan(actual)) {
    return std::isnan(exact) && std::isnan(actual) ? 0 : HUGE_VAL;
  }
  if (std::signbit(actual) != std::signbit(exact)) return HUGE_VAL;
  if (const auto rounded = static_cast<T>(exact); std::isinf(rounded) || exact == 0) {
    return actual == rounded ? 0 : HUGE_VAL;
  }
  return std::abs(actual - exact) / spacingAt<T>(std::abs(exact));
}

struct WorstError {
  const Function& function;
  double ulps = 0;
  float x = 0, y = 0;

  void include(Floats xs, Floats ys) {
    const Floats actual = function.ofFloats(xs, ys);
    for (int lane = 0; lane < 4; ++lane) {
      const double error = ulpsBetween<float>(actual[lane], function.exact(xs[lane], ys[lane]));
      if (error <= ulps) continue;
      ulps = error;
      x = xs[lane];
      y = ys[lane];
    }
  }

  /// Each beside each other, since one lane can send a whole vector down another path.
  void includeSpecialValues() {
    for (const float a : specialValues<float>()) {
      for (const float b : specialValues<float>())
        include(Floats{a, b, 0.3F, a}, Floats{b, a, 2, a});
    }
  }
};

WorstError sweepUnary(const Function& function, std::uint32_t stride) {
  WorstError worst{function};
  worst.includeSpecialValues();
  for (std::uint64_t bits = 0; bits < std::uint64_t{1} << 32; bits += 4 * stride) {
    const auto patterns =
        static_cast<std::uint32_t>(bits) + simd::Vec<std::uint32_t>{0, 1, 2, 3} * stride;
    worst.include(std::bit_cast<Floats>(patterns), Floats{});
  }
  return worst;
}

WorstError sweepBinary(const Function& function, std::uint32_t stride) {
  WorstError worst{function};
  worst.includeSpecialValues();
  std::mt19937 generator(1);
  const auto anyFloat = [&] {
    return std::bit_cast<float>(static_cast<std::uint32_t>(generator()));
  };
  const auto fraction = [&] { return static_cast<float>(generator()) * 0x1p-31F - 1; };
  for (std::uint32_t left = (1U << 30) / stride; left > 0; --left) {
    // Two random floats mostly give 0, infinity or a right angle, so three pairs are related.
    const float x = anyFloat(), nearOne = 1 + fraction() * std::exp2(-20 * std::abs(fraction()));
    worst.include(Floats{x, x, nearOne, 4 * fraction()},
                  Floats{anyFloat(), 150 * fraction() / std::log2(std::abs(x)),
                         150 * fraction() / std::log2(nearOne), std::round(9 * fraction())});
    worst.include(Floats{x, x, nearOne, fraction()},
                  Floats{x * fraction(), x / fraction(), fraction(), fraction()});
  }
  return worst;
}

/// Tries one float in `stride`.
std::vector<WorstError> checkAll(std::uint32_t stride) {
  std::vector<WorstError> errors;
  for (const Function& function : kUnary) errors.push_back(sweepUnary(function, stride));
  for (const Function& function : kBinary) errors.push_back(sweepBinary(function, stride));
  for (const auto& [function, ulps, x, y] : errors) {
    INFO(function.name << " at " << std::hexfloat << x << ", " << y);
    CHECK(ulps <= function.boundInUlps);
  }
  return errors;
}

void checkDoubles(const Function& function) {
  for (const double a : specialValues<double>()) {
    for (const double b : specialValues<double>()) {
      const Doubles actual = function.ofDoubles(Doubles{a, b}, Doubles{b, a});
      CAPTURE(function.name, a, b);
      REQUIRE(ulpsBetween(actual[0], function.exact(a, b)) <= 2);
      REQUIRE(ulpsBetween(actual[1], function.exact(b, a)) <= 2);
    }
  }
}

}  // namespace

TEST_CASE("float functions keep to their bounds over the whole range", "[math]") { checkAll(4099); }

TEST_CASE("exp, log, sin and cos of doubles are within one ULP", "[math]") {
  std::mt19937_64 generator(2);
  const auto fraction = [&] { return static_cast<double>(generator()) * 0x1p-63 - 1; };
  const auto errorOf = [](double actual, long double exact) {
    return std::abs(actual - exact) / spacingAt<double>(std::abs(exact));
  };
  std::array<long double, 4> worst{};
  for (int trial = 0; trial < 100'000; ++trial) {
    const Doubles powers{720 * fraction() - 12, fraction()};
    const Doubles positives{std::exp2(1020 * fraction() - 3),
                            1 + fraction() * std::exp2(-30 * std::abs(fraction()))};
    // The second is as near as can be to a zero of the sine or the cosine.
    const double angle = fraction() * std::exp2(33 * std::abs(fraction()));
    const Doubles angles{
        angle, static_cast<double>(std::round(angle) * std::numbers::pi_v<long double> / 2)};
    for (const int lane : {0, 1}) {
      const std::array errors{errorOf(simd::exp(powers)[lane], std::exp(1.0L * powers[lane])),
                              errorOf(simd::log(positives)[lane], std::log(1.0L * positives[lane])),
                              errorOf(simd::sin(angles)[lane], std::sin(1.0L * angles[lane])),
                              errorOf(simd::cos(angles)[lane], std::cos(1.0L * angles[lane]))};
      for (std::size_t i = 0; i < worst.size(); ++i)
        worst[i] = errors[i] <= worst[i] ? worst[i] : errors[i];
    }
  }
  for (const long double ulps : worst) CHECK(ulps <= 1);
}

TEST_CASE("powers by constants are pow's", "[math]") {
  const auto check = []<class Power>(Power, double exponent) {
    static double wanted;
    wanted = exponent;
    const Function function{"power", 1, [](Floats x, Floats) { return Power{}(x); }, nullptr,
                            [](double x, double) { return std::pow(x, wanted); }};
    CAPTURE(exponent);
    CHECK(sweepUnary(function, 65537).ulps <= 0.51);
  };
  check(compute::PowerOfHalf{}, 0.5);
  check(compute::PowerByHalves<-4>{}, -2);
  check(compute::PowerByHalves<-1>{}, -0.5);
  check(compute::PowerByHalves<3>{}, 1.5);
  check(compute::PowerByHalves<6>{}, 3);
  check(compute::PowerByHalves<8>{}, 4);
}

TEST_CASE("double functions have libm's special values", "[math]") {
  for (const Function& function : kUnary) checkDoubles(function);
  for (const Function& function : kBinary) checkDoubles(function);
}

TEST_CASE("table of real functions", "[.accuracy]") {
  for (const WorstError& worst : checkAll(127)) {
    std::printf("| %s | %.2f | %g |\n", worst.function.name, worst.ulps,
                worst.function.boundInUlps);
  }
}

}  // namespace argand::testing
