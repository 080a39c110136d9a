#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "report/report.hpp"

namespace seriatim::civl {

// A range of bytes in one source.
struct Span {
  std::uint32_t source = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  Span through(Span last) const { return {source, begin, last.end}; }
  bool empty() const { return begin == end; }
  auto operator<=>(const Span&) const = default;
};

struct Source {
  std::string name;
  std::string text;
  bool is_library = false;
};

// The texts of a program, which turn spans back into lines.
class Sources {
 public:
  std::uint32_t add(Source source);
  const Source& operator[](std::uint32_t index) const { return entries_[index].source; }

  std::size_t size() const { return entries_.size(); }

  report::Location locate(Span span) const;
  // "lock.civl:12"
  std::string place(Span span) const;
  // The span's text on one line, shortened if it is long.
  std::string quote(Span span) const;

 private:
  struct Entry {
    Source source;
    std::vector<std::uint32_t> line_starts;
  };
  std::deque<Entry> entries_;
};

// Collects findings, each once however many layers or paths lead to it.
class Diagnostics {
 public:
  explicit Diagnostics(const Sources& sources) : sources_(sources) {}

  // The reference lasts until the next call.
  report::Finding& add(Verdict verdict, std::string kind, Span where, std::string message);
  report::Finding& error(std::string kind, Span where, std::string message) {
    return add(Verdict::error, std::move(kind), where, std::move(message));
  }
  report::Label label(Span where, std::string text) const {
    return {sources_.locate(where), std::move(text)};
  }

  std::size_t size() const { return findings_.size(); }
  bool has_errors() const { return worst_ == Verdict::error; }
  // In the order of the source.
  std::vector<report::Finding> take();

 private:
  const Sources& sources_;
  std::vector<report::Finding> findings_;
  std::set<std::pair<Span, std::string>> seen_;
  report::Finding discarded_;
  Verdict worst_ = Verdict::holds;
};

}  // namespace seriatim::civl
