#include "device/compiler/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "device/compiler/compile_cache.hpp"
#include "device/compiler/header_search.hpp"
#include "device/compiler/response_files.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kCompileLimitSeconds = 1200;
constexpr std::size_t kPreludesKept = 8;  // of about 16 MB each

struct SortedFlags {
  std::vector<fs::path> include_folders;
  std::vector<std::string> others;
};

SortedFlags sort_flags(const Compilation& job) {
  constexpr std::string_view kOptions[] = {
      "-I", "-isystem", "-iquote", "-idirafter", "--include-directory", "--include-path"};
  SortedFlags sorted;
  for (std::size_t i = 0; i < job.flags.size(); ++i) {
    const std::string& flag = job.flags[i];
    const auto* option =
        std::ranges::find_if(kOptions, [&](std::string_view name) { return flag.starts_with(name); });
    if (option == std::end(kOptions)) {
      sorted.others.push_back(flag);
    } else {
      const bool apart = flag == *option && i + 1 < job.flags.size();
      const std::string folder = apart ? job.flags[++i] : flag.substr(option->size());
      sorted.include_folders.push_back(job.directory / folder.substr(folder.starts_with('=') ? 1 : 0));
    }
  }
  return sorted;
}

/// The user's folders in which the compiler looks for a header, whichever file includes it.
std::vector<fs::path> searched_folders(const Compilation& job) {
  std::vector<fs::path> folders = sort_flags(job).include_folders;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string list = environment_variable(variable).value_or("");
    if (list.empty()) continue;
    for (const std::string_view folder : split(list, ':')) folders.push_back(job.directory / folder);
  }
  const auto forces_a_header = [](const std::string& flag) {
    return flag.starts_with("-include") || flag.starts_with("-imacros") || flag.starts_with("--pre-include");
  };
  if (std::ranges::any_of(job.flags, forces_a_header)) folders.push_back(job.directory);
  return folders;
}

/// Whether one of the folders has a header, such as `cmath` or `hip/hip_runtime.h`, of the same name as one
/// of these.
bool may_replace_any(const std::vector<fs::path>& folders, const std::set<fs::path>& headers) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return std::ranges::any_of(headers, [&](const fs::path& header) {
      std::error_code ignored;
      return fs::is_regular_file(folder / header.filename(), ignored) ||
             fs::is_regular_file(folder / header.parent_path().filename() / header.filename(), ignored);
    });
  });
}

const std::string& kernel_headers_digest() {
  static const std::string hex = [] {
    Digest digest;
    for (const EmbeddedFile& header : kernel_headers()) digest.add(header.name).add(header.contents);
    return digest.hex();
  }();
  return hex;
}

void write_kernel_headers(const fs::path& folder) {
  const CompileCacheEntry turn(folder.filename());
  for (const EmbeddedFile& header : kernel_headers()) {
    // Writing an intact one again would outdate the preludes made from it.
    const fs::path file = folder / header.name;
    if (!fs::exists(file) || read_file(file) != header.contents) write_file(file, header.contents);
  }
}

/// Our headers on disk: in the cache if it can be written, else in `spare`.
fs::path place_kernel_headers(const fs::path& spare) {
  fs::path folder = fs::absolute(cache_directory()) / "kernel-headers" / kernel_headers_digest();
  try {
    write_kernel_headers(folder);
  } catch (const std::runtime_error&) {
    folder = spare / kernel_headers_digest();
    write_kernel_headers(folder);
  }
  return folder;
}

/// Everything but the source and its headers that decides what the compiler makes of a text.
Digest digest_of_settings(const Compilation& job) {
  Digest digest;
  digest.add(fingerprint(job.toolchain)).add(kernel_headers_digest());
  for (const std::string& word : compile_command(job.toolchain, *job.arch, "", job.flags)) digest.add(word);
  // The compiler does not report a file that it reads for a flag, such as --config or --options-file.
  for (const std::string& flag : job.flags) {
    const fs::path file = job.directory / flag.substr(flag.find('=') + 1);
    std::error_code ignored;
    if (!flag.starts_with("-D") && fs::is_regular_file(file, ignored)) digest.add(read_file(file));
  }
  for (const char* variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "HIP_PATH", "HIP_DEVICE_LIB_PATH", "CCC_OVERRIDE_OPTIONS",
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    digest.add(environment_variable(variable).value_or(""));
  }
  return digest;
}

/// Whether the fault is the toolchain's, so that nothing is known about the kernel.
bool toolchain_lacks_a_part(std::string_view output) {
  constexpr std::string_view kSigns[] = {
      "error: invalid target ID",         "error: unsupported HIP gpu architecture",
      "error: unable to execute command", "error: cannot find ROCm device library",
      "Unsupported gpu architecture",     "Failed to preprocess host compiler",
      "No space left on device"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return contains(output, sign); });
}

void prune_preludes(const fs::path& folder) {
  std::error_code ignored;
  std::set<std::pair<fs::file_time_type, fs::path>> by_use;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".pch") by_use.emplace(entry.last_write_time(ignored), entry.path());
  }
  for (; by_use.size() > kPreludesKept; by_use.erase(by_use.begin()))
    fs::remove(by_use.begin()->second, ignored);
}

/// A diagnosis compiles one source several times, in different ways.
void announce_once(const Compilation& job) {
  static std::mutex mutex;
  static std::set<std::pair<fs::path, const Arch*>> announced;
  const std::scoped_lock lock(mutex);
  if (announced.emplace(job.source, job.arch).second)
    log_info(fmt::format("compiling {} for {}", job.source.filename().string(), job.arch->name));
}

/// The compiler at work in a temporary folder.
class CompilerRun {
 public:
  explicit CompilerRun(const Compilation& job)
      : job_(job), folder_(fs::absolute(work_.path())), headers_(place_kernel_headers(folder_)) {
    write_file(folder_ / "started", "");
  }

  std::string compile(const CompileCacheEntry& entry) {
    if (!compile_with_prelude()) invoke(job_.unit, {});
    std::string output = read_file(folder_ / "output");
    inputs_.insert(job_.source);
    entry.store(output, watched_paths(searched_folders(job_)), folder_ / "started");
    return output;
  }

 private:
  /// Parsing HIP's header is four fifths of the work on a small kernel, so it is precompiled. Whatever goes
  /// wrong here is left to a plain run to report.
  bool compile_with_prelude() {
    const SortedFlags flags = sort_flags(job_);
    const bool unsuited = std::ranges::any_of(
        flags.others, [](const std::string& flag) { return flag.starts_with("-i") || flag == "-emit-llvm"; });
    if (job_.arch->vendor != Vendor::Amd || unsuited || headers_.parent_path() == folder_) return false;
    // Without its include folders, one prelude serves all of a project's kernels.
    Compilation general = job_;
    general.flags = flags.others;
    try {
      const fs::path prelude = CompilerRun(general).precompile(inputs_);
      if (may_replace_any(flags.include_folders, inputs_)) return false;
      invoke(job_.unit, {"-Xclang", "-include-pch", "-Xclang", prelude});
    } catch (const std::runtime_error&) {
      return false;
    }
    return true;
  }

  /// Gives the file, and adds what it was made from to `inputs`.
  fs::path precompile(std::set<fs::path>& inputs) {
    const std::string key = digest_of_settings(job_).add(headers_.native()).hex();
    fs::path file = headers_.parent_path() / (key + ".pch");
    const CompileCacheEntry entry(key);
    if (const auto listed = entry.load(); listed && fs::exists(file)) {
      for (const std::string_view input : split_lines(*listed)) inputs_.emplace(input);
      fs::last_write_time(file, fs::file_time_type::clock::now());
    } else {
      invoke_on(headers_ / "wavecheck/prelude.h",
                {"-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"});
      write_file(file, read_file(folder_ / "output"));
      entry.store(join({inputs_.begin(), inputs_.end()}, "\n"), watched_paths({}), folder_ / "started");
      prune_preludes(file.parent_path());
    }
    inputs.merge(inputs_);
    return file;
  }

  void invoke(const std::string& unit, const std::vector<std::string>& extra) {
    write_file(folder_ / "unit.cu", unit);
    invoke_on(folder_ / "unit.cu", extra);
  }

  /// Leaves the file `output`, and adds what it read to inputs_.
  void invoke_on(const fs::path& file, const std::vector<std::string>& extra) {
    const std::vector<std::string> command = command_for(file, extra);
    log_debug(shell_join(command));
    const ProcessResult result = run_process(command, {.directory = job_.directory,
                                                       .timeout_seconds = kCompileLimitSeconds,
                                                       .merge_streams = true,
                                                       .output_limit = 1 << 16});
    const std::string output(trim(replace_all(replace_all(result.out, headers_.string(), kOwnFolderLabel),
                                              folder_.string(), kOwnFolderLabel)));
    if (result.end.timed_out || result.end.signal != 0 ||
        (!result.end.succeeded() && toolchain_lacks_a_part(output))) {
      throw CannotJudge(fmt::format("{} {}: {}", command.front(), to_string(result.end), output));
    }
    if (!result.end.succeeded())
      throw CompileError(output.empty() ? "the compiler " + to_string(result.end) : output);
    if (!output.empty()) log_debug(output);
    for (const fs::path& input : parse_dependency_file(read_file(folder_ / "inputs.d")))
      inputs_.insert(job_.directory / input);
  }

  std::vector<std::string> command_for(const fs::path& file, const std::vector<std::string>& extra) const {
    std::vector<std::string> command = compile_command(job_.toolchain, *job_.arch, headers_, job_.flags);
    if (job_.arch->vendor == Vendor::Amd) {
      for (const fs::path& ours : {folder_, headers_})
        command.push_back(fmt::format("-fdebug-prefix-map={}={}", ours.string(), kOwnFolderLabel));
      // The driver ignores -MD when it compiles device code alone.
      command.insert(command.end(), {"-Xclang", "-dependency-file", "-Xclang", folder_ / "inputs.d",
                                     "-Xclang", "-MT", "-Xclang", "output", "-Xclang", "-sys-header-deps"});
    } else {
      command.insert(command.end(), {"-MD", "-MF", folder_ / "inputs.d"});
    }
    command.insert(command.end(), extra.begin(), extra.end());
    command.insert(command.end(), {"-o", folder_ / "output", file});
    return command;
  }

  /// The inputs and the places where a new header would count, apart from our own.
  std::vector<fs::path> watched_paths(const std::vector<fs::path>& folders) const {
    std::set<fs::path> all = places_searched(
        {inputs_, folders, {headers_ / "amd", headers_ / "cuda_on_amd", headers_ / "nvidia"}, job_.flags});
    all.insert(inputs_.begin(), inputs_.end());
    std::erase_if(all, [&](const fs::path& path) {
      return path.native().starts_with(folder_.native()) ||
             path.native().starts_with(headers_.parent_path().native());
    });
    return {all.begin(), all.end()};
  }

  const Compilation& job_;
  TempDir work_;
  fs::path folder_;
  fs::path headers_;
  std::set<fs::path> inputs_;
};

}  // namespace

CompiledCode run_compilation(Compilation job) {
  job.flags = expand_response_files(job.flags, job.directory);
  // The folder counts: line tables and __FILE__ hold absolute paths, and findings must name this very copy.
  const CompileCacheEntry entry(digest_of_settings(job).add(job.unit).add(job.directory.native()).hex());
  if (auto bytes = entry.load()) return {.bytes = std::move(*bytes), .cached = true};
  announce_once(job);
  return {CompilerRun(job).compile(entry)};
}

}  // namespace wavecheck
