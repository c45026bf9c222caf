#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "support/descriptor.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// A file open for reading.
struct ReadableFile {
  explicit ReadableFile(const fs::path& file)
      : path(file), descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor.is_open()) fail(errno);
    fstat(descriptor.get(), &status);
  }

  [[noreturn]] void fail(int code) const {
    throw InputError({path.string()}, "cannot read: " + errno_text(code));
  }

  fs::path path;
  Descriptor descriptor;
  struct stat status{};
};

void collect_glob_matches(const fs::path& root, const fs::path& prefix,
                          std::span<const std::string_view> parts, std::vector<fs::path>& matches) {
  std::error_code ignored;
  if (parts.empty()) {
    if (fs::exists(root / prefix, ignored)) matches.push_back(prefix.lexically_normal());
    return;
  }
  const std::string_view part = parts.front();
  if (part.find_first_of("*?") == std::string_view::npos) {
    collect_glob_matches(root, prefix / part, parts.subspan(1), matches);
    return;
  }
  const bool any_depth = part == "**";
  if (any_depth && parts.size() > 1) collect_glob_matches(root, prefix, parts.subspan(1), matches);
  for (const auto& entry : fs::directory_iterator(root / prefix / ".", ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') && !part.starts_with('.')) continue;
    if (any_depth && entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
      collect_glob_matches(root, prefix / name, parts, matches);
    } else if (any_depth ? parts.size() == 1 : glob_matches(part, name)) {
      collect_glob_matches(root, prefix / name, parts.subspan(1), matches);
    }
  }
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const ReadableFile file(path);
  const auto require_room = [&](std::size_t size) {
    if (size <= most_bytes) return;
    throw InputError({path.string()}, "larger than " + std::to_string(most_bytes >> 20) +
                                          " MiB, the limit for this kind of file");
  };
  std::string bytes;
  if (S_ISREG(file.status.st_mode)) {
    require_room(file.status.st_size);
    bytes.reserve(file.status.st_size);
  }
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = read(file.descriptor.get(), buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count > 0) {
      require_room(bytes.size() + count);
      bytes.append(buffer.data(), count);
    } else if (errno != EINTR) {
      file.fail(errno);
    }
  }
}

std::string read_text(const fs::path& path, std::size_t most_bytes) {
  std::string text = decode_text(read_file(path, most_bytes));
  if (!contains(text, "\r")) return text;
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists && fs::is_symlink(path_, ignored)) path_ = fs::canonical(path_);
  if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), ignored);
  static std::atomic<unsigned> serial;
  do {
    temporary_ =
        path_.parent_path() / (".wavecheck-" + std::to_string(getpid()) + "-" + std::to_string(serial++));
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0) fail();
  if (exists) fchmod(descriptor_, existing.st_mode & 07777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::fail() const {
  const int code = errno;
  throw InputError({path_.string()}, "cannot write: " + errno_text(code));
}

void AtomicFile::write(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail();
}

void AtomicFile::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!temporary_.empty() && rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void write_own_file(const fs::path& path, std::string_view bytes) {
  struct stat existing{};
  if (lstat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode) && unlink(path.c_str()) != 0) {
    const int code = errno;
    throw InputError({path.string()}, "cannot write: " + errno_text(code));
  }
  write_file(path, bytes);
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  // Part by part, since weakly_canonical resolves no link after a part that is missing.
  const auto resolved = [](const fs::path& given) {
    fs::path real;
    for (const fs::path& part : fs::current_path() / given) real = fs::weakly_canonical(real / part);
    return real;
  };
  const fs::path relative = resolved(path).lexically_relative(resolved(folder));
  return !relative.empty() && *relative.begin() != "..";
}

MappedFile::MappedFile(const fs::path& path) {
  const ReadableFile file(path);
  if (S_ISDIR(file.status.st_mode)) file.fail(EISDIR);
  if (!S_ISREG(file.status.st_mode)) throw InputError({path.string()}, "cannot read: not a regular file");
  if (file.status.st_size == 0) return;
  void* data = mmap(nullptr, file.status.st_size, PROT_READ, MAP_PRIVATE, file.descriptor.get(), 0);
  if (data == MAP_FAILED) file.fail(errno);
  data_ = data;
  size_ = file.status.st_size;
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

TempDir::TempDir() {
  std::string name = fs::path(environment_variable("TMPDIR").value_or("/tmp")) / "wavecheck-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw InputError({name}, "cannot create: " + errno_text(errno));
  path_ = fs::absolute(name);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<fs::path> expand_glob(const fs::path& root, std::string_view pattern) {
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, std::string_view{});
  std::vector<fs::path> matches;
  if (!parts.empty()) collect_glob_matches(root, pattern.starts_with('/') ? "/" : "", parts, matches);
  std::ranges::sort(matches, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

}  // namespace wavecheck
