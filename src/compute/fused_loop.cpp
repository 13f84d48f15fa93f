#include "compute/fused_loop.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "compute/convert.h"
#include "compute/copy.h"
#include "compute/copy_run.h"
#include "compute/generated/operations.h"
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

// A generated loop over fewer elements takes one vector at a time, which compiles sooner.
constexpr Index kLeastUnrolled = 128;

// For a row of this many bytes, a call of a generated loop costs less than gathering it.
constexpr Index kLeastRowBytes = 256;

// Buffers up to this size may lie on a thread's stack.
constexpr Index kMostStackBytes = 48 << 10;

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

/// One thread's part of a run.
class FusedLoop::Worker {
 public:
  Worker(const FusedLoop& loop, const void* const* inputs, void* const* outputs, std::byte* scratch)
      : loop_(loop),
        inputs_(inputs),
        outputs_(outputs),
        buffers_(scratch),
        cursors_(reinterpret_cast<TileCursor*>(scratch + loop.bufferCount_ * loop.bufferBytes_)) {
    for (TileCursor& cursor : std::span(cursors_, loop.places_.size())) cursor = {};
  }

  /// Computes elements [begin, begin + count), and writes those of the outputs.
  void runTile(Index begin, Index count) {
    if (loop_.rowLength_ > 0 && runByRows(begin, count)) return;
    for (int slot = 0; slot < loop_.inputCount_; ++slot) locateInput(slot, begin, count);
    // Loops write whole vectors, so the outputs of a ragged tile go by way of their buffers.
    const bool isWhole = (count & (loop_.wholeVectors_ - 1)) == 0;
    hasPartialSums_ = false;
    const auto placeResult = [&](int slot) {
      const Place& place = loop_.places_[slot];
      std::byte* const to = isWhole && place.output >= 0 ? outputAt(place, begin) : bufferOf(place);
      cursors_[slot].data = to;
      return to;
    };
    for (const Pass& pass : loop_.passes_) {
      if (const auto generated = pass.loop ? pass.loop->pointer() : nullptr) {
        for (const int slot : pass.results) placeResult(slot);
        generated(cursors_, count);
        hasPartialSums_ = hasPartialSums_ || pass.sums;
        continue;
      }
      for (int position = pass.begin; position < pass.end; ++position) {
        const Operation& operation = loop_.operations_[position];
        apply(operation, count,
              {placeResult(operation.result[0]), placeResult(operation.result[1])});
      }
    }
    if (isWhole) return;
    for (const int slot : loop_.outputs_) {
      const Place& place = loop_.places_[slot];
      copyRun(reinterpret_cast<std::uint8_t*>(outputAt(place, begin)),
              reinterpret_cast<const std::uint8_t*>(bufferOf(place)), count * place.bytes);
    }
  }

  /// Reduces the `runs` runs of the tile that was just computed.
  void reduceTile(Index runs, Index length, void* totals) const {
    const auto [kind, slot, wholeLength] = *loop_.reduction_;
    if (hasPartialSums_) length = TileLoop::kPartialSums;
    if (hasPartialSums_ || wholeLength > kReductionBlock)
      return reduceByBlocks(kind, loop_.reducedType_, runs, length, length, cursors_[slot].data,
                            totals);
    reduce(kind, loop_.reducedType_, {runs, length, 1}, cursors_[slot].data, totals);
  }

 private:
  [[nodiscard]] std::byte* bufferOf(const Place& place) const {
    return buffers_ + place.buffer * loop_.bufferBytes_;
  }

  [[nodiscard]] std::byte* outputAt(const Place& place, Index begin) const {
    return elementAt(static_cast<std::byte*>(outputs_[place.output]), begin, place.bytes);
  }

  /// Calls the chain's one generated loop for each row, on the inputs where they lie. Returns false
  /// if the tile is not whole rows, or the loop is not compiled.
  bool runByRows(Index begin, Index count) {
    const Pass& pass = loop_.passes_[0];
    const auto generated = pass.loop->pointer();
    const Index length = loop_.rowLength_, firstRow = begin / length, rows = count / length;
    if (generated == nullptr || firstRow * length != begin || rows * length != count) return false;
    const Place* const places = loop_.places_.data();
    const int inputCount = loop_.inputCount_;
    // It goes backwards, so that the results' cursors end at the start of the tile.
    for (Index row = rows - 1; row >= 0; --row) {
      for (int slot = 0; slot < inputCount; ++slot) {
        const Place& place = places[slot];
        const std::byte* const first = elementAt(static_cast<const std::byte*>(inputs_[slot]),
                                                 (firstRow + row) * place.rowStride, place.bytes);
        if (place.repeatsInRow) repeatValue(first, place.bytes, bufferOf(place));
        cursors_[slot] = {place.repeatsInRow ? bufferOf(place) : first, place.repeatsInRow};
      }
      for (const int slot : pass.results) {
        const Place& place = places[slot];
        std::byte* const tile = place.output >= 0 ? outputAt(place, begin) : bufferOf(place);
        cursors_[slot].data = elementAt(tile, row * length, place.bytes);
      }
      generated(cursors_, length);
    }
    return true;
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
    TileCursor& cursor = cursors_[slot];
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
    } else if (place.reader) {
      place.reader->read(plane, phase, count, bufferOf(place));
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
      const TileCursor &re = cursors_[operation.operands[k][0]],
                       &im = cursors_[operation.operands[k][1]];
      row[k] = {{re.data, im.data}, re.repeats ? 0 : 1 << laneBits};
    }
    operation.loop.run(row, ((count - 1) >> laneBits) + 1, to[0], to[1]);
  }

  const FusedLoop& loop_;
  const void* const* inputs_;
  void* const* outputs_;
  std::byte* buffers_;
  TileCursor* cursors_;
  bool hasPartialSums_ = false;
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
  dividePasses();
  const std::vector<int> lastRead = lastReads();
  for (Pass& pass : passes_) generate(pass, description, lastRead);
  assignBuffers(lastRead);
  chooseTile();
  planRows();
}

[[gnu::cold]] void FusedLoop::planInput(const Slot& slot, Place& place) const {
  LoopNest nest(slot.extents, std::array{slot.strides});
  if (ShuffledReader::suits(nest))
    place.reader = std::make_shared<const ShuffledReader>(place.bytes, nest);
  for (Index covered = 1; covered < count_ || place.loops.size() < 2;) {
    const LoopNest::Loop loop = nest.takeInnermost();
    place.loops.push_back({loop.extent, loop.strides[0]});
    covered *= loop.extent;
    if (loop.strides[0] != 0) place.period = covered;
  }
}

void FusedLoop::dividePasses() {
  for (int position = 0, lanesBefore = 0; position < std::ssize(operations_); ++position) {
    const int lanes = isShort(operations_[position]) ? lanesOf(operations_[position]) : 0;
    if (lanes == 0 || lanes != lanesBefore) passes_.push_back({position, position});
    ++passes_.back().end;
    lanesBefore = lanes;
  }
}

/// For each slot, the position of the last operation that reads it. That is past all of them for
/// what leaves the chain.
std::vector<int> FusedLoop::lastReads() const {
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
  return lastRead;
}

void FusedLoop::generate(Pass& pass, const Description& description,
                         const std::vector<int>& lastRead) const {
  using Access = TileLoop::Access;
  const auto own = std::span(operations_).subspan(pass.begin, pass.end - pass.begin);
  if (!isShort(own[0]) || lanesOf(own[0]) == 0) return;
  std::vector<TileLoop::Slot> slots;
  for (int slot = 0; slot < std::ssize(places_); ++slot) {
    const Place& place = places_[slot];
    Access access = Access::Dense;
    if (slot < inputCount_ && place.loops[0].stride == 0)
      access = place.period == 1 ? Access::Constant : Access::MayRepeat;
    slots.push_back({description.slots[slot].dtype, access});
  }
  const bool isLast = pass.end == std::ssize(operations_);
  for (const Operation& operation : own) {
    for (const int slot : std::span(operation.result).first(planeCount(operation.loop.result))) {
      if (lastRead[slot] >= pass.end) pass.results.push_back(slot);
      if (lastRead[slot] < pass.end) slots[slot].access = Access::None;
      if (isLast && isOnlySummed(slot)) slots[slot].access = Access::Summed;
      pass.sums = pass.sums || slots[slot].access == Access::Summed;
    }
  }
  if (own.size() == 1 && !pass.sums) return;
  const Index runLength = pass.sums ? std::min(reduction_->length, kReductionBlock) : 0;
  pass.loop = TileLoop{own, slots, runLength, count_ >= kLeastUnrolled}.generate();
}

/// Whether the closing reduction is a sum of this slot, which a generated loop can begin.
bool FusedLoop::isOnlySummed(int slot) const {
  return reduction_ && reduction_->slot == slot && reduction_->kind == Reduction::Sum &&
         reducedType_ == DType::Float32 && places_[slot].output < 0 &&
         reduction_->length % TileLoop::kPartialSums == 0 && reduction_->length >= kLeastUnrolled;
}

/// A result's buffer is free again after its last reader. An input that is not dense keeps its own.
void FusedLoop::assignBuffers(const std::vector<int>& lastRead) {
  for (Place& place : std::span(places_).first(inputCount_)) {
    const bool isDense = place.loops[0].extent == count_ && place.loops[0].stride == 1;
    if (!isDense) place.buffer = bufferCount_++;
  }
  // For each buffer of results, the last position at which it is in use.
  std::vector<int> busyUntil(bufferCount_, static_cast<int>(operations_.size()));
  for (const Pass& pass : passes_) {
    for (int position = pass.begin; position < pass.end; ++position) {
      for (const int slot : operations_[position].result) {
        if (places_[slot].buffer >= 0) continue;
        // A generated loop stores its results while it still reads its inputs.
        const int from = pass.loop && lastRead[slot] >= pass.end ? pass.begin : position;
        const auto free = std::ranges::find_if(busyUntil, [&](int last) { return last < from; });
        places_[slot].buffer = static_cast<int>(free - busyUntil.begin());
        if (free == busyUntil.end()) busyUntil.push_back(0);
        busyUntil[places_[slot].buffer] = std::max(lastRead[slot], position);
      }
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
  wholeVectors_ = 16 / std::ranges::min_element(places_, {}, &Place::bytes)->bytes;
  workerBytes_ = bufferCount_ * bufferBytes_ + std::ssize(places_) * Int{sizeof(TileCursor)};
  for (const Pass& pass : passes_) {
    const double each = pass.loop ? 0.1 : 0.3 + operations_[pass.begin].loop.cyclesPerElement;
    cyclesPerTile_ += ((pass.loop ? 0.3 : 0) + each * (pass.end - pass.begin)) * tile_;
  }
}

/// A chain runs by rows if it is one generated loop, it reads a view with gaps between long rows,
/// and the rows of every input lie evenly spaced.
[[gnu::cold]] void FusedLoop::planRows() {
  if (passes_.size() != 1 || !passes_[0].loop || passes_[0].sums) return;
  // A reduction reads a whole tile, which a view's rows are not.
  if (reduction_ && reduction_->slot < inputCount_) return;
  const auto inputs = std::span(places_).first(inputCount_);
  const auto view = std::ranges::find_if(inputs, [](const Place& place) {
    return place.buffer >= 0 && place.loops[0].stride == 1 && place.loops[1].stride != 0;
  });
  if (view == inputs.end()) return;
  const Index length = view->loops[0].extent;
  if (length * view->bytes < kLeastRowBytes || length % kWholeVectors != 0) return;
  for (Place& place : inputs) {
    const Loop inner = place.loops[0];
    const bool isOneRun = inner.extent == count_;
    place.repeatsInRow = inner.stride == 0;
    place.rowStride = isOneRun ? length * inner.stride : place.loops[1].stride;
    if (!isOneRun && (inner.extent != length || place.loops.size() > 2)) return;
    if (place.repeatsInRow ? !place.mayRepeat : inner.stride != 1) return;
  }
  rowLength_ = length;
}

Int FusedLoop::scratchBytes() const {
  const bool hasPartials = reduction_ && reduction_->length > tile_;
  return hasPartials ? Int{tiles_} * planeElementBytes(reducedType_) : 0;
}

bool FusedLoop::canRunRanges() const { return !reduction_ && workerBytes_ <= kMostStackBytes; }

void FusedLoop::runRanges(const void* const* inputs, void* const* outputs, Index begin, Index count,
                          Index rows, Index stride) const {
  alignas(kCacheLine) std::array<std::byte, kMostStackBytes> room;
  Worker worker(*this, inputs, outputs, room.data());
  for (; rows > 0; --rows, begin += stride) {
    for (Index done = 0; done < count; done += tile_)
      worker.runTile(begin + done, std::min(tile_, count - done));
  }
}

void FusedLoop::run(const void* const* inputs, void* const* outputs, void* scratch) const {
  if (tiles_ == 1 && canRunRanges()) return runRanges(inputs, outputs, 0, count_, 1, 0);
  // A run longer than a tile is reduced in two stages, by way of a partial result for each tile.
  const bool hasPartials = scratchBytes() > 0;
  parallelFor<std::byte>(
      tiles_, cyclesPerTile_, workerBytes_, [&](Index first, Index end, std::byte* room) {
        Worker worker(*this, inputs, outputs, room);
        Index inSpan = first == 0 ? 0 : first % tilesPerSpan_ * tile_;
        Index next = first == 0 ? 0 : first / tilesPerSpan_ * span_ + inSpan;
        for (Index tile = first; tile < end; ++tile) {
          const Index begin = next, count = std::min(tile_, span_ - inSpan);
          next += count;
          inSpan = inSpan + count < span_ ? inSpan + count : 0;
          worker.runTile(begin, count);
          if (!reduction_) continue;
          const int bytes = planeElementBytes(reducedType_);
          const Index length = reduction_->length;
          if (hasPartials) {
            worker.reduceTile(1, count, elementAt(static_cast<std::byte*>(scratch), tile, bytes));
          } else {
            auto* totals = static_cast<std::byte*>(outputs[outputs_.size()]);
            worker.reduceTile(count / length, length, elementAt(totals, begin / length, bytes));
          }
        }
      });
  if (hasPartials)
    reduceByBlocks(reduction_->kind, reducedType_, count_ / span_, tilesPerSpan_, 1, scratch,
                   outputs[outputs_.size()]);
}

}  // namespace argand::compute
