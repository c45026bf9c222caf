#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "triage/input/byte_source.hpp"

namespace wavecheck::triage {

/// Stops an archive bomb. One budget serves an archive and all those inside it.
class ExpansionBudget {
 public:
  static constexpr std::uint64_t kFreeBytes = std::uint64_t{256} << 20;
  static constexpr std::uint64_t kMaxRatio = 200;
  static constexpr int kMaxDepth = 4;

  void add_packed(std::uint64_t bytes) { packed_ += bytes; }
  /// Lines and members count for more than their bytes, since they take longer to read.
  void add_unpacked(std::string_view bytes);
  void add_member();
  bool spent() const { return unpacked_ > kFreeBytes + kMaxRatio * packed_; }

 private:
  std::uint64_t packed_ = 0;
  std::uint64_t unpacked_ = 0;
};

/// Whether the stream starts like zip, tar, gzip, zstd, xz or bzip2.
bool is_archive(ByteSource& source);

/// Called with a member's path, which is empty for a compressed file, and its contents.
using MemberReader = std::function<void(const std::string& path, ByteSource& contents)>;

/// Streams each file of an archive; nothing is written to disk. `depth` counts the archives around this one.
/// Returns why reading stopped early, or nothing.
std::string read_archive(ByteSource& source, ExpansionBudget& budget, int depth,
                         const MemberReader& read_member);

}  // namespace wavecheck::triage
