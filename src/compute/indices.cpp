#include "compute/indices.h"

#include "core/error.h"

namespace argand::compute {

const std::int32_t* firstOutside(Indices values, Int low, Int end) {
  for (const std::int32_t& value : values) {
    if (value < low || value >= end) return &value;
  }
  return nullptr;
}

void ravelIndices(Index count, Index depth, const Shape& shape, const std::int32_t* tuples,
                  std::int32_t* out) {
  for (Index i = 0; i < count; ++i) {
    Int offset = 0;
    for (Index axis = 0; axis < depth; ++axis, ++tuples) {
      require(*tuples >= 0 && *tuples < shape[axis], "index ", *tuples,
              " is out of range for axis ", axis, " of shape ", shape);
      offset = offset * shape[axis] + *tuples;
    }
    out[i] = static_cast<std::int32_t>(offset);
  }
}

void binsByRow(Indices values, Index rowLength, Int size, std::int32_t* out) {
  for (Index i = 0; const std::int32_t value : values) {
    out[i] = value < size ? static_cast<std::int32_t>(i / rowLength * size + value) : -1;
    ++i;
  }
}

}  // namespace argand::compute
