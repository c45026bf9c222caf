// The rules that follow imports and calls from a test to a fault in another file.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "registry/lint/rules.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

constexpr std::string_view kCudaOnlyImport = "cuda-only-import";

std::string action_of(const Edge& edge) {
  if (edge.line == 0) return "is in a package";
  if (edge.kind == Edge::Kind::Import || edge.kind == Edge::Kind::CudaOnlyImport)
    return fmt::format("imports {}", edge.name);
  return fmt::format(
      "calls {}()", edge.name.starts_with("torch.") ? edge.name : edge.name.substr(edge.name.rfind('.') + 1));
}

std::vector<Step> steps_of(const CodeGraph& graph, std::span<const Edge* const> chain) {
  std::vector<Step> steps;
  for (const Edge* edge : chain) {
    steps.push_back({{graph.file(edge->from).path, edge->line}, action_of(*edge)});
  }
  return steps;
}

/// " (a.py:3 -> b.py:7)", or nothing for a single step.
std::string route_text(const std::vector<Step>& steps) {
  std::vector<std::string> places(steps.size());
  std::ranges::transform(steps, places.begin(), [](const Step& step) { return to_string(step.location); });
  return steps.size() < 2 ? "" : fmt::format(" ({})", join(places, " -> "));
}

bool is_suppressed_edge(const CodeGraph& graph, const Edge& edge, std::string_view id) {
  return is_suppressed(graph.file(edge.from).facts->suppressions, id, edge.line);
}

std::vector<ScopeRef> scopes_of_kind(const Program& program, FileIndex file,
                                     std::initializer_list<Scope::Kind> kinds) {
  std::vector<ScopeRef> refs;
  const std::vector<Scope>& scopes = program.snapshot.python[file].facts->scopes;
  for (std::uint32_t index = 0; index < scopes.size(); ++index) {
    if (std::ranges::count(kinds, scopes[index].kind) > 0) refs.push_back({file, index});
  }
  return refs;
}

std::vector<ScopeRef> modules_that_may_run(const Program& program) {
  std::vector<ScopeRef> modules;
  for (FileIndex file = 0; file < program.amd.may_run.size(); ++file) {
    if (program.amd.may_run[file]) modules.push_back({file});
  }
  return modules;
}

bool certainly_imports(const Edge& edge) {
  return edge.reach.on_amd == Certainty::Always && !edge.reach.catches_import_error &&
         (edge.leads_on() || edge.kind == Edge::Kind::CudaOnlyImport);
}

class CudaImportRule {
 public:
  explicit CudaImportRule(Program& program)
      : program_(program), graph_(program.graph), is_root_(program.snapshot.python.size()) {
    for (const AmdRoot& root : program.amd.roots) {
      is_root_[root.file] = true;
      std::ranges::copy(starts_of(root), std::back_inserter(starts_));
    }
  }

  void check(Issues& issues) {
    const Routes certain(graph_, starts_, [&](const Edge& edge) {
      return certainly_imports(edge) && !is_suppressed_edge(graph_, edge, kCudaOnlyImport);
    });
    const Routes possible(graph_, starts_, [&](const Edge& edge) {
      return may_import(edge) && !is_suppressed_edge(graph_, edge, kCudaOnlyImport);
    });
    for (const AmdRoot& root : program_.amd.roots) {
      std::set<int> reported_lines;
      for (const Routes* routes : {&certain, &possible}) {
        for (const ScopeRef start : starts_of(root)) {
          for (const Chain& chain : routes->from(start)) {
            Issue issue = describe(root, chain, routes == &certain);
            if (reported_lines.insert(issue.finding.location.line).second) issues.push_back(std::move(issue));
          }
        }
      }
    }
  }

 private:
  std::vector<ScopeRef> starts_of(const AmdRoot& root) const {
    using enum Scope::Kind;
    if (!root.is_test()) return {{root.file}};
    if (!program_.snapshot.python[root.file].is_registered)
      return scopes_of_kind(program_, root.file, {Module, Test, AutouseFixture});
    return scopes_of_kind(program_, root.file, {Module, Script, Test, AutouseFixture});
  }

  /// Library functions import CUDA packages under conditions of every kind, which mostly choose a backend. So
  /// an undecided condition is followed only at import time and in the tests themselves.
  bool may_import(const Edge& edge) const {
    if (certainly_imports(edge)) return true;
    Edge decided = edge;
    decided.reach.on_amd = Certainty::Always;
    return edge.reach.on_amd == Certainty::Maybe && certainly_imports(decided) &&
           (edge.from.scope == 0 || (is_root_[edge.from.file] &&
                                     matches_path(program_.config.test_files, graph_.file(edge.from).path)));
  }

  Issue describe(const AmdRoot& root, const Chain& chain, bool is_certain) const {
    // The fix goes where the chain leaves the test's own file.
    std::size_t leaving = 0;
    while (leaving + 1 < chain.size() && chain[leaving + 1]->from.file == root.file) ++leaving;
    const std::vector<Step> steps = steps_of(graph_, std::span(chain).subspan(leaving));
    const bool at_import = chain.front()->from.scope == 0;
    // A call into another file is resolved by name alone, and a mock may replace anything.
    const bool is_doubtful = std::ranges::any_of(chain,
                                                 [&](const Edge* edge) {
                                                   return graph_.scope(edge->from).mocks ||
                                                          (edge->kind == Edge::Kind::Call &&
                                                           edge->to.file != edge->from.file && !at_import);
                                                 }) ||
                             (!at_import && is_mocked(root.file));
    const bool breaks = is_certain && !is_doubtful && root.kind != AmdRoot::Kind::Optional &&
                        root.kind != AmdRoot::Kind::PresumedTest;

    const std::string_view module = chain.back()->name;
    const std::string_view package = module.substr(0, module.find('.'));
    const std::string subject = at_import ? "importing this file" : graph_.scope(chain.front()->from).name;
    const std::string fix =
        root.is_test() && (steps.size() == 1 || !at_import)
            ? fmt::format("call pytest.importorskip(\"{}\") first, or skip the test on ROCm", package)
            : fmt::format("guard {} with `if is_cuda():`, or move it into the function that needs it",
                          steps.size() == 1 ? "it" : "the last import");
    Issue issue =
        make_issue(std::string(kCudaOnlyImport), breaks ? Severity::Error : Severity::Warning,
                   {steps.front().location.file, std::max(steps.front().location.line, 1)},
                   fmt::format("{} {} {}{}, which ROCm images lack; {}", subject,
                               is_certain ? "imports" : "may import", module, route_text(steps), fix),
                   std::string(package));
    issue.chain = steps;
    return issue;
  }

  bool is_mocked(FileIndex file) const {
    return std::ranges::any_of(
        scopes_of_kind(program_, file, {Scope::Kind::Module, Scope::Kind::AutouseFixture}),
        [&](ScopeRef ref) { return graph_.scope(ref).mocks; });
  }

  Program& program_;
  CodeGraph& graph_;
  std::vector<bool> is_root_;
  std::vector<ScopeRef> starts_;
};

/// Whether the scope, or test code that it calls, sets the state up.
bool provides_fixture(Program& program, ScopeRef ref, std::set<ScopeRef>& seen) {
  constexpr std::size_t kMostScopes = 200;
  if (seen.size() > kMostScopes || !seen.insert(ref).second) return false;
  if (program.graph.scope(ref).provides_fixture) return true;
  if (!matches_path(program.config.test_files, program.graph.file(ref).path)) return false;
  return std::ranges::any_of(program.graph.edges(ref), [&](const Edge& edge) {
    const bool in_test_code = edge.kind == Edge::Kind::Call &&
                              matches_path(program.config.test_files, program.graph.file(edge.to).path);
    return in_test_code && provides_fixture(program, edge.to, seen);
  });
}

/// The test, and everything that runs before it on its behalf.
std::vector<ScopeRef> preparation_of(const Program& program, ScopeRef test) {
  const std::string& name = program.graph.scope(test).name;
  const std::string owner = name.substr(0, name.find('.') + 1);
  std::vector<ScopeRef> scopes = {test};
  std::vector<FileIndex> files = program.modules.conftests_of(test.file);
  files.push_back(test.file);
  for (const FileIndex file : files) {
    for (const ScopeRef ref : scopes_of_kind(
             program, file, {Scope::Kind::Module, Scope::Kind::Script, Scope::Kind::AutouseFixture})) {
      const std::string& other = program.graph.scope(ref).name;
      if (!contains(other, ".") || (!owner.empty() && other.starts_with(owner))) scopes.push_back(ref);
    }
  }
  for (const std::string_view set_up : {"setUp", "setUpClass"}) {
    if (const auto inherited = program.graph.resolve(test.file, fmt::format(":{}{}", owner, set_up)))
      scopes.push_back(*inherited);
  }
  return scopes;
}

}  // namespace

void check_cuda_only_imports(Program& program, Issues& issues) { CudaImportRule(program).check(issues); }

std::map<FileIndex, std::string> cuda_only_needs(Program& program, const std::vector<FileIndex>& files) {
  std::vector<ScopeRef> starts(files.size());
  std::ranges::transform(files, starts.begin(), [](FileIndex file) { return ScopeRef{file}; });
  const Routes routes(program.graph, starts, certainly_imports);
  std::map<FileIndex, std::string> needs;
  for (const ScopeRef start : starts) {
    for (const Chain& chain : routes.from(start))
      needs.emplace(start.file, chain.back()->name.substr(0, chain.back()->name.find('.')));
  }
  return needs;
}

OnDemandModules try_importing_modules(Program& program) {
  const std::vector<ScopeRef> starts = modules_that_may_run(program);
  const Routes routes(program.graph, starts, [&](const Edge& edge) {
    return certainly_imports(edge) && !is_suppressed_edge(program.graph, edge, kCudaOnlyImport);
  });
  OnDemandModules modules;
  for (const ScopeRef start : starts) {
    const std::vector<Chain> chains = routes.from(start);
    if (chains.empty()) {
      modules.importable.insert(program.graph.file(start).path);
      continue;
    }
    const std::vector<Step> steps = steps_of(program.graph, chains.front());
    Issue& issue = modules.unimportable.emplace_back(make_issue(
        std::string(kCudaOnlyImport), Severity::Warning, steps.front().location,
        fmt::format("this file now {}{}, which ROCm images lack, and code that runs on AMD may load it; "
                    "guard the import with `if is_cuda():`, or move it into the function that needs it",
                    steps.back().action, route_text(steps))));
    issue.chain = steps;
  }
  return modules;
}

void check_device_queries(Program& program, Issues& issues) {
  constexpr std::string_view kId = "import-time-device-query";
  const std::vector<ScopeRef> starts = modules_that_may_run(program);
  const Routes routes(program.graph, starts, [&](const Edge& edge) {
    const bool runs = edge.reach.without_gpu == Certainty::Always ||
                      (edge.reach.without_gpu == Certainty::Maybe && edge.from.scope == 0);
    return runs && edge.reach.on_amd != Certainty::Never &&
           (edge.kind == Edge::Kind::Call || edge.kind == Edge::Kind::DeviceQuery) &&
           !is_suppressed_edge(program.graph, edge, kId);
  });
  for (const ScopeRef start : starts) {
    for (const Chain& chain : routes.from(start)) {
      const std::vector<Step> steps = steps_of(program.graph, chain);
      Issue& issue = issues.emplace_back(
          make_issue(std::string(kId), Severity::Warning, steps.front().location,
                     fmt::format("importing this file {}{}, which raises on a ROCm build that sees no GPU; "
                                 "query the device on first use, or after torch.cuda.is_available()",
                                 steps.size() == 1 ? steps.front().action
                                                   : steps.front().action + " and so " + steps.back().action,
                                 route_text(steps)),
                     steps.front().action));
      issue.chain = steps;
    }
  }
}

void check_fixtures(Program& program, Issues& issues) {
  constexpr std::string_view kId = "missing-fixture";
  std::vector<ScopeRef> tests;
  for (const AmdRoot& root : program.amd.roots) {
    if (root.is_test())
      std::ranges::copy(scopes_of_kind(program, root.file, {Scope::Kind::Test}), std::back_inserter(tests));
  }
  const Routes routes(program.graph, tests, [&](const Edge& edge) {
    const Scope& scope = program.graph.scope(edge.from);
    const bool runs = edge.reach.on_amd == Certainty::Always ||
                      (edge.reach.on_amd == Certainty::Maybe &&
                       (scope.kind == Scope::Kind::Test || scope.name.ends_with("__init__")));
    return runs && (edge.kind == Edge::Kind::Call || edge.kind == Edge::Kind::NeedsFixture) &&
           !scope.provides_fixture && !is_suppressed_edge(program.graph, edge, kId);
  });
  const std::string fixture = program.config.provides_fixture.empty()
                                  ? "a fixture"
                                  : "the " + program.config.provides_fixture.front() + " fixture";
  for (const ScopeRef test : tests) {
    const std::vector<Chain> chains = routes.from(test);
    std::set<ScopeRef> seen;
    const auto provides = [&](ScopeRef ref) { return provides_fixture(program, ref, seen); };
    if (chains.empty() || std::ranges::any_of(preparation_of(program, test), provides)) continue;
    const std::vector<Step> steps = steps_of(program.graph, chains.front());
    const std::string& name = program.graph.scope(test).name;
    Issue& issue = issues.emplace_back(make_issue(
        std::string(kId), Severity::Warning, steps.front().location,
        fmt::format(
            "{} {}{} without setting up the group, so it passes only after a test that does; ask for {}",
            name, steps.back().action, route_text(steps), fixture),
        name));
    issue.chain = steps;
  }
}

}  // namespace wavecheck::lint
