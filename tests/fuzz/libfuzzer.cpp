// libFuzzer's entry points. scripts/fuzz gives the flags that start with two dashes, which it ignores.
#include <re2/re2.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

const Target* chosen_target = nullptr;
double cpu_seconds_allowed = 0;

const Target& target_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) {
    if (target.name == name) return target;
    names.push_back(target.name);
  }
  throw InputError("unknown target '" + name + "'" + suggest(name, names));
}

void write_seeds(const Target& target, const fs::path& folder) {
  for (const Reader& reader : target.readers) {
    int count = 0;
    for (const Seed& seed : seeds_of(reader))
      write_file(folder / (reader.name + "-" + std::to_string(count++)), reader.name + "\n" + seed.bytes);
  }
}

/// The keys and markers that a parser knows are the short string literals of its source.
std::string dictionary_of(const Target& target) {
  const RE2 literal(R"re(("(?:[^"\\\n]|\\.)*"))re");
  const RE2 usable(R"re("[ !#-\[\]-z|~]{2,32}")re");
  std::set<std::string> words = {R"("9223372036854775807")", R"("4294967296")", R"("1e308")", R"("nan")"};
  for (const std::string& glob : target.sources) {
    for (const fs::path& file : expand_glob(checkout(), glob)) {
      const std::string text = read_file(checkout() / file);
      re2::StringPiece rest(text);
      for (std::string word; RE2::FindAndConsume(&rest, literal, &word);) {
        if (RE2::FullMatch(word, usable) && !contains(word, ".hpp")) words.insert(word);
      }
    }
  }
  return join({words.begin(), words.end()}, "\n") + "\n";
}

void start_fuzzing(std::span<char*> arguments) {
  const auto flag = [&](std::string_view prefix) {
    const auto found =
        std::ranges::find_if(arguments, [&](std::string_view word) { return word.starts_with(prefix); });
    return found == arguments.end() ? "" : std::string(*found + prefix.size());
  };
  chosen_target = &target_named(flag("--target="));
  cpu_seconds_allowed = parse_number(flag("--cpu-seconds=")).value_or(0);
  if (const fs::path folder = flag("--prepare="); !folder.empty()) {
    write_seeds(*chosen_target, folder / "seeds");
    write_file(folder / "dictionary", dictionary_of(*chosen_target));
  }
}

/// libFuzzer's own limit is wall time, which says little on a busy machine.
void stop_when_time_is_used() {
  static unsigned calls = 0;
  if (cpu_seconds_allowed > 0 && ++calls % 64 == 0 &&
      static_cast<double>(std::clock()) > cpu_seconds_allowed * CLOCKS_PER_SEC) {
    cpu_seconds_allowed = 0;
    std::raise(SIGUSR1);
  }
}

}  // namespace
}  // namespace wavecheck::fuzz

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  wavecheck::fuzz::start_fuzzing({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace wavecheck::fuzz;
  constexpr int kLeaveOutOfCorpus = -1;
  stop_when_time_is_used();
  const std::string_view input(data, size);
  const std::size_t line_end = input.find('\n');
  const auto reader = std::ranges::find(chosen_target->readers, input.substr(0, line_end), &Reader::name);
  if (line_end == std::string_view::npos || reader == chosen_target->readers.end()) return kLeaveOutOfCorpus;
  accepts(*reader, std::string(input.substr(line_end + 1)));
  return 0;
}

/// Changes only what follows the reader's name, so that no execution is wasted.
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned) {
  const std::size_t name = std::string_view(data, size).find('\n') + 1;
  return name < room ? name + LLVMFuzzerMutate(data + name, size - name, room - name) : size;
}
