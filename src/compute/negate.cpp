#include "compute/negate.h"

#include "simd/vec.h"

namespace argand::compute {

void negate(DType dtype, Index count, void* values) {
  dispatchFloat(dtype, [&]<class T> {
    T* const first = static_cast<T*>(values);
    for (Index i = 0; i < count; i += simd::kLanes<T>)
      simd::storeUpTo(first + i, -simd::load(first + i), count - i);
  });
}

}  // namespace argand::compute
