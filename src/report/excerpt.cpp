#include "report/excerpt.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <system_error>

#include "report/wording.hpp"
#include "system/files.hpp"

namespace seriatim::report {
namespace {

constexpr std::size_t widest_excerpt = 160;
constexpr std::size_t context_before_caret = 60;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// A line split where its caret begins and ends, each part made fit to show.
struct MarkedLine {
  std::string before;
  std::string marked;
  std::string after;
};

MarkedLine mark(std::string_view text, const Location& where) {
  const bool whole_line = where.column <= 0;
  const std::size_t start =
      std::min(whole_line ? text.find_first_not_of(" \t") : where.column - 1U, text.size());
  const std::size_t length = whole_line ? text.size() : std::max(where.length, 1);
  const std::string_view rest = text.substr(start, 4 * widest_excerpt);
  MarkedLine line;
  if (start > widest_excerpt - context_before_caret) {
    std::size_t from = start - context_before_caret;
    while (from < start && width_of(text.substr(from, 1)) == 0) ++from;
    line.before = "…" + printable(text.substr(from, start - from));
  } else {
    line.before = printable(text.substr(0, start));
  }
  const auto room = [&] {
    return widest_excerpt - std::min(widest_excerpt - 1, width_of(line.before + line.marked));
  };
  line.marked = shortened(printable(rest.substr(0, length)), room());
  line.after = shortened(printable(rest.substr(std::min(length, rest.size()))), room());
  return line;
}

std::string name_of(const Location& where) {
  std::string name = printable(where.file);
  if (where.line > 0) name += fmt::format(":{}", where.line);
  if (where.column > 0) name += fmt::format(":{}", where.column);
  return name;
}

}  // namespace

std::string_view SourceLines::line(const std::string& file, int number) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  Source& source = entry->second;
  struct stat status = {};
  // Reading a pipe a second time would wait for ever.
  if (is_new && stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    try {
      source.text = system::read_file(file);
    } catch (const std::system_error&) {
      return {};  // The finding still names its file and line.
    }
    std::string_view rest = source.text;
    if (rest.starts_with(byte_order_mark)) rest.remove_prefix(byte_order_mark.size());
    while (!rest.empty()) {
      std::string_view text = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
      if (text.ends_with('\r')) text.remove_suffix(1);
      source.lines.push_back(text);
    }
  }
  if (number < 1 || static_cast<std::size_t>(number) > source.lines.size()) return {};
  return source.lines[number - 1];
}

std::string excerpts_of(const Finding& finding, SourceLines& sources, const Style& style) {
  int last_line = finding.where.line;
  for (const Label& label : finding.related) last_line = std::max(last_line, label.where.line);
  const std::size_t digits = std::to_string(last_line).size();
  const std::string indent(digits + 1, ' ');

  std::string out;
  const auto show = [&](const Location& where, const std::string& label, bool primary) {
    if (where.file.empty()) return;
    std::string_view text = where.text;
    if (text.empty() && where.line > 0) text = sources.line(where.file, where.line);
    out += indent + style.margin("--> ") + name_of(where);
    if (text.empty()) {
      out += label.empty() ? "\n" : ": " + printable(label) + '\n';
      return;
    }
    const MarkedLine line = mark(text, where);
    out += '\n' + style.margin(fmt::format(" {:>{}} | ", where.line, digits));
    out += line.before + line.marked + line.after + '\n';
    if (where.column <= 0 && label.empty()) return;
    std::string caret(std::max<std::size_t>(width_of(line.marked), 1), primary ? '^' : '-');
    if (!label.empty()) caret += ' ' + printable(label);
    out += indent + style.margin(" | ") + std::string(width_of(line.before), ' ');
    out += (primary ? style.of(finding.verdict, caret) : style.margin(caret)) + '\n';
  };
  show(finding.where, finding.label, true);
  for (const Label& label : finding.related) show(label.where, label.text, false);
  return out;
}

}  // namespace seriatim::report
