#pragma once

#include <map>

#include "program/graph.h"

namespace argand::program {

/// Builds a graph from the ops that are called on its symbols. Each symbol stands for a view.
class GraphTracer final : public Tracer {
 public:
  /// The body of a loop or a branch may also use the symbols of the tracer around it.
  explicit GraphTracer(GraphTracer* outer = nullptr);

  /// The tracer of a symbol among the tensors, as `ops::tracerOf` gives it.
  static GraphTracer* of(const Tensors& tensors);

  /// A symbol for the graph's next input.
  Tensor addInput(const ops::TensorType& type);

  /// The nodes that follow do the work of this kernel.
  void setKernelName(const char* name);

  Tensors add(Primitive primitive, ops::Inputs inputs,
              const std::vector<ops::TensorType>& results) override;
  Tensor map(const compute::Elementwise* functor, ops::Inputs operands,
             const ops::TensorType& result) override;
  Tensor view(const Tensor& x, const Shape& shape, const compute::Layout& layout) override;
  Tensor assemble(const ops::TensorType& result, std::span<const ops::Piece> pieces) override;
  Tensor branchOn(const Tensor& condition, const Tensors& operands,
                  const ops::Branches& branches) override;

  /// Appends numbers that are the same only for tensors that are sure to have the same elements.
  void appendIdentity(const Tensor& x, Ints& key);

  /// The elements of a real tensor as a whole plane, which is a copy if need be.
  View wholePlaneOf(const Tensor& x);

  /// A new plane with the elements of a view.
  View copy(const View& view);

  /// Whether a node writes the plane, which is then neither an input nor a constant.
  [[nodiscard]] bool isComputed(PlaneId id) const;

  /// Symbols of outer tracers that ops have used. They are the graph's last inputs.
  [[nodiscard]] const Tensors& captured() const { return captured_; }

  /// Gives the graph away.
  Graph finish(const Tensors& results);
  Graph finish(Values results);

 private:
  struct Location {
    PlaneId plane;
    compute::Layout layout;
  };

  // These take real tensors.
  View viewOf(const Tensor& x);
  View viewOfConstant(const Tensor& x);
  View viewOfCaptured(const Tensor& x);
  View viewForMap(const Tensor& x, const Shape& shape);

  View dense(const View& view);
  Location locate(const View& view, const Shape& shape, const compute::Layout& layout);
  Tensor symbolOf(const Value& value);

  /// An outer symbol as one of this tracer's. A tensor with values stays as it is.
  Tensor ownSymbolOf(const Tensor& x);

  /// The order in memory of the axes of `shape`, where `layout` picks them from `x`.
  Ints orderOf(const Tensor* x, const Shape& shape, const compute::Layout& layout);
  [[nodiscard]] PlaneId computedPlaneOf(const Tensor& x) const;

  GraphTracer* outer_;
  std::string kernelName_;
  Graph graph_;
  std::vector<View> symbols_;
  std::vector<bool> isInput_;
  Tensors captured_;

  /// Planes that need not be made again: constants, captured symbols and dense copies.
  std::map<Ints, PlaneId> knownPlanes_;
};

}  // namespace argand::program
