#include "ops/plan.h"

#include "ops/tracer.h"

namespace argand::ops {
namespace {

constexpr std::size_t kUsualTensors = 8;

void runNow(const Plan& plan, Inputs inputs, std::span<Tensor> results) {
  std::array<void*, 2 * kUsualTensors> few;
  const std::size_t tensors = inputs.size() + results.size();
  std::vector<void*> many(tensors > kUsualTensors ? 2 * tensors : 0);
  void** const first = many.empty() ? few.data() : many.data();
  void** next = first;
  const auto addPlanes = [&](const Tensor& x) {
    *next++ = x.buffer(0).as<void>();
    *next++ = x.buffer(x.planes() - 1).as<void>();
  };
  for (const Input& input : inputs) addPlanes(*input);
  for (const Tensor& result : results) addPlanes(result);
  const Block scratch = plan.scratchBytes > 0 ? Block(plan.scratchBytes) : Block();
  plan.run({first, first + 2 * inputs.size(), scratch.as<void>()});
}

}  // namespace

Tensor applyPlan(Inputs inputs, TensorType result, Plan plan) {
  if (Tracer* tracer = tracerOf(inputs)) return tracer->add(std::move(plan), inputs, {result})[0];
  Tensor output = Tensor::allocate(result.dtype, std::move(result.shape));
  runNow(plan, inputs, {&output, 1});
  return output;
}

Tensors applyPlanForMany(Inputs inputs, const std::vector<TensorType>& results, Plan plan) {
  if (Tracer* tracer = tracerOf(inputs)) return tracer->add(std::move(plan), inputs, results);
  Tensors outputs;
  for (const auto& [dtype, shape] : results) outputs.push_back(Tensor::allocate(dtype, shape));
  runNow(plan, inputs, outputs);
  return outputs;
}

Tracer* tracerOf(Inputs inputs) {
  Tracer* innermost = nullptr;
  for (const Input& input : inputs) {
    for (int plane = 0; plane < input->planes(); ++plane) {
      Tracer* tracer = input->buffer(plane).tracer();
      if (tracer != nullptr && (innermost == nullptr || tracer->depth() > innermost->depth()))
        innermost = tracer;
    }
  }
  return innermost;
}

}  // namespace argand::ops
