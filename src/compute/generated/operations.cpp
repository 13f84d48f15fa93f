#include "compute/generated/operations.h"

#include "simd/traced.h"

namespace argand::compute {
namespace {

/// As `convertValue`, between bool, int32 and float32.
Local converted(Local value, DType from, DType to) {
  simd::VectorCode& code = simd::VectorCode::current();
  if (to == DType::Bool) {
    return from == DType::Float32 ? boolsOf(isNonZero(simd::Traced<simd::Floats>::at(value))).local
                                  : boolsOf(isNonZero(simd::Traced<simd::Int32s>::at(value))).local;
  }
  if (from == DType::Float32) return code.apply(simd::kTruncate, {value});
  if (to == DType::Int32) return value;
  const Local number = code.apply(simd::kToFloat, {value});
  code.noteMask(number, code.maskOf(value));
  return number;
}

}  // namespace

int lanesOf(const Operation& operation) {
  const bool takesDoubles = isDouble(operation.inputType);
  if (takesDoubles != isDouble(operation.loop.result)) return 0;
  return takesDoubles ? 2 : 4;
}

void writeOperation(const Operation& operation, std::span<Local> values) {
  std::array<TracedPlanes, kMaxArity> operands{};
  for (int k = 0; k < operation.arity; ++k)
    operands[k] = {values[operation.operands[k][0]], values[operation.operands[k][1]]};
  const DType type = operation.loop.result;
  const TracedPlanes result =
      operation.loop.run != nullptr
          ? operation.loop.trace(operands.data())
          : TracedPlanes{converted(operands[0][0], operation.inputType, type)};
  for (int plane = 0; plane < planeCount(type); ++plane)
    values[operation.result[plane]] = result[plane];
}

}  // namespace argand::compute
