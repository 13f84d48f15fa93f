#pragma once

#include "program/step.h"

namespace argand::program {

/// A graph that is ready to run again and again.
///
/// What steps pass to each other lies in an arena, at offsets that are planned once. All programs
/// share the arena, since only one runs at a time. Only results, those of opaque steps, and blocks
/// of several megabytes are allocated.
class Program {
 public:
  /// Takes the graph as it is; `optimize` it first.
  explicit Program(const Graph& graph);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Takes a tensor for each of the graph's inputs, of its size. An error names the step's kernels,
  /// and leaves the program ready for the next run.
  Tensors run(std::span<const Tensor* const> inputs);

  /// A line for each step: its kernels, its inputs and its outputs.
  [[nodiscard]] std::string describe() const;

  /// The size of its constants and packed weights.
  [[nodiscard]] Int keptBytes() const { return keptBytes_; }

  /// The size of the shared arena now.
  static Int arenaBytes();

 private:
  struct Stage {
    Step step;
    std::string name;
    Values inputs, outputs;
    std::vector<PlaneId> lastReads;  // of planes that have buffers of their own
    Int scratchOffset = 0;
  };

  /// Where a plane's data is.
  struct Home {
    Int bytes = 0;
    Int offset = -1;  // in the arena; or else it has a buffer
    bool isConstant = false;
    Buffer buffer;
  };

  void keepConstants(const Graph& graph);
  void planMemory();
  void bindInputs(std::span<const Tensor* const> inputs);
  void runPrepared(const Stage& stage);
  void runOpaque(const Stage& stage);
  [[nodiscard]] void* dataOf(PlaneId id) const;
  [[nodiscard]] Tensor tensorOf(const Value& value) const;
  void releaseBuffers() noexcept;

  std::vector<Stage> stages_;
  std::vector<Home> homes_;
  Values inputs_, results_;
  std::vector<PlaneId> transient_;  // the planes that have a buffer only during a run
  std::vector<void*> pointers_;
  Int arenaBytes_ = 0, keptBytes_ = 0;
};

}  // namespace argand::program
