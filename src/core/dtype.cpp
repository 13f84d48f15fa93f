#include "core/dtype.h"

#include <array>

#include "core/error.h"

namespace argand {
namespace {

constexpr auto kTypes = std::to_array<TypeInfo>({
    {"bool", "b1", "DT_BOOL", 10, 1, DType::Bool},
    {"int32", "i4", "DT_INT32", 3, 4, DType::Int32},
    {"float32", "f4", "DT_FLOAT", 1, 4, DType::Float32},
    {"float64", "f8", "DT_DOUBLE", 2, 8, DType::Float64},
    {"complex64", "c8", "DT_COMPLEX64", 8, 8, DType::Complex64},
    {"complex128", "c16", "DT_COMPLEX128", 18, 16, DType::Complex128},
    {"string", "", "DT_STRING", 7, 0, DType::String},

    {"float16", "f2", "DT_HALF", 19, 2, DType::Float32},
    {"bfloat16", "", "DT_BFLOAT16", 14, 2, DType::Float32},
    {"int8", "i1", "DT_INT8", 6, 1, DType::Int32},
    {"uint8", "u1", "DT_UINT8", 4, 1, DType::Int32},
    {"int16", "i2", "DT_INT16", 5, 2, DType::Int32},
    {"uint16", "u2", "DT_UINT16", 17, 2, DType::Int32},
    {"uint32", "u4", "DT_UINT32", 22, 4, DType::Int32},
    {"int64", "i8", "DT_INT64", 9, 8, DType::Int32},
    {"uint64", "u8", "DT_UINT64", 23, 8, DType::Int32},
});

static_assert(
    [] {
      for (int row = 0; row < kDTypeCount; ++row) {
        if (indexOf(kTypes[row].heldAs) != row) return false;
      }
      return true;
    }(),
    "the table must start with the dtypes, in their enum's order");

using enum DType;

// The first column names each row, and the first row each column, because Bool changes nothing.
// clang-format off
constexpr DType kPromotions[6][6] = {
    {Bool,       Int32,      Float32,    Float64,    Complex64,  Complex128},
    {Int32,      Int32,      Float32,    Float64,    Complex64,  Complex128},
    {Float32,    Float32,    Float32,    Float64,    Complex64,  Complex128},
    {Float64,    Float64,    Float64,    Float64,    Complex128, Complex128},
    {Complex64,  Complex64,  Complex64,  Complex128, Complex64,  Complex128},
    {Complex128, Complex128, Complex128, Complex128, Complex128, Complex128},
};
// clang-format on

static_assert(
    [] {
      for (int i = 0; i < std::ssize(kPromotions); ++i) {
        if (indexOf(kPromotions[i][0]) != i || indexOf(kPromotions[0][i]) != i) return false;
      }
      return true;
    }(),
    "the rows and columns must be in the enum's order");

}  // namespace

std::span<const TypeInfo> typeTable() { return kTypes; }

const TypeInfo& infoOf(DType dtype) { return kTypes[indexOf(dtype)]; }

DType parseDType(std::string_view name) {
  for (const TypeInfo& type : typeTable().first(kDTypeCount)) {
    if (type.name == name) return type.heldAs;
  }
  fail("unknown dtype '", name, "'");
}

DType promote(DType a, DType b) {
  if (a == b) return a;
  require(a != DType::String && b != DType::String, "cannot mix dtypes ", a, " and ", b);
  return kPromotions[indexOf(a)][indexOf(b)];
}

void refuse(DType dtype) { fail("dtype ", dtype, " is not supported"); }

}  // namespace argand
