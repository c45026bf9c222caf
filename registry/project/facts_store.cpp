#include "registry/project/facts_store.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "support/cache_file.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/parallel.hpp"

namespace wavecheck::lint {
namespace {

/// Precedes each file's facts in the cache.
struct CacheRecord {
  git::BlobId blob;
  std::uint32_t size;
};

// Facts that a run did not use are kept up to this size, for other branches and other commands.
constexpr std::size_t kMostUnusedBytes = std::size_t{32} << 20U;

}  // namespace

FactsStore::FactsStore(const Config& config, fs::path cache_file)
    : config_(config),
      cache_file_(std::move(cache_file)),
      version_(Digest().add(MappedFile(program_path()).text()).add(config.fingerprint()).hex()),
      cache_(read_cache_file(cache_file_, version_)),
      recent_(read_cache_file(recent_file(), version_)) {
  index(cache_, false);
  index(recent_, true);
}

void FactsStore::index(std::string_view cache, bool is_recent) {
  for (std::string_view rest = cache; rest.size() >= sizeof(CacheRecord);) {
    CacheRecord record{};
    std::memcpy(&record, rest.data(), sizeof record);
    Entry& entry = entries_[record.blob];
    entry.cached = rest.substr(sizeof record, record.size);
    entry.is_recent = is_recent;
    rest.remove_prefix(sizeof record + entry.cached.size());
  }
}

std::vector<const FileFacts*> FactsStore::load(std::span<const git::File> files, Depth depth,
                                               const git::ContentReader& read) {
  const auto is_ready = [&](const Entry& entry) {
    return !entry.facts.empty() && entry.facts.back()->depth >= depth;
  };
  std::vector<std::pair<Entry*, const git::File*>> missing;
  std::set<const Entry*> queued;
  for (const git::File& file : files) {
    Entry& entry = entries_[file.blob];
    if (!is_ready(entry) && queued.insert(&entry).second) missing.emplace_back(&entry, &file);
  }
  parallel_for(missing.size(), [&](std::size_t index, unsigned /*thread*/) {
    auto& [entry, file] = missing[index];
    if (entry->facts.empty() && !entry->cached.empty())
      entry->facts.push_back(std::make_unique<FileFacts>(decode_facts(entry->cached)));
    if (is_ready(*entry)) return;
    entry->facts.push_back(std::make_unique<FileFacts>(extract_facts(read(*file), config_, depth)));
    entry->encoded = encode_facts(*entry->facts.back());
  });
  std::vector<const FileFacts*> loaded(files.size());
  std::ranges::transform(files, loaded.begin(),
                         [&](const git::File& file) { return entries_.at(file.blob).facts.back().get(); });
  return loaded;
}

std::string FactsStore::records(bool only_recent) const {
  std::string bytes;
  std::size_t unused_bytes = 0;
  for (const auto& [blob, entry] : entries_) {
    if (only_recent && entry.encoded.empty() && !entry.is_recent) continue;
    const std::string_view facts = entry.encoded.empty() ? entry.cached : entry.encoded;
    if (entry.facts.empty()) unused_bytes += facts.size();
    if (facts.empty() || (entry.facts.empty() && unused_bytes > kMostUnusedBytes)) continue;
    const CacheRecord record{blob, static_cast<std::uint32_t>(facts.size())};
    bytes.append(text_of(std::as_bytes(std::span(&record, 1)))).append(facts);
  }
  return bytes;
}

void FactsStore::save() const {
  if (std::ranges::all_of(entries_, [](const auto& known) { return known.second.encoded.empty(); })) return;
  constexpr std::size_t kRecentShare = 8;
  std::string recent = records(true);
  if (recent.size() > cache_.size() / kRecentShare) {
    write_cache_file(cache_file_, version_, cache_.empty() ? recent : records(false));
    recent.clear();
  }
  if (recent != recent_) write_cache_file(recent_file(), version_, recent);
}

}  // namespace wavecheck::lint
