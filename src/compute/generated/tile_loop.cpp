#include "compute/generated/tile_loop.h"

#include <algorithm>
#include <utility>

#include "compute/generated/operations.h"

namespace argand::compute {
namespace {

using namespace simd::opcodes;
using simd::Code;
using Access = TileLoop::Access;

// The function's parameters, the offset in bytes of the current vector of numbers, and where the
// current loop ends. Then each slot has a pointer and a mask for offsets, and the vectors follow.
constexpr Local kCursors = 0, kCount = 1, kOffset = 2, kLimit = 3, kFirstPointer = 4;

constexpr Local pointerOf(int slot) { return kFirstPointer + 2 * slot; }

class Writer {
 public:
  explicit Writer(const TileLoop& loop)
      : loop_(loop), values_(loop.slots.size(), 0), code_(pointerOf(std::ssize(loop.slots))) {}

  Code body() {
    const unsigned elementShift = lanesOf(loop_.operations[0]) == 4 ? 2 : 3;
    Code loops;
    loops.add({kLocalGet, kCount, kConst, elementShift, kShiftLeft, kLocalSet, kCount});
    if (loop_.runLength > 0) {
      addSummingLoops(loops);
    } else {
      if (loop_.isWorthUnrolling) {
        loops.add({kLocalGet, kCount})
            .addConstant(-16 * kVectorsPerStep)
            .add({kAnd, kLocalSet, kLimit});
        addLoop(loops, kVectorsPerStep, kLimit);
      }
      addLoop(loops, 1, kCount);
    }
    return code_.body(loops);
  }

 private:
  /// While the offset is below the local `limit`, it does some vectors.
  void addLoop(Code& loops, int vectors, Local limit) {
    for (int vector = 0; vector < vectors; ++vector) addVector(vector);
    loops.add({kLocalGet, kOffset, kLocalGet, limit, kBelow, kIf, kNoResult, kLoop, kNoResult});
    loops.append(std::exchange(code_.inLoop, {}).bytes());
    loops.add({kLocalGet, kOffset}).addConstant(16 * vectors).add({kAdd, kLocalTee, kOffset});
    loops.add({kLocalGet, limit, kBelow, kBranchIf, 0, kEnd, kEnd});
  }

  /// An inner loop for each run, after which it stores the partial sums.
  void addSummingLoops(Code& loops) {
    const Local zero = code_.constant({});
    loops.add({kLoop, kNoResult});
    for (Local& sum : sums_) {
      sum = code_.variable();
      loops.add({kLocalGet, zero, kLocalSet, sum});
    }
    // The last run of a tile may be shorter.
    loops.add({kLocalGet, kOffset}).addConstant(4 * loop_.runLength).add({kAdd, kLocalTee, kLimit});
    loops.add({kLocalGet, kCount, kLocalGet, kLimit, kLocalGet, kCount, kBelow, kSelect, kLocalSet,
               kLimit});
    addLoop(loops, kVectorsPerStep, kLimit);
    const Local pointer = pointerOf(summedSlot_);
    for (unsigned at = 0; const Local sum : sums_)
      loops.add({kLocalGet, pointer, kLocalGet, sum}).addVector({kStoreVector, 0, 16 * at++});
    loops.add({kLocalGet, pointer}).addConstant(sizeof(float) * TileLoop::kPartialSums);
    loops.add({kAdd, kLocalSet, pointer, kLocalGet, kOffset, kLocalGet, kCount, kBelow, kBranchIf,
               0, kEnd});
  }

  /// All operations, on the vector that is this many after the offset. The stores come last, since
  /// a result may take the place of an input.
  void addVector(int vector) {
    for (int slot = 0; slot < std::ssize(values_); ++slot) {
      if (loop_.slots[slot].access != Access::Constant) values_[slot] = 0;
    }
    for (const Operation& operation : loop_.operations) {
      for (const Slots& operand : std::span(operation.operands).first(operation.arity)) {
        for (const int slot : operand) {
          if (values_[slot] == 0) load(slot, vector);
        }
      }
      writeOperation(operation, values_);
    }
    for (const Operation& operation : loop_.operations) {
      for (int plane = 0; plane < planeCount(operation.loop.result); ++plane)
        store(operation.result[plane], vector);
    }
  }

  void readCursor(int slot) {
    const unsigned cursor = slot * sizeof(TileCursor),
                   repeats = cursor + offsetof(TileCursor, repeats);
    Code& code = code_.beforeLoop;
    code.add({kLocalGet, kCursors, kLoad, 0, cursor, kLocalSet, pointerOf(slot)});
    if (loop_.slots[slot].access == Access::MayRepeat)
      code.add({kLocalGet, kCursors, kLoadByte, 0, repeats, kConst, 1, kSub, kLocalSet,
                pointerOf(slot) + 1});
  }

  /// Leaves on the stack the address of a slot's elements at the offset.
  void addAddress(int slot, int vector, Code& code) {
    const auto [dtype, access] = loop_.slots[slot];
    if (vector == 0) readCursor(slot);
    code.add({kLocalGet, pointerOf(slot)});
    if (access == Access::Constant) return;
    code.add({kLocalGet, kOffset});
    if (dtype == DType::Bool) code.add({kConst, 2, kShiftRight});
    if (access == Access::MayRepeat) code.add({kLocalGet, pointerOf(slot) + 1, kAnd});
    code.add({kAdd});
  }

  void load(int slot, unsigned vector) {
    const bool isConstant = loop_.slots[slot].access == Access::Constant;
    Code& code = isConstant ? code_.beforeLoop : code_.inLoop;
    addAddress(slot, vector, code);
    if (loop_.slots[slot].dtype == DType::Bool) {
      code.addVector({kLoadLane32, 0, 4 * vector})
          .addVector({kWidenBytes})
          .addVector({kWidenShorts});
    } else {
      code.addVector({kLoadVector, 0, 16 * vector});
    }
    values_[slot] = code_.keep(isConstant);
  }

  void store(int slot, unsigned vector) {
    const auto [dtype, access] = loop_.slots[slot];
    Code& code = code_.inLoop;
    if (access == Access::None) return;
    if (access == Access::Summed) {
      if (vector == 0) readCursor(summedSlot_ = slot);
      const Local sum = code_.apply(simd::kAdd.float32, {sums_[vector], values_[slot]});
      code.add({kLocalGet, sum, kLocalSet, sums_[vector]});
      return;
    }
    addAddress(slot, vector, code);
    code.add({kLocalGet, values_[slot]});
    if (dtype != DType::Bool) {
      code.addVector({kStoreVector, 0, 16 * vector});
      return;
    }
    code.add({kLocalGet, values_[slot]}).addVector({kShuffle});
    for (int quarter = 0; quarter < 4; ++quarter) code.add({0, 4, 8, 12});
    code.addVector({kStoreLane32, 0, 4 * vector, 0});
  }

  const TileLoop& loop_;
  std::vector<Local> values_;
  simd::VectorCode code_;
  std::array<Local, kVectorsPerStep> sums_{};
  int summedSlot_ = 0;
};

}  // namespace

std::shared_ptr<const GeneratedFunction> TileLoop::generate() const {
  return GeneratedFunction::of(Writer(*this).body());
}

}  // namespace argand::compute
