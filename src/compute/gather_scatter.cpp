#include "compute/gather_scatter.h"

#include "compute/copy_run.h"

namespace argand::compute {

void gatherRows(int elementBytes, Index rowLength, std::span<const std::int32_t> picks, void* to,
                const void* from) {
  withElementType(elementBytes, [&]<class T> {
    T* out = static_cast<T*>(to);
    for (const Index pick : picks) {
      copyRun(out, static_cast<const T*>(from) + pick * rowLength, rowLength);
      out += rowLength;
    }
  });
}

void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from) {
  withElementType(elementBytes, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      if (place >= 0) copyRun(static_cast<T*>(to) + place * rowLength, in, rowLength);
      in += rowLength;
    }
  });
}

void scatterAddRows(DType dtype, Index rowLength, std::span<const std::int32_t> places, void* to,
                    const void* from) {
  dispatchNumber(dtype, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      for (Index i = 0; i < rowLength && place >= 0; i += simd::kLanes<T>) {
        T* out = static_cast<T*>(to) + place * rowLength + i;
        simd::storeUpTo(out, simd::load(out) + simd::load(in + i), rowLength - i);
      }
      in += rowLength;
    }
  });
}

}  // namespace argand::compute
