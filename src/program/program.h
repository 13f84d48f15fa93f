#pragma once

#include "program/step.h"

namespace argand::program {

/// A graph that is ready to run again and again.
///
/// What steps pass to each other lies in an arena, at offsets that are planned once. Only results,
/// and blocks of several megabytes, are allocated. Each step keeps its pointers from run to run, so
/// running it is one call.
class Program {
 public:
  /// A program allocates its results, unless it is nested: the body of a loop or a branch.
  enum class Role : std::uint8_t { Whole, Nested };

  /// Takes the graph as it is; `optimize` it first.
  explicit Program(const Graph& graph, Role role = Role::Whole);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Takes a tensor for each of the graph's inputs, of its dtype and size. An error names the
  /// step's kernels, and leaves the program ready for the next run.
  Tensors run(std::span<const Tensor* const> inputs);

  /// Runs it, and gives the time of each step in milliseconds, as `now` tells them.
  Reals profile(std::span<const Tensor* const> inputs, const std::function<double()>& now);

  /// A line for each step: its kernels, its inputs and its outputs.
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] const Values& results() const { return results_; }

  /// The size of its constants and packed weights.
  [[nodiscard]] Int keptBytes() const { return keptBytes_; }

  /// The size now of the arena that all whole programs share, since only one runs at a time.
  static Int sharedArenaBytes();

  // A nested program has real inputs and results, and a node computes each result. Its owner says
  // where all of those are, and gives it an arena.
  void setInput(int position, const void* data);
  void setResult(int position, void* data);
  [[nodiscard]] void* resultAt(int position) const;
  [[nodiscard]] Int arenaBytes() const { return arenaBytes_; }
  void runIn(void* arena) { runSteps(arena, nullptr); }

 private:
  struct Stage {
    decltype(ops::Plan::run) run;
    ops::Memory memory{};

    /// The regions on the heap that it is the first, or the last, to use.
    std::vector<int> allocates{}, frees{};
  };
  using StageRunner = std::function<void(const Stage&)>;

  /// The memory of a plane and of those that it contains, or the scratch of a step.
  struct Region {
    struct Pointer {
      void** address;
      std::size_t offset;
    };

    Int bytes = 0;
    Int arenaOffset = -1;  // -1 if it is elsewhere
    int firstWrite = -1, lastUse = -1;
    Buffer buffer{};
    void* data = nullptr;
    std::vector<Pointer> pointers{};
  };

  void addStages(const Graph& graph);
  void planMemory(const Graph& graph);
  static void place(Region& region, void* data);
  Tensors runWith(std::span<const Tensor* const> inputs, const StageRunner* runner);
  void runSteps(void* arena, const StageRunner* runner);
  void releaseHeap() noexcept;

  Role role_;
  Values inputs_, results_;
  std::vector<Stage> stages_;
  std::vector<std::string> names_, signatures_;

  /// First one for each plane, by its id, and then one for each step's scratch.
  std::vector<Region> regions_;
  std::vector<void*> pointers_;

  /// The regions that have a buffer only during a run.
  std::vector<int> transient_;
  void* lastArena_ = nullptr;
  Int arenaBytes_ = 0, keptBytes_ = 0;
};

}  // namespace argand::program
