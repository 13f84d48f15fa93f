#pragma once

#include "simd/vec.h"
#include "simd/vector_code.h"

namespace argand::simd {

/// Stands in for a vector V. Its arithmetic computes nothing, but writes its instructions to the
/// current VectorCode. So the template that defines a functor also generates its code.
///
/// Bools have four lanes of int32 here, like the numbers that they go with.
template <class V>
class Traced {
 public:
  using Local = VectorCode::Local;
  using Lane = std::conditional_t<sizeof(LaneOf<V>) == 1, std::int32_t, LaneOf<V>>;
  using Mask = Traced<MaskOf<Vec<Lane>>>;

  Traced() : Traced(0) {}
  Traced(Lane value) : Traced(splat(value)) {}
  Traced(Vec<Lane> value)
      : local(VectorCode::current().constant(bitCast<VectorCode::Bits>(value))) {}

  static Traced at(Local local) { return bitCast<Traced>(local); }

  template <class Result = Traced, class... Operands>
  static Result apply(unsigned opcode, Operands... operands) {
    return Result::at(VectorCode::current().apply(opcode, {operands.local...}));
  }

  static constexpr unsigned own(Opcodes opcodes) {
    return std::integral<Lane> ? opcodes.int32
           : sizeof(Lane) == 4 ? opcodes.float32
                               : opcodes.float64;
  }

  friend Traced operator+(Traced a, Traced b) { return apply(own(kAdd), a, b); }
  friend Traced operator-(Traced a, Traced b) { return apply(own(kSub), a, b); }
  friend Traced operator*(Traced a, Traced b) { return apply(own(kMul), a, b); }
  friend Traced operator/(Traced a, Traced b) { return apply(own(kDiv), a, b); }
  friend Traced operator-(Traced x) { return apply(own(kNeg), x); }
  friend Traced operator&(Traced a, Traced b) { return apply(kAnd, a, b); }
  friend Traced operator|(Traced a, Traced b) { return apply(kOr, a, b); }
  friend Traced operator^(Traced a, Traced b) { return apply(kXor, a, b); }
  friend Traced operator~(Traced x) { return apply(kNot, x); }

  friend Mask operator==(Traced a, Traced b) { return apply<Mask>(own(kEqual), a, b); }
  friend Mask operator!=(Traced a, Traced b) { return apply<Mask>(own(kNotEqual), a, b); }
  friend Mask operator<(Traced a, Traced b) { return apply<Mask>(own(kLess), a, b); }
  friend Mask operator<=(Traced a, Traced b) { return apply<Mask>(own(kLessEqual), a, b); }
  friend Mask operator>(Traced a, Traced b) { return b < a; }

  Local local;
};

template <class V>
struct NativeVec<Traced<V>> {
  using Type = V;
};

template <class V>
auto isNonZero(Traced<V> x) {
  const VectorCode::Local known = VectorCode::current().maskOf(x.local);
  return known != 0 ? Traced<V>::Mask::at(known) : x != 0;
}

/// Ones where the mask is set, and zeros elsewhere.
template <class V>
Traced<V> boolsOf(Traced<V> mask) {
  const Traced<V> bools = mask & 1;
  VectorCode::current().noteMask(bools.local, mask.local);
  return bools;
}

template <class V>
Traced<V> select(MaskOf<Traced<V>> mask, Traced<V> a, Traced<V> b) {
  return Traced<V>::apply(kFusesMultiplyAdd ? kRelaxedLaneSelect : kBitSelect, a, b, mask);
}

#ifdef __wasm_relaxed_simd__
template <FloatVec V>
Traced<V> madd(Traced<V> a, Traced<V> b, Traced<V> c) {
  return Traced<V>::apply(Traced<V>::own(kRelaxedMadd), a, b, c);
}

template <FloatVec V>
Traced<V> nmadd(Traced<V> a, Traced<V> b, Traced<V> c) {
  return Traced<V>::apply(Traced<V>::own(kRelaxedNmadd), a, b, c);
}
#endif

template <class V>
Traced<V> max(Traced<V> a, Traced<V> b) {
  return Traced<V>::apply(Traced<V>::own(kMax), a, b);
}

template <class V>
Traced<V> min(Traced<V> a, Traced<V> b) {
  return Traced<V>::apply(Traced<V>::own(kMin), a, b);
}

#define ARGAND_LANEWISE(name, opcodes)                   \
  template <class V>                                     \
  Traced<V> name(Traced<V> x) {                          \
    return Traced<V>::apply(Traced<V>::own(opcodes), x); \
  }
ARGAND_LANEWISE(abs, kAbs)
ARGAND_LANEWISE(sqrt, kSqrt)
ARGAND_LANEWISE(floor, kFloor)
ARGAND_LANEWISE(ceil, kCeil)
ARGAND_LANEWISE(rint, kNearest)
#undef ARGAND_LANEWISE

}  // namespace argand::simd
