#include "compute/sequence.h"

#include "compute/convert.h"

namespace argand::compute {

void arithmeticSequence(DType dtype, double start, double step, Index count, void* out) {
  dispatchNumber(dtype, [&]<class T> {
    for (Index i = 0; i < count; ++i) {
      // The first value is exact even if the step is not finite.
      static_cast<T*>(out)[i] =
          convertValue<T>(i == 0 ? start : start + static_cast<double>(i) * step);
    }
  });
}

void binFrequencies(DType dtype, Int length, double spacing, Int firstNegative, Index count,
                    void* out) {
  dispatchFloat(dtype, [&]<class T> {
    for (Index k = 0; k < count; ++k) {
      const Int cycles = k < firstNegative ? k : k - length;
      static_cast<T*>(out)[k] =
          static_cast<T>(static_cast<double>(cycles) / (static_cast<double>(length) * spacing));
    }
  });
}

void writeOneHot(DType dtype, std::span<const std::int32_t> indices, Index depth, double value,
                 void* out) {
  dispatchReal(dtype, [&]<class T> {
    T* row = static_cast<T*>(out);
    for (const std::int32_t index : indices) {
      if (index >= 0 && index < depth) row[index] = convertValue<T>(value);
      row += depth;
    }
  });
}

}  // namespace argand::compute
