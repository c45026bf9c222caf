#include <fmt/core.h>

#include "conformance/compare/compare_files.hpp"
#include "runner/cli/command.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class CompareCommand {
 public:
  void declare(Flags& flags) {
    flags.required("ACTUAL", actual_, "A safetensors or .npy file");
    flags.required("EXPECTED", expected_, "The reference");
    flags.option("--tolerance TOLERANCE", tolerance_,
                 "exact, default, '{rtol: R, atol: A}' or '{ulp: N}' (default: PyTorch's for the dtype)");
    flags.flag("--exact", exact_, "Short for --tolerance exact");
    flags.option("--rtol R", rtol_, "Relative tolerance; 0 if only --atol is given");
    flags.option("--atol A", atol_, "Absolute tolerance; 0 if only --rtol is given");
    flags.option("--ulp N", ulp_, "The most representable values that an element may be off by");
    flags.option("--tensor NAME", names_, "Compare only this tensor; repeatable");
    flags.json(json_);
  }

  ExitStatus run() const {
    const FileComparison result = compare_files(actual_, expected_, chosen_tolerance(), names_);
    const bool failed = has_error(result.findings);
    if (json_) {
      print_json({{"status", failed ? "fail" : "pass"},
                  {"findings", result.findings},
                  {"measurements", result.measurements}});
    } else {
      for (const Measurement& tensor : result.measurements) {
        if (tensor.mismatches > 0 || !tensor.max_ulp) continue;
        fmt::print("'{}': {} within {}; the largest error is {:.3g} ({} ULP)\n", escape_terminal(tensor.name),
                   counted(tensor.elements, "element"), to_string(tensor.budget), tensor.max_abs,
                   *tensor.max_ulp);
      }
      for (const Finding& finding : result.findings) fmt::print("{}\n", escape_terminal(to_string(finding)));
      fmt::print("{}\n", failed ? "fail" : "pass");
    }
    return failed ? ExitStatus::Failed : ExitStatus::Ok;
  }

 private:
  Tolerance chosen_tolerance() const {
    std::vector<Tolerance> given;
    if (tolerance_) given.push_back(parse_tolerance(*tolerance_, "--tolerance"));
    if (exact_) given.push_back(Tolerance::exact());
    if (ulp_) given.push_back(parse_tolerance(fmt::format("{{ulp: {}}}", *ulp_), "--ulp"));
    if (rtol_ || atol_)
      given.push_back(parse_tolerance(
          fmt::format("{{rtol: {}, atol: {}}}", rtol_.value_or(0), atol_.value_or(0)), "--rtol and --atol"));
    if (given.size() > 1) throw InputError("give one of --tolerance, --exact, --ulp, or --rtol with --atol");
    return given.empty() ? Tolerance::dtype_default() : given.front();
  }

  std::string actual_;
  std::string expected_;
  std::optional<std::string> tolerance_;
  bool exact_ = false;
  std::optional<double> rtol_;
  std::optional<double> atol_;
  std::optional<std::int64_t> ulp_;
  std::vector<std::string> names_;
  bool json_ = false;
};

const bool compare_registered =
    register_command<CompareCommand>("compare", "Compare two tensor files and say why they differ",
                                     "wavecheck compare mi300x.safetensors h100.safetensors --ulp 2");

}  // namespace
}  // namespace wavecheck
