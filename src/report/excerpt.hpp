#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.hpp"
#include "report/style.hpp"

namespace seriatim::report {

// Reads lines of source files, each file once.
class SourceLines {
 public:
  // The line without its ending; empty if the file cannot be read or is too short.
  std::string_view line(const std::string& file, int number);

 private:
  struct Source {
    std::string text;
    std::vector<std::string_view> lines;
  };
  std::map<std::string, Source> sources_;
};

// A finding's places in the manner of a compiler: file and line, the text, a caret and its label.
std::string excerpts_of(const Finding& finding, SourceLines& sources, const Style& style);

}  // namespace seriatim::report
