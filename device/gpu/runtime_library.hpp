#pragma once

#include <string>
#include <vector>

namespace wavecheck {

/// A GPU runtime's shared library, opened at run time. It is never closed: runtimes keep threads running.
class RuntimeLibrary {
 public:
  /// The file that the environment variable names, else the first candidate that loads. If none does, throws
  /// CannotJudge with the loader's complaint and the `remedy`.
  RuntimeLibrary(const char* variable, const std::vector<std::string>& candidates, const std::string& remedy);

  const std::string& path() const { return path_; }
  bool has(const char* symbol) const;

  /// Converts to any function pointer, so that a table of functions spells each type once.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  /// Throws CannotJudge if it is missing.
  Symbol operator[](const char* symbol) const;

 private:
  void* handle_ = nullptr;
  std::string path_;
};

}  // namespace wavecheck
