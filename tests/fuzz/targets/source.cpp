// Python through its facts to the lint rules, and what we read of kernel sources and from the compiler.
#include <algorithm>

#include "device/compiler/compile_cache.hpp"
#include "device/compiler/compiler.hpp"
#include "device/compiler/header_search.hpp"
#include "device/compiler/host_code.hpp"
#include "device/compiler/response_files.hpp"
#include "device/compiler/signature.hpp"
#include "registry/lint/rules.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

/// The file is both a registered test and a module that it can import.
void lint_as_project(const lint::FileFacts& facts, const lint::Config& config) {
  const std::string module = "python/sglang/op.py";
  const std::string test = "test/registered/test_op.py";
  lint::Snapshot snapshot;
  snapshot.files = {{module}, {test}};
  snapshot.python = {{module, &facts, false}, {test, &facts, true}};
  lint::Program program(snapshot, config, {test});
  lint::Issues issues;
  lint::check_sources(snapshot, issues);
  lint::check_registrations(snapshot, config, issues);
  lint::check_cuda_only_imports(program, issues);
  lint::check_device_queries(program, issues);
  lint::check_fixtures(program, issues);
  lint::check_smells(program, issues);
  lint::check_private_imports(program, issues);
}

void fuzz_python(const std::string& bytes) {
  static const lint::Config config = lint::Config::load(scratch_folder());
  const lint::FileFacts facts = lint::extract_facts(bytes, config, lint::Depth::Everything);
  const std::string cached = lint::encode_facts(facts);
  require(lint::encode_facts(lint::decode_facts(cached)) == cached, "facts survive the cache");
  lint_as_project(facts, config);
}

void fuzz_kernel_source(const std::string& bytes) {
  require(std::ranges::count(without_host_code(bytes, {"util*"}), '\n') == std::ranges::count(bytes, '\n'),
          "every line keeps its number");
  places_searched({.files_read = {scratch_file("kernel.cu", bytes)}, .include_folders = {scratch_folder()}});
}

/// Without slashes, it can name no file outside the scratch folder.
void fuzz_response_file(std::string bytes) {
  std::ranges::replace(bytes, '/', '_');
  scratch_file("flags.rsp", bytes);
  expand_response_files({"@flags.rsp"}, scratch_folder());
}

void fuzz_compiler_output(const std::string& bytes) {
  parse_dependency_file(bytes);
  const CompileError error(bytes);
  error.first_file();
  error.lacks_framework();
  require(has_error(error.findings()), "a failed compilation is an error");
}

}  // namespace

Target source_target() {
  return {"source",
          {"registry/python/*.cpp", "registry/facts/*.cpp", "device/compiler/host_code.cpp",
           "device/compiler/signature.cpp", "device/compiler/header_search.cpp",
           "device/compiler/compile_error.cpp"},
          {{"python", fuzz_python, {"examples/capture/*.py", "conformance/pytest/runner/*/_*.py"}},
           {"kernel-source", fuzz_kernel_source, {"examples/launches/cuda/rms_norm/*.cuh"}},
           {"response-file", fuzz_response_file},
           {"debug-ir", [](const std::string& bytes) { read_signatures(bytes); }},
           {"compiler-output", fuzz_compiler_output}}};
}

}  // namespace wavecheck::fuzz
