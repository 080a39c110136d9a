#pragma once

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <vector>

namespace seriatim::civl {

// The strongly connected components of a call graph, by Tarjan's algorithm (1972).
template <typename Node>
class Components {
 public:
  using Nodes = std::vector<const Node*>;

  Components(const Nodes& nodes, const std::function<Nodes(const Node*)>& successors) {
    for (const Node* node : nodes) {
      if (!marks_.contains(node)) visit(node, successors);
    }
  }

  // Callees come before their callers.
  const std::vector<Nodes>& in_order() const { return components_; }
  const Nodes& component_of(const Node* node) const {
    return components_[marks_.at(node).component];
  }
  bool together(const Node* a, const Node* b) const {
    return marks_.at(a).component == marks_.at(b).component;
  }
  bool is_recursive(const Node* node) const {
    return marks_.at(node).calls_itself || component_of(node).size() > 1;
  }

 private:
  struct Mark {
    std::size_t number = 0;
    std::size_t lowest = 0;
    int component = -1;
    bool calls_itself = false;
  };

  void visit(const Node* node, const std::function<Nodes(const Node*)>& successors) {
    Mark& mark = marks_[node];
    mark.number = mark.lowest = marks_.size();
    const std::size_t height = stack_.size();
    stack_.push_back(node);
    for (const Node* next : successors(node)) {
      mark.calls_itself |= next == node;
      if (!marks_.contains(next)) visit(next, successors);
      if (marks_[next].component < 0) mark.lowest = std::min(mark.lowest, marks_[next].lowest);
    }
    if (mark.lowest != mark.number) return;
    components_.emplace_back(stack_.begin() + height, stack_.end());
    stack_.resize(height);
    for (const Node* member : components_.back()) {
      marks_[member].component = static_cast<int>(components_.size() - 1);
    }
  }

  std::unordered_map<const Node*, Mark> marks_;
  Nodes stack_;
  std::vector<Nodes> components_;
};

}  // namespace seriatim::civl
