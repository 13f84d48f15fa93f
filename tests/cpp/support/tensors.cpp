#include "support/tensors.h"

namespace argand::testing {

Tensor randomTensor(DType dtype, const Shape& shape, unsigned seed) {
  std::mt19937 generator(seed);
  Tensor x = Tensor::allocate(dtype, shape);
  dispatchReal(realOf(dtype), [&]<class T> {
    for (int plane = 0; plane < x.planes(); ++plane) {
      std::generate_n(x.writable<T>(plane), x.size(), [&] {
        const double value = static_cast<double>(generator()) / 0x1p31 - 1;
        if (dtype == DType::Bool) return static_cast<T>(value > 0);
        return static_cast<T>(dtype == DType::Int32 ? 9 * value : value);
      });
    }
  });
  return x;
}

Values valuesOf(const Tensor& x) {
  Values values(x.size());
  dispatchReal(realOf(x.dtype()), [&]<class T> {
    for (Index i = 0; i < x.size(); ++i) {
      values[i] = std::complex<double>(x.data<T>(0)[i], x.planes() == 2 ? x.data<T>(1)[i] : 0);
    }
  });
  return values;
}

double relativeError(const Values& actual, const Values& expected) {
  REQUIRE(actual.size() == expected.size());
  double worst = 0;
  double scale = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double difference = std::abs(actual[i] - expected[i]);
    if (std::isnan(difference)) return difference;
    worst = std::max(worst, difference);
    scale = std::max(scale, std::abs(expected[i]));
  }
  return scale > 0 ? worst / scale : worst;
}

}  // namespace argand::testing
