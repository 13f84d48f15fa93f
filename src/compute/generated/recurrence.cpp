#include "compute/generated/recurrence.h"

#include <bit>

#include "compute/generated/operations.h"

namespace argand::compute {
namespace {

using namespace simd::opcodes;
using simd::Code;

/// The function's argument. A RowLoop gets its operands and leaves its result here.
struct Frame {
  using Planes = std::array<std::array<std::byte, 16>, 2>;

  std::array<Planes, kMaxArity> operands;
  Planes result;
  RowInputs row;
  const void* const* inputs;
  void* const* outputs;
};

// The function's parameters. A pointer for each port follows, and then come the vectors.
constexpr Local kFrame = 0, kSteps = 1, kFirstPointer = 2;

class Writer {
 public:
  explicit Writer(const Recurrence& loop)
      : loop_(loop),
        lanes_(lanesOf(loop.operations[0])),
        bytes_(16 / lanes_),
        code_(kFirstPointer + loop.inputs.size() + loop.outputs.size() + 2 * loop.carries.size()) {}

  Code body() {
    std::vector<Local> from, to;
    for (const Recurrence::Port& port : loop_.inputs)
      from.push_back(pointerTo(port, offsetof(Frame, inputs)));
    for (const Recurrence::Port& port : loop_.outputs)
      to.push_back(pointerTo(port, offsetof(Frame, outputs)));
    const Local firstOfCarries = nextPointer_;
    for (const Recurrence::Carry& carry : loop_.carries) {
      pointerTo({carry.slot, carry.input}, offsetof(Frame, inputs));
      pointerTo({carry.slot, carry.output}, offsetof(Frame, outputs));
    }
    for (Index first = 0; first < loop_.elements; first += lanes_)
      addStep(first, from, to, firstOfCarries);

    Code loops;
    loops.add({kLoop, kNoResult}).append(code_.inLoop.bytes()).append(advance_.bytes());
    loops.add({kLocalGet, kSteps, kConst, 1, kSub, kLocalTee, kSteps, kBranchIf, 0, kEnd});
    return code_.body(loops.append(afterLoop_.bytes()));
  }

 private:
  /// A local that points at the port's elements of the current time.
  Local pointerTo(const Recurrence::Port& port, unsigned table) {
    const Local pointer = nextPointer_++;
    const int step = port.step * bytes_;
    Code& code = code_.beforeLoop;
    code.add({kLocalGet, kFrame, kLoad, 0, table, kLoad, 0,
              static_cast<unsigned>(port.pointer * sizeof(void*))});
    code.addConstant(port.offset * bytes_).add({kAdd});
    if (loop_.isReversed)
      code.add({kLocalGet, kSteps, kConst, 1, kSub}).addConstant(step).add({kMul, kAdd});
    code.add({kLocalSet, pointer});
    if (step != 0)
      advance_.add({kLocalGet, pointer})
          .addConstant(loop_.isReversed ? -step : step)
          .add({kAdd, kLocalSet, pointer});
    return pointer;
  }

  [[nodiscard]] unsigned widthAt(Index first) const {
    return std::min(lanes_, loop_.elements - first);
  }

  /// Spare lanes repeat the elements where they can. Stray values might take a function's slow
  /// path.
  void load(Code& code, Local pointer, Index first, bool isScalar) const {
    const unsigned bytes = (isScalar ? 1 : widthAt(first)) * bytes_;
    const unsigned opcode = bytes == 4 ? kLoadSplat32 : bytes == 8 ? kLoadSplat64 : kLoadVector;
    code.add({kLocalGet, pointer})
        .addVector({opcode, 0, isScalar ? 0U : static_cast<unsigned>(first * bytes_)});
  }

  void store(Code& code, Local pointer, Index first, Local value) const {
    const unsigned bytes = widthAt(first) * bytes_, offset = first * bytes_;
    for (unsigned done = 0; done < bytes; done += bytes == 16 ? 16 : 4) {
      code.add({kLocalGet, pointer, kLocalGet, value});
      bytes == 16 ? code.addVector({kStoreVector, 0, offset})
                  : code.addVector({kStoreLane32, 0, offset + done, done / 4});
    }
  }

  void call(const Operation& operation, std::span<Local> values) {
    Code& code = code_.inLoop;
    for (unsigned k = 0; k < 2U * operation.arity; ++k) {
      if (k % 2 == 1 && !isComplex(operation.inputType)) continue;
      code.add({kLocalGet, kFrame, kLocalGet, values[operation.operands[k / 2][k % 2]]})
          .addVector({kStoreVector, 0, 16 * k});
    }
    code.add({kLocalGet, kFrame}).addConstant(offsetof(Frame, row)).add({kAdd, kConst, 1});
    for (const int plane : {0, 1})
      code.add({kLocalGet, kFrame}).addConstant(offsetof(Frame, result) + 16 * plane).add({kAdd});
    code.addConstant(static_cast<int>(std::bit_cast<std::uintptr_t>(operation.loop.run)));
    code.add({kCallIndirect, GeneratedFunction::kTypeOfRowLoop, 0});
    for (int plane = 0; plane < planeCount(operation.loop.result); ++plane) {
      code.add({kLocalGet, kFrame})
          .addVector({kLoadVector, 0, static_cast<unsigned>(offsetof(Frame, result) + 16 * plane)});
      values[operation.result[plane]] = code_.keep(false);
    }
  }

  /// One step, for the vector of elements from `first` on.
  void addStep(Index first, std::span<const Local> from, std::span<const Local> to,
               Local firstOfCarries) {
    std::vector<Local> values(loop_.slotCount);
    for (Local pointer = firstOfCarries; const Recurrence::Carry& carry : loop_.carries) {
      load(code_.beforeLoop, pointer++, first, false);
      code_.beforeLoop.add({kLocalSet, values[carry.slot] = code_.variable()});
      store(afterLoop_, pointer++, first, values[carry.slot]);
    }
    for (auto pointer = from.begin(); const Recurrence::Port& port : loop_.inputs) {
      load(port.step == 0 ? code_.beforeLoop : code_.inLoop, *pointer++, first, port.isScalar);
      values[port.slot] = code_.keep(port.step == 0);
    }
    for (const Operation& operation : loop_.operations)
      isShort(operation) ? writeOperation(operation, values) : call(operation, values);
    for (auto pointer = to.begin(); const Recurrence::Port& port : loop_.outputs)
      store(code_.inLoop, *pointer++, first, values[port.slot]);
    // One carry may take another's old value, so all go by way of the stack.
    for (const Recurrence::Carry& carry : loop_.carries)
      code_.inLoop.add({kLocalGet, values[carry.next]});
    for (auto carry = loop_.carries.rbegin(); carry != loop_.carries.rend(); ++carry)
      code_.inLoop.add({kLocalSet, values[carry->slot]});
  }

  const Recurrence& loop_;
  Index lanes_, bytes_;
  simd::VectorCode code_;
  Code advance_, afterLoop_;
  Local nextPointer_ = kFirstPointer;
};

}  // namespace

const Int Recurrence::kScratchBytes = sizeof(Frame);

std::shared_ptr<const GeneratedFunction> Recurrence::generate() const {
  return GeneratedFunction::of(Writer(*this).body());
}

void Recurrence::run(const GeneratedFunction& function, Index steps, const void* const* inputs,
                     void* const* outputs, void* scratch) {
  auto* const frame = static_cast<Frame*>(scratch);
  for (int k = 0; k < kMaxArity; ++k)
    frame->row[k] = {{frame->operands[k][0].data(), frame->operands[k][1].data()}, 0};
  frame->inputs = inputs;
  frame->outputs = outputs;
  function.pointer()(frame, steps);
}

}  // namespace argand::compute
