#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace argand {

/// A String element is a 32-bit number that stands for text kept by the host, 0 for empty text. It
/// can be moved and compared, nothing else.
enum class DType : std::uint8_t { Bool, Int32, Float32, Float64, Complex64, Complex128, String };
inline constexpr int kDTypeCount = 7;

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
DType parseDType(std::string_view name);

constexpr bool isComplex(DType dtype) {
  return dtype == DType::Complex64 || dtype == DType::Complex128;
}
constexpr bool isFloat(DType dtype) { return dtype == DType::Float32 || dtype == DType::Float64; }
constexpr bool isDouble(DType dtype) {
  return dtype == DType::Float64 || dtype == DType::Complex128;
}
constexpr int planeCount(DType dtype) { return isComplex(dtype) ? 2 : 1; }

/// The dtype of one plane.
constexpr DType realOf(DType dtype) {
  if (!isComplex(dtype)) return dtype;
  return isDouble(dtype) ? DType::Float64 : DType::Float32;
}
constexpr DType complexOf(DType dtype) {
  return isDouble(dtype) ? DType::Complex128 : DType::Complex64;
}

/// Bytes of one element in one plane.
constexpr int planeElementBytes(DType dtype) {
  if (dtype == DType::Bool) return 1;
  return isDouble(dtype) ? 8 : 4;
}

/// The narrowest dtype that is complex if either is and double if either is.
DType promote(DType a, DType b);

/// Throws the error of an op that has no meaning for `dtype`.
[[noreturn]] void refuse(DType dtype);

template <class T>
constexpr DType dtypeOf() {
  if constexpr (std::is_same_v<T, float>) return DType::Float32;
  if constexpr (std::is_same_v<T, double>) return DType::Float64;
  if constexpr (std::is_same_v<T, std::int32_t>) return DType::Int32;
  return DType::Bool;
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
