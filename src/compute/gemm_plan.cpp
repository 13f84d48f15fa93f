#include <algorithm>
#include <array>
#include <cstring>

#include "compute/byte_weights.h"
#include "compute/copy.h"
#include "compute/micro_kernel.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::kLanes;
using Kind = GemmProblem::Kind;

// A block of the weights stays in the second-level cache while tiles of rows pass over it.
constexpr Index kBlockBytes = 192 * 1024;

// Threads get this many blocks each, so that they end together. A block is still a few tiles high.
constexpr Index kBlocksPerThread = 8, kLeastBlockRows = 8;

// Up to this many weights stay in the second-level cache together.
constexpr Int kMostCachedWeights = 1 << 17;

constexpr Index kAllColumns = kMaxElements;
constexpr Index kProductsPerBlock = 256;

/// Whether a product is one row by a matrix that is wide enough to fill the vectors that stream it.
bool isRowByMatrix(const GemmProblem& problem) {
  return problem.kind != Kind::Convolution && problem.rows == 1 && problem.columns >= 16;
}

bool suitsColumns(const GemmProblem& problem) {
  // These are cycles for four rows. A panel takes four for each step of depth. A column's dot
  // products take fewer, but more at the end of each run.
  const Index rest = problem.depth / problem.runs % 8;
  const double runCycles = 4 + 10 * ceilDiv(rest, 4) - 0.7 * rest;
  const double dotCycles = 0.65 * problem.depth + runCycles * problem.runs + 30;
  return problem.columns < 8 && problem.columns * dotCycles < 4.0 * problem.depth;
}

template <class T>
constexpr MicroKernel::ElementBytes kAllOfType{sizeof(T), sizeof(T), sizeof(T)};

template <class T>
constexpr MicroKernel kTiny{.bytes = kAllOfType<T>,
                            .tileColumns = kLanes<T>,
                            .blockColumns = kAllColumns,
                            .packing = Packing::AsGiven,
                            .cyclesPerTerm = 0.6F,
                            .takesBatch = true,
                            .suits =
                                [](const GemmProblem& problem) {
                                  return problem.kind == Kind::EvenBatch &&
                                         problem.columns <= kLanes<T> &&
                                         problem.rows * problem.depth <= kMostTinyElements;
                                },
                            .multiply = multiplyTiny<T>};

template <class T>
constexpr MicroKernel kSmall{
    .bytes = kAllOfType<T>,
    .tileColumns = kLanes<T>,
    .blockColumns = kAllColumns,
    .packing = Packing::Rows,
    .appliesFirstStage = true,
    .suits =
        [](const GemmProblem& problem) {
          // A product with more steps than this repays packing its weights.
          constexpr Int kMostSteps = 200;
          const Int tiles = Int{ceilDiv(problem.rows, 4)} * ceilDiv(problem.columns, kLanes<T>);
          return problem.kind >= Kind::Batch && tiles <= kMostSteps / problem.depth;
        },
    .multiply = multiplySmall<T>};

template <class T>
constexpr MicroKernel kRowByColumns{
    .bytes = kAllOfType<T>,
    .tileColumns = 4,
    .blockColumns = kBlockRows,
    .packing = Packing::Columns,
    .cyclesPerTerm = 0.25F,
    .suits =
        [](const GemmProblem& problem) { return isRowByMatrix(problem) && problem.isTransposed; },
    .multiply = multiplyRowByColumns<T>};

template <class T>
constexpr MicroKernel kRowByRows{.bytes = kAllOfType<T>,
                                 .tileColumns = 4 * kLanes<T>,
                                 .blockColumns = kStreamedBytes / sizeof(T),
                                 .packing = Packing::Rows,
                                 .cyclesPerTerm = 0.25F,
                                 .suits = isRowByMatrix,
                                 .multiply = multiplyRowByRows<T>};

constexpr MicroKernel kAdjacentRows{
    .bytes = kAllOfType<float>,
    .tileColumns = 1,
    .packing = Packing::Columns,
    .cyclesPerTerm = 0.25F,
    .suits =
        [](const GemmProblem& problem) { return problem.hasAdjacentRows && problem.columns == 1; },
    .multiply = multiplyAdjacentRows};

template <class T>
constexpr MicroKernel kColumns{.bytes = kAllOfType<T>,
                               .tileColumns = 1,
                               .packing = Packing::Columns,
                               .cyclesPerTerm = 0.3F,
                               .appliesFirstStage = true,
                               .suits = suitsColumns,
                               .multiply = multiplyByColumns<T>};

/// For a single panel that is mostly empty, or whose edge would take most of the time to store.
template <class T>
constexpr MicroKernel kNarrow{.bytes = kAllOfType<T>,
                              .tileColumns = 2 * kLanes<T>,
                              .blockColumns = kAllColumns,
                              .packing = Packing::Panels,
                              .appliesFirstStage = true,
                              .suits =
                                  [](const GemmProblem& problem) {
                                    const Index most =
                                        problem.depth <= 32 ? 2 * kLanes<T> - 1 : kLanes<T>;
                                    return problem.columns <= most && problem.depth <= kBlockDepth;
                                  },
                              .multiply = multiplySmall<T>};

template <class T>
constexpr MicroKernel kPanels{.bytes = kAllOfType<T>,
                              .tileColumns = 2 * kLanes<T>,
                              .packing = Packing::Panels,
                              .appliesFirstStage = true,
                              .suits = [](const GemmProblem&) { return true; },
                              .multiply = multiplyByPanels<T>};
static_assert(kPanels<float>.tileColumns == kFloatPanel);

template <class T>
constexpr std::array kFloatKernels{kTiny<T>,      kSmall<T>,   kRowByColumns<T>, kRowByRows<T>,
                                   kAdjacentRows, kColumns<T>, kNarrow<T>,       kPanels<T>};
constexpr std::array kInt32Kernels{kColumns<std::int32_t>, kPanels<std::int32_t>};

/// Its elements are pairs. The weights come packed, since a model holds them in no other form.
constexpr MicroKernel kBytePanels{.bytes = {4, 2, 4},
                                  .tileColumns = kBytePanel,
                                  .packing = Packing::AsGiven,
                                  .suits = [](const GemmProblem&) { return true; },
                                  .multiply = multiplyByBytePanels};

bool suitsByteQuads(const GemmProblem& problem) {
  // It first turns each left row into bytes, and then corrects each sum. Only a product that is
  // large in every direction repays that.
  return problem.rows >= 4 && problem.columns >= 24 && problem.depth >= 32 &&
         Int{problem.depth} * problem.columns >= 2048 && problem.depth <= kMostQuadDepth &&
         hasExactDotOfQuads();
}

constexpr MicroKernel kByteQuads{.bytes = kBytePanels.bytes,
                                 .tileColumns = kBytePanel,
                                 .packing = Packing::AsGiven,
                                 .cyclesPerTerm = 0.1F,
                                 .suits = suitsByteQuads,
                                 .multiply = multiplyByByteQuads};

constexpr std::array kByteKernels{kByteQuads, kBytePanels};

/// The first kernel of the dtype that suits the problem. The last of each list suits any.
const MicroKernel* kernelFor(const GemmProblem& problem) {
  const MicroKernel* kernel = kInt32Kernels.data();
  if (problem.dtype == DType::Float32) kernel = kFloatKernels<float>.data();
  if (problem.dtype == DType::Float64) kernel = kFloatKernels<double>.data();
  if (problem.hasByteWeights) kernel = kByteKernels.data();
  while (!kernel->suits(problem)) ++kernel;
  return kernel;
}

Index blockColumnsOf(const MicroKernel& kernel, const GemmProblem& problem) {
  if (kernel.blockColumns > 0) return std::min(kernel.blockColumns, problem.columns);
  const Index fitting = std::min(
      kBlockBytes / kernel.bytes.weight / std::min(problem.depth, kBlockDepth), kMostCachedColumns);
  return roundUp(ceilDiv(problem.columns, ceilDiv(problem.columns, fitting)), kernel.tileColumns);
}

Int packedCountOf(const MicroKernel& kernel, const GemmProblem& problem) {
  if (kernel.packing == Packing::Panels)
    return problem.depth * roundUp(Int{problem.columns}, kernel.tileColumns);
  const Packing given = problem.isTransposed ? Packing::Columns : Packing::Rows;
  const bool isInOrder =
      kernel.packing == Packing::AsGiven || kernel.packing == given || problem.columns == 1;
  return isInOrder ? 0 : Int{problem.depth} * problem.columns;
}

}  // namespace

GemmProblem GemmProblem::ofConvolution(const LeftLayout& left, Index columns) {
  Index depth = 0;
  for (const LeftLayout::Run& run : left.runs()) depth += run.length;
  return {Kind::Convolution,
          DType::Float32,
          static_cast<Index>(left.rowOffsets().size()),
          depth,
          columns,
          static_cast<Index>(left.runs().size())};
}

Gemm::Gemm(const GemmProblem& problem)
    : kernel_(kernelFor(problem)),
      depth_(problem.depth),
      columns_(problem.columns),
      blockRows_(kernel_->takesBatch ? kProductsPerBlock * problem.rows : kBlockRows),
      blockColumns_(blockColumnsOf(*kernel_, problem)),
      packedBytes_(packedCountOf(*kernel_, problem) * kernel_->bytes.weight),
      packing_(kernel_->packing),
      isTransposed_(problem.isTransposed) {}

double Gemm::cycles(Index rows) const {
  return static_cast<double>(kernel_->cyclesPerTerm) * rows * depth_ * columns_;
}

const void* Gemm::rearrange(const void* weights, void* room) const {
  const int bytes = kernel_->bytes.weight;
  const Index rowStride = isTransposed_ ? 1 : columns_, columnStride = isTransposed_ ? depth_ : 1;
  if (packing_ == Packing::Rows) {
    copyMatrix(bytes, depth_, columns_, {room, columns_, 1}, {weights, rowStride, columnStride});
    return room;
  }
  if (packing_ == Packing::Columns) {
    copyMatrix(bytes, columns_, depth_, {room, depth_, 1}, {weights, columnStride, rowStride});
    return room;
  }
  const Index panel = kernel_->tileColumns;
  const auto packedAt = [&](Index row, Index column) {
    return static_cast<std::byte*>(room) + (Int{column} * depth_ + Int{row} * panel) * bytes;
  };
  if (const Index rest = columns_ % panel; rest != 0)
    std::memset(packedAt(0, columns_ - rest), 0, static_cast<std::size_t>(depth_) * panel * bytes);
  // It takes a few rows at a time, so that each cache line of the source is fetched once.
  const Index rowsAtOnce = columnStride == 1 ? 32 : depth_;
  for (Index row = 0; row < depth_; row += rowsAtOnce) {
    for (Index column = 0; column < columns_; column += panel) {
      const Int first = row * rowStride + column * columnStride;
      copyMatrix(bytes, std::min(rowsAtOnce, depth_ - row), std::min(panel, columns_ - column),
                 {packedAt(row, column), panel, 1},
                 {static_cast<const std::byte*>(weights) + first * bytes, rowStride, columnStride});
    }
  }
  return room;
}

ARGAND_INLINE void Gemm::runBlock(const GemmOperands& operands, const GemmBlock& block) const {
  kernel_->multiply(*this, operands, block);
  const Epilogue& epilogue = operands.epilogue;
  if (epilogue.isEmpty()) return;
  const Index offset = block.firstRow * columns_;
  epilogue.from(offset).finish(static_cast<float*>(operands.out) + offset,
                               {block.rows, columns_, block.firstColumn, block.columns},
                               kernel_->appliesFirstStage);
}

void Gemm::run(const GemmOperands& operands) const {
  const Index rows = std::ssize(operands.rowOffsets) * operands.batch.count;
  const Index across = ceilDiv(columns_, blockColumns_), threads = threadsFor(cycles(rows));
  Index height = blockRows_;
  if (threads > 1 && !kernel_->takesBatch)
    height = std::min<Int>(
        height,
        roundUp(ceilDiv(rows, ceilDiv(kBlocksPerThread * threads, across)), kLeastBlockRows));
  if (rows <= height && across == 1) return runBlock(operands, {0, rows, 0, columns_});

  // Each thread starts with a run of blocks. By rows, it keeps its part of an image from one layer
  // to the next. By columns, it reads only its part of the weights.
  const Index down = ceilDiv(rows, height);
  const bool isByRows =
      threads > 1 && 4 * rows >= columns_ && Int{depth_} * columns_ <= kMostCachedWeights;
  parallelFor(down * across, cycles(rows) / (down * across), [&](Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      const Index row = (isByRows ? block / across : block % down) * height;
      const Index column = (isByRows ? block % across : block / down) * blockColumns_;
      runBlock(operands, {row, std::min(height, rows - row), column,
                          std::min(blockColumns_, columns_ - column)});
    }
  });
}

void Gemm::runBatch(const GemmOperands& first, const LoopNest& batch) const {
  const Index rows = std::ssize(first.rowOffsets);
  const Index leftSize = rows * depth_, weightSize = depth_ * columns_, outSize = rows * columns_;
  if (kernel_->takesBatch) {
    const auto steps = batch.offsetsAt(1);
    GemmOperands all = first;
    all.batch = {batch.steps(), steps[0] * leftSize, steps[1] * weightSize};
    return run(all);
  }
  const bool isOneBlock = rows <= blockRows_ && columns_ <= blockColumns_;
  const auto doProducts = [&](Index begin, Index end, std::byte* scratch) {
    const MicroKernel::ElementBytes bytes = kernel_->bytes;
    const auto* const left = static_cast<const std::byte*>(first.left);
    const auto* const weights = static_cast<const std::byte*>(first.weights);
    GemmOperands one = first;
    for (Index i = begin; i < end; ++i) {
      const auto which = batch.offsetsAt(i);
      one.left = left + Int{which[0]} * leftSize * bytes.left;
      one.weights = pack(weights + Int{which[1]} * weightSize * bytes.weight, scratch);
      one.out = static_cast<std::byte*>(first.out) + Int{i} * outSize * bytes.result;
      one.epilogue.residual = first.epilogue.from(i * outSize).residual;
      isOneBlock ? runBlock(one, {0, rows, 0, columns_}) : run(one);
    }
  };
  parallelFor<std::byte>(batch.steps(), cycles(rows) + 0.5 * weightSize + 100, packedBytes_,
                         doProducts);
}

}  // namespace argand::compute
