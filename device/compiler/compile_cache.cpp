#include "device/compiler/compile_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "support/cache_file.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

// An entry is the digest of the inputs, their paths a line each, an empty line, and the output.
constexpr std::string_view kEntryVersion = "kernel 2";

std::string digest_of_files(const std::vector<fs::path>& files) {
  Digest digest;
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored)) digest.add(read_file(file));
    digest.add(file.native());
  }
  return digest.hex();
}

/// Unlike the modification time, this cannot be set by hand.
std::pair<time_t, long> change_time(const fs::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

}  // namespace

std::vector<fs::path> parse_dependency_file(std::string_view text) {
  text.remove_prefix(std::min(text.find(": "), text.size() - 1) + 1);
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      words.back() += text[++i];
    } else if (pair == "\\\n" || contains(" \t\n", text.substr(i, 1))) {
      words.emplace_back();
    } else {
      words.back() += text[i];
    }
  }
  std::erase(words, "");
  return {words.begin(), words.end()};
}

CompileCacheEntry::CompileCacheEntry(const std::string& key) : file_(cache_directory() / "kernels" / key) {
  std::error_code ignored;
  fs::create_directories(file_.parent_path(), ignored);
  lock_ = open((file_.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ >= 0) flock(lock_, LOCK_EX);
}

CompileCacheEntry::~CompileCacheEntry() {
  if (lock_ >= 0) close(lock_);
}

std::optional<std::string> CompileCacheEntry::load() const {
  const std::string entry = read_cache_file(file_, kEntryVersion);
  const std::size_t end = entry.find("\n\n");
  if (end == std::string::npos) return std::nullopt;
  const auto lines = split(std::string_view(entry).substr(0, end), '\n');
  if (lines.front() != digest_of_files({lines.begin() + 1, lines.end()})) return std::nullopt;
  return entry.substr(end + 2);
}

void CompileCacheEntry::store(std::string_view output, const std::vector<fs::path>& inputs,
                              const fs::path& started) const {
  std::string entry = digest_of_files(inputs) + "\n";
  const auto start = change_time(started);
  for (const fs::path& input : inputs) {
    if (change_time(input) > start) return;
    entry += input.string() + "\n";
  }
  write_cache_file(file_, kEntryVersion, entry + "\n" + std::string(output));
}

}  // namespace wavecheck
