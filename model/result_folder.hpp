// A result folder holds results.jsonl: a "run" line, then a "result" line for each test or case as it ends.
// Such folders are the only history store.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/result.hpp"
#include "support/descriptor.hpp"

namespace wavecheck {

inline constexpr std::string_view kResultsFileName = "results.jsonl";
/// Beside it: the same results as JUnit XML, and those of the run that it replaced.
inline constexpr std::string_view kJunitFileName = "junit.xml";
inline constexpr std::string_view kPreviousResultsFileName = "previous.jsonl";
inline constexpr int kMostPartitions = 100000;

/// The "run" line.
struct RunHeader {
  std::string arch;
  std::string device;
  std::string commit;
  std::string suite;
  /// A digest of the whole split. Partitions belong together only if they agree on it.
  std::string plan;
  int partition = 0;
  int partitions = 1;
  std::vector<std::string> tests;        // planned for this partition
  std::vector<std::string> other_tests;  // planned for the other partitions
  double started = 0;                    // seconds since 1970
  std::string host;
  std::string root;  // what paths are relative to, within the repository: empty, or ending in a slash
};

/// One results.jsonl.
struct RunRecord {
  std::filesystem::path file;
  RunHeader header;
  /// In file order. A `not-run` that a resumed run made good is left out, as is a result that was replaced.
  std::vector<Result> results;
  /// The planned tests that report by case and got to their end, with their seconds in all: the "done" lines.
  std::map<std::string, double> done;
  /// The file has no `run` line, so nothing says what should have run.
  bool lacks_header = false;

  /// The planned tests that need not run again.
  std::set<std::string> finished_tests() const;
};

/// A last line that a kill cut short is ignored; any other damage is an InputError with its line. A result
/// that names no arch or partition gets the run's.
RunRecord read_run(const std::filesystem::path& file);

/// Every results.jsonl in or below these folders (or the files themselves), each once, oldest first. A path
/// that holds none is an InputError.
std::vector<RunRecord> read_result_folders(const std::vector<std::string>& paths);

/// Appends to a folder's results.jsonl, and locks it against a second run. Each line is with the kernel when
/// the call returns. A failed write is an InputError.
class ResultWriter {
 public:
  explicit ResultWriter(const std::filesystem::path& folder);

  const std::filesystem::path& file() const { return file_; }
  /// Whether an earlier run left its "run" line here.
  bool holds_run() const { return size_ > 0; }
  /// Discards what the file held.
  void start(const RunHeader& header);
  void append(const Result& result);
  void append_done(const std::string& test, double seconds);
  /// Waits for the disk, which is where some file systems first admit to being full.
  void sync();

 private:
  void drop_partial_line();
  void append_line(const Json& line);
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  Descriptor descriptor_;
  std::size_t size_ = 0;  // up to the end of the last whole line
};

}  // namespace wavecheck
