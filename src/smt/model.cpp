#include "smt/model.hpp"

#include <algorithm>
#include <map>

namespace seriatim::smt {
namespace {

constexpr int deepest = 100;

struct Tree {
  std::string atom;
  std::vector<Tree> items;
};

Tree read_tree(std::string_view& text, int depth) {
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  };
  Tree tree;
  skip_blanks();
  if (depth > deepest) text = {};
  if (text.starts_with('(')) {
    text.remove_prefix(1);
    for (skip_blanks(); !text.empty() && !text.starts_with(')'); skip_blanks()) {
      tree.items.push_back(read_tree(text, depth + 1));
    }
    if (!text.empty()) text.remove_prefix(1);
  } else if (text.starts_with('|')) {
    const std::size_t end = std::min(text.find('|', 1), text.size() - 1);
    tree.atom = text.substr(1, end - 1);
    text.remove_prefix(end + 1);
  } else {
    tree.atom = text.substr(0, text.find_first_of(" \t\r\n()"));
    text.remove_prefix(tree.atom.size());
  }
  return tree;
}

using Bindings = std::map<std::string, std::string>;

std::string show_atom(const std::string& atom, const Bindings& bindings) {
  if (const auto bound = bindings.find(atom); bound != bindings.end()) return bound->second;
  const std::string name = atom.substr(0, atom.find('%'));
  constexpr std::string_view element = "!val!";
  if (const std::size_t mark = atom.find(element); mark != std::string::npos) {
    return name + '#' + atom.substr(mark + element.size());
  }
  return name == atom ? atom : name + "()";
}

std::string show(const Tree& tree, const Bindings& bindings) {
  const std::vector<Tree>& items = tree.items;
  if (items.size() < 2) return show_atom(tree.atom, bindings);
  const std::string& head = items[0].atom;
  if (head == "let" && items.size() == 3) {
    Bindings inner = bindings;
    for (const Tree& binding : items[1].items) {
      if (binding.items.size() == 2)
        inner[binding.items[0].atom] = show(binding.items[1], bindings).substr(0, 200);
    }
    return show(items[2], inner);
  }
  if (head == "lambda" || head == "_") return "[…]";
  std::vector<std::string> parts;
  for (std::size_t i = 1; i < items.size(); ++i) parts.push_back(show(items[i], bindings));
  if (head == "as") return parts[0];
  if (head == "-") return '-' + parts[0];
  if (head == "/") return parts[0] + '/' + parts.back();
  if (head == "store" && parts.size() == 3)
    return parts[0] + '[' + parts[1] + " := " + parts[2] + ']';
  std::string text = head.empty() ? "MapConst" : head.substr(0, head.find('%'));
  for (std::size_t i = 0; i < parts.size(); ++i) text += (i ? ", " : "(") + parts[i];
  return text + ')';
}

}  // namespace

std::vector<std::string> read_values(std::string_view reply) {
  std::vector<std::string> values;
  for (const Tree& pair : read_tree(reply, 0).items) {
    if (pair.items.size() != 2) return {};
    values.push_back(show(pair.items[1], {}));
  }
  return values;
}

}  // namespace seriatim::smt
