#include "compute/convert.h"

#include <cstring>

#include "simd/vec.h"

namespace argand::compute {

void convert(Index count, DType toType, void* to, DType fromType, const void* from) {
  dispatchReal(toType, [&]<class To> {
    dispatchReal(fromType, [&]<class From> {
      if constexpr (!std::is_same_v<To, From>) {
        To* __restrict out = static_cast<To*>(to);
        const From* __restrict in = static_cast<const From*>(from);
        Index done = 0;
#ifdef __wasm_simd128__
        // The compiler does not find this instruction by itself.
        if constexpr (std::is_same_v<From, float> && std::is_same_v<To, std::int32_t>) {
          for (; done + 4 <= count; done += 4)
            simd::store(out + done,
                        __builtin_wasm_trunc_saturate_s_i32x4_f32x4(simd::load(in + done)));
        }
#endif
        std::transform(in + done, in + count, out + done,
                       [](From value) { return convertValue<To>(value); });
      }
    });
  });
}

void convertOrCopy(Index count, DType toType, void* to, DType fromType, const void* from) {
  if (toType != fromType) return convert(count, toType, to, fromType, from);
  std::memcpy(to, from, static_cast<std::size_t>(count) * planeElementBytes(toType));
}

}  // namespace argand::compute
