#include "program/scan.h"

#include <algorithm>

#include "core/error.h"
#include "ops/movement/region.h"
#include "program/generated_scan.h"
#include "program/passes.h"
#include "program/program.h"

namespace argand::program {
namespace {

using ops::TensorType;

/// The loop around a body. Every tensor is real here: a complex one counts as two.
///
/// The inputs, of the loop and of its body, are the carry, the sequences and what the body
/// captured. The loop's outputs are the carry and the stacks. The body's results are the slices of
/// the stacks, and then the parts of the carry that are not among those.
struct Loop {
  struct Carried {
    std::size_t bytes;
    int result;  // of the body
  };

  std::shared_ptr<Program> body;
  Index length;
  bool isReversed;
  std::vector<Carried> carry{};
  std::vector<std::size_t> sequenceSteps{}, stackSteps{};  // in bytes
  int capturedCount = 0;

  /// A result that is in no stack takes turns between two places in the scratch, which lie
  /// `turnBytes` apart. The body's arena follows them.
  std::vector<std::size_t> turnOffsets{};
  std::size_t turnBytes = 0;

  void operator()(const ops::Memory& memory) const {
    auto* const scratch = static_cast<std::byte*>(memory.scratch);
    const auto carried = static_cast<int>(carry.size()),
               sequences = static_cast<int>(sequenceSteps.size()),
               stacks = static_cast<int>(stackSteps.size());
    const auto carryAfter = [&](Index steps, int k) -> const void* {
      return steps == 0 ? memory.input(k) : body->resultAt(carry[k].result);
    };
    for (int k = carried + sequences; k < carried + sequences + capturedCount; ++k)
      body->setInput(k, memory.input(k));
    for (Index done = 0; done < length; ++done) {
      const Index at = isReversed ? length - 1 - done : done;
      for (int k = 0; k < carried; ++k) body->setInput(k, carryAfter(done, k));
      for (int k = 0; k < sequences; ++k)
        body->setInput(carried + k, memory.input<std::byte>(carried + k) + at * sequenceSteps[k]);
      for (int k = 0; k < stacks; ++k)
        body->setResult(k, memory.output<std::byte>(carried + k) + at * stackSteps[k]);
      for (int k = stacks; const std::size_t offset : turnOffsets)
        body->setResult(k++, scratch + offset + (done % 2) * turnBytes);
      body->runIn(scratch + 2 * turnBytes);
    }
    for (int k = 0; k < carried; ++k)
      std::copy_n(static_cast<const std::byte*>(carryAfter(length, k)), carry[k].bytes,
                  memory.output<std::byte>(k));
  }
};

Shape sliceShapeOf(const Tensor& sequence) {
  return subrange(sequence.shape(), 1, sequence.rank());
}

std::size_t bytesOf(DType dtype, const Shape& shape) {
  return static_cast<std::size_t>(elementCount(shape)) * planeElementBytes(dtype);
}

Tensors planesOf(std::span<const Tensor> tensors) {
  Tensors planes;
  for (const Tensor& x : tensors) {
    for (int plane = 0; plane < x.planes(); ++plane) planes.push_back(x.plane(plane));
  }
  return planes;
}

/// Joins planes into tensors that are real or complex as those of `like` are.
Tensors joinedLike(const Tensors& like, const Tensors& planes) {
  Tensors tensors;
  for (auto next = planes.begin(); const Tensor& x : like) {
    tensors.push_back(isComplex(x.dtype()) ? Tensor::fromPlanes(next[0], next[1]) : next[0]);
    next += x.planes();
  }
  return tensors;
}

Index lengthOf(const Tensors& sequences) {
  require(!sequences.empty(), "needs a sequence");
  for (const Tensor& x : sequences) {
    requireMinRank(x, 1, "a sequence");
    require(x.dim(0) == sequences[0].dim(0), "the sequences have lengths ", sequences[0].dim(0),
            " and ", x.dim(0));
  }
  return sequences[0].dim(0);
}

/// Gives each stack, and each part of the carry, a result of the body that a node writes. The next
/// step reads the carry where that lies, even in a stack.
Values resultsOfBody(GraphTracer& tracer, const Tensors& carry, const Tensors& slices, Loop& loop) {
  Values results;
  const auto add = [&](const Tensor& x, bool mayShare) {
    View view = tracer.wholePlaneOf(x);
    const auto same = std::ranges::find(results, view.plane, &Value::plane);
    if (same != results.end() && mayShare) return static_cast<int>(same - results.begin());
    if (same != results.end() || !tracer.isComputed(view.plane)) view = tracer.copy(view);
    results.push_back(Value::real(x.dtype(), x.shape(), view));
    return static_cast<int>(results.size()) - 1;
  };
  for (const Tensor& x : slices) {
    add(x, false);
    loop.stackSteps.push_back(bytesOf(x.dtype(), x.shape()));
  }
  for (const Tensor& x : carry) loop.carry.push_back({bytesOf(x.dtype(), x.shape()), add(x, true)});
  for (const Value& result : std::span(results).subspan(slices.size())) {
    loop.turnOffsets.push_back(loop.turnBytes);
    loop.turnBytes += roundUp(static_cast<Int>(bytesOf(result.dtype, result.shape)), kCacheLine);
  }
  return results;
}

/// It may add constants to the operands.
ops::Plan planOf(Loop& loop, Graph& body, Tensors& operands) {
  dropDeadNodes(body);
  ScanRoles roles{loop.length,
                  loop.isReversed,
                  {},
                  static_cast<int>(loop.sequenceSteps.size()),
                  static_cast<int>(loop.stackSteps.size())};
  for (const Loop::Carried& part : loop.carry) roles.nextCarry.push_back(part.result);
  Tensors constants;
  if (std::optional<ops::Plan> generated = planGeneratedScan(body, roles, constants)) {
    for (const Tensor& x : constants) operands.push_back(x);
    return *std::move(generated);
  }
  optimize(body);
  loop.body = std::make_shared<Program>(body, Program::Role::Nested);
  return {loop, 2 * static_cast<Int>(loop.turnBytes) + loop.body->arenaBytes(),
          loop.body->keptBytes()};
}

}  // namespace

Tensors scan(const ScanStep& step, const Tensors& carry, const Tensors& sequences, bool isReversed,
             GraphTracer* outer) {
  Loop loop{nullptr, lengthOf(sequences), isReversed};
  GraphTracer tracer(outer);
  Tensors given = carry, symbols;
  std::vector<TensorType> outputs;
  for (const Tensor& x : planesOf(carry))
    symbols.push_back(tracer.addInput(outputs.emplace_back(x.dtype(), x.shape())));
  for (const Tensor& x : sequences) given.push_back(x);
  for (const Tensor& x : planesOf(sequences)) {
    symbols.push_back(tracer.addInput({x.dtype(), sliceShapeOf(x)}));
    loop.sequenceSteps.push_back(bytesOf(x.dtype(), sliceShapeOf(x)));
  }

  const Tensors results = step(tracer, joinedLike(given, symbols));
  require(results.size() >= carry.size(), "the step must give the next carry");
  for (std::size_t k = 0; k < carry.size(); ++k) {
    requireDType(results[k], carry[k].dtype(), "the next carry");
    requireShape(results[k], carry[k].shape(), "the next carry");
  }
  const Tensors slices = planesOf(std::span(results).subspan(carry.size()));
  for (const Tensor& x : slices) outputs.push_back({x.dtype(), joined({loop.length}, x.shape())});
  Graph graph = tracer.finish(
      resultsOfBody(tracer, planesOf(std::span(results).first(carry.size())), slices, loop));
  Tensors operands = planesOf(given);
  for (const Tensor& x : tracer.captured()) operands.push_back(x);
  loop.capturedCount = static_cast<int>(tracer.captured().size());
  const ops::Plan plan = planOf(loop, graph, operands);
  tracer.setKernelName("Scan");
  return joinedLike(results,
                    ops::applyPlanForMany(std::vector<ops::Input>(operands.begin(), operands.end()),
                                          outputs, plan));
}

}  // namespace argand::program
