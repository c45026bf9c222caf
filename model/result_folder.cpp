#include "model/result_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <unordered_map>

#include "model/json_fields.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace wavecheck {
namespace {

constexpr int kResultsVersion = 1;

Json header_line(const RunHeader& header) {
  Json json = Json::object();
  json["type"] = "run";
  json["version"] = kResultsVersion;
  json["wavecheck"] = wavecheck_version();
  json["arch"] = header.arch;
  json["device"] = header.device;
  json["commit"] = header.commit;
  put_field(json, "suite", header.suite);
  json["started"] = header.started;
  put_field(json, "host", header.host);
  put_field(json, "root", header.root);
  Json& plan = json["plan"];
  plan["digest"] = header.plan;
  plan["partition"] = header.partition;
  plan["partitions"] = header.partitions;
  plan["tests"] = header.tests;
  plan["other_tests"] = header.other_tests;
  return json;
}

RunHeader parse_header(const Json& json) {
  int version = kResultsVersion;
  get_field(json, "version", version);
  if (version != kResultsVersion) {
    throw InputError(fmt::format("version {} is not supported; this wavecheck reads version {}", version,
                                 kResultsVersion));
  }
  RunHeader header;
  get_field(json, "arch", header.arch);
  get_field(json, "device", header.device);
  get_field(json, "commit", header.commit);
  get_field(json, "suite", header.suite);
  get_seconds(json, "started", header.started);
  get_field(json, "host", header.host);
  get_field(json, "root", header.root);
  if (const auto plan = json.find("plan"); plan != json.end()) {
    get_field(*plan, "digest", header.plan);
    get_field(*plan, "partition", header.partition);
    get_field(*plan, "partitions", header.partitions);
    get_field(*plan, "other_tests", header.other_tests);
    get_field(*plan, "tests", header.tests);
  }
  if (header.partition < 0 || header.partition >= header.partitions || header.partitions > kMostPartitions) {
    throw InputError(fmt::format("there is no partition {} of {}", header.partition, header.partitions));
  }
  return header;
}

/// Builds a record from the lines of its file.
class RunReader {
 public:
  explicit RunReader(const fs::path& file) { record_.file = file; }

  void add(const Json& line) {
    const std::string type = to_lower(trim(line.at("type").get<std::string>()));
    if (type == "run") {
      if (std::exchange(has_header_, true))
        throw InputError("a second run starts here; keep each run in a file of its own");
      record_.header = parse_header(line);
    } else if (type == "result") {
      add_result(line);
    } else if (type == "done") {
      const std::string id = line.at("id").get<std::string>();
      get_seconds(line, "seconds", record_.done[id]);
      drop(not_run_, id);
    } else {
      throw InputError("unknown type '" + type + "'" + suggest(type, {"run", "result", "done"}));
    }
  }

  RunRecord finish() {
    std::erase_if(record_.results, [](const Result& result) { return result.id.empty(); });
    record_.lacks_header = !has_header_;
    return std::move(record_);
  }

 private:
  using Positions = std::unordered_map<std::string, std::size_t>;

  void add_result(const Json& line) {
    Result result;
    result.arch = record_.header.arch;
    result.partition = record_.header.partition;
    line.get_to(result);
    drop(not_run_, result.id);
    if (!result.parent.empty()) drop(not_run_, result.parent);
    if (result.replaces_earlier) drop(latest_, result.id);
    if (result.status == Status::NotRun) not_run_[result.id] = record_.results.size();
    latest_[result.id] = record_.results.size();
    record_.results.push_back(std::move(result));
  }

  void drop(Positions& positions, const std::string& id) {
    if (const auto earlier = positions.extract(id)) record_.results[earlier.mapped()].id.clear();
  }

  RunRecord record_;
  bool has_header_ = false;
  Positions not_run_;
  Positions latest_;
};

std::vector<fs::path> results_files_at(const fs::path& path) {
  if (!fs::exists(path)) throw InputError({path.string()}, "no such result folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files = expand_glob(path, fmt::format("**/{}", kResultsFileName));
  if (files.empty())
    throw InputError({path.string()}, fmt::format("no {} in or below this folder", kResultsFileName));
  for (fs::path& file : files) file = path / file;
  return files;
}

/// The children of a run that was just killed can hold its lock a moment longer. A file system without locks
/// counts as unlocked.
bool lock_soon(int descriptor) {
  constexpr int kTries = 50;
  constexpr useconds_t kPause = 20'000;
  for (int tries = 0; tries < kTries; ++tries, usleep(kPause)) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
  }
  return false;
}

}  // namespace

std::set<std::string> RunRecord::finished_tests() const {
  std::set<std::string> finished;
  for (const Result& result : results) {
    if (result.status != Status::NotRun) finished.insert(result.id);
  }
  // A file can have a result of its own, for a crash between two cases, while other cases still wait.
  for (const Result& result : results) {
    if (result.id.starts_with(result.parent + "::")) finished.erase(result.parent);
  }
  for (const auto& [test, seconds] : done) finished.insert(test);
  return finished;
}

RunRecord read_run(const fs::path& file) {
  const std::string text = read_text(file, kLargestFile);
  const std::vector<std::string_view> lines = split_lines(text);
  RunReader reader(file);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const bool cut_short = index + 1 == lines.size() && !text.ends_with('\n') && !Json::accept(lines[index]);
    if (cut_short || trim(lines[index]).empty()) continue;
    const Location where{file.string(), static_cast<int>(index) + 1};
    try {
      reader.add(parse_json(lines[index], where));
    } catch (const InputError& error) {
      throw InputError(where, error.cause());
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      throw InputError(where, fmt::format("not a line of results: {}", what.substr(what.find("] ") + 2)));
    }
  }
  return reader.finish();
}

std::vector<RunRecord> read_result_folders(const std::vector<std::string>& paths) {
  std::vector<RunRecord> records;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    for (const fs::path& file : results_files_at(path)) {
      if (seen.insert(fs::weakly_canonical(file)).second) records.push_back(read_run(file));
    }
  }
  std::ranges::sort(records, {},
                    [](const RunRecord& record) { return std::tie(record.header.started, record.file); });
  return records;
}

ResultWriter::ResultWriter(const fs::path& folder) : file_(folder / kResultsFileName) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError({folder.string()}, "cannot create: " + error.message());
  descriptor_ = Descriptor(open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (!descriptor_.is_open()) fail();
  if (!lock_soon(descriptor_.get())) {
    throw InputError({folder.string()}, "another run is writing here; give this one its own --out");
  }
  if (fs::is_regular_file(file_)) {
    const MappedFile existing(file_);
    size_ = existing.text().rfind('\n') + 1;
    // An editor may have saved a whole last line without its end.
    if (Json::accept(existing.text().substr(size_))) {
      if (!write_all(descriptor_.get(), "\n")) fail();
      size_ = existing.text().size() + 1;
    }
  }
  drop_partial_line();
}

void ResultWriter::fail() const {
  const int code = errno;
  throw InputError({file_.string()}, "cannot write: " + errno_text(code));
}

void ResultWriter::drop_partial_line() {
  if (ftruncate(descriptor_.get(), static_cast<off_t>(size_)) != 0 && errno != EINVAL) fail();
}

void ResultWriter::append_line(const Json& line) {
  const std::string text = dump_json(line) + "\n";
  if (!write_all(descriptor_.get(), text)) fail();
  size_ += text.size();
}

void ResultWriter::start(const RunHeader& header) {
  size_ = 0;
  drop_partial_line();
  append_line(header_line(header));
}

void ResultWriter::append(const Result& result) { append_line(result); }

void ResultWriter::append_done(const std::string& test, double seconds) {
  append_line({{"type", "done"}, {"id", test}, {"seconds", seconds}});
}

void ResultWriter::sync() {
  if (fdatasync(descriptor_.get()) != 0 && errno != EINVAL) fail();
}

}  // namespace wavecheck
