#pragma once

#include <cstdio>
#include <string>

namespace seriatim::runtime {

// What the current execution has printed. Standard output and error get buffers that are never
// flushed; we empty them into this, which can be cut back.
class Output {
 public:
  void capture();

  // Returns whether there was anything.
  bool collect() {
    const std::size_t before = text_.size();
    for (std::FILE* stream : streams_) {
      if (stream->_IO_write_ptr != stream->_IO_write_base) take_from(stream);
    }
    return text_.size() != before;
  }
  void append(std::string_view bytes);
  const std::string& text() const { return text_; }
  void truncate(std::size_t size) {
    if (size < text_.size()) text_.resize(size);
  }

  // Under a debugger, the text goes to the real standard output as well.
  bool echoes = false;

 private:
  void take_from(std::FILE* stream);

  std::FILE* streams_[2] = {};
  std::string text_;
};

}  // namespace seriatim::runtime
