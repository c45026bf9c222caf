// The cached form of FileFacts. A warm run reads the facts of thousands of files, which a general format
// makes its largest cost. Each type lists its members once, for both directions.
#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "registry/facts/facts.hpp"

namespace wavecheck::lint {
namespace {

void members(auto& each, python::SyntaxError& v) { each(v.line, v.message); }
void members(auto& each, python::RegistrationFault& v) { each(v.line, v.message); }
void members(auto& each, python::Registration& v) {
  each(v.backend, v.suite, v.est_time, v.nightly, v.disabled, v.pair_form, v.line, v.disabled_line);
}
void members(auto& each, python::RegisteredFile& v) {
  each(v.registrations, v.has_main, v.errors, v.misread);
}
void members(auto& each, RegistryFacts& v) {
  each(v.file, v.unrun_test_case_line, v.lost_status_line, v.server_launch_line, v.calls_pytest);
}
void members(auto& each, Reach& v) { each(v.on_amd, v.without_gpu, v.catches_import_error); }
void members(auto& each, Import& v) { each(v.module, v.name, v.alias, v.line, v.reach, v.try_line); }
void members(auto& each, Call& v) { each(v.target, v.line, v.reach, v.role); }
void members(auto& each, Scope& v) {
  each(v.kind, v.name, v.line, v.imports, v.calls, v.provides_fixture, v.mocks);
}
void members(auto& each, Class& v) { each(v.name, v.bases); }
void members(auto& each, Smell& v) { each(v.id, v.line, v.scope, v.code, v.archs); }
void members(auto& each, Restriction& v) { each(v.name, v.members, v.may_gain, v.may_lose); }
void members(auto& each, SourceWaiver& v) {
  each(v.line, v.action, v.archs, v.test, v.reason, v.code, v.change, v.limits, v.restrictions);
}
void members(auto& each, Suppression& v) {
  each(v.comment_line, v.whole_file, v.first_line, v.last_line, v.ids, v.reason);
}
void members(auto& each, FileFacts& v) {
  each(v.depth, v.syntax_error, v.foreign_encoding, v.suppressions, v.registry, v.scopes, v.classes,
       v.globals, v.dynamic, v.smells, v.waivers, v.archs_without_tests);
}

/// `Stream::transfer` copies bytes from or to a value.
template <typename Stream>
struct Codec {
  Stream stream;

  void operator()(auto&... values) { (code(values), ...); }

  template <typename Value>
  void code(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      stream.transfer(&value, sizeof value);
    } else {
      members(*this, value);
    }
  }
  void code(std::string& text) {
    code_size(text);
    stream.transfer(text.data(), text.size());
  }
  template <typename Item>
  void code(std::vector<Item>& items) {
    code_size(items);
    for (Item& item : items) code(item);
  }
  template <typename Item>
  void code(std::optional<Item>& item) {
    bool present = item.has_value();
    code(present);
    if (present) code(item ? *item : item.emplace());
  }
  void code_size(auto& container) {
    auto size = static_cast<std::uint32_t>(container.size());
    code(size);
    if (size != container.size()) container.resize(size);
  }
};

struct FactsWriter {
  std::string bytes;
  void transfer(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
};

struct FactsReader {
  std::string_view bytes;
  void transfer(void* data, std::size_t size) {
    if (size > bytes.size()) throw std::logic_error("cached facts are cut short");
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
};

}  // namespace

std::string encode_facts(const FileFacts& facts) {
  Codec<FactsWriter> codec;
  // Writing changes nothing; the members are listed once, for reading too.
  codec.code(const_cast<FileFacts&>(facts));
  return std::move(codec.stream.bytes);
}

FileFacts decode_facts(std::string_view bytes) {
  FileFacts facts;
  Codec<FactsReader>{{bytes}}.code(facts);
  return facts;
}

}  // namespace wavecheck::lint
