#include "ops/network/product.h"

#include "compute/pool_depthwise.h"
#include "ops/network/byte_product_plan.h"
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
                 at(spec.slopes), spec.chain ? &chain_ : nullptr};
    chain_ = {spec.chain.get(), memory.inputs + 2 * spec.inputCount, memory.outputs};
  }
  BoundEpilogue(const BoundEpilogue&) = delete;
  BoundEpilogue& operator=(const BoundEpilogue&) = delete;

  /// Valid while this object lives.
  [[nodiscard]] const compute::Epilogue& get() const { return epilogue_; }

 private:
  std::array<compute::EpilogueStage, EpilogueSpec::kMostStages> stages_;
  compute::EpilogueChain chain_;
  compute::Epilogue epilogue_;
};

/// A plan whose scratch starts with what its weights need, and then has `engineScratch` bytes.
Plan planWith(const PackedWeights& weights, decltype(Plan::run) run, Int engineScratch) {
  return {std::move(run), weights.scratchBytes() + engineScratch, weights.keptBytes(),
          weights.isKept() ? std::optional(1) : std::nullopt};
}

Plan planDepthwise(const Product& product) {
  return {[product](const Memory& memory) {
    compute::poolOrDepthwise(compute::WindowOp::Depthwise, product.window, memory.input<float>(0),
                             memory.input<float>(1), BoundEpilogue(product.epilogue, memory).get(),
                             memory.output<float>());
  }};
}

Plan planConvolution(const Product& product, Index channels, const Tensor* known) {
  const auto engine = ConvPlan::cached(product.window, channels);
  const PackedWeights weights(known, engine->format());
  const auto run = [engine, weights, epilogue = product.epilogue](const Memory& memory) {
    engine->run(memory.input<float>(0), weights.data(memory.input(1), memory.scratch),
                BoundEpilogue(epilogue, memory).get(), memory.output<float>(),
                static_cast<std::byte*>(memory.scratch) + weights.scratchBytes());
  };
  return planWith(weights, run, engine->scratchBytes());
}

Plan planByteProduct(const Product& product, const Shape& packed) {
  const auto engine = std::make_shared<const ByteProductPlan>(product, packed);
  const auto run = [engine, epilogue = product.epilogue](const Memory& memory) {
    engine->run(memory.input(0), memory.input(1), BoundEpilogue(epilogue, memory).get(),
                memory.output(), memory.scratch);
  };
  return {run, engine->scratchBytes()};
}

}  // namespace

Plan Product::plan(DType dtype, const Shape& left, const Shape& right,
                   const Tensor* weights) const {
  if (byteColumns > 0) return planByteProduct(*this, right);
  if (kind == Kind::Depthwise) return planDepthwise(*this);
  if (kind == Kind::Convolution) return planConvolution(*this, right.back(), weights);
  const auto engine = std::make_shared<const MatMulPlan>(dtype, left, right, transposeB);
  const PackedWeights matrix(weights, engine->format());
  const auto run = [engine, matrix, epilogue = epilogue](const Memory& memory) {
    engine->run(memory.input(0), matrix.data(memory.input(1), memory.scratch),
                BoundEpilogue(epilogue, memory).get(), memory.output());
  };
  return planWith(matrix, run, 0);
}

Tensor applyProduct(const Product& product, Inputs inputs, Shape result) {
  const Tensor &left = *inputs[0], &right = *inputs[1];
  if (Tracer* tracer = tracerOf(inputs))
    return tracer->add(product, inputs, {{left.dtype(), result}})[0];
  return applyPlan(inputs, {left.dtype(), std::move(result)},
                   product.plan(left.dtype(), left.shape(), right.shape(), &right));
}

}  // namespace argand::ops
