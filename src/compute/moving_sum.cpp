#include "compute/moving_sum.h"

#include <algorithm>

namespace argand::compute {

void movingSum(DType dtype, Index rows, Index length, Index radius, const void* in, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    const T* row = static_cast<const T*>(in);
    T* sums = static_cast<T*>(out);
    for (Index r = 0; r < rows; ++r, row += length) {
      for (Index i = 0; i < length; ++i) {
        // Each window is summed afresh: a running sum would carry a huge value's rounding onward.
        const Index end = i + 1 + std::min(radius, length - i - 1);
        double sum = 0;
        for (Index j = std::max<Index>(i - radius, 0); j < end; ++j) sum += row[j];
        *sums++ = static_cast<T>(sum);
      }
    }
  });
}

}  // namespace argand::compute
