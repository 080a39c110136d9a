#include "civl/layers/flow_graph.hpp"

#include <fmt/core.h>

#include <map>
#include <stdexcept>
#include <utility>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = Statement::Kind;

constexpr std::size_t most_blocks = 100'000;

class Builder {
 public:
  Builder(Notation notation, const std::function<bool(const Procedure&)>* goes_in_line,
          Diagnostics& diagnostics)
      : notation_(notation), goes_in_line_(goes_in_line), diagnostics_(diagnostics) {}

  FlowGraph build(const Procedure& procedure) {
    Frame outermost{&procedure};
    frame_ = &outermost;
    current_ = new_block(procedure.closing_brace);
    add_body(outermost);
    FlowGraph graph = in_reverse_postorder();
    find_loops(graph);
    return graph;
  }

 private:
  struct Exit {
    std::string label;
    bool is_loop;
    int block;
  };

  struct Frame {
    const Procedure* procedure;
    int after_return = -1;  // None, for the outermost.
    std::map<std::string, int> labels = {};
    std::vector<Exit> exits = {};
  };

  int new_block(Span span) {
    if (blocks_.size() == most_blocks)
      throw std::length_error(
          "a procedure, with those that it calls, has more than 100,000 branches");
    blocks_.push_back({.span = span, .frame = frame_->procedure});
    return static_cast<int>(blocks_.size() - 1);
  }

  // What follows is unreachable until it has a label.
  void end_block(Span span, std::vector<int> successors, const Expr* condition = nullptr) {
    Block& block = blocks_[current_];
    block.span = span;
    block.frame = frame_->procedure;
    block.successors = std::move(successors);
    block.condition = condition;
    current_ = new_block(span);
  }

  void continue_at(int block) {
    blocks_[current_].successors = {block};
    current_ = block;
  }

  void emit(Command::Kind kind, const Statement& statement) {
    blocks_[current_].commands.push_back({kind, &statement, frame_->procedure});
  }

  void add_return(Span span) {
    end_block(span,
              frame_->after_return < 0 ? std::vector<int>{} : std::vector{frame_->after_return});
  }

  void add_body(Frame& frame) {
    walk(frame.procedure->body, [&](const Statement& statement) {
      if (statement.kind != Kind::label) return;
      const Name& label = statement.labels[0];
      if (!frame.labels.emplace(label.text, new_block(label.span)).second) {
        diagnostics_.error("name", label.span,
                           fmt::format("the label `{}` is used twice", label.text));
      }
    });
    add(frame.procedure->body);
    add_return(frame.procedure->closing_brace);
  }

  void add(const Statements& statements) {
    std::string label;
    for (const Statement* statement : statements) {
      add(*statement, label);
      label = statement->kind == Kind::label ? statement->labels[0].text : "";
    }
  }

  void add(const Statement& statement, const std::string& label) {
    switch (statement.kind) {
      case Kind::block:
        return add(statement.body);
      case Kind::branch:
      case Kind::loop:
        frame_->exits.push_back({label, statement.kind == Kind::loop, new_block(statement.span)});
        statement.kind == Kind::loop ? add_loop(statement) : add_branch(statement);
        current_ = frame_->exits.back().block;
        return frame_->exits.pop_back();
      case Kind::exit_loop:
        return add_break(statement);
      case Kind::exit:
        return add_return(statement.span);
      case Kind::label:
        return continue_at(frame_->labels[statement.labels[0].text]);
      case Kind::jump:
        return add_jump(statement);
      case Kind::call:
        if (goes_in_line_ && !statement.is_async && (*goes_in_line_)(*statement.calls[0].callee)) {
          return add_in_line(statement);
        }
        [[fallthrough]];
      default:
        emit(Command::Kind::statement, statement);
    }
  }

  void test(const Statement& statement, int yes, int no) {
    if (goes_in_line_ && statement.kind == Kind::loop) emit(Command::Kind::loop_test, statement);
    if (notation_ == Notation::paper && touches_global(statement))
      emit(Command::Kind::read_guard, statement);
    const Expr* guard = statement.guard;
    if (guard && guard->kind == Expr::Kind::boolean && guard->text == "true")
      return end_block(statement.span, {yes});
    end_block(statement.span, {yes, no}, guard);
  }

  void add_branch(const Statement& statement) {
    const int after = frame_->exits.back().block;
    const int yes = new_block(statement.span);
    const int no = new_block(statement.span);
    test(statement, yes, no);
    for (auto [block, statements] :
         {std::pair{yes, &statement.body}, std::pair{no, &statement.otherwise}}) {
      current_ = block;
      add(*statements);
      continue_at(after);
    }
  }

  void add_loop(const Statement& statement) {
    const int after = frame_->exits.back().block;
    const int head = new_block(statement.span);
    const int body = new_block(statement.span);
    Loop loop{statement.span, frame_->procedure, &statement, goes_in_line_ != nullptr};
    for (const Clause& clause : statement.clauses) annotate(loop, clause);
    for (const Measure& measure : statement.measures) loop.measures.push_back(&measure);
    blocks_[head].loop = loop;
    const auto go_to_head = [&] {
      loop.is_inverted ? test(statement, head, after) : continue_at(head);
    };
    go_to_head();
    current_ = head;
    if (!loop.is_inverted) test(statement, body, after);
    continue_at(body);
    add(statement.body);
    go_to_head();
  }

  static void annotate(Loop& loop, const Clause& clause) {
    if (clause.attributes.has("yields") && !loop.yields) loop.yields = &clause;
    loop.invariants.push_back(&clause);
  }

  void add_break(const Statement& statement) {
    for (auto exit = frame_->exits.rbegin(); exit != frame_->exits.rend(); ++exit) {
      if (statement.labels.empty() ? exit->is_loop : exit->label == statement.labels[0].text) {
        return end_block(statement.span, {exit->block});
      }
    }
    diagnostics_.error("name", statement.span, "there is no such loop around this `break`");
  }

  void add_jump(const Statement& statement) {
    std::vector<int> targets;
    for (const Name& label : statement.labels) {
      if (const auto target = frame_->labels.find(label.text); target != frame_->labels.end()) {
        targets.push_back(target->second);
      } else {
        diagnostics_.error("name", label.span, fmt::format("there is no label `{}`", label.text));
      }
    }
    end_block(statement.span, std::move(targets));
  }

  void add_in_line(const Statement& statement) {
    Frame callee{statement.calls[0].callee, new_block(statement.span)};
    Frame* caller = std::exchange(frame_, &callee);
    emit(Command::Kind::enter, statement);
    add_body(callee);
    current_ = callee.after_return;
    emit(Command::Kind::leave, statement);
    frame_ = caller;
  }

  FlowGraph in_reverse_postorder() {
    std::vector<int> order;
    std::vector<int> rank(blocks_.size(), -1);
    const std::function<void(int)> visit = [&](int block) {
      if (std::exchange(rank[block], 0) == 0) return;
      const std::vector<int>& successors = blocks_[block].successors;
      std::for_each(successors.rbegin(), successors.rend(), std::cref(visit));
      order.push_back(block);
    };
    visit(0);
    std::ranges::reverse(order);
    for (std::size_t i = 0; i < order.size(); ++i) rank[order[i]] = static_cast<int>(i);
    FlowGraph graph;
    for (int block : order) {
      for (int& successor : blocks_[block].successors) successor = rank[successor];
      graph.blocks.push_back(std::move(blocks_[block]));
    }
    return graph;
  }

  void find_loops(FlowGraph& graph) {
    const int count = static_cast<int>(graph.blocks.size());
    std::vector<std::vector<int>> predecessors(count);
    for (int block = 0; block < count; ++block) {
      for (int successor : graph.blocks[block].successors) predecessors[successor].push_back(block);
    }
    for (int head = 0; head < count; ++head) {
      Block& block = graph.blocks[head];
      std::vector<int> pending = predecessors[head];
      std::erase_if(pending, [&](int source) { return source < head; });
      if (pending.empty() && !block.loop) continue;
      if (!block.loop) take_annotations(block, graph.blocks[pending[0]].span);
      std::set<int> members{head};
      while (!pending.empty()) {
        const int member = pending.back();
        pending.pop_back();
        if (member < head) {
          diagnostics_.error("unsupported", block.loop->span,
                             "a loop that can be entered at two places is not supported");
          break;
        }
        if (members.insert(member).second)
          pending.insert(pending.end(), predecessors[member].begin(), predecessors[member].end());
      }
      block.loop->blocks.assign(members.begin(), members.end());
    }
    for (const Block& block : graph.blocks) {
      for (const Command& command : block.commands) {
        if (command.statement->kind != Kind::measure) continue;
        diagnostics_.error("syntax", command.statement->span,
                           "a measure belongs at the head of a loop");
      }
    }
  }

  // In Boogie's notation, the assertions and invariant calls that open a loop's first block are its
  // invariants, and {:yields} anywhere in that block means that it yields at the start.
  void take_annotations(Block& head, Span back_edge) const {
    Loop& loop = head.loop.emplace(Loop{.span = back_edge, .frame = head.frame});
    if (notation_ == Notation::paper) return;
    bool leading = true;
    std::erase_if(head.commands, [&](const Command& command) {
      const Statement& statement = *command.statement;
      if (!statement.clauses.empty() && statement.clauses[0].attributes.has("yields") &&
          !loop.yields) {
        loop.yields = &statement.clauses[0];
        return statement.kind == Kind::assertion;
      }
      const bool is_invariant = statement.kind == Kind::assertion ||
                                (statement.kind == Kind::call && !statement.clauses.empty());
      leading &= is_invariant || statement.kind == Kind::measure;
      if (!leading) return false;
      if (is_invariant) loop.invariants.push_back(&statement.clauses[0]);
      for (const Measure& measure : statement.measures) loop.measures.push_back(&measure);
      return true;
    });
  }

  Notation notation_;
  const std::function<bool(const Procedure&)>* goes_in_line_;
  Diagnostics& diagnostics_;
  std::vector<Block> blocks_;
  Frame* frame_ = nullptr;
  int current_ = 0;
};

}  // namespace

FlowGraph build_flow_graph(const Procedure& procedure, Notation notation,
                           Diagnostics& diagnostics) {
  return Builder(notation, nullptr, diagnostics).build(procedure);
}

FlowGraph build_flat_graph(const Procedure& procedure,
                           const std::function<bool(const Procedure&)>& goes_in_line,
                           Diagnostics& diagnostics) {
  return Builder(Notation::paper, &goes_in_line, diagnostics).build(procedure);
}

bool reads_global(const Expr& expr) {
  if (expr.variable) return expr.variable->is_global();
  return expr.kind != Expr::Kind::old &&
         std::ranges::any_of(expr.operands,
                             [](const Expr* operand) { return reads_global(*operand); });
}

bool touches_global(const Statement& statement) {
  return std::ranges::any_of(expressions_of(statement),
                             [](const Expr* expr) { return reads_global(*expr); });
}

}  // namespace seriatim::civl
