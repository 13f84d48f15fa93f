#include "ops/spectral/fft.h"

#include <cstdio>
#include <numbers>

#include "ops/elementwise/cast.h"
#include "support/tensors.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

using Exact = std::complex<long double>;

constexpr DType kPrecisions[] = {DType::Complex64, DType::Complex128};

/// The definition, summed in long double.
class PlainDft {
 public:
  explicit PlainDft(Index length) : roots_(length) {
    for (Index j = 0; j < length; ++j) {
      roots_[j] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * j / length);
    }
  }

  [[nodiscard]] Exact root(Int power) const { return roots_[power % std::ssize(roots_)]; }

  /// Unchecked, since the sanitizers would make this loop most of the suite's time.
  [[nodiscard, gnu::no_sanitize("address", "undefined")]] Exact bin(const Values& x,
                                                                    Index k) const {
    const Index length = std::ssize(roots_);
    const auto* roots = reinterpret_cast<const long double*>(roots_.data());
    const auto* values = reinterpret_cast<const double*>(x.data());
    Exact total;
    // In blocks, which keep the rounding of a long sum far below a double's.
    for (Index j = 0, power = 0; j < length;) {
      long double re = 0, im = 0;
      for (const Index end = std::min<Index>(j + 1024, length); j < end; ++j) {
        re += values[2 * j] * roots[2 * power] - values[2 * j + 1] * roots[2 * power + 1];
        im += values[2 * j] * roots[2 * power + 1] + values[2 * j + 1] * roots[2 * power];
        power += power + k < length ? k : k - length;
      }
      total += Exact(re, im);
    }
    return total;
  }

 private:
  std::vector<Exact> roots_;
};

/// The root of the summed squared errors, over that of the summed squared values.
class RmsError {
 public:
  void include(std::complex<double> actual, Exact exact) {
    errors_ += std::norm(Exact(actual) - exact);
    values_ += std::norm(exact);
  }
  [[nodiscard]] double value() const { return static_cast<double>(std::sqrt(errors_ / values_)); }

 private:
  long double errors_ = 0, values_ = 0;
};

double boundFor(DType dtype) { return 4 * (isDouble(dtype) ? 0x1p-52 : 0x1p-23); }

template <class Element>
Tensor matrixOf(DType dtype, Index rows, Index columns, const Element& element) {
  Tensor x = Tensor::allocate(DType::Complex128, {rows, columns});
  for (Index i = 0; i < x.size(); ++i) {
    const std::complex<double> value(element(i / columns, i % columns));
    x.writable<double>(0)[i] = value.real();
    x.writable<double>(1)[i] = value.imag();
  }
  return ops::cast(x, dtype);
}

template <class Element>
double errorOf(const Tensor& actual, Index rows, Index columns, const Element& exact) {
  REQUIRE(actual.shape() == Shape{rows, columns});
  RmsError error;
  for (Index i = 0; const auto value : valuesOf(actual)) {
    error.include(value, exact(i / columns, i % columns));
    ++i;
  }
  return error.value();
}

/// Row r is one random signal delayed by r, so that one DFT gives every expected value.
void checkLength(Index n, std::initializer_list<Index> rowCounts) {
  const WatchedHeap heap;
  const Values signal = valuesOf(randomTensor(DType::Complex64, {n}, n));
  const PlainDft dft(n);
  std::vector<Exact> spectrum(n);
  for (Index k = 0; k < n; ++k) spectrum[k] = dft.bin(signal, k);

  const auto sample = [&](Index r, Index j) { return Exact(signal[(j + r * (n - 1)) % n]); };
  const auto realSample = [&](Index r, Index j) { return Exact(sample(r, j).real()); };
  const auto bin = [&](Index r, Index k) { return spectrum[k % n] * dft.root(r * k); };
  const auto inverseBin = [&](Index r, Index k) { return bin(r, n - k) / (1.0L * n); };
  const auto realBin = [&](Index r, Index k) {
    return (bin(r, k) + std::conj(bin(r, n - k))) / 2.0L;
  };
  const ops::FftOptions lastAxis{Ints{n}, {}, {}};
  for (const DType dtype : kPrecisions) {
    for (const Index rows : rowCounts) {
      CAPTURE(n, rows, isDouble(dtype));
      const Tensor z = matrixOf(dtype, rows, n, sample);
      const Tensor half = matrixOf(dtype, rows, n / 2 + 1, realBin);
      CHECK(errorOf(ops::fft(z), rows, n, bin) < boundFor(dtype));
      CHECK(errorOf(ops::ifft(z), rows, n, inverseBin) < boundFor(dtype));
      CHECK(errorOf(ops::rfftn(z.plane(0), lastAxis), rows, n / 2 + 1, realBin) < boundFor(dtype));
      CHECK(errorOf(ops::irfftn(half, lastAxis), rows, n, realSample) < boundFor(dtype));
    }
  }
}

/// The error of a forward transform in each precision, at up to `bins` bins spread over it.
std::array<double, 2> sampledErrors(Index n, Index bins) {
  const WatchedHeap heap;
  const Tensor z = randomTensor(DType::Complex64, {n});
  const Values signal = valuesOf(z);
  const PlainDft dft(n);
  const std::array spectra{valuesOf(ops::fft(z)),
                           valuesOf(ops::fft(ops::cast(z, DType::Complex128)))};
  std::array<RmsError, 2> errors;
  for (Index k = 0; k < n; k += (n / bins) | 1) {
    const Exact exact = dft.bin(signal, k);
    for (const int i : {0, 1}) errors[i].include(spectra[i][k], exact);
  }
  CAPTURE(n);
  for (const int i : {0, 1}) CHECK(errors[i].value() < boundFor(kPrecisions[i]));
  return {errors[0].value(), errors[1].value()};
}

}  // namespace

TEST_CASE("the FFT is the DFT at every length from 1 to 1000", "[fft]") {
  for (Index n = 1; n <= 1000; ++n) checkLength(n, {1, 5});
}

TEST_CASE("the FFT is the DFT for many rows and longer ones", "[fft]") {
  for (const Index n : {2, 15, 31, 32, 49, 143, 202}) checkLength(n, {3, 16, 37});
  for (const Index n : {1001, 1009, 1024, 2048, 2187, 4096, 4099, 2 * 4099, 103 * 107})
    checkLength(n, {1, 4});
}

TEST_CASE("a row's transform does not depend on the rows beside it", "[fft]") {
  for (const Index n : {7, 31, 441, 1009}) {
    Tensor x = randomTensor(DType::Float32, {6, n});
    const Values before = valuesOf(ops::rfftn(x, {{}, Ints{1}, {}}));
    std::fill_n(x.writable<float>() + n, 5 * n, std::nanf(""));
    const Values after = valuesOf(ops::rfftn(x, {{}, Ints{1}, {}}));
    CHECK(std::equal(before.begin(), before.begin() + n / 2 + 1, after.begin()));
  }
}

TEST_CASE("long transforms have the DFT's bins", "[fft]") {
  for (const Index n : {44100, 65536, 65537, 78125, 262144}) sampledErrors(n, 50);
}

TEST_CASE("the FFT is the DFT along an axis that is not the last", "[fft]") {
  const WatchedHeap heap;
  for (const Shape& shape :
       {Shape{2, 12, 37}, {3, 7, 4}, {2, 16, 3}, {1, 127, 5}, {1, 2100, 4}, {2, 1, 9}}) {
    const Index n = shape[1], inner = shape[2];
    const Tensor z = randomTensor(DType::Complex64, shape);
    const Values values = valuesOf(z);
    const PlainDft dft(n);
    for (const DType dtype : kPrecisions) {
      const Values actual = valuesOf(ops::fftn(ops::cast(z, dtype), {{}, Ints{1}, {}}));
      RmsError error;
      for (Index line = 0; line < shape[0] * inner; ++line) {
        const Index first = line / inner * n * inner + line % inner;
        Values signal(n);
        for (Index j = 0; j < n; ++j) signal[j] = values[first + j * inner];
        for (Index k = 0; k < n; ++k) error.include(actual[first + k * inner], dft.bin(signal, k));
      }
      CAPTURE(shape, isDouble(dtype));
      CHECK(error.value() < boundFor(dtype));
    }
  }
}

TEST_CASE("table of FFT errors", "[.accuracy]") {
  for (const Index n : {64, 1024, 65536, 1048576, 400, 44100, 1000000, 243, 15015, 531441, 101,
                        1009, 65537, 1000003}) {
    const auto errors = sampledErrors(n, 256);
    std::printf("| %td | %.1e | %.1e |\n", n, errors[0], errors[1]);
  }
}

}  // namespace argand::testing
