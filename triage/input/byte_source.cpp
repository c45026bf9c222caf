#include "triage/input/byte_source.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "support/error.hpp"
#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";

std::size_t move_front(std::string& from, std::span<char> to) {
  const std::size_t size = from.copy(to.data(), to.size());
  from.erase(0, size);
  return size;
}

/// Logs are mostly ASCII, so in UTF-16 every other byte is zero. A mark alone may be two stray bytes.
std::string_view utf16_byte_order(std::string_view head) {
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == '\0' ? 1 : 0;
  const bool marked = head.starts_with(kLittleEndianMark) || head.starts_with(kBigEndianMark);
  const std::size_t enough = marked ? head.size() / 64 : head.size() / 4;
  if (zeros[1] > enough && zeros[1] > 4 * zeros[0]) return kLittleEndianMark;
  if (zeros[0] > enough && zeros[0] > 4 * zeros[1]) return kBigEndianMark;
  return {};
}

}  // namespace

std::size_t ByteSource::read(std::span<char> buffer) {
  return peeked_.empty() ? produce(buffer) : move_front(peeked_, buffer);
}

std::string_view ByteSource::peek(std::size_t size) {
  while (peeked_.size() < size) {
    std::string more(size - peeked_.size(), '\0');
    more.resize(produce(more));
    if (more.empty()) break;
    peeked_ += more;
  }
  return std::string_view(peeked_).substr(0, size);
}

std::size_t MemorySource::produce(std::span<char> buffer) {
  const std::size_t size = rest_.copy(buffer.data(), buffer.size());
  rest_.remove_prefix(size);
  return size;
}

FileSource::FileSource(const fs::path& path)
    : name_(path.string()),
      descriptor_(name_ == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw InputError({name_}, "cannot read: " + errno_text(errno));
}

FileSource::~FileSource() { ::close(descriptor_); }

std::size_t FileSource::produce(std::span<char> buffer) {
  while (true) {
    const ssize_t size = ::read(descriptor_, buffer.data(), buffer.size());
    if (size >= 0) return static_cast<std::size_t>(size);
    if (errno != EINTR) throw InputError({name_}, "cannot read: " + errno_text(errno));
  }
}

TextSource::TextSource(ByteSource& bytes)
    : bytes_(bytes), byte_order_mark_(utf16_byte_order(bytes.peek(1024))) {}

std::size_t TextSource::produce(std::span<char> buffer) {
  if (byte_order_mark_.empty()) return bytes_.read(buffer);
  if (decoded_.empty()) decode_more();
  return move_front(decoded_, buffer);
}

void TextSource::decode_more() {
  const std::size_t high_byte = byte_order_mark_ == kLittleEndianMark ? 1 : 0;
  std::string chunk(std::size_t{1} << 16, '\0');
  while (decoded_.empty()) {
    const std::size_t size = bytes_.read(chunk);
    if (size == 0) return;
    undecoded_.append(chunk, 0, size);
    std::size_t whole = undecoded_.size() / 2 * 2;
    const bool ends_in_half_a_pair = whole > 0 && (undecoded_[whole - 2 + high_byte] & 0xFC) == 0xD8;
    if (ends_in_half_a_pair) whole -= 2;
    decoded_ = decode_text(std::string(byte_order_mark_).append(undecoded_, 0, whole));
    undecoded_.erase(0, whole);
  }
}

}  // namespace wavecheck::triage
