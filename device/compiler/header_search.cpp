#include "device/compiler/header_search.hpp"

#include <re2/re2.h>

#include <map>

namespace wavecheck {
namespace {

/// Reads directives without preprocessing, so it also finds those that were not in force. That only adds
/// places.
class SearchedPlaces {
 public:
  explicit SearchedPlaces(const HeaderSearch& search) : search_(search) {}

  std::set<fs::path> find() {
    static const RE2 definition(R"re((?:-D)?(\w+)=("[^"\n]+"|<[^>\n]+>))re");
    for (const std::string& flag : search_.flags) {
      std::string macro;
      std::string header;
      if (RE2::FullMatch(flag, definition, &macro, &header)) macros_.emplace(macro, header);
    }
    for (const fs::path& file : search_.files_read) scan(file);
    // A macro may be put together from others, and -include has no directive. Such a header's path gives its
    // name.
    const std::set<fs::path> names = names_from_paths();
    std::set<fs::path> folders(search_.include_folders.begin(), search_.include_folders.end());
    for (const auto& [folder, macro] : macro_uses_) {
      folders.insert(folder);
      const auto [first, last] = macros_.equal_range(macro);
      for (auto known = first; known != last; ++known) look_for(known->second, folder);
    }
    for (const fs::path& folder : folders) {
      for (const fs::path& name : names) places_.insert(folder / name);
    }
    return std::move(places_);
  }

 private:
  void scan(const fs::path& file) {
    // Libraries wrap __has_include in macros of their own, such as _CCCL_HAS_INCLUDE.
    static const RE2 directive(
        R"re((?:#[ \t]*(?:include(?:_next)?|import|embed)|(?i:has_include(?:_next)?)\s*\(|)re"
        R"re(#[ \t]*define[ \t]+(\w+)[ \t])[\s\\]*("[^"\n]+"|<[^>\n]+>|[A-Za-z_]\w*))re",
        RE2::Latin1);
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) return;
    const std::string text = read_file(file);
    re2::StringPiece rest(text);
    std::string defined;
    std::string operand;
    while (RE2::FindAndConsume(&rest, directive, &defined, &operand)) {
      const bool is_literal = operand.starts_with('"') || operand.starts_with('<');
      if (!defined.empty()) {
        if (is_literal) macros_.emplace(defined, operand);
        // The macro's body may start with __has_include.
        if (!is_literal) rest = {rest.data() - operand.size(), rest.size() + operand.size()};
      } else if (is_literal) {
        look_for(operand, file.parent_path());
      } else {
        macro_uses_.emplace(file.parent_path(), operand);
      }
    }
  }

  /// `header` has its quotes or angle brackets.
  void look_for(const std::string& header, const fs::path& includers_folder) {
    const fs::path name = header.substr(1, header.size() - 2);
    if (header.starts_with('"')) places_.insert(includers_folder / name);
    for (const fs::path& folder : search_.include_folders) places_.insert(folder / name);
  }

  /// The compiler spells a folder in its own way: `./a` comes back as `a`.
  std::set<fs::path> names_from_paths() const {
    std::vector<std::string> prefixes;
    for (const auto* roots : {&search_.include_folders, &search_.own_folders}) {
      for (const fs::path& root : *roots) prefixes.push_back((root / "").lexically_normal());
    }
    std::set<fs::path> names;
    for (const fs::path& file : search_.files_read) {
      const std::string path = file.lexically_normal();
      for (const std::string& prefix : prefixes) {
        if (path.starts_with(prefix)) names.insert(path.substr(prefix.size()));
      }
    }
    return names;
  }

  const HeaderSearch& search_;
  std::multimap<std::string, std::string> macros_;         // that could name a header
  std::set<std::pair<fs::path, std::string>> macro_uses_;  // with the folder of the file that has one
  std::set<fs::path> places_;
};

}  // namespace

std::set<fs::path> places_searched(const HeaderSearch& search) { return SearchedPlaces(search).find(); }

}  // namespace wavecheck
