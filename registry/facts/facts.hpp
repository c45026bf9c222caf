// What lint and audit need to know about one Python file. Facts depend on the file's content and the
// configuration only, never on its path or on other files, so they are cached by git blob id.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "registry/facts/config.hpp"
#include "registry/facts/skips.hpp"
#include "registry/python/registration.hpp"

namespace wavecheck::lint {

enum class Certainty : std::uint8_t { Never, Maybe, Always };

/// Whether a statement runs, once its scope does.
struct Reach {
  Certainty on_amd = Certainty::Never;
  /// Whether it runs on a ROCm build that sees no GPU, with no handler for what that raises.
  Certainty without_gpu = Certainty::Never;
  bool catches_import_error = false;

  bool operator==(const Reach&) const = default;
};

struct Import {
  std::string module;  // with its leading dots, if relative
  std::string name;    // empty for `import module`; may be `*`
  std::string alias;
  int line = 0;
  Reach reach;
  int try_line = 0;  // of the `try` whose handler holds it, if one does
};

struct Call {
  enum class Role : std::uint8_t { Plain, DeviceQuery, NeedsFixture };
  /// Starts the target of a fixture that is asked for by name.
  static constexpr char kFixture = '@';

  std::string target;  // as python::Bindings::qualified gives it
  int line = 0;
  Reach reach;
  Role role = Role::Plain;
};

/// Code that runs as a unit: the module at import, its main block, a function or a method.
struct Scope {
  enum class Kind : std::uint8_t { Module, Script, Test, AutouseFixture, Function };

  Kind kind = Kind::Function;
  std::string name;
  int line = 0;
  std::vector<Import> imports;
  std::vector<Call> calls;
  /// It sets up, asks for or replaces the state that Role::NeedsFixture calls need.
  bool provides_fixture = false;
  /// It replaces functions or modules, so that what it seems to reach may not run.
  bool mocks = false;
};

struct Class {
  std::string name;
  std::vector<std::string> bases;
};

/// A CUDA assumption that one test file shows by itself.
struct Smell {
  std::string id;
  int line = 0;
  std::string scope;
  std::string code;
  ArchSet archs = 0;  // where it is reached
};

/// Something that bounds a waiver besides its own condition: an `if` around it, a constant, an xfail's
/// keyword. The waiver widens if it goes, or if its members change in a way that it does not allow.
struct Restriction {
  std::string name;
  std::vector<std::string> members;
  bool may_gain = false;
  bool may_lose = false;
};

/// A skip, an expected failure or a looser check that applies to ROCm and not to CUDA.
struct SourceWaiver {
  int line = 0;
  SkipAction action = SkipAction::Skip;
  ArchSet archs = 0;
  std::string test;  // `Class::test`; empty for the whole file
  std::string reason;
  std::string code;    // the condition or the skip, as written
  std::string change;  // for a tolerance: what ROCm gets instead of what
  /// The numbers in `change` that ROCm gets, or a count of cases, signed so that greater is looser. Empty if
  /// that is unknown.
  std::vector<double> limits;
  std::vector<Restriction> restrictions;
};

/// A `# wavecheck: ignore[id, ...] reason` comment.
struct Suppression {
  int comment_line = 0;
  bool whole_file = false;  // `ignore-file`
  int first_line = 0;
  int last_line = 0;
  std::vector<std::string> ids;
  std::string reason;
};

/// Reads the text of a comment, after its `#`. The lines are left for the caller to fill in.
std::optional<Suppression> parse_suppression(std::string_view comment);

/// How a file behaves as a member of the registry.
struct RegistryFacts {
  python::RegisteredFile file;
  int unrun_test_case_line = 0;  // a TestCase class that the main block does not run
  int lost_status_line = 0;      // a main() whose result does not become the exit status
  int server_launch_line = 0;
  bool calls_pytest = false;
};

/// Registry facts take a parse; the rest about a third longer.
enum class Depth : std::uint8_t { Registry, Everything };

struct FileFacts {
  Depth depth = Depth::Registry;
  std::optional<python::SyntaxError> syntax_error;
  std::string foreign_encoding;
  std::vector<Suppression> suppressions;
  RegistryFacts registry;

  std::vector<Scope> scopes;  // the module's own is first
  std::vector<Class> classes;
  std::vector<std::string> globals;  // sorted
  /// It has a module-level __getattr__, or writes to globals() or sys.modules.
  bool dynamic = false;
  std::vector<Smell> smells;
  std::vector<SourceWaiver> waivers;
  /// Where every test in the file is skipped.
  ArchSet archs_without_tests = 0;
};

FileFacts extract_facts(std::string source, const Config& config, Depth depth);

std::string encode_facts(const FileFacts& facts);
/// `bytes` must come from encode_facts() of this very program.
FileFacts decode_facts(std::string_view bytes);

}  // namespace wavecheck::lint
