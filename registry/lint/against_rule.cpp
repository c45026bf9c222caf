// unresolved-import: checks the project's imports of one package against a given version of it.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "registry/lint/rules.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

/// A package's source, read as far as questions about it lead.
class PackageTree {
 public:
  PackageTree(std::string package, const fs::path& tree, const Config& config)
      : package_(std::move(package)), config_(config) {
    const std::string folder = replace_all(package_, ".", "/");
    for (const fs::path& candidate : {tree / folder, tree / "python" / folder, tree / "src" / folder, tree}) {
      const bool is_package =
          fs::exists(candidate / "__init__.py") || (candidate != tree && fs::is_directory(candidate));
      if (folder_.empty() && is_package) folder_ = candidate;
    }
    if (folder_.empty())
      throw InputError({tree}, fmt::format("no package '{}' here, nor in python/ or src/", package_));
  }

  bool covers(std::string_view module) const { return !containing_package({package_}, module).empty(); }

  bool has_module(const std::string& module) {
    const fs::path stem = stem_of(module);
    if (fs::is_directory(stem) || fs::exists(stem.string() + ".py") || fs::exists(stem.string() + ".pyi"))
      return true;
    if (!expand_glob(stem.parent_path(), stem.filename().string() + ".*so").empty()) return true;
    return module != package_ && is_aliased(module);
  }

  /// True too where the source cannot tell: a compiled module, or one that makes names as it runs.
  bool has_name(const std::string& module, const std::string& name) {
    std::set<std::string> visited;
    return has_module(module + "." + name) || binds(module, name, visited);
  }

  /// Whether the module's own code binds the name, which then hides any submodule.
  bool defines(const std::string& module, const std::string& name) {
    const Source* source = source_of(module);
    return source != nullptr && std::ranges::binary_search(source->facts.globals, name);
  }

 private:
  struct Source {
    FileFacts facts;
    std::string text;
    bool is_package = false;
  };

  fs::path stem_of(std::string_view module) const {
    return module == package_ ? folder_ : folder_ / replace_all(module.substr(package_.size() + 1), ".", "/");
  }

  const Source* source_of(const std::string& module) {
    const auto [known, is_new] = sources_.try_emplace(module);
    for (const char* ending : {"/__init__.py", ".py"}) {
      const fs::path file = stem_of(module).string() + ending;
      if (!is_new || known->second || !fs::is_regular_file(file)) continue;
      const std::string text = read_file(file);
      known->second = Source{extract_facts(text, config_, Depth::Everything), text, *ending == '/'};
      if (const auto& error = known->second->facts.syntax_error)
        log_warning(
            fmt::format("{}:{}: {}; its names are not checked", file.string(), error->line, error->message));
    }
    return known->second ? &*known->second : nullptr;
  }

  /// Packages keep moved modules importable through a table of old names that feeds sys.modules.
  bool is_aliased(const std::string& module) {
    for (std::size_t dot = module.find('.', package_.size()); dot != std::string::npos;
         dot = module.find('.', dot + 1)) {
      const Source* parent = source_of(module.substr(0, dot));
      if (parent == nullptr || !contains(parent->text, "sys.m")) continue;
      const std::string rest = module.substr(dot + 1);
      if (contains(parent->text, '"' + rest + '"') || contains(parent->text, '\'' + rest + '\'')) return true;
    }
    return false;
  }

  bool binds(const std::string& module, const std::string& name, std::set<std::string>& visited) {
    if (!visited.insert(module).second) return false;
    if (!covers(module)) return true;
    const Source* source = source_of(module);
    if (source == nullptr) return !fs::is_directory(stem_of(module)) && has_module(module);
    const FileFacts& facts = source->facts;
    if (facts.syntax_error || facts.dynamic || std::ranges::binary_search(facts.globals, name)) return true;
    return std::ranges::any_of(facts.scopes.front().imports, [&](const Import& import) {
      return import.name == "*" &&
             binds(absolute(import.module, source->is_package ? module + ".x" : module), name, visited);
    });
  }

  static std::string absolute(std::string_view module, std::string_view importer) {
    if (!module.starts_with('.')) return std::string(module);
    for (; module.starts_with('.'); module.remove_prefix(1))
      importer = importer.substr(0, importer.rfind('.'));
    return module.empty() ? std::string(importer) : fmt::format("{}.{}", importer, module);
  }

  std::string package_;
  const Config& config_;
  fs::path folder_;
  std::map<std::string, std::optional<Source>> sources_;
};

/// What the tree lacks of an import, or nothing.
std::string missing_part(PackageTree& tree, const Import& import) {
  if (!tree.covers(import.module)) return {};
  if (!tree.has_module(import.module)) return "module " + import.module;
  if (import.name.empty() || import.name == "*" || tree.has_name(import.module, import.name)) return {};
  return fmt::format("name {} in {}", import.name, import.module);
}

/// For `import aiter` followed by `aiter.rms_norm(...)`.
std::string missing_attribute(PackageTree& tree, const std::string& target) {
  std::string module;
  for (const std::string_view part : split(target, '.')) {
    const std::string deeper = module.empty() ? std::string(part) : fmt::format("{}.{}", module, part);
    if (tree.covers(module) && !tree.has_module(deeper))
      return tree.has_name(module, std::string(part)) ? "" : fmt::format("name {} in {}", part, module);
    if (tree.covers(module) && tree.defines(module, std::string(part))) break;
    module = deeper;
  }
  return {};
}

/// As in `try: from new import f` with `except ImportError: from old import f`, where either one will do.
bool has_working_alternative(PackageTree& tree, const Scope& scope, const Import& import) {
  bool works = false;
  for (const Import& other : scope.imports) {
    const bool was_tried_first = import.try_line != 0 && other.reach.catches_import_error &&
                                 import.try_line <= other.line && other.line < import.line;
    const bool stands_in = import.reach.catches_import_error && other.alias == import.alias;
    if (!tree.covers(other.module) || (!was_tried_first && !stands_in)) continue;
    const bool resolves = missing_part(tree, other).empty();
    if (was_tried_first && !resolves) return false;
    works |= resolves;
  }
  return works;
}

bool is_imported(const PackageTree& tree, const Snapshot& snapshot) {
  const auto is_of_tree = [&](const Import& import) {
    return tree.covers(import.module + "." + import.name);
  };
  return std::ranges::any_of(snapshot.python, [&](const PythonFile& file) {
    // What a broken file imports is unknown, and it is an error already.
    return file.facts->syntax_error || std::ranges::any_of(file.facts->scopes, [&](const Scope& scope) {
             return std::ranges::any_of(scope.imports, is_of_tree);
           });
  });
}

}  // namespace

void check_imports_against(const Program& program, const std::string& package, const fs::path& tree,
                           Issues& issues) {
  PackageTree version(package, tree, program.config);
  if (!is_imported(version, program.snapshot))
    throw InputError(fmt::format("--against: nothing in the project imports '{}'", package));
  for (FileIndex index = 0; index < program.snapshot.python.size(); ++index) {
    const PythonFile& file = program.snapshot.python[index];
    const bool is_used = program.amd.may_run[index] || !matches_path(program.config.test_files, file.path);
    std::set<std::pair<int, std::string>> reported;
    std::set<std::string> missing_imports;
    const auto report = [&](int line, const std::string& missing, bool breaks, std::string_view effect) {
      if (!reported.emplace(line, missing).second) return;
      issues.push_back(make_issue(
          "unresolved-import", breaks && is_used ? Severity::Error : Severity::Warning, {file.path, line},
          fmt::format("{} has no {}, so {}; follow the move, copy the code, or hold {} back", tree.string(),
                      missing, effect, package),
          missing));
    };
    for (const Scope& scope : file.facts->scopes) {
      for (const Import& import : scope.imports) {
        const std::string missing =
            import.reach.on_amd == Certainty::Never ? "" : missing_part(version, import);
        if (missing.empty()) continue;
        missing_imports.insert(import.name.empty() ? import.module : import.module + "." + import.name);
        if (has_working_alternative(version, scope, import)) continue;
        const bool is_caught = import.reach.catches_import_error;
        report(import.line, missing, !is_caught,
               is_caught ? "this import always takes its fallback" : "this import fails");
      }
      for (const Call& call : scope.calls) {
        if (call.reach.on_amd == Certainty::Never || !version.covers(call.target)) continue;
        if (!containing_package({missing_imports.begin(), missing_imports.end()}, call.target).empty())
          continue;
        if (const std::string missing = missing_attribute(version, call.target); !missing.empty())
          report(call.line, missing, false, "this call may fail");
      }
    }
  }
}

}  // namespace wavecheck::lint
