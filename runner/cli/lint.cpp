#include "registry/lint/lint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/lint/output.hpp"
#include "runner/cli/review_output.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class LintCommand {
 public:
  void declare(Flags& flags) {
    flags.option("PATH", paths_, "Report only on these files and folders (default: the whole project)");
    flags.option("--base REV", options_.base, "Report only what is new since this git revision");
    flags.option("--against PKG=DIR", against_,
                 "Check the imports of PKG against the version in DIR; repeatable");
    flags.option("--only RULES", options_.only,
                 "Rules to run: ids, 'portability' or 'registry', separated by commas");
    flags.choice("--taxonomy", taxonomy_, lint::taxonomy_names(),
                 "The layout to enforce (default: topic-first, as warnings)");
    flags.flag("--assume-amd", options_.assume_amd,
               "Treat each PATH as a test that runs on AMD, to see what porting it takes");
    output_.declare(flags);
  }

  ExitStatus run() {
    lint::Project project(project_folder());
    read_options(project.root());
    const lint::LintReport report = lint::run_lint(project, options_);
    if (report.files == 0 && report.issues.empty() &&
        std::ranges::all_of(paths_, [](const std::string& path) { return fs::is_directory(path); })) {
      throw InputError(fmt::format("no Python file to check in {}",
                                   paths_.empty() ? project.root().string() : join(paths_, ", ")));
    }
    if (!report.paths_run_on_amd && report.files > 0)
      log_info("nothing there is known to run on AMD; give --assume-amd to check it as if it did");
    if (output_.is_json()) {
      print_json(as_json(report));
    } else {
      output_.print(report.issues, lint::lint_rules(), project, summary(report));
    }
    return output_.status(report.issues);
  }

 private:
  fs::path project_folder() const {
    for (const std::string& path : paths_) {
      if (!fs::exists(path)) throw InputError({path}, "no such file or folder");
    }
    if (paths_.empty()) return fs::current_path();
    const fs::path first = fs::canonical(paths_.front());
    const bool is_below_here = !first.lexically_relative(fs::current_path()).string().starts_with("..");
    const fs::path folder = fs::is_directory(first) ? first : first.parent_path();
    return is_below_here && !find_manifest(folder) && !git::Repository::open(folder) ? fs::current_path()
                                                                                     : folder;
  }

  void read_options(const fs::path& root) {
    for (const std::string& path : paths_) {
      options_.paths.push_back(fs::canonical(path).lexically_relative(root));
      if (options_.paths.back().starts_with(".."))
        throw InputError({path}, "it is outside the project at " + root.string());
    }
    if (options_.assume_amd && paths_.empty()) throw InputError("--assume-amd needs a PATH");
    for (const std::string& pair : against_) {
      const std::size_t equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos)
        throw InputError(fmt::format("--against takes PKG=DIR, such as aiter=../aiter, not '{}'", pair));
      options_.against[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    const auto& names = lint::taxonomy_names();
    if (!taxonomy_.empty())
      options_.taxonomy =
          static_cast<lint::TaxonomyRules>(std::ranges::find(names, taxonomy_) - names.begin());
  }

  static std::string summary(const lint::LintReport& report) {
    if (!report.base)
      return fmt::format("{} in {}", lint::count_by_severity(report.issues), counted(report.files, "file"));
    const std::string added = report.issues.empty() ? "none added"
                                                    : fmt::format("{} added ({})", report.issues.size(),
                                                                  lint::count_by_severity(report.issues));
    return fmt::format("{} existing, {}{}", report.existing, added,
                       report.fixed > 0 ? fmt::format(", {} fixed", report.fixed) : "");
  }

  static Json as_json(const lint::LintReport& report) {
    Json json;
    json["findings"] = report.issues;
    json["files"] = report.files;
    if (report.base) {
      json["base"] = *report.base;
      json["existing"] = report.existing;
      json["fixed"] = report.fixed;
    }
    return json;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> against_;
  std::string taxonomy_;
  lint::LintOptions options_;
  ReviewOutput output_;
};

const bool lint_registered = register_command<LintCommand>(
    "lint", "Find CUDA assumptions and registry mistakes in Python sources",
    "wavecheck lint --base origin/main\nwavecheck lint --against aiter=../aiter --only unresolved-import");

}  // namespace
}  // namespace wavecheck
