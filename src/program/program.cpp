#include "program/program.h"

#include <algorithm>

#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"
#include "program/buffer_plan.h"

namespace argand::program {
namespace {

// Larger blocks come from the heap, as the results of opaque steps do, so that either can reuse the
// other's room. Beside filling such a block, allocating it costs nothing.
constexpr Int kMostArenaBytes = 2 << 20;

Block& arena() {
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

}  // namespace

Program::Program(const Graph& graph)
    : homes_(graph.planes.size()), inputs_(graph.inputs), results_(graph.results) {
  for (std::size_t id = 0; id < homes_.size(); ++id)
    homes_[id].bytes = Int{graph.planes[id].size} * planeElementBytes(graph.planes[id].dtype);
  stages_.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    const Step& step =
        stages_.emplace_back(prepare(graph, node), node.name, node.inputs, node.outputs).step;
    pointers_.resize(std::max(pointers_.size(), step.reads.size() + step.writes.size()));
    keptBytes_ += step.keptBytes;
  }
  keepConstants(graph);
  planMemory();
}

/// The next program to run allocates no more than it needs.
Program::~Program() {
  if (arenaBytes_ > 0) arena() = {};
}

Int Program::arenaBytes() { return arena().bytes(); }

void Program::keepConstants(const Graph& graph) {
  const auto keep = [&](const std::vector<PlaneId>& ids) {
    for (const PlaneId id : ids) {
      if (!graph.planes[id].constant || homes_[id].isConstant) continue;
      homes_[id].isConstant = true;
      homes_[id].buffer = graph.planes[id].constant->buffer();
      keptBytes_ += homes_[id].bytes;
    }
  };
  for (const Stage& stage : stages_) keep(stage.step.reads);
  keep(planesOf(results_));
}

void Program::planMemory() {
  const int end = static_cast<int>(stages_.size());
  std::vector<int> lastUse(homes_.size(), 0);
  for (int position = 0; position < end; ++position) {
    for (const PlaneId id : stages_[position].step.writes) lastUse[id] = position;
    for (const PlaneId id : stages_[position].step.reads) lastUse[id] = position;
  }
  for (const PlaneId id : planesOf(results_)) lastUse[id] = end;

  transient_ = planesOf(inputs_);
  std::vector<Lifetime> lifetimes;
  std::vector<Int*> offsets;
  for (int position = 0; position < end; ++position) {
    Stage& stage = stages_[position];
    if (stage.step.scratchBytes > 0 && stage.step.scratchBytes <= kMostArenaBytes) {
      lifetimes.push_back({stage.step.scratchBytes, position, position});
      offsets.push_back(&stage.scratchOffset);
    }
    for (const PlaneId id : stage.step.writes) {
      if (stage.step.run && lastUse[id] < end && homes_[id].bytes <= kMostArenaBytes) {
        lifetimes.push_back({homes_[id].bytes, position, lastUse[id]});
        offsets.push_back(&homes_[id].offset);
        continue;
      }
      transient_.push_back(id);
      if (lastUse[id] < end) stages_[lastUse[id]].lastReads.push_back(id);
    }
  }
  const BufferPlan plan = planBuffers(lifetimes);
  for (std::size_t k = 0; k < offsets.size(); ++k) *offsets[k] = plan.offsets[k];
  arenaBytes_ = plan.bytes;
}

void* Program::dataOf(PlaneId id) const {
  const Home& home = homes_[id];
  return home.offset >= 0 ? arena().as<std::byte>() + static_cast<std::size_t>(home.offset)
                          : home.buffer.as<void>();
}

Tensor Program::tensorOf(const Value& value) const {
  const auto bufferOf = [&](PlaneId id) {
    return homes_[id].offset >= 0 ? Buffer::borrow(dataOf(id)) : homes_[id].buffer;
  };
  const Buffer first = bufferOf(value.ids[0]);
  return Tensor::fromBuffers(value.dtype, value.shape, first,
                             isComplex(value.dtype) ? bufferOf(value.ids[1]) : first);
}

void Program::bindInputs(std::span<const Tensor* const> inputs) {
  require(inputs.size() == inputs_.size(), "needs ", inputs_.size(), " inputs, not ",
          inputs.size());
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Value& wanted = inputs_[k];
    require(inputs[k]->size() == wanted.size(), "input ", k, " must have shape ", wanted.shape);
    // The cpu backend casts by relabelling, so data that moved in from it may have another dtype.
    const OptionalTensor converted =
        inputs[k]->dtype() == wanted.dtype ? OptionalTensor() : ops::cast(*inputs[k], wanted.dtype);
    const Tensor& given = converted ? *converted : *inputs[k];
    for (int plane = 0; plane < given.planes(); ++plane)
      homes_[wanted.ids[plane]].buffer = given.buffer(plane);
  }
}

void Program::runPrepared(const Stage& stage) {
  const Step& step = stage.step;
  void** pointer = pointers_.data();
  for (const PlaneId id : step.reads) *pointer++ = dataOf(id);
  for (const PlaneId id : step.writes) {
    if (homes_[id].offset < 0) homes_[id].buffer = Buffer(homes_[id].bytes);
    *pointer++ = dataOf(id);
  }
  const auto run = [&](std::byte* scratch) {
    step.run(pointers_.data(), pointers_.data() + step.reads.size(), scratch);
  };
  if (step.scratchBytes > kMostArenaBytes) return run(Block(step.scratchBytes).as<std::byte>());
  run(arena().as<std::byte>() + static_cast<std::size_t>(stage.scratchOffset));
}

void Program::runOpaque(const Stage& stage) {
  Tensors inputs;
  inputs.reserve(stage.inputs.size());
  for (const Value& input : stage.inputs) inputs.push_back(tensorOf(input));
  const Tensors outputs = stage.step.call(inputs);
  require(outputs.size() == stage.outputs.size(),
          "the number of results differs from the recorded one");
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Value& wanted = stage.outputs[k];
    require(outputs[k].dtype() == wanted.dtype && outputs[k].shape() == wanted.shape,
            "the result has shape ", outputs[k].shape(), ", but ", wanted.shape, " was recorded");
    for (int plane = 0; plane < outputs[k].planes(); ++plane) {
      // An op may return an input's own data, which in the arena will be overwritten.
      const Buffer& buffer = outputs[k].buffer(plane);
      homes_[wanted.ids[plane]].buffer =
          buffer.isBorrowed()
              ? ops::copyOf(outputs[k].plane(plane), {wanted.size()}, {0, {1}}).buffer()
              : buffer;
    }
  }
}

void Program::releaseBuffers() noexcept {
  for (const PlaneId id : transient_) homes_[id].buffer = {};
}

Tensors Program::run(std::span<const Tensor* const> inputs) {
  struct Cleanup {
    Program& program;
    ~Cleanup() { program.releaseBuffers(); }
  };
  const Cleanup cleanup{*this};
  if (arena().bytes() < arenaBytes_) {
    arena() = {};
    arena() = Block(arenaBytes_);
  }
  bindInputs(inputs);
  for (const Stage& stage : stages_) {
    try {
      stage.step.run ? runPrepared(stage) : runOpaque(stage);
    } catch (const Error& error) {
      // The step's name goes before the cause, as it does for a single op.
      if (error.verbatim()) throw;
      failVerbatim(stage.name, ": ", error.what());
    } catch (const std::exception&) {
      failVerbatim(stage.name, ": out of memory");
    }
    for (const PlaneId id : stage.lastReads) homes_[id].buffer = {};
  }
  Tensors results;
  results.reserve(results_.size());
  for (const Value& result : results_) results.push_back(tensorOf(result));
  return results;
}

std::string Program::describe() const {
  std::string text;
  for (const Stage& stage : stages_) {
    text.append(stage.name).append(": ");
    describeValues(stage.inputs, text);
    text += " -> ";
    describeValues(stage.outputs, text);
    text += '\n';
  }
  return text;
}

}  // namespace argand::program
