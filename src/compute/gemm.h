#pragma once

#include <span>
#include <vector>

#include "compute/epilogue.h"
#include "compute/loop_nest.h"
#include "core/block.h"
#include "core/dtype.h"
#include "core/shape.h"

/// The matrix product behind matMul, einsum and convolution. The left matrix is read where it lies,
/// through offsets. The right one, called the weights, is first packed for the inner loop.
namespace argand::compute {

/// The layout of a left matrix that need not be contiguous. Every row consists of the same runs of
/// elements, counted from the row's own offset. In a convolution, a row is an output pixel and a
/// run is the input under one row of the filter.
class LeftLayout {
 public:
  struct Run {
    Index offset, length;
  };

  /// Longer runs are cut, so that a kernel can stop between them to keep its operands in cache.
  static constexpr Index kLongestRun = 512;

  /// The rows' offsets, and the runs', are the positions of a strided walk over a shape.
  LeftLayout(const Shape& rowShape, const Ints& rowStrides, const Shape& runShape,
             const Ints& runStrides, Index runLength);

  /// A row-major matrix.
  LeftLayout(Index rows, Index depth) : LeftLayout({rows}, {depth}, {}, {}, depth) {}

  /// Extends every row by a run, which may be empty.
  void addRun(Run run);

  [[nodiscard]] std::span<const Index> rowOffsets() const { return {rows_.begin(), rows_.end()}; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

 private:
  Array<Index> rows_;
  std::vector<Run> runs_;
};

/// What the choice of a micro-kernel depends on. All sizes are positive.
struct GemmProblem {
  enum class Kind : std::uint8_t {
    Convolution,  // the left rows have any layout
    Matrix,       // the left matrix is row-major
    Batch,        // one of many such products, each with weights of its own
    EvenBatch,    // the same, with operands that are evenly spaced
  };

  Kind kind;
  DType dtype;
  Index rows, depth, columns;
  Index runs = 1;             // in each left row
  bool isTransposed = false;  // whether the weights are given as [columns, depth]

  /// Whether the offsets of float32 left rows rise, and mostly by one element.
  bool hasAdjacentRows = false;

  /// Whether the operands are those of byte_weights.h, whatever the dtype. The sums are int32.
  bool hasByteWeights = false;

  /// The float32 product of the rows of a layout with `columns` columns of weights.
  static GemmProblem ofConvolution(const LeftLayout& left, Index columns);
};

/// The order in which a micro-kernel reads its weights.
enum class Packing : std::uint8_t {
  AsGiven,
  Rows,     // [depth, columns]
  Columns,  // [columns, depth]
  Panels,   // [panels, depth, a tile's columns], with zeros to fill the last panel
};

/// The columns of a panel of float32 weights.
inline constexpr Index kFloatPanel = 8;

struct GemmOperands {
  const void* left;
  std::span<const Index> rowOffsets;
  std::span<const LeftLayout::Run> runs;
  const void* weights;  // from Gemm::pack
  void* out;            // row-major
  Epilogue epilogue{};

  /// Only `runBatch` sets this. The steps count elements from one product to the next.
  struct Batch {
    Index count = 1, leftStep = 0, weightStep = 0;
  } batch{};
};

struct GemmBlock;
struct MicroKernel;

/// The plan of a matrix product: its micro-kernel, and the blocks into which its result is cut.
/// `pack` and `run` need no memory, so a parallel loop may call them.
class Gemm {
 public:
  Gemm() = default;
  explicit Gemm(const GemmProblem& problem);

  [[nodiscard]] Index depth() const { return depth_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] bool isTransposed() const { return isTransposed_; }
  [[nodiscard]] Packing packing() const { return packing_; }

  /// The size of the packed weights. It is 0 if they are in the right order as they are given.
  [[nodiscard]] Int packedBytes() const { return packedBytes_; }

  /// Returns the packed weights, which it writes to `room`, or else `weights` itself.
  const void* pack(const void* weights, void* room) const {
    return packedBytes_ == 0 ? weights : rearrange(weights, room);
  }

  /// Writes the product and applies its epilogue. There may be fewer rows than were planned.
  void run(const GemmOperands& operands) const;

  /// Does a product for each step of `batch`, which numbers the dense left matrices and the
  /// weights. Those are not packed, and the results follow each other.
  void runBatch(const GemmOperands& first, const LoopNest& batch) const;

 private:
  const void* rearrange(const void* weights, void* room) const;
  void runBlock(const GemmOperands& operands, const GemmBlock& block) const;

  /// Roughly what this many rows of the result cost.
  [[nodiscard]] double cycles(Index rows) const;

  const MicroKernel* kernel_ = nullptr;
  Index depth_ = 0, columns_ = 0, blockRows_ = 0, blockColumns_ = 0;
  Int packedBytes_ = 0;
  Packing packing_ = Packing::AsGiven;
  bool isTransposed_ = false;
};

}  // namespace argand::compute
