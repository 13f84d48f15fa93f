#include <cmath>

#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/create.h"
#include "program/passes.h"
#include "program/passes/sole_readers.h"

namespace argand::program {
namespace {

using compute::Activation;
using ops::EpilogueSpec, ops::kFunctors, ops::Product;

/// The ops of a stage, in their order.
enum class Slot : std::uint8_t { Bias, Scale, Shift, Residual, Low, High };

Slot lastSlotOf(const EpilogueSpec::Stage& stage) {
  if (stage.high) return Slot::High;
  if (stage.low) return Slot::Low;
  if (stage.addsResidual) return Slot::Residual;
  if (stage.shift != 0) return Slot::Shift;
  return stage.scale != 0 ? Slot::Scale : Slot::Bias;
}

/// Adds to a product's epilogue the Map that alone reads its result.
class EpilogueBuilder {
 public:
  EpilogueBuilder(Graph& graph, Node& node, const Node& map)
      : graph_(graph),
        node_(node),
        epilogue_(node.as<Product>()->epilogue),
        map_(map),
        position_(positionAmongInputs(map, node.outputs[0])),
        channels_(node.outputs[0].shape.back()) {}

  /// Returns false, and changes nothing, if the epilogue cannot do the Map.
  bool take() {
    if (epilogue_.activation != Activation::None) return false;
    if (takeActivation()) return true;
    if (epilogue_.stages.size() == EpilogueSpec::kMostStages) return false;
    if (is(kFunctors.add)) return takeSum();
    if (is(kFunctors.multiply)) return takeProduct();
    if (is(kFunctors.sub)) return takeDifference();
    if (is(kFunctors.normalize)) return takeNormalization();
    return takeClamp();
  }

 private:
  [[nodiscard]] bool is(const compute::Elementwise& functor) const {
    return map_.functor() == &functor;
  }

  /// The value of an input of the Map, if it is one constant number.
  [[nodiscard]] std::optional<float> numberAt(int position) const {
    const OptionalTensor& constant = graph_.constantOf(map_.inputs[position].view());
    return constant && constant->size() == 1 ? std::optional(*constant->data<float>())
                                             : std::nullopt;
  }

  Value forEachChannel(float number) {
    return graph_.addConstant(ops::fill({channels_}, number, DType::Float32));
  }

  /// An input of the Map as a value for each channel, if it has that or is one constant number.
  std::optional<Value> perChannel(int position) {
    if (const std::optional<float> number = numberAt(position)) return forEachChannel(*number);
    const View& view = map_.inputs[position].view();
    if (view != View::of(view.plane, {view.size() / channels_, channels_}, {view.offset, {0, 1}}))
      return std::nullopt;
    return Value::real(DType::Float32, {channels_},
                       View::dense(view.plane, channels_, view.offset));
  }

  /// Appends an input to the node, and returns its position.
  int addInput(const Value& input) {
    node_.inputs.push_back(input);
    return static_cast<int>(node_.inputs.size()) - 1;
  }

  [[nodiscard]] bool endsWith(Slot slot) const {
    return !epilogue_.stages.empty() && lastSlotOf(epilogue_.stages.back()) == slot;
  }

  /// The last stage if `slot` comes after all that it does, and otherwise a new one.
  EpilogueSpec::Stage& stageFor(Slot slot) {
    std::vector<EpilogueSpec::Stage>& stages = epilogue_.stages;
    return !stages.empty() && lastSlotOf(stages.back()) < slot ? stages.back()
                                                               : stages.emplace_back();
  }

  void addTerm(const Value& term) {
    if (endsWith(Slot::Scale)) {
      epilogue_.stages.back().shift = addInput(term);
    } else {
      stageFor(Slot::Bias).bias = addInput(term);
    }
  }

  bool takeSum() {
    if (const std::optional<Value> term = perChannel(1 - position_)) {
      addTerm(*term);
      return true;
    }
    const Value& addend = map_.inputs[1 - position_];
    if (epilogue_.residual != 0 || node_.as<Product>()->kind == Product::Kind::Depthwise ||
        !addend.view().isDense())
      return false;
    epilogue_.residual = addInput(addend);
    stageFor(Slot::Residual).addsResidual = true;
    return true;
  }

  bool takeProduct() {
    const std::optional<Value> factor = perChannel(1 - position_);
    if (factor) stageFor(Slot::Scale).scale = addInput(*factor);
    return factor.has_value();
  }

  /// `a - b` is exactly `a + -b`.
  bool takeDifference() {
    const std::optional<Value> operand = perChannel(1 - position_);
    const OptionalTensor constant = operand ? graph_.constantOf(operand->view()) : std::nullopt;
    if (!constant) return false;
    if (position_ == 1) stageFor(Slot::Scale).scale = addInput(forEachChannel(-1));
    addTerm(position_ == 1 ? *operand : graph_.addConstant(ops::neg(*constant)));
    return true;
  }

  bool takeNormalization() {
    if (position_ != 0) return false;
    const std::optional<Value> mean = perChannel(1), gain = perChannel(2), offset = perChannel(3);
    if (!mean || !gain || !offset) return false;
    EpilogueSpec::Stage& stage = stageFor(Slot::Scale);
    stage.mean = addInput(*mean);
    stage.scale = addInput(*gain);
    stage.shift = addInput(*offset);
    return true;
  }

  /// An input of the Map as a bound, or NaN if it cannot be one. Of equal zeros, `maximum` and
  /// `minimum` give their first operand, and a clamp gives the sum.
  [[nodiscard]] float boundAt(int position) const {
    const float bound = numberAt(position).value_or(NAN);
    return bound == 0 && position < position_ ? NAN : bound;
  }

  bool takeClamp() {
    std::array<float, 2> bounds{NAN, NAN};
    if (is(kFunctors.relu)) bounds = {0, HUGE_VALF};
    if (is(kFunctors.relu6)) bounds = {0, 6};
    if (is(kFunctors.clip) && position_ == 0) bounds = {boundAt(1), boundAt(2)};
    if (is(kFunctors.maximum)) bounds = {boundAt(1 - position_), HUGE_VALF};
    if (is(kFunctors.minimum)) bounds = {-HUGE_VALF, boundAt(1 - position_)};
    const auto [low, high] = bounds;
    if (std::isnan(low) || std::isnan(high)) return false;
    // Layers clip again after a ReLU, and a lower bound that already holds would open a new stage.
    const float known =
        endsWith(Slot::Low) ? epilogue_.stages.back().low.value_or(-HUGE_VALF) : -HUGE_VALF;
    if (low > known) stageFor(Slot::Low).low = low;
    if (high < HUGE_VALF) stageFor(Slot::High).high = high;
    return true;
  }

  bool takeActivation() {
    if (is(kFunctors.elu)) epilogue_.activation = Activation::Elu;
    if (is(kFunctors.sigmoid)) epilogue_.activation = Activation::Sigmoid;
    if (is(kFunctors.prelu) && position_ == 0) {
      if (const std::optional<Value> slopes = perChannel(1)) {
        epilogue_.activation = Activation::Prelu;
        epilogue_.slopes = addInput(*slopes);
      }
    }
    return epilogue_.activation != Activation::None;
  }

  Graph& graph_;
  Node& node_;
  EpilogueSpec& epilogue_;
  const Node& map_;
  int position_;  // of the node's result among the Map's inputs
  Int channels_;
};

}  // namespace

void fuseEpilogues(Graph& graph) {
  const SoleReaders readers(graph);
  for (Node& node : graph.nodes) {
    if (node.as<Product>() == nullptr || node.outputs.empty()) continue;
    Node* map = readers.mapAfter(node.outputs[0]);
    if (map == nullptr || !EpilogueBuilder(graph, node, *map).take()) continue;
    node.name = joinNames(node.name, map->name);
    node.outputs[0].parts = map->outputs[0].parts;
    map->outputs.clear();
    // It moves to the Map's place, where all its inputs exist, and will be visited again there.
    std::swap(node, *map);
  }
  graph.removeEmptyNodes();
}

}  // namespace argand::program
