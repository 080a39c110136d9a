// The search is a tree of executions: the children of one are the alternatives that it queues. A
// single random walk (Knuth, Mathematics of Computation, 1975) nearly always misses the few huge
// subtrees that revisits make. So, as in Chen's heuristic sampling (SIAM Journal on Computing,
// 1992), each level is sorted into kinds that should be alike in size, and one of each kind stands
// for the rest.
#include "explore/estimate.hpp"

#include <algorithm>
#include <map>

namespace seriatim::exploration {

namespace {

struct Node {
  Path path;
  double weight;  // How many it stands for.
};

// A subtree is larger the more is left to run, and the more of its path a revisit could remove.
std::pair<std::size_t, std::size_t> kind_of(const Path& path) {
  std::uint64_t pinned = 0;
  for (const Step& step : path) pinned = std::max(pinned, step.has(Step::pinned) ? step.stamp : 0);
  return {path.size(),
          std::ranges::count_if(path, [&](const Step& step) { return step.stamp > pinned; })};
}

void thin_out(std::vector<Node>& level, std::size_t breadth, std::minstd_rand& random) {
  const auto absorb = [&](Node& kept, Node& other) {
    kept.weight += other.weight;
    if (std::uniform_real_distribution(0.0, kept.weight)(random) < other.weight)
      kept.path = std::move(other.path);
  };
  if (level.size() <= breadth) return;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Node>> kinds;
  for (Node& node : level) kinds[kind_of(node.path)].push_back(std::move(node));
  level.clear();
  // With room to spare a kind keeps several nodes. With too little, neighbouring kinds share one.
  const std::size_t kept_of_each = std::max<std::size_t>(breadth / kinds.size(), 1);
  const std::size_t sharing = (kinds.size() + breadth - 1) / breadth;
  std::size_t index = 0;
  for (auto& [kind, nodes] : kinds) {
    const bool shares = index++ % sharing != 0;
    const std::size_t first = level.size() - shares;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::size_t place = first + i % kept_of_each;
      place == level.size() ? level.push_back(std::move(nodes[i])) : absorb(level[place], nodes[i]);
    }
  }
}

}  // namespace

Size estimate(Search& search, const std::vector<Path>& roots, std::minstd_rand& random,
              const std::function<std::size_t()>& breadth) {
  Size size;
  std::vector<Node> level;
  for (const Path& root : roots) level.push_back({root, 1});
  for (std::size_t allowed = 0; !level.empty() && (allowed = breadth()) != 0;) {
    thin_out(level, allowed, random);
    std::vector<Node> next;
    for (const Node& node : level) {
      search.add_work(node.path);
      if (search.run_next() == Ending::complete) size.executions += node.weight;
      size.runs += node.weight;
      for (Path& child : search.take_work()) next.push_back({std::move(child), node.weight});
    }
    level = std::move(next);
  }
  return size;
}

}  // namespace seriatim::exploration
