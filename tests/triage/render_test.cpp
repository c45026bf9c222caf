#include "triage/render/render.hpp"

#include <fmt/core.h>

#include "tests/triage/scan.hpp"
#include "triage/causes/causes.hpp"

namespace wavecheck::triage {
namespace {

TEST(Renderings, KeepHostileTextAsText) {
  const auto reports = scan_all({"FAILED a.py::t[`|</details>] - OSError: ``` @everyone | ##[error]x\n"});
  const Triage triage = find_causes(reports, {});
  EXPECT_THAT(render_text(triage), Not(HasSubstr("##[error]")));
  const std::string markdown = render_markdown(triage);
  EXPECT_THAT(markdown, HasSubstr("@everyone \\| ##"));
  EXPECT_THAT(markdown, HasSubstr("\n````\n"));
}

TEST(Renderings, FitAPullRequestComment) {
  std::string log;
  for (int i = 0; i < 300; ++i)
    log += fmt::format("FAILED a.py::t{0} - ModuleNotFoundError: No module named 'package_x{0}'\n", i);
  const auto reports = scan_all({log});
  const std::string markdown = render_markdown(find_causes(reports, {}));
  EXPECT_LT(markdown.size(), 65'536);
  EXPECT_THAT(markdown, HasSubstr("causes are left out for length"));
}

}  // namespace
}  // namespace wavecheck::triage
