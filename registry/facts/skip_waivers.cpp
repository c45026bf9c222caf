// The skips and expected failures that are likelier on ROCm than on CUDA.
#include <algorithm>

#include "registry/facts/restrictions.hpp"
#include "registry/facts/test_roles.hpp"
#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

std::string reason_of(const Analysis& file, const Skip& skip) {
  const Node reason = file.bindings.value(skip.reason);
  if (const std::optional<std::string> wording = python::string_wording(reason))
    return std::string(trim(*wording));
  if (reason) return python::one_line(reason);
  if (python::callee_name(skip.site) == "importorskip") {
    return "needs " + python::string_wording(file.bindings.value(python::argument(skip.site, 0, "modname")))
                          .value_or("");
  }
  return file.module.comment_for(skip.site.line());
}

/// The skip's own condition, else that of the `if` which leads to it, else the skip itself.
Node deciding_code(const Skip& skip) {
  if (skip.condition) return skip.condition;
  const Node branch = skip.site.enclosing(Kind::Block).parent();
  const bool guarded =
      skip.immediate && python::callee_name(skip.site) != "importorskip" && branch.child(Field::Condition);
  return guarded ? branch.child(Field::Condition) : skip.site;
}

std::string code_of(const Skip& skip) {
  return (python::callee_name(skip.site) == "skipUnless" ? "unless " : "") +
         python::one_line(deciding_code(skip));
}

std::vector<Restriction> restrictions_of(const Analysis& file, const Skip& skip) {
  const Node mark = file.bindings.value(skip.site);  // it may be saved under a name
  const Sense sense = python::callee_name(mark) == "skipUnless" ? Sense::Fails : Sense::Holds;
  std::vector<Restriction> found = restrictions_at(file, skip.site, skip.condition, sense);
  if (skip.action == SkipAction::Xfail)
    std::ranges::move(restrictions_of_xfail(mark), std::back_inserter(found));
  return found;
}

/// Whether the test that holds the node, or its whole file, never runs on CUDA.
bool is_rocm_only(const Analysis& file, Node node) {
  const Node routine = owning_routine(node);
  return routine && chance_to_start(file, routine).on_cuda() == 0 &&
         chance_to_start(file, routine) != Likelihood(0);
}

}  // namespace

std::vector<SourceWaiver> find_skip_waivers(const Analysis& file) {
  std::vector<SourceWaiver> waivers;
  for (const Skip& skip : file.flow.skips()) {
    const ArchSet archs = skip.chance.likelier_than_cuda();
    if (archs == 0 || (archs == every_amd_arch() && is_rocm_only(file, skip.site))) continue;
    waivers.push_back({skip.site.line(), skip.action, archs, test_name_at(skip.site), reason_of(file, skip),
                       code_of(skip)});
    waivers.back().restrictions = restrictions_of(file, skip);
  }
  return waivers;
}

}  // namespace wavecheck::lint
