#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "system/budget.hpp"
#include "system/descriptor.hpp"

namespace seriatim::system {
namespace fs = std::filesystem;

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_errno("cannot read " + path);
  std::string bytes;
  while (read_some(file.number(), bytes)) {
    if (bytes.size() <= most_bytes) continue;
    errno = EFBIG;
    throw_errno(fmt::format("cannot read {} (the limit is {})", path, describe_bytes(most_bytes)));
  }
  if (errno != 0) throw_errno("cannot read " + path);
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  std::error_code absent;
  const fs::file_status existing = fs::status(path, absent);
  // A device or a pipe, such as /dev/stdout, must be written to rather than replaced.
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.number(), bytes)) throw_errno("cannot write " + path);
    return;
  }
  const std::string target = fs::exists(existing) ? fs::canonical(path).string() : path;
  const std::string draft = fmt::format("{}.{}.part", target, gettid());
  const auto mode = fs::exists(existing) ? static_cast<mode_t>(existing.permissions()) : 0666;
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file) throw_errno("cannot write " + path);
  if (write_all(file.number(), bytes) && rename(draft.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  throw_errno("cannot write " + path);
}

std::string installation_prefix() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "seriatim-XXXXXX") {
  if (!mkdtemp(path_.data())) throw_errno("cannot create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace seriatim::system
