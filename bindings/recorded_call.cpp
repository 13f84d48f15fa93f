#include "bindings/recorded_call.h"

#include <cstring>

#include "core/error.h"

namespace argand::bindings {
namespace {

using ops::TensorType;

Tensors callKernel(const RecordedCall& call, const std::vector<OptionalTensor>& inputs) {
  Arguments arguments(call.message, call.kernel->parameters, inputs);
  Result result = call.kernel->run(arguments);
  Tensors outputs;
  if (auto* one = std::get_if<Tensor>(&result)) outputs.push_back(std::move(*one));
  if (auto* many = std::get_if<Tensors>(&result)) outputs = std::move(*many);
  require(outputs.size() == call.results.size(),
          "the number of results differs from the recorded one");
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const auto& [dtype, shape] = call.results[k];
    require(outputs[k].dtype() == dtype && outputs[k].shape() == shape, "the result is ",
            outputs[k].dtype(), outputs[k].shape(), ", but ", dtype, shape, " was recorded");
  }
  return outputs;
}

/// The run of an opaque step. It keeps the inputs that are constant, so caches still know those.
class OpaqueRun {
 public:
  OpaqueRun(const RecordedCall& call, const Tensors& inputs)
      : call_(call), message_(call.message.begin(), call.message.end()) {
    for (const Tensor& x : inputs) {
      types_.push_back({x.dtype(), x.shape()});
      constants_.push_back(x.hasValues() ? OptionalTensor(x) : std::nullopt);
    }
  }

  void operator()(const ops::Memory& memory) const {
    std::vector<OptionalTensor> inputs = constants_;
    for (int k = 0; k < std::ssize(inputs); ++k) {
      const auto planeOf = [&](int plane) {
        return Buffer::borrow(const_cast<void*>(memory.input(k, plane)));
      };
      if (!inputs[k])
        inputs[k] = Tensor::fromBuffers(types_[k].dtype, types_[k].shape, planeOf(0), planeOf(1));
    }
    for (int k = 0; const Tensor& x : callKernel({call_.kernel, message_, call_.results}, inputs)) {
      for (int plane = 0; plane < x.planes(); ++plane) {
        std::memcpy(memory.output(k, plane), x.data<void>(plane), x.planeBytes());
      }
      ++k;
    }
  }

 private:
  RecordedCall call_;
  Reals message_;
  std::vector<TensorType> types_;
  std::vector<OptionalTensor> constants_;
};

}  // namespace

Tensors RecordedCall::trace(const Tensors& inputs) const {
  try {
    return callKernel(*this, {inputs.begin(), inputs.end()});
  } catch (const UnknownValues&) {
    // Nothing reads the nodes that the op has added so far, so they will be dropped.
    return ops::applyPlanForMany(std::vector<ops::Input>(inputs.begin(), inputs.end()), results,
                                 {.run = OpaqueRun(*this, inputs), .isOpaque = true});
  } catch (const Error& error) {
    if (error.verbatim()) throw;
    failVerbatim(kernel->name, ": ", error.what());
  }
}

}  // namespace argand::bindings
