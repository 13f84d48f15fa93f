#include "simd/vector_code.h"

#include <algorithm>

namespace argand::simd {
namespace {

using namespace opcodes;

VectorCode* latest = nullptr;

}  // namespace

Code& Code::add(std::initializer_list<unsigned> numbers) {
  for (unsigned number : numbers) {
    for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
    bytes_ += static_cast<char>(number);
  }
  return *this;
}

Code& Code::addConstant(std::int32_t value) {
  add({kConst});
  for (; value < -0x40 || value >= 0x40; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  return add({static_cast<unsigned>(value) & 0x7f});
}

Code& Code::append(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Code& Code::addSized(const Code& part) {
  return add({static_cast<unsigned>(part.bytes_.size())}).append(part.bytes_);
}

VectorCode::VectorCode(Local firstLocal) : firstLocal_(firstLocal) { latest = this; }

VectorCode& VectorCode::current() { return *latest; }

VectorCode::Local VectorCode::constant(const Bits& bits) {
  beforeLoop.addVector({kConstVector}).append({reinterpret_cast<const char*>(&bits), sizeof bits});
  return keep(true);
}

VectorCode::Local VectorCode::apply(unsigned opcode, std::initializer_list<Local> operands) {
  const bool isInvariant = std::ranges::all_of(
      operands, [&](Local operand) { return facts_[operand - firstLocal_].isInvariant; });
  Code& code = isInvariant ? beforeLoop : inLoop;
  for (const Local operand : operands) code.add({kLocalGet, operand});
  code.addVector({opcode});
  return keep(isInvariant);
}

VectorCode::Local VectorCode::variable() {
  facts_.push_back({false});
  return firstLocal_ + facts_.size() - 1;
}

Code VectorCode::body(const Code& loops) const {
  Code code;
  code.add({2, firstLocal_ - 2, kI32, static_cast<unsigned>(facts_.size()), kV128});
  return code.append(beforeLoop.bytes()).append(loops.bytes()).add({kEnd});
}

VectorCode::Local VectorCode::keep(bool isBeforeLoop) {
  const Local local = variable();
  facts_.back().isInvariant = isBeforeLoop;
  (isBeforeLoop ? beforeLoop : inLoop).add({kLocalSet, local});
  return local;
}

}  // namespace argand::simd
