#include "registry/python/registration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "registry/python/expression.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"

namespace wavecheck::python {
namespace {

constexpr std::size_t kPositionalCount = 4;
// `in_process_group` exists on some branches of SGLang only, and means nothing to us.
constexpr std::array<std::string_view, 7> kParameterNames = {
    "est_time", "suite", "nightly", "disabled", "stage", "runner_config", "in_process_group"};

/// One call, checked in the original's order so that the same fault is reported first.
class RegistrationCall {
 public:
  explicit RegistrationCall(Node call) : call_(call), function_(callee_name(call)) {}

  void add_to(RegisteredFile& file) {
    std::optional<std::string> fault = bind_arguments();
    if (!fault) fault = check_shape();
    if (!fault) fault = check_types();
    if (fault) {
      file.errors.push_back({call_.line(), std::move(*fault)});
      return;
    }
    file.registrations.push_back(registration());
    for (const auto& [name, value] : given_) {
      if (is_constant(value) || name == "in_process_group") continue;
      file.misread.push_back(
          {value.line(), fmt::format("`{}={}` is not a literal, so {}() is read as if it were not given",
                                     name, one_line(value), function_)});
    }
  }

 private:
  std::string located(std::string_view text) const { return fmt::format("{} in {}()", text, function_); }

  /// The argument if it is a literal; anything else counts as not given.
  Node literal(std::string_view name) const {
    const auto found = given_.find(name);
    return found != given_.end() && is_constant(found->second) ? found->second : Node();
  }

  std::optional<std::string> bind_arguments() {
    const Node arguments = call_.child(Field::Arguments);
    if (arguments.child(Kind::ListSplat)) return located("starred arguments are not supported");
    if (positional_argument(call_, kPositionalCount)) return located("too many positional arguments");
    for (std::size_t position = 0; position < kPositionalCount; ++position) {
      const Node value = positional_argument(call_, static_cast<int>(position));
      if (value) given_[kParameterNames.at(position)] = value;
    }
    for (const Node keyword : arguments.children()) {
      if (keyword.is(Kind::DictionarySplat)) return located("**kwargs are not supported");
      if (!keyword.is(Kind::KeywordArgument)) continue;
      const std::string_view name = keyword.child(Field::Name).text();
      if (std::ranges::find(kParameterNames, name) == kParameterNames.end()) {
        return located(fmt::format("unknown argument '{}'", name));
      }
      if (!given_.emplace(name, keyword.child(Field::Value)).second) {
        return located(fmt::format("duplicated argument '{}'", name));
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> check_shape() const {
    if (!literal("est_time")) return located("est_time is a required constant");
    const bool stage(literal("stage"));
    const bool runner(literal("runner_config"));
    const bool suite(literal("suite"));
    if (stage == runner && stage != suite) return std::nullopt;
    const auto spelled = [](bool set) { return set ? "True" : "False"; };
    return fmt::format(
        "{}() must specify exactly one of (stage, runner_config) pair or suite; got stage={}, "
        "runner_config={}, suite={}",
        function_, spelled(stage), spelled(runner), spelled(suite));
  }

  std::optional<std::string> check_types() const {
    const auto is_boolean = [](Node value) {
      return value.is(Kind::TrueLiteral) || value.is(Kind::FalseLiteral);
    };
    const auto is_text = [](Node value) {
      return !value || value.is(Kind::NoneLiteral) || string_value(value);
    };
    if (!number_value(literal("est_time")) && !is_boolean(literal("est_time")))
      return located("est_time must be a number");
    for (const std::string_view name : {"suite", "stage", "runner_config"}) {
      if (!is_text(literal(name))) return located(fmt::format("{} must be a string", name));
    }
    if (literal("nightly") && !is_boolean(literal("nightly"))) return located("nightly must be a boolean");
    if (!is_text(literal("disabled"))) return located("disabled must be a string");
    return std::nullopt;
  }

  Registration registration() const {
    const std::optional<std::string> stage = string_value(literal("stage"));
    const std::optional<std::string> runner = string_value(literal("runner_config"));
    const Node estimate = literal("est_time");
    return {
        .backend = std::string(registered_backend(function_)),
        .suite = stage && runner ? *stage + "-test-" + *runner : string_value(literal("suite")).value_or(""),
        .est_time = number_value(estimate).value_or(estimate.is(Kind::TrueLiteral) ? 1 : 0),
        .nightly = literal("nightly").is(Kind::TrueLiteral),
        .disabled = string_value(literal("disabled")),
        .pair_form = stage && runner,
        .line = call_.line(),
        .disabled_line = string_value(literal("disabled")) ? literal("disabled").line() : 0};
  }

  Node call_;
  std::string_view function_;
  std::map<std::string_view, Node> given_;
};

bool is_bare_top_level(Node call) {
  const Node statement = call.parent();
  return call.child(Field::Function).is(Kind::Identifier) && statement.is(Kind::ExpressionStatement) &&
         !statement.child_at(1) && statement.parent().is(Kind::Module);
}

bool holds_call(Node block) {
  return std::ranges::any_of(block.subtree(), [](Node node) { return node.is(Kind::Call); });
}

}  // namespace

std::string_view registered_backend(std::string_view function) {
  constexpr std::string_view kPrefix = "register_";
  constexpr std::string_view kSuffix = "_ci";
  if (!function.starts_with(kPrefix)) return {};
  function.remove_prefix(kPrefix.size());
  if (!function.ends_with(kSuffix)) return {};
  function.remove_suffix(kSuffix.size());
  return function.find('_') == std::string_view::npos ? function : std::string_view();
}

bool is_main_block(Node statement) {
  const Node test = statement.child(Field::Condition);
  return statement.is(Kind::IfStatement) && test.is(Kind::Comparison) &&
         test.child_at(0).text() == "__name__" && test.child_at(1).text() == "==" &&
         string_value(test.child_at(2)) == "__main__" && !test.child_at(3);
}

RegisteredFile read_registrations(const Module& module) {
  RegisteredFile file;
  if (const std::optional<SyntaxError>& error = module.error()) {
    file.errors.push_back({error->line, fmt::format("{} (line {})", error->message, error->line)});
  }
  for (const Node statement : module.root().children()) {
    if (is_main_block(statement) && holds_call(statement.child(Field::Consequence))) file.has_main = true;
  }
  for (const Node node : module.root().subtree()) {
    if (!node.is(Kind::Call) || registered_backend(callee_name(node)).empty()) continue;
    if (is_bare_top_level(node)) {
      RegistrationCall(node).add_to(file);
    } else {
      file.misread.push_back(
          {node.line(),
           fmt::format(
               "{}() registers nothing here: it must be a top-level statement that calls the bare name",
               callee_name(node))});
    }
  }
  return file;
}

std::vector<RegisteredFile> read_registered_files(const std::vector<std::filesystem::path>& paths) {
  std::vector<RegisteredFile> files(paths.size());
  parallel_for(paths.size(), [&](std::size_t index, unsigned /*thread*/) {
    try {
      files[index] = read_registrations(Module(read_file(paths[index])));
    } catch (const InputError& error) {
      files[index].errors.push_back({0, error.cause()});
    }
  });
  return files;
}

std::optional<RegistrationFault> collection_error(const RegisteredFile& file, std::string_view path) {
  if (!file.errors.empty()) {
    return RegistrationFault{file.errors.front().line,
                             fmt::format("{}: {}", path, file.errors.front().message)};
  }
  if (file.registrations.empty())
    return RegistrationFault{0, fmt::format("No CI registry found in {}", path)};
  const auto enabled =
      std::ranges::find_if(file.registrations, [](const Registration& entry) { return !entry.disabled; });
  if (file.has_main || enabled == file.registrations.end()) return std::nullopt;
  return RegistrationFault{
      enabled->line,
      fmt::format(
          "{}: missing `if __name__ == \"__main__\":` entry. Run as a script, the file would pass without "
          "running a test: end it with unittest.main() or sys.exit(pytest.main([__file__]))",
          path)};
}

bool is_package_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name == "conftest.py" || name == "__init__.py";
}

}  // namespace wavecheck::python
