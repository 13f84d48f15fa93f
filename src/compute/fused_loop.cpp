#include "compute/fused_loop.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "compute/convert.h"
#include "compute/copy.h"
#include "compute/copy_run.h"
#include "compute/loop_nest.h"
#include "core/block.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

// The tile buffers together should leave room in the first-level cache for the inputs to stream by.
constexpr Index kBufferedBytes = 16 << 10;
constexpr Index kLeastTile = 256, kMostTile = 1024;

// A tile of a multiple of this is whole vectors of every dtype.
constexpr Index kWholeVectors = 16;
constexpr Index kRepeatedBytes = kVectorsPerStep * 16;

template <class Byte>
Byte* elementAt(Byte* plane, Index index, int bytes) {
  return plane + static_cast<std::size_t>(index) * bytes;
}

void repeatValue(const std::byte* value, int bytes, std::byte* to) {
  withElementType(bytes, [&]<class T> {
    const auto vector = simd::splat(*reinterpret_cast<const T*>(value));
    simd::unrolled<kVectorsPerStep>([&](int i) { simd::store(to + 16 * i, vector); });
  });
}

}  // namespace

/// Where a slot's values lie for the current tile.
struct FusedLoop::Cursor {
  const std::byte* data;
  bool repeats;

  // What an input's buffer holds: how many elements, from which position in its period.
  Index filled, phase;
};

/// One thread's part of a run.
class FusedLoop::Worker {
 public:
  Worker(const FusedLoop& loop, const void* const* inputs, void* const* outputs, std::byte* scratch)
      : loop_(loop),
        inputs_(inputs),
        outputs_(outputs),
        buffers_(scratch),
        cursors_(reinterpret_cast<Cursor*>(scratch + loop.bufferCount_ * loop.bufferBytes_)) {
    std::fill_n(cursors_, loop.places_.size(), Cursor{});
  }

  /// Computes elements [begin, begin + count), and writes those of the outputs.
  void runTile(Index begin, Index count) {
    for (int slot = 0; slot < loop_.inputCount_; ++slot) locateInput(slot, begin, count);
    // Loops write whole vectors, so the outputs of a ragged tile go by way of their buffers.
    const bool isWhole = count % kWholeVectors == 0;
    for (const Operation& operation : loop_.operations_) {
      std::array<std::byte*, 2> to{};
      for (int plane = 0; plane < 2; ++plane) {
        const Place& place = loop_.places_[operation.result[plane]];
        to[plane] = isWhole && place.output >= 0 ? outputAt(place, begin) : bufferOf(place);
        cursors_[operation.result[plane]].data = to[plane];
      }
      apply(operation, count, to);
    }
    if (isWhole) return;
    for (const int slot : loop_.outputs_) {
      const Place& place = loop_.places_[slot];
      copyRun(reinterpret_cast<std::uint8_t*>(outputAt(place, begin)),
              reinterpret_cast<const std::uint8_t*>(bufferOf(place)), count * place.bytes);
    }
  }

  [[nodiscard]] const void* valuesOf(int slot) const { return cursors_[slot].data; }

 private:
  [[nodiscard]] std::byte* bufferOf(const Place& place) const {
    return buffers_ + place.buffer * loop_.bufferBytes_;
  }

  [[nodiscard]] std::byte* outputAt(const Place& place, Index begin) const {
    return elementAt(static_cast<std::byte*>(outputs_[place.output]), begin, place.bytes);
  }

  /// Where a run of the innermost loop starts. A division takes as long as copying a short row, so
  /// here and below there are as few as possible.
  static Index offsetOfRow(const Place& place, Index row) {
    Index offset = 0;
    for (const Loop& loop : std::span(place.loops).subspan(1, place.loops.size() - 2)) {
      offset += row % loop.extent * loop.stride;
      row /= loop.extent;
    }
    return offset + row * place.loops.back().stride;
  }

  void locateInput(int slot, Index begin, Index count) {
    const Place& place = loop_.places_[slot];
    Cursor& cursor = cursors_[slot];
    const auto* plane = static_cast<const std::byte*>(inputs_[slot]);
    if (place.buffer < 0) {
      cursor.data = elementAt(plane, begin, place.bytes);
      return;
    }
    const Index phase = begin < place.period ? begin : begin % place.period;
    if (cursor.filled >= count && cursor.phase == phase) return;

    const Loop& inner = place.loops[0];
    const Index row = phase < inner.extent ? 0 : phase / inner.extent,
                column = phase - row * inner.extent;
    const bool isInOneRow = column + count <= inner.extent;
    cursor = {bufferOf(place), isInOneRow && inner.stride == 0 && place.mayRepeat, count, phase};
    if (isInOneRow && inner.stride == 1) {
      cursor.data = elementAt(plane, offsetOfRow(place, row) + column, place.bytes);
    } else if (cursor.repeats) {
      repeatValue(elementAt(plane, offsetOfRow(place, row), place.bytes), place.bytes,
                  bufferOf(place));
    } else {
      gatherRows(place, plane, row, column, count);
    }
  }

  /// Fills an input's buffer, as many whole rows at a time as lie evenly spaced.
  void gatherRows(const Place& place, const std::byte* plane, Index row, Index column,
                  Index count) const {
    const Loop inner = place.loops[0], rows = place.loops[1];
    for (Index done = 0; done < count; column = 0) {
      const Index width = std::min(inner.extent - column, count - done);
      Index height = width < inner.extent ? 1 : (count - done) / width;
      if (place.loops.size() > 2) height = std::min(height, rows.extent - row % rows.extent);
      const Index offset = offsetOfRow(place, row) + column * inner.stride;
      copyMatrix(place.bytes, height, width,
                 {elementAt(bufferOf(place), done, place.bytes), width, 1},
                 {elementAt(plane, offset, place.bytes), rows.stride, inner.stride});
      done += height * width;
      row += height;
    }
  }

  void apply(const Operation& operation, Index count, std::array<std::byte*, 2> to) const {
    if (operation.loop.run == nullptr) {
      return convert(count, operation.loop.result, to[0], operation.inputType,
                     cursors_[operation.operands[0][0]].data);
    }
    const int laneBits = 4 - std::countr_zero<unsigned>(planeElementBytes(operation.inputType));
    RowInputs row;
    for (int k = 0; k < operation.arity; ++k) {
      const Cursor &re = cursors_[operation.operands[k][0]],
                   &im = cursors_[operation.operands[k][1]];
      row[k] = {{re.data, im.data}, re.repeats ? 0 : 1 << laneBits};
    }
    operation.loop.run(row, ((count - 1) >> laneBits) + 1, to[0], to[1]);
  }

  const FusedLoop& loop_;
  const void* const* inputs_;
  void* const* outputs_;
  std::byte* buffers_;
  Cursor* cursors_;
};

FusedLoop::FusedLoop(const Description& description)
    : count_(description.count),
      inputCount_(description.inputCount),
      places_(description.slots.size()),
      operations_(description.operations),
      outputs_(description.outputs),
      reduction_(description.reduction) {
  for (int slot = 0; slot < std::ssize(places_); ++slot) {
    places_[slot].bytes = planeElementBytes(description.slots[slot].dtype);
    if (slot < inputCount_) planInput(description.slots[slot], places_[slot]);
  }
  for (int output = 0; const int slot : outputs_) places_[slot].output = output++;
  for (const Operation& operation : operations_) {
    // A loop takes one step for both planes of an operand, and a conversion takes none.
    const bool takesRepeats = operation.loop.run != nullptr && !isComplex(operation.inputType);
    for (const Slots& operand : std::span(operation.operands).first(operation.arity)) {
      for (const int slot : operand) places_[slot].mayRepeat &= takesRepeats;
    }
  }
  if (reduction_) reducedType_ = description.slots[reduction_->slot].dtype;
  assignBuffers();
  chooseTile();
}

void FusedLoop::planInput(const Slot& slot, Place& place) const {
  LoopNest nest(slot.extents, std::array{slot.strides});
  for (Index covered = 1; covered < count_ || place.loops.size() < 2;) {
    const LoopNest::Loop loop = nest.takeInnermost();
    place.loops.push_back({loop.extent, loop.strides[0]});
    covered *= loop.extent;
    if (loop.strides[0] != 0) place.period = covered;
  }
}

/// A result's buffer is free again after its last reader. An input that is not dense keeps its own.
void FusedLoop::assignBuffers() {
  for (Place& place : std::span(places_).first(inputCount_)) {
    const bool isDense = place.loops[0].extent == count_ && place.loops[0].stride == 1;
    if (!isDense) place.buffer = bufferCount_++;
  }
  const int end = static_cast<int>(operations_.size());
  std::vector<int> lastRead(places_.size(), 0);
  for (int position = 0; position < end; ++position) {
    for (const Slots& operand :
         std::span(operations_[position].operands).first(operations_[position].arity)) {
      for (const int slot : operand) lastRead[slot] = position;
    }
  }
  for (const int slot : outputs_) lastRead[slot] = end;
  if (reduction_) lastRead[reduction_->slot] = end;

  // For each buffer of results, the last position at which it is in use.
  std::vector<int> busyUntil(bufferCount_, end);
  for (int position = 0; position < end; ++position) {
    for (const int slot : operations_[position].result) {
      if (places_[slot].buffer >= 0) continue;
      const auto free = std::ranges::find_if(busyUntil, [&](int last) { return last < position; });
      places_[slot].buffer = static_cast<int>(free - busyUntil.begin());
      if (free == busyUntil.end()) busyUntil.push_back(0);
      busyUntil[places_[slot].buffer] = std::max(lastRead[slot], position);
    }
  }
  bufferCount_ = static_cast<int>(busyUntil.size());
}

void FusedLoop::chooseTile() {
  const int widest = std::ranges::max_element(places_, {}, &Place::bytes)->bytes;
  const auto isFilled = [](const Place& place) { return place.period > 1 || !place.mayRepeat; };
  const auto repeated =
      std::ranges::count_if(std::span(places_).first(inputCount_), std::not_fn(isFilled));
  const Index most = std::clamp<Index>(
      kBufferedBytes / widest / std::max<Index>(bufferCount_ - repeated, 1), kLeastTile, kMostTile);

  // A tile is whole reduced runs. If it can, it is whole rows of the inputs too, which then keep
  // their buffers from one tile to the next, and whole vectors.
  const bool hasShortRuns = reduction_ && reduction_->length <= kReductionBlock;
  Int unit = hasShortRuns ? reduction_->length : 1;
  const auto alignTo = [&](Int length) {
    if (std::lcm(unit, length) <= most) unit = std::lcm(unit, length);
  };
  for (const Place& place : std::span(places_).first(inputCount_)) alignTo(place.loops[0].extent);
  alignTo(kWholeVectors);
  tile_ =
      count_ <= kMostTile ? count_ : std::min<Int>(std::max<Int>(most / unit, 1) * unit, count_);
  span_ = count_;
  if (reduction_ && !hasShortRuns) {
    // Tiles are then the blocks of `reduce`, so that the result rounds as it would unfused.
    tile_ = kReductionBlock;
    span_ = reduction_->length;
  }
  tilesPerSpan_ = ceilDiv(span_, tile_);
  tiles_ = count_ / span_ * tilesPerSpan_;
  bufferBytes_ =
      roundUp(std::max(roundUp(tile_, kWholeVectors) * widest, Int{kRepeatedBytes}), kCacheLine) +
      kReadSlack;
  for (const Operation& operation : operations_)
    cyclesPerTile_ += (0.3 + operation.loop.cyclesPerElement) * tile_;
}

Int FusedLoop::scratchBytes() const {
  const bool hasPartials = reduction_ && reduction_->length > tile_;
  return hasPartials ? Int{tiles_} * planeElementBytes(reducedType_) : 0;
}

void FusedLoop::run(const void* const* inputs, void* const* outputs, void* scratch) const {
  // A run longer than a tile is reduced in two stages, by way of a partial result for each tile.
  const bool hasPartials = scratchBytes() > 0;
  const Int workerBytes = bufferCount_ * bufferBytes_ + std::ssize(places_) * Int{sizeof(Cursor)};
  parallelFor<std::byte>(
      tiles_, cyclesPerTile_, workerBytes, [&](Index first, Index end, std::byte* room) {
        Worker worker(*this, inputs, outputs, room);
        Index inSpan = first == 0 ? 0 : first % tilesPerSpan_ * tile_;
        Index next = first == 0 ? 0 : first / tilesPerSpan_ * span_ + inSpan;
        for (Index tile = first; tile < end; ++tile) {
          const Index begin = next, count = std::min(tile_, span_ - inSpan);
          next += count;
          inSpan = inSpan + count < span_ ? inSpan + count : 0;
          worker.runTile(begin, count);
          if (!reduction_) continue;
          const void* values = worker.valuesOf(reduction_->slot);
          const int bytes = planeElementBytes(reducedType_);
          if (hasPartials) {
            reduceByBlocks(reduction_->kind, reducedType_, 1, count, count, values,
                           elementAt(static_cast<std::byte*>(scratch), tile, bytes));
          } else {
            const Index length = reduction_->length;
            auto* totals = static_cast<std::byte*>(outputs[outputs_.size()]);
            reduce(reduction_->kind, reducedType_, {count / length, length, 1}, values,
                   elementAt(totals, begin / length, bytes));
          }
        }
      });
  if (hasPartials)
    reduceByBlocks(reduction_->kind, reducedType_, count_ / span_, tilesPerSpan_, 1, scratch,
                   outputs[outputs_.size()]);
}

}  // namespace argand::compute
