#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace argand {

/// String tensors stay in JavaScript. Kernels get a 32-bit id for each string, 0 for the empty one,
/// and can only move and compare those.
enum class DType : std::uint8_t { Bool, Int32, Float32, Float64, Complex64, Complex128, String };
inline constexpr int kDTypeCount = 7;

/// The dtype's row in a table of all dtypes.
constexpr int indexOf(DType dtype) { return static_cast<int>(dtype); }

/// A type's names here, in NumPy and in TensorFlow.
struct TypeInfo {
  std::string_view name;
  std::string_view numpy;  // without the byte order; empty if NumPy has no such type
  std::string_view tensorflowName;
  int tensorflow;
  int bytes;
  DType heldAs;
};

/// The dtypes in their enum's order, then the types that only files have.
std::span<const TypeInfo> typeTable();

const TypeInfo& infoOf(DType dtype);

/// The dtype of a name such as "float32". Throws for any other text.
DType parseDType(std::string_view name);

constexpr bool isComplex(DType dtype) {
  return dtype == DType::Complex64 || dtype == DType::Complex128;
}
constexpr bool isFloat(DType dtype) { return dtype == DType::Float32 || dtype == DType::Float64; }
constexpr bool isDouble(DType dtype) {
  return dtype == DType::Float64 || dtype == DType::Complex128;
}

/// Bool counts as an integer.
constexpr bool isInteger(DType dtype) { return dtype == DType::Bool || dtype == DType::Int32; }
constexpr bool isInexact(DType dtype) { return isFloat(dtype) || isComplex(dtype); }

/// Whether an op that computes only in float32 may take the dtype.
constexpr bool promotesToFloat32(DType dtype) {
  return isInteger(dtype) || dtype == DType::Float32;
}

constexpr int planeCount(DType dtype) { return isComplex(dtype) ? 2 : 1; }

/// The dtype of one plane.
constexpr DType realOf(DType dtype) {
  if (!isComplex(dtype)) return dtype;
  return isDouble(dtype) ? DType::Float64 : DType::Float32;
}

/// The complex dtype of the same precision.
constexpr DType complexOf(DType dtype) {
  return isDouble(dtype) ? DType::Complex128 : DType::Complex64;
}

/// Bytes of one element in one plane.
constexpr int planeElementBytes(DType dtype) {
  if (dtype == DType::Bool) return 1;
  return isDouble(dtype) ? 8 : 4;
}

/// The dtype of an op between the two: complex if either is, and double if either is. Throws if
/// only one is String.
DType promote(DType a, DType b);

/// Throws the error of an op that has no meaning for `dtype`.
[[noreturn]] void refuse(DType dtype);

/// The dtype whose elements are T. Any other type does not compile.
template <class T>
consteval DType dtypeOf() {
  if constexpr (std::is_same_v<T, float>) {
    return DType::Float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::Float64;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return DType::Int32;
  } else {
    static_assert(std::is_same_v<T, std::uint8_t>, "no dtype has elements of this type");
    return DType::Bool;
  }
}

/// Calls `body.operator()<T>()` with whichever of the listed types `dtype` is, or refuses it.
template <class T, class... Others, class Body>
decltype(auto) dispatch(DType dtype, const Body& body) {
  if (dtype == dtypeOf<T>()) return body.template operator()<T>();
  if constexpr (sizeof...(Others) > 0) {
    return dispatch<Others...>(dtype, body);
  } else {
    refuse(dtype);
  }
}

/// These dispatch over fixed lists: `dispatchFloat` over float and double, `dispatchNumber` over
/// int32 too, and `dispatchReal` over bool as well.
template <class Body>
decltype(auto) dispatchFloat(DType dtype, const Body& body) {
  return dispatch<float, double>(dtype, body);
}

template <class Body>
decltype(auto) dispatchNumber(DType dtype, const Body& body) {
  return dispatch<float, double, std::int32_t>(dtype, body);
}

template <class Body>
decltype(auto) dispatchReal(DType dtype, const Body& body) {
  return dispatch<float, double, std::int32_t, std::uint8_t>(dtype, body);
}

}  // namespace argand
