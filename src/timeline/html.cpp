#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <zlib.h>

#include <new>

#include "seriatim/timeline.hpp"
#include "system/files.hpp"
#include "timeline/encode.hpp"

namespace seriatim {
namespace {

constexpr char markup[] =
#include "page.inc"
    ;

std::string deflated(const std::string& bytes) {
  constexpr int level = 5;  // Higher levels take twice as long to save a few percent.
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), level) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

}  // namespace

// The user's text reaches the markup only as base 64, so none of it can become markup.
std::string to_html(const Timeline& timeline) {
  const std::string data = absl::Base64Escape(deflated(page::encode(timeline)));
  return absl::StrReplaceAll(markup, {{"TIMELINE_DATA", data}});
}

void write_html(const Timeline& timeline, const std::string& path) {
  system::write_file(path, to_html(timeline));
}

}  // namespace seriatim
