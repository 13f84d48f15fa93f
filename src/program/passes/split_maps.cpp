#include <algorithm>
#include <list>

#include "program/passes.h"

namespace argand::program {
namespace {

// Enough for the gates of an LSTM. Many small Maps would cost more than one large one.
constexpr std::size_t kMostParts = 4;

/// The distinct views among those that read a Map's result, if it is worth computing them apart.
std::vector<View> partsOf(const Graph& graph, const std::vector<View*>& reads) {
  std::vector<View> parts;
  Int total = 0;
  for (const View* view : reads) {
    if (std::ranges::count(parts, *view) > 0) continue;
    parts.push_back(*view);
    total += view->size();
    const Index size = graph.planes[view->plane].size;
    // A view that repeats elements would have them computed many times.
    if (parts.size() > kMostParts || total > size || view->size() == size ||
        std::ranges::count(view->strides, 0) > 0)
      return {};
  }
  return parts;
}

/// A Map for each part, still with the original's output. There are none if a view cannot express
/// what one of them reads.
std::vector<Node> mapsFor(const Node& map, const std::vector<View>& parts) {
  std::vector<Node> maps(parts.size(), map);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const View& part = parts[k];
    for (Value& input : maps[k].inputs) {
      for (View& view : input.parts) {
        const auto layout = view.locate(part.extents, {part.offset, part.strides});
        if (!layout) return {};
        view = View::of(view.plane, part.extents, *layout);
      }
    }
  }
  return maps;
}

}  // namespace

/// It goes from the last node to the first, so that the split of one Map can split those before it.
void splitMaps(Graph& graph) {
  std::vector<std::vector<View*>> readsByMaps(graph.planes.size());
  std::vector<int> hasOtherReader(graph.planes.size(), 0);
  const auto noteReads = [&](Values& values, bool isMap) {
    for (Value& value : values) {
      for (View& view : value.parts) {
        readsByMaps[view.plane].push_back(&view);
        if (!isMap) hasOtherReader[view.plane] = 1;
      }
    }
  };
  std::list<Node> later;
  const auto keep = [&](Node node) {
    Node& kept = later.emplace_front(std::move(node));
    noteReads(kept.inputs, kept.as<Map>() != nullptr);
  };
  noteReads(graph.results, false);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const Value& output = node->outputs[0];
    const std::vector<View*>& reads = readsByMaps[output.plane()];
    const bool maySplit = node->as<Map>() != nullptr && !isComplex(output.dtype) &&
                          hasOtherReader[output.plane()] == 0;
    const std::vector<View> parts = maySplit ? partsOf(graph, reads) : std::vector<View>{};
    std::vector<Node> maps = mapsFor(*node, parts);
    if (maps.empty()) keep(std::move(*node));
    for (std::size_t k = 0; k < maps.size(); ++k) {
      maps[k].outputs[0] = graph.addValue({output.dtype, parts[k].extents});
      for (View* view : reads) {
        if (*view == parts[k]) *view = maps[k].outputs[0].view();
      }
      keep(std::move(maps[k]));
    }
  }
  graph.nodes.assign(std::make_move_iterator(later.begin()), std::make_move_iterator(later.end()));
}

}  // namespace argand::program
