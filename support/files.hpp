#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Everything here reports failure as an InputError that names the file and the cause.
namespace wavecheck {

namespace fs = std::filesystem;

/// The most that is read into memory: of any file, and of one that people write. docs/formats.md lists them.
inline constexpr std::size_t kLargestFile = std::size_t{2} << 30;
inline constexpr std::size_t kLargestText = std::size_t{16} << 20;

/// The exact bytes. Works on pipes and /sys too.
std::string read_file(const fs::path& path, std::size_t most_bytes = kLargestFile);
/// A file that a person may have saved: UTF-8 with LF line ends, whatever its BOM and line ends were.
std::string read_text(const fs::path& path, std::size_t most_bytes = kLargestText);

/// Writes beside the target and renames on commit(), so that readers see the old file or the whole new one.
/// Missing parent folders are created; an existing file keeps its permissions.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  std::string temporary_;  // empty once committed, and for devices and pipes, which are written directly
  int descriptor_ = -1;
};

void write_file(const fs::path& path, std::string_view bytes);
/// For a name that we chose, rather than the user: a link or a pipe of that name is replaced, not followed.
void write_own_file(const fs::path& path, std::string_view bytes);

/// Whether `path` is in or below `folder` once links and `..` are resolved. Neither need exist.
bool lies_within(const fs::path& path, const fs::path& folder);

/// A whole file mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(data_), size_}; }
  std::string_view text() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A new folder under $TMPDIR, removed with its contents on destruction.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Paths that match `pattern` below `root`, relative to it and sorted. `*` and `?` stay within one path
/// component and skip hidden names; `**` is any number of folders.
std::vector<fs::path> expand_glob(const fs::path& root, std::string_view pattern);

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}
inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace wavecheck
