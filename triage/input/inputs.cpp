#include "triage/input/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "support/parallel.hpp"
#include "support/text.hpp"
#include "triage/input/archive.hpp"
#include "triage/input/junit.hpp"
#include "triage/input/results.hpp"
#include "triage/log/scanner.hpp"

namespace wavecheck::triage {
namespace {

/// JUnit files and archived results are read whole.
constexpr std::size_t kMaxDocumentBytes = std::size_t{128} << 20;

/// What folders and artifacts hold beside logs. A file that is named outright is always read.
bool is_no_log(const fs::path& path) {
  constexpr std::array<std::string_view, 26> kExtensions{
      ".a",    ".bin", ".co",          ".cpp",  ".css", ".csv", ".hip",  ".hpp", ".hsaco",
      ".html", ".jpg", ".js",          ".json", ".md",  ".npy", ".o",    ".png", ".pt",
      ".py",   ".pyc", ".safetensors", ".sh",   ".so",  ".tsv", ".yaml", ".yml"};
  return std::ranges::find(kExtensions, to_lower(path.extension().string())) != kExtensions.end() ||
         path.filename().string().starts_with('.');
}

std::string read_document(const std::string& name, ByteSource& source) {
  std::string text;
  std::string chunk(std::size_t{1} << 16, '\0');
  while (const std::size_t size = source.read(chunk)) {
    if (text.size() + size > kMaxDocumentBytes) {
      throw InputError({name}, fmt::format("larger than {} MiB, the limit for XML and archived results",
                                           kMaxDocumentBytes >> 20));
    }
    text.append(chunk, 0, size);
  }
  return text;
}

LogReport read_streamed_results(const std::string& name, ByteSource& source, const RuleSet& rules) {
  const TempDir folder;
  const fs::path copy = folder.path() / kResultsFileName;
  write_file(copy, read_document(name, source));
  try {
    RunRecord run = read_run(copy);
    run.file = name;
    return read_results(std::move(run), rules);
  } catch (const InputError& error) {
    throw InputError({name, error.location().line}, error.cause());
  }
}

/// Reads one file, and whatever is packed in it.
class FileReader {
 public:
  explicit FileReader(const RuleSet& rules) : rules_(rules) {}

  std::vector<LogReport> reports;

  void read(const std::string& name, ByteSource& bytes, bool named_outright, int depth = 0) {
    if (is_archive(bytes)) return unpack(name, bytes, named_outright, depth);
    TextSource text(bytes);
    std::string_view head = text.peek(4096);
    head = trim(head.substr(head.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    if (head.starts_with("<?xml") || head.starts_with("<testsuite") ||
        (head.starts_with('<') && name.ends_with(".xml"))) {
      if (named_outright || contains(head, "<testsuite"))
        reports.push_back(read_junit(name, read_document(name, text), rules_));
    } else if (name.ends_with(kResultsFileName) || head.starts_with(R"({"type":"run",)")) {
      reports.push_back(read_streamed_results(name, text, rules_));
    } else if (named_outright || !head.empty()) {
      reports.push_back(scan_log(name, text, rules_));
    }
  }

 private:
  void unpack(const std::string& name, ByteSource& bytes, bool named_outright, int depth) {
    const std::string problem =
        read_archive(bytes, budget_, depth, [&](const std::string& path, ByteSource& member) {
          if (path.empty()) return read(name, member, named_outright, depth + 1);
          if (!is_no_log(path)) read(name + "/" + path, member, false, depth + 1);
        });
    if (problem.empty()) return;
    if (reports.empty() || reports.back().name != name) reports.push_back({name});
    reports.back().gaps.push_back(problem);
  }

  const RuleSet& rules_;
  ExpansionBudget budget_;
};

/// GitHub's download has each job twice: whole as "3_job.txt", and by step in "job/". Our own result folders
/// repeat results.jsonl as JUnit XML, and keep an earlier run.
class Duplicates {
 public:
  void add(const fs::path& path) {
    const std::string stem = path.stem().string();
    const std::size_t separator = stem.find('_');
    if (path.extension() == ".txt" && separator != std::string::npos &&
        parse_integer(stem.substr(0, separator))) {
      job_folders_.insert(path.parent_path() / stem.substr(separator + 1));
    }
    if (path.filename() == kResultsFileName) result_folders_.insert(path.parent_path());
  }

  bool has(const fs::path& path) const {
    if (job_folders_.contains(path.parent_path())) return true;
    const bool is_ours = path.filename() == kJunitFileName || path.filename() == kPreviousResultsFileName;
    return is_ours && result_folders_.contains(path.parent_path());
  }

 private:
  std::set<fs::path> job_folders_;
  std::set<fs::path> result_folders_;
};

template <typename Item, typename PathOf>
void drop_duplicates(std::vector<Item>& items, PathOf path_of) {
  Duplicates duplicates;
  for (const Item& item : items) duplicates.add(path_of(item));
  std::erase_if(items, [&](const Item& item) { return duplicates.has(path_of(item)); });
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& relative : expand_glob(folder, "**/*")) {
    if (fs::is_regular_file(folder / relative) && !is_no_log(relative)) files.push_back(folder / relative);
  }
  drop_duplicates(files, [](const fs::path& file) { return file; });
  return files;
}

struct InputFile {
  fs::path path;
  std::size_t argument;
  bool named_outright;
};

std::vector<LogReport> read_input_file(const InputFile& file, const RuleSet& rules) {
  if (file.path.filename() == kResultsFileName) return {read_results(read_run(file.path), rules)};
  FileReader reader(rules);
  FileSource source(file.path);
  reader.read(file.path.string(), source, file.named_outright);
  drop_duplicates(reader.reports, [](const LogReport& report) { return fs::path(report.name); });
  return std::move(reader.reports);
}

}  // namespace

std::vector<LogReport> read_inputs(const std::vector<std::string>& paths, const RuleSet& rules) {
  std::vector<InputFile> files;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const bool folder = fs::is_directory(paths[i]);
    for (const fs::path& path : folder ? files_in(paths[i]) : std::vector<fs::path>{paths[i]})
      files.push_back({path, i, !folder});
  }
  std::vector<std::vector<LogReport>> read(files.size());
  parallel_for(files.size(),
               [&](std::size_t index, unsigned) { read[index] = read_input_file(files[index], rules); });

  std::vector<LogReport> reports;
  std::vector<bool> has_log(paths.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!read[i].empty()) has_log[files[i].argument] = true;
    std::ranges::move(read[i], std::back_inserter(reports));
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!has_log[i]) throw InputError({paths[i]}, "it holds no log, JUnit file or results");
  }
  return reports;
}

}  // namespace wavecheck::triage
