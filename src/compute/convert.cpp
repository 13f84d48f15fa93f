#include "compute/convert.h"

namespace argand::compute {

void convert(Index count, DType toType, void* to, DType fromType, const void* from) {
  dispatchReal(toType, [&]<class To> {
    dispatchReal(fromType, [&]<class From> {
      if constexpr (!std::is_same_v<To, From>) {
        To* __restrict out = static_cast<To*>(to);
        const From* __restrict in = static_cast<const From*>(from);
        std::transform(in, in + count, out, [](From value) { return convertValue<To>(value); });
      }
    });
  });
}

}  // namespace argand::compute
