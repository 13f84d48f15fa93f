#include "ops/network/product.h"

#include "compute/pool_depthwise.h"
#include "ops/network/conv_plan.h"
#include "ops/network/matmul_plan.h"
#include "ops/tracer.h"

namespace argand::ops {
namespace {

/// An epilogue for one run, on that run's inputs.
class BoundEpilogue {
 public:
  BoundEpilogue(const EpilogueSpec& spec, const Memory& memory) {
    const auto at = [&](int position) {
      return position > 0 ? memory.input<float>(position) : nullptr;
    };
    std::size_t count = 0;
    for (const auto& [bias, mean, scale, shift, addsResidual, low, high] : spec.stages)
      stages_[count++] = {at(bias), at(mean), at(scale), at(shift), addsResidual, low, high};
    epilogue_ = {std::span(stages_).first(count), at(spec.residual), spec.activation,
                 at(spec.slopes)};
  }
  BoundEpilogue(const BoundEpilogue&) = delete;
  BoundEpilogue& operator=(const BoundEpilogue&) = delete;

  /// Valid while this object lives.
  [[nodiscard]] const compute::Epilogue& get() const { return epilogue_; }

 private:
  std::array<compute::EpilogueStage, EpilogueSpec::kMostStages> stages_;
  compute::Epilogue epilogue_;
};

/// A product's weights in its engine's format. They are packed once if their values are known, and
/// otherwise at each run, into the start of the scratch.
class Weights {
 public:
  Weights(const Tensor* known, const WeightFormat& format) : format_(format) {
    if (format.bytes() == 0) return;
    if (known != nullptr) {
      packed_.emplace(*known, format);
    } else {
      scratchBytes_ = roundUp(format.bytes() + kReadSlack, kCacheLine);
    }
  }

  /// A plan around `run`, which needs `engineScratch` bytes of its own.
  [[nodiscard]] Plan planOf(decltype(Plan::run) run, Int engineScratch, bool readsOriginal) const {
    return {std::move(run), scratchBytes_ + engineScratch, packed_ ? format_.bytes() : 0,
            packed_ && !readsOriginal ? std::optional(1) : std::nullopt};
  }

  [[nodiscard]] const void* packed(const Memory& memory) const {
    return packed_ ? packed_->data() : format_.pack(memory.input(1), memory.scratch);
  }
  [[nodiscard]] void* engineScratch(const Memory& memory) const {
    return static_cast<std::byte*>(memory.scratch) + scratchBytes_;
  }

 private:
  WeightFormat format_;
  std::optional<PackedWeights> packed_;
  Int scratchBytes_ = 0;
};

Plan planDepthwise(const Product& product) {
  return {[product](const Memory& memory) {
    compute::poolOrDepthwise(compute::WindowOp::Depthwise, product.window, memory.input<float>(0),
                             memory.input<float>(1), BoundEpilogue(product.epilogue, memory).get(),
                             memory.output<float>());
  }};
}

Plan planConvolution(const Product& product, Index channels, const Tensor* known) {
  const auto engine = ConvPlan::cached(product.window, channels);
  const Weights weights(known, engine->format());
  const auto run = [engine, weights, epilogue = product.epilogue](const Memory& memory) {
    engine->run(memory.input<float>(0), memory.input<float>(1), weights.packed(memory),
                BoundEpilogue(epilogue, memory).get(), memory.output<float>(),
                weights.engineScratch(memory));
  };
  return weights.planOf(run, engine->scratchBytes(), engine->readsFilter());
}

}  // namespace

Plan Product::plan(DType dtype, const Shape& left, const Shape& right,
                   const Tensor* weights) const {
  if (kind == Kind::Depthwise) return planDepthwise(*this);
  if (kind == Kind::Convolution) return planConvolution(*this, right.back(), weights);
  const auto engine = std::make_shared<const MatMulPlan>(dtype, left, right, transposeB);
  const Weights matrix(weights, engine->format());
  const auto run = [engine, matrix, epilogue = epilogue](const Memory& memory) {
    engine->run(memory.input(0), matrix.packed(memory), BoundEpilogue(epilogue, memory).get(),
                memory.output());
  };
  return matrix.planOf(run, 0, false);
}

Tensor applyProduct(const Product& product, Inputs inputs, Shape result) {
  const Tensor &left = *inputs[0], &right = *inputs[1];
  if (Tracer* tracer = tracerOf(inputs))
    return tracer->add(product, inputs, {{left.dtype(), result}})[0];
  return applyPlan(inputs, {left.dtype(), std::move(result)},
                   product.plan(left.dtype(), left.shape(), right.shape(), &right));
}

}  // namespace argand::ops
