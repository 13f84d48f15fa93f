#pragma once

#include <optional>
#include <vector>

#include "compute/generated/tile_loop.h"
#include "compute/reduce.h"
#include "compute/shuffled_reader.h"

namespace argand::compute {

/// A chain of elementwise operations, done a tile at a time so that intermediate values stay in the
/// first-level cache. Short operations that follow each other become one generated loop. The
/// others, and all where no code can be made, run the same RowLoops as single ops do.
///
/// A slot is one plane of a value. The inputs are the first slots, and operations write the others.
class FusedLoop {
 public:
  struct Slot {
    DType dtype;

    /// For an input, the nested loops that walk its elements. No stride is negative.
    Shape extents;
    Ints strides;
  };

  /// Reduces each run of `length` values of a slot, into an output after all others.
  struct ClosingReduction {
    Reduction kind;
    int slot;
    Index length;
  };

  struct Description {
    Index count;  // positive
    int inputCount;
    std::vector<Slot> slots;
    std::vector<Operation> operations;
    std::vector<int> outputs;
    std::optional<ClosingReduction> reduction;
  };

  explicit FusedLoop(const Description& description);

  [[nodiscard]] Int scratchBytes() const;

  /// Takes a pointer for each input and output, and `scratchBytes()` of scratch.
  void run(const void* const* inputs, void* const* outputs, void* scratch) const;

  /// Computes `rows` ranges of `count` elements, the first from `begin` and each next one `stride`
  /// later, on the calling thread. It needs `canRunRanges()`.
  void runRanges(const void* const* inputs, void* const* outputs, Index begin, Index count,
                 Index rows, Index stride) const;
  [[nodiscard]] bool canRunRanges() const;

 private:
  struct Loop {
    Index extent, stride;
  };

  struct Place {
    int bytes;
    int buffer = -1;  // which of a thread's tile buffers holds it when it lies nowhere else
    int output = -1;

    // Of an input: its loops from the innermost out, after how many elements it repeats, and
    // whether all its readers can take one value for a whole tile.
    std::vector<Loop> loops;
    Index period = 1;
    bool mayRepeat = true;

    // Of an input, if the chain runs by rows.
    Index rowStride = 0;
    bool repeatsInRow = false;

    // It takes the place of the loops where those are short.
    std::shared_ptr<const ShuffledReader> reader;
  };

  /// Operations [begin, end), which go over a tile together if they have a generated loop.
  struct Pass {
    int begin, end;
    std::shared_ptr<const GeneratedFunction> loop{};

    /// The slots that the loop stores.
    std::vector<int> results{};

    /// The loop also begins the closing sum, and stores only partial sums of that slot.
    bool sums = false;
  };

  class Worker;

  void planInput(const Slot& slot, Place& place) const;
  void dividePasses();
  [[nodiscard]] std::vector<int> lastReads() const;
  void generate(Pass& pass, const Description& description, const std::vector<int>& lastRead) const;
  [[nodiscard]] bool isOnlySummed(int slot) const;
  void assignBuffers(const std::vector<int>& lastRead);
  void chooseTile();
  void planRows();

  Index count_;
  int inputCount_;
  std::vector<Place> places_;
  std::vector<Operation> operations_;
  std::vector<Pass> passes_;
  std::vector<int> outputs_;
  std::optional<ClosingReduction> reduction_;
  DType reducedType_{};

  int bufferCount_ = 0;
  Index bufferBytes_ = 0;
  Int workerBytes_ = 0;
  Index tile_ = 0;

  // The length of the rows by which the chain runs, or 0.
  Index rowLength_ = 0;

  // A multiple of this many elements is whole vectors of every dtype in the chain.
  Index wholeVectors_ = 0;

  // Tiles do not straddle the end of a span: the whole loop, or a reduced run longer than a tile.
  Index span_ = 0, tilesPerSpan_ = 0, tiles_ = 0;
  double cyclesPerTile_ = 0;
};

}  // namespace argand::compute
