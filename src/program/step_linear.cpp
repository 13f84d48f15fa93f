#include "compute/pool_depthwise.h"
#include "ops/network/conv_plan.h"
#include "ops/network/matmul_plan.h"
#include "program/step.h"

namespace argand::program {
namespace {

/// A node's epilogue for one run, on that run's inputs.
class BoundEpilogue {
 public:
  BoundEpilogue(const Linear& linear, const void* const* in) {
    const auto at = [&](int position) {
      return position > 0 ? static_cast<const float*>(in[position]) : nullptr;
    };
    std::size_t count = 0;
    for (const auto& [bias, mean, scale, shift, addsResidual, low, high] : linear.stages)
      stages_[count++] = {at(bias), at(mean), at(scale), at(shift), addsResidual, low, high};
    epilogue_ = {std::span(stages_).first(count), at(linear.residual), linear.activation,
                 at(linear.slopes)};
  }
  BoundEpilogue(const BoundEpilogue&) = delete;
  BoundEpilogue& operator=(const BoundEpilogue&) = delete;

  /// Valid while this object lives.
  [[nodiscard]] const compute::Epilogue& get() const { return epilogue_; }

 private:
  std::array<compute::EpilogueStage, Linear::kMostStages> stages_{};
  compute::Epilogue epilogue_;
};

/// A node's weights in its engine's format: packed once if they are constant, and otherwise at each
/// run, into the start of the step's scratch.
class Weights {
 public:
  Weights(const Graph& graph, const Node& node, const ops::WeightFormat& format, bool readsOriginal,
          Step& step)
      : format_(format) {
    const OptionalTensor constant = graph.constantOf(node.inputs[1]);
    if (!constant || format.bytes() == 0) {
      step.scratchBytes = scratchBytes_ =
          format.bytes() > 0 ? roundUp(format.bytes() + kReadSlack, kCacheLine) : 0;
      return;
    }
    packed_ = ops::PackedWeights::ofConstant(*constant, format);
    step.keptBytes = format.bytes();
    // Another plane takes the place of the original, so that the program need not keep it.
    if (!readsOriginal) step.reads[1] = step.reads[0];
  }

  const void* packed(const void* given, std::byte* scratch) const {
    return packed_ ? packed_->data() : format_.pack(given, scratch);
  }
  [[nodiscard]] Int scratchBytes() const { return scratchBytes_; }

 private:
  ops::WeightFormat format_;
  std::optional<ops::PackedWeights> packed_;
  Int scratchBytes_ = 0;
};

}  // namespace

Step prepareLinear(const Graph& graph, const Node& node) {
  const Linear& linear = *node.as<Linear>();
  const Value &x = node.inputs[0], &right = node.inputs[1];
  Step step;
  step.reads = planesOf(node.inputs);
  step.writes = planesOf(node.outputs);
  switch (linear.kind) {
    case Linear::Kind::Depthwise:
      step.run = [linear](const void* const* in, void* const* out, std::byte*) {
        compute::poolOrDepthwise(compute::WindowOp::Depthwise, linear.window,
                                 static_cast<const float*>(in[0]), static_cast<const float*>(in[1]),
                                 BoundEpilogue(linear, in).get(), static_cast<float*>(out[0]));
      };
      break;
    case Linear::Kind::Convolution: {
      const auto plan = std::make_shared<const ops::ConvPlan>(linear.window, right.shape.back());
      const Weights weights(graph, node, plan->format(), plan->readsFilter(), step);
      step.scratchBytes += plan->scratchBytes();
      step.run = [linear, plan, weights](const void* const* in, void* const* out,
                                         std::byte* scratch) {
        plan->run(static_cast<const float*>(in[0]), static_cast<const float*>(in[1]),
                  weights.packed(in[1], scratch), BoundEpilogue(linear, in).get(),
                  static_cast<float*>(out[0]), scratch + weights.scratchBytes());
      };
      break;
    }
    case Linear::Kind::Product: {
      const auto plan =
          std::make_shared<const ops::MatMulPlan>(x.dtype, x.shape, right.shape, linear.transposeB);
      const Weights weights(graph, node, plan->format(), false, step);
      step.run = [linear, plan, weights](const void* const* in, void* const* out,
                                         std::byte* scratch) {
        plan->run(in[0], weights.packed(in[1], scratch), BoundEpilogue(linear, in).get(), out[0]);
      };
    }
  }
  return step;
}

}  // namespace argand::program
