#include "triage/input/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>

namespace wavecheck::triage {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t kBytesPerLine = 48;
constexpr std::uint64_t kBytesPerMember = 32 << 10;

struct Packing {
  std::size_t offset;
  std::string_view magic;
  int (*support)(archive*);
  bool has_members;
};

// One layer at a time, so that libarchive never guesses at a format and every layer is counted.
constexpr std::array kPackings{
    Packing{0, "PK\x03\x04", archive_read_support_format_zip_streamable, true},
    Packing{0, "PK\x05\x06", archive_read_support_format_zip_streamable, true},
    Packing{257, "ustar\0"sv, archive_read_support_format_tar, true},
    Packing{257, "ustar  \0"sv, archive_read_support_format_tar, true},
    Packing{0, "\x1F\x8B\x08", archive_read_support_filter_gzip, false},
    Packing{0, "\x28\xB5\x2F\xFD", archive_read_support_filter_zstd, false},
    Packing{0, "\xFD\x37\x7A\x58\x5A", archive_read_support_filter_xz, false},
    Packing{4, "1AY&SY", archive_read_support_filter_bzip2, false},
};

const Packing* packing_of(ByteSource& source) {
  const std::string_view head = source.peek(512);
  const auto* found = std::ranges::find_if(kPackings, [&](const Packing& packing) {
    return head.size() > packing.offset && head.substr(packing.offset).starts_with(packing.magic);
  });
  return found == kPackings.end() ? nullptr : found;
}

class ArchiveReader {
 public:
  ArchiveReader(ByteSource& source, ExpansionBudget& budget, bool outermost, const Packing& packing)
      : source_(source),
        budget_(budget),
        outermost_(outermost),
        handle_(archive_read_new(), archive_read_free) {
    packing.support(handle_.get());
    if (!packing.has_members) archive_read_support_format_raw(handle_.get());
    check(archive_read_open(handle_.get(), this, nullptr, &ArchiveReader::supply, nullptr));
  }

  /// Moves to the next file and returns its entry; null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    while (problem_.empty()) {
      const int status = archive_read_next_header(handle_.get(), &entry);
      budget_.add_member();
      if (status == ARCHIVE_EOF || !check(status)) break;
      if (archive_entry_filetype(entry) == AE_IFREG) return entry;
    }
    return nullptr;
  }

  std::size_t read(std::span<char> buffer) {
    if (!problem_.empty()) return 0;
    const la_ssize_t size = archive_read_data(handle_.get(), buffer.data(), buffer.size());
    if (!check(size < 0 ? ARCHIVE_FAILED : ARCHIVE_OK)) return 0;
    budget_.add_unpacked({buffer.data(), static_cast<std::size_t>(size)});
    return size;
  }

  const std::string& problem() const { return problem_; }

 private:
  static la_ssize_t supply(archive*, void* opaque, const void** bytes) {
    auto& self = *static_cast<ArchiveReader*>(opaque);
    try {
      const std::size_t size = self.source_.read(self.input_);
      if (self.outermost_) self.budget_.add_packed(size);
      *bytes = self.input_.data();
      return static_cast<la_ssize_t>(size);
    } catch (...) {  // it must not pass through C
      self.error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  bool check(int status) {
    if (error_) std::rethrow_exception(error_);
    if (budget_.spent()) {
      problem_ = fmt::format("it unpacks to more than {} times its size, so the rest was not read",
                             ExpansionBudget::kMaxRatio);
    } else if (status < ARCHIVE_WARN) {
      const char* cause = archive_error_string(handle_.get());
      problem_ = fmt::format("the archive is damaged ({})", cause == nullptr ? "it ends early" : cause);
    }
    return problem_.empty();
  }

  ByteSource& source_;
  ExpansionBudget& budget_;
  bool outermost_;
  std::string input_ = std::string(std::size_t{1} << 16, '\0');
  std::exception_ptr error_;
  std::string problem_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

class MemberSource final : public ByteSource {
 public:
  explicit MemberSource(ArchiveReader& reader) : reader_(reader) {}

  /// libarchive would skip the rest by unpacking it, outside the budget.
  void drain() {
    std::string sink(std::size_t{1} << 16, '\0');
    while (read(sink) > 0) continue;
  }

 private:
  std::size_t produce(std::span<char> buffer) override { return reader_.read(buffer); }

  ArchiveReader& reader_;
};

}  // namespace

void ExpansionBudget::add_unpacked(std::string_view bytes) {
  const auto lines = std::ranges::count_if(bytes, [](char c) { return c == '\n' || c == '\r'; });
  unpacked_ += std::max<std::uint64_t>(bytes.size(), lines * kBytesPerLine);
}

void ExpansionBudget::add_member() { unpacked_ += kBytesPerMember; }

bool is_archive(ByteSource& source) { return packing_of(source) != nullptr; }

std::string read_archive(ByteSource& source, ExpansionBudget& budget, int depth,
                         const MemberReader& read_member) {
  if (depth >= ExpansionBudget::kMaxDepth) {
    return fmt::format("archives nested more than {} deep are not opened", ExpansionBudget::kMaxDepth);
  }
  const Packing& packing = *packing_of(source);
  ArchiveReader reader(source, budget, depth == 0, packing);
  while (archive_entry* entry = reader.next()) {
    const char* path = packing.has_members ? archive_entry_pathname(entry) : "";
    MemberSource member(reader);
    read_member(path == nullptr ? "unnamed" : path, member);
    member.drain();
  }
  return reader.problem();
}

}  // namespace wavecheck::triage
