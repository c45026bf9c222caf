#include "registry/facts/capability.hpp"

#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

bool queries_capability(Node call) { return python::callee_name(call).ends_with("get_device_capability"); }

/// `major` of `major, minor = get_device_capability()`, or `get_device_capability()[0]`.
bool is_major_capability(Node value, const python::Bindings& bindings) {
  if (value.is(Kind::Subscript)) {
    return value.child(Field::Subscript).text() == "0" &&
           queries_capability(bindings.value(value.child(Field::Value)));
  }
  const python::Bindings::Variable* variable = bindings.variable(value);
  if (variable == nullptr || variable->size() != 1) return false;
  const Node targets = variable->front().site.parent();
  return python::is_sequence(targets) && targets.child_at(0) == variable->front().site &&
         queries_capability(targets.parent().child(Field::Right));
}

/// 94 for gfx942, whose last digit is the stepping.
std::int64_t capability_of(const Arch& arch) {
  return parse_integer(arch.name.substr(3, arch.name.size() - 4)).value_or(0);
}

}  // namespace

std::optional<Likelihood> truth_of_capability_test(Node comparison, const python::Bindings& bindings) {
  const Node limit = comparison.child_at(2);
  std::optional<double> bound = python::number_value(limit.is(Kind::Tuple) ? limit.child_at(0) : limit);
  if (!bound) return std::nullopt;
  const Node value = bindings.value(comparison.child_at(0));
  int divisor = 1;
  if (limit.is(Kind::Tuple)) {
    const std::optional<double> minor = python::number_value(limit.child_at(1));
    if (!minor || !queries_capability(value)) return std::nullopt;
    bound = *bound * 10 + *minor;
  } else if (is_major_capability(value, bindings)) {
    divisor = 10;
  } else if (python::callee_name(value) != "get_device_sm") {
    return std::nullopt;
  }
  const std::string_view relation = comparison.child_at(1).text();
  std::vector<const Arch*> capable = archs_in(every_amd_arch());
  std::erase_if(capable, [&](const Arch* arch) {
    const std::int64_t reported = capability_of(*arch) / divisor;
    const double excess = static_cast<double>(reported) - *bound;
    if (relation == "==" || relation == "!=") return excess != 0;
    return relation == ">" || relation == "<=" ? excess <= 0 : excess < 0;
  });
  const ArchSet ruled_out = every_amd_arch() & ~to_arch_set(capable);
  if (ruled_out == 0) return Likelihood::unknown();
  const Likelihood passes = Likelihood::unknown() * !Likelihood::on_archs(ruled_out).only_certain();
  return relation == "!=" || relation.starts_with('<') ? !passes : passes;
}

}  // namespace wavecheck::lint
