#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

/// WebAssembly instructions, written at run time.
namespace argand::simd {

/// Bytes of WebAssembly.
class Code {
 public:
  /// Appends unsigned numbers in LEB128. An opcode or a type below 128 is such a number too.
  Code& add(std::initializer_list<unsigned> numbers);

  /// Appends a vector instruction: its opcode, and then any immediates.
  Code& addVector(std::initializer_list<unsigned> numbers) { return append("\xfd").add(numbers); }
  Code& append(std::string_view bytes);

  /// Appends an instruction that gives this int32.
  Code& addConstant(std::int32_t value);

  /// Appends the size of `part`, and then its bytes.
  Code& addSized(const Code& part);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// clang-format off
/// Control, integers and memory. An access to memory is followed by an alignment and an offset.
namespace opcodes {
enum Scalar : std::uint8_t {
  kLoop = 0x03, kIf = 0x04, kEnd = 0x0b, kBranchIf = 0x0d, kCallIndirect = 0x11, kSelect = 0x1b,
  kLocalGet = 0x20, kLocalSet = 0x21, kLocalTee = 0x22, kLoad = 0x28, kLoadByte = 0x2d,
  kConst = 0x41, kBelow = 0x49, kAdd = 0x6a, kSub = 0x6b, kMul = 0x6c, kAnd = 0x71,
  kShiftLeft = 0x74, kShiftRight = 0x76,
};
enum Type : std::uint8_t { kNoResult = 0x40, kFunctionType = 0x60, kFunctionRef = 0x70, kV128 = 0x7b, kI32 = 0x7f };
inline constexpr unsigned
    kLoadVector = 0x00, kLoadSplat32 = 0x09, kLoadSplat64 = 0x0a, kLoadLane32 = 0x5c,
    kStoreVector = 0x0b, kStoreLane32 = 0x5a, kConstVector = 0x0c, kShuffle = 0x0d,
    kWidenBytes = 0x89, kWidenShorts = 0xa9;
}  // namespace opcodes
// clang-format on

/// The opcode of a vector instruction, for lanes of int32, float32 and float64.
struct Opcodes {
  unsigned int32, float32, float64;
};

// clang-format off
inline constexpr Opcodes
    kAdd{0xae, 0xe4, 0xf0}, kSub{0xb1, 0xe5, 0xf1}, kMul{0xb5, 0xe6, 0xf2}, kDiv{0, 0xe7, 0xf3},
    kNeg{0xa1, 0xe1, 0xed}, kAbs{0xa0, 0xe0, 0xec}, kSqrt{0, 0xe3, 0xef},
    kMin{0xb6, 0xea, 0xf6}, kMax{0xb8, 0xeb, 0xf7},  // for floats, the pseudo-minimum and -maximum
    kCeil{0, 0x67, 0x74}, kFloor{0, 0x68, 0x75}, kNearest{0, 0x6a, 0x94},
    kEqual{0x37, 0x41, 0x47}, kNotEqual{0x38, 0x42, 0x48},
    kLess{0x39, 0x43, 0x49}, kLessEqual{0x3d, 0x45, 0x4b},
    kRelaxedMadd{0, 0x105, 0x107}, kRelaxedNmadd{0, 0x106, 0x108};
inline constexpr unsigned kNot = 0x4d, kAnd = 0x4e, kOr = 0x50, kXor = 0x51;
inline constexpr unsigned kBitSelect = 0x52, kRelaxedLaneSelect = 0x10b;
inline constexpr unsigned kTruncate = 0xf8, kToFloat = 0xfa;
// clang-format on

/// The vector instructions of one loop. Each result has a local of its own, and whatever does not
/// change from one round to the next is computed before the loop.
class VectorCode {
 public:
  using Local = unsigned;
  using Bits = std::array<std::uint64_t, 2>;

  /// While it lives, it is `current()`. The function has `firstLocal` int32s, its parameters
  /// included.
  explicit VectorCode(Local firstLocal);
  VectorCode(const VectorCode&) = delete;
  VectorCode& operator=(const VectorCode&) = delete;

  static VectorCode& current();

  Local constant(const Bits& bits);
  Local apply(unsigned opcode, std::initializer_list<Local> operands);

  /// A local that the caller sets, and that may change in each round.
  Local variable();

  /// Takes the vector that the caller's last instructions have left on the stack.
  Local keep(bool isBeforeLoop);

  /// Notes that `value` is zero just where `mask` is, so that testing it needs no instruction.
  void noteMask(Local value, Local mask) { facts_[value - firstLocal_].mask = mask; }
  [[nodiscard]] Local maskOf(Local value) const { return facts_[value - firstLocal_].mask; }

  /// The body of a function of two int32s: the locals, `beforeLoop`, and then these instructions.
  [[nodiscard]] Code body(const Code& loops) const;

  Code beforeLoop, inLoop;

 private:
  struct Facts {
    bool isInvariant;
    Local mask = 0;  // 0 if none is known
  };

  Local firstLocal_;
  std::vector<Facts> facts_;
};

}  // namespace argand::simd
