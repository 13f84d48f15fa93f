#pragma once

#include "compute/elementwise_loop.h"
#include "simd/complex_math.h"

namespace argand::compute {

using simd::FloatVec;

struct Exp {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::exp(x);
  }
};

struct Log {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::log(x);
  }
};

struct Sqrt : Short {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::sqrt(x);
  }
};

struct Sin {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::sin(x);
  }
};

struct Cos {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::cos(x);
  }
};

struct Tan {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::tan(x);
  }
};

struct Sinh {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::sinh(x);
  }
};

struct Cosh {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::cosh(x);
  }
};

struct Tanh {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::tanh(x);
  }
};

struct Expm1 {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::expm1(x);
  }
};

struct Log1p {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::log1p(x);
  }
};

struct Log2 {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::log2(x);
  }
};

struct Log10 {
  template <InexactVec V>
  V operator()(V x) const {
    return simd::log10(x);
  }
};

struct Asin {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::asin(x);
  }
};

struct Acos {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::acos(x);
  }
};

struct Atan {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::atan(x);
  }
};

struct Asinh {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::asinh(x);
  }
};

struct Acosh {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::acosh(x);
  }
};

struct Atanh {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::atanh(x);
  }
};

struct Erf {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::erf(x);
  }
};

struct Erfc {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::erfc(x);
  }
};

struct Rsqrt : Short {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::constantOf<V, 1.0>() / simd::sqrt(x);
  }
  template <FloatVec V>
  simd::Complex<V> operator()(simd::Complex<V> z) const {
    return simd::Complex<V>{simd::constantOf<V, 1.0>(), V{}} / simd::sqrt(z);
  }
};

struct Atan2 {
  template <FloatVec V>
  V operator()(V y, V x) const {
    return simd::atan2(y, x);
  }
};

struct Angle {
  template <FloatVec V>
  V operator()(V x) const {
    return simd::atan2(V{}, x);
  }
  template <FloatVec V>
  V operator()(simd::Complex<V> z) const {
    return simd::atan2(z.im, z.re);
  }
};

struct Polar {
  template <FloatVec V>
  auto operator()(V abs, V angle) const {
    return simd::polar(abs, angle);
  }
};

}  // namespace argand::compute
