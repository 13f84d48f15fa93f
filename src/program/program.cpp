#include "program/program.h"

#include <algorithm>

#include "core/error.h"
#include "program/buffer_plan.h"

namespace argand::program {
namespace {

// Larger blocks come from the heap, so that results and tensors outside the program can reuse their
// room. Beside filling such a block, allocating it costs nothing.
constexpr Int kMostArenaBytes = 2 << 20;

// A short step is timed over many runs, because a page's clock may tick only every 0.1 ms.
constexpr double kLeastTimedMs = 0.25;
constexpr int kMostTimedRuns = 4096;

Block& sharedArena() {
  static Block block;
  return block;
}

void describeValues(const Values& values, std::string& text) {
  for (const Value& value : values) {
    if (&value != values.data()) text += ", ";
    MessagePart(value.dtype).appendTo(text);
    MessagePart(value.shape).appendTo(text);
  }
}

std::string signatureOf(const Node& node, bool isOpaque) {
  std::string text = isOpaque ? " (opaque): " : ": ";
  describeValues(node.inputs, text);
  text += " -> ";
  describeValues(node.outputs, text);
  return text;
}

/// For each plane, its start in the outermost plane that contains it, which may be itself.
std::vector<Step::Place> startsOf(const Graph& graph) {
  std::vector<Step::Place> starts(graph.planes.size());
  // A container is made after its parts, so it has the greater id.
  for (auto id = static_cast<PlaneId>(starts.size()) - 1; id >= 0; --id) {
    const Plane& plane = graph.planes[id];
    starts[id] = plane.container < 0 ? Step::Place{id, 0} : starts[plane.container];
    starts[id].offset += plane.offsetInContainer;
  }
  return starts;
}

}  // namespace

Program::Program(const Graph& graph, Role role)
    : role_(role), inputs_(graph.inputs), results_(graph.results) {
  for (const Plane& plane : graph.planes)
    regions_.push_back({Int{plane.size} * planeElementBytes(plane.dtype)});
  addStages(graph);
  planMemory(graph);
}

/// The next program to run allocates no more than it needs.
Program::~Program() {
  if (role_ == Role::Whole && arenaBytes_ > 0) sharedArena() = {};
}

Int Program::sharedArenaBytes() { return sharedArena().bytes(); }

void Program::addStages(const Graph& graph) {
  std::vector<Step> steps;
  std::size_t pointerCount = 0;
  for (const Node& node : graph.nodes) {
    const Step& step = steps.emplace_back(prepare(graph, node));
    pointerCount += step.reads.size() + step.writes.size();
    names_.push_back(node.name);
    signatures_.push_back(signatureOf(node, step.plan.isOpaque));
  }
  // Regions hold addresses in these two, so neither may grow again.
  pointers_.resize(pointerCount);
  stages_.resize(steps.size());

  const std::vector<Step::Place> starts = startsOf(graph);
  void** next = pointers_.data();
  for (int position = 0; position < std::ssize(steps); ++position) {
    const auto pointAt = [&](const Step::Place& place) -> Region& {
      const auto [id, start] = starts[place.plane];
      const Int offset = (start + place.offset) * planeElementBytes(graph.planes[id].dtype);
      regions_[id].pointers.push_back({next++, static_cast<std::size_t>(offset)});
      regions_[id].lastUse = position;
      return regions_[id];
    };
    auto& [plan, reads, writes] = steps[position];
    Stage& stage = stages_[position] = {std::move(plan.run), {next, next + reads.size(), nullptr}};
    for (const Step::Place& read : reads) pointAt(read);
    for (const Step::Place& write : writes) {
      Region& region = pointAt(write);
      if (region.firstWrite < 0) region.firstWrite = position;
    }
    if (plan.scratchBytes > 0) {
      regions_.push_back({plan.scratchBytes, -1, position, position});
      regions_.back().pointers.push_back({&stage.memory.scratch, 0});
    }
    keptBytes_ += plan.keptBytes;
  }
}

void Program::planMemory(const Graph& graph) {
  const int end = static_cast<int>(stages_.size());
  for (const Value& result : results_) {
    for (const View& view : result.views()) regions_[view.plane].lastUse = end;
  }
  for (const Value& input : inputs_) {
    for (const View& view : input.views()) transient_.push_back(view.plane);
  }
  std::vector<Lifetime> lifetimes;
  std::vector<Region*> inArena;
  for (int id = 0; id < std::ssize(regions_); ++id) {
    Region& region = regions_[id];
    const bool isResult = region.lastUse == end;
    if (region.lastUse >= 0 && id < std::ssize(graph.planes) && graph.planes[id].constant) {
      region.buffer = graph.planes[id].constant->buffer();
      place(region, region.buffer.as<void>());
      keptBytes_ += region.bytes;
    }
    if (region.firstWrite < 0 || (isResult && role_ == Role::Nested)) continue;
    if (!isResult && region.bytes <= kMostArenaBytes) {
      lifetimes.push_back({region.bytes, region.firstWrite, region.lastUse});
      inArena.push_back(&region);
      continue;
    }
    transient_.push_back(id);
    stages_[region.firstWrite].allocates.push_back(id);
    if (!isResult) stages_[region.lastUse].frees.push_back(id);
  }
  const BufferPlan plan = planBuffers(lifetimes);
  for (std::size_t k = 0; k < inArena.size(); ++k) inArena[k]->arenaOffset = plan.offsets[k];
  arenaBytes_ = plan.bytes;
}

void Program::place(Region& region, void* data) {
  region.data = data;
  for (const auto [address, offset] : region.pointers)
    *address = static_cast<std::byte*>(data) + offset;
}

void Program::setInput(int position, const void* data) {
  // No step writes an input.
  place(regions_[inputs_[position].plane()], const_cast<void*>(data));
}

void Program::setResult(int position, void* data) {
  place(regions_[results_[position].plane()], data);
}

void* Program::resultAt(int position) const { return regions_[results_[position].plane()].data; }

void Program::releaseHeap() noexcept {
  for (const int id : transient_) regions_[id].buffer = {};
}

void Program::runSteps(void* arena, const StageRunner* runner) {
  if (arena != std::exchange(lastArena_, arena)) {
    for (Region& region : regions_) {
      if (region.arenaOffset >= 0)
        place(region,
              static_cast<std::byte*>(arena) + static_cast<std::size_t>(region.arenaOffset));
    }
  }
  const Stage *stage = stages_.data(), *const end = stage + stages_.size();
  const auto failStep = [&](const char* cause) {
    failVerbatim(names_[stage - stages_.data()], ": ", cause);
  };
  try {
    for (; stage < end; ++stage) {
      for (const int id : stage->allocates) {
        regions_[id].buffer = Buffer(regions_[id].bytes);
        place(regions_[id], regions_[id].buffer.as<void>());
      }
      runner != nullptr ? (*runner)(*stage) : stage->run(stage->memory);
      for (const int id : stage->frees) regions_[id].buffer = {};
    }
  } catch (const Error& error) {
    releaseHeap();
    // The step's name goes before the cause, as it does for a single op.
    if (error.verbatim()) throw;
    failStep(error.what());
  } catch (const std::exception&) {
    releaseHeap();
    failStep("out of memory");
  }
}

Tensors Program::runWith(std::span<const Tensor* const> inputs, const StageRunner* runner) {
  struct Cleanup {
    Program& program;
    ~Cleanup() { program.releaseHeap(); }
  };
  const Cleanup cleanup{*this};
  require(inputs.size() == inputs_.size(), "needs ", inputs_.size(), " inputs, not ",
          inputs.size());
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Value& wanted = inputs_[k];
    require(inputs[k]->dtype() == wanted.dtype && inputs[k]->size() == wanted.view().size(),
            "input ", k, " must be ", wanted.dtype, wanted.shape);
    for (int plane = 0; plane < inputs[k]->planes(); ++plane) {
      Region& region = regions_[wanted.parts[plane].plane];
      region.buffer = inputs[k]->buffer(plane);
      place(region, region.buffer.as<void>());
    }
  }
  if (sharedArena().bytes() < arenaBytes_) {
    sharedArena() = {};
    sharedArena() = Block(arenaBytes_);
  }
  runSteps(sharedArena().as<void>(), runner);
  Tensors results;
  results.reserve(results_.size());
  for (const auto& [dtype, shape, parts] : results_) {
    results.push_back(Tensor::fromBuffers(dtype, shape, regions_[parts[0].plane].buffer,
                                          regions_[parts[1].plane].buffer));
  }
  return results;
}

Tensors Program::run(std::span<const Tensor* const> inputs) { return runWith(inputs, nullptr); }

/// A step may be repeated, because it does not change its inputs.
Reals Program::profile(std::span<const Tensor* const> inputs, const std::function<double()>& now) {
  Reals times;
  const StageRunner timeStage = [&](const Stage& stage) {
    const auto timeOf = [&](int runs) {
      const double start = now();
      for (int run = 0; run < runs; ++run) stage.run(stage.memory);
      return now() - start;
    };
    // The lesser of two, since the thread may be interrupted.
    for (int runs = 1;; runs *= 4) {
      const double elapsed = std::min(timeOf(runs), timeOf(runs));
      if (elapsed >= kLeastTimedMs || runs == kMostTimedRuns)
        return times.push_back(elapsed / runs);
    }
  };
  // The first run pays for cold code and memory.
  run(inputs);
  runWith(inputs, &timeStage);
  return times;
}

std::string Program::describe() const {
  std::string text;
  for (std::size_t k = 0; k < names_.size(); ++k)
    text.append(names_[k]).append(signatures_[k]).append("\n");
  return text;
}

}  // namespace argand::program
