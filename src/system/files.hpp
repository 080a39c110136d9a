#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Each of these throws std::system_error, with a message that names the path.
namespace seriatim::system {

// The bytes of a file. One that is longer than `most_bytes` is refused.
std::string read_file(const std::string& path, std::size_t most_bytes = std::size_t{1} << 28);

// Readers see the old file or the whole new one, never a part.
void write_file(const std::string& path, std::string_view bytes);

// The folder that holds bin/, lib/ and include/, in a build tree and in an installation alike.
std::string installation_prefix();

// A new private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

}  // namespace seriatim::system
