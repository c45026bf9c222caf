#include <fmt/core.h>

#include "model/result_folder.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/git_workspace.hpp"
#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

const std::string hostile_text = "</script><img src=x onerror=\"document.title='hacked'\"><!--{title}";

void write_run(const fs::path& folder, int passes) {
  ResultWriter writer(folder);
  writer.start({.arch = "gfx942", .device = "emulator", .started = 1000});
  for (int i = 0; i < passes; ++i) {
    writer.append({.id = fmt::format("cases::Gemm.Shape/{}", i),
                   .status = Status::Pass,
                   .seconds = 0.01,
                   .started = 1000 + i * 0.01});
  }
  const Measurement measurement{.name = hostile_text,
                                .max_abs = 2,
                                .budget_used = INFINITY,
                                .elements = 4,
                                .mismatches = 1,
                                .map = {2, 2, 2, 2, {0, 0, 0, 1}}};
  writer.append({.id = hostile_text,
                 .status = Status::Fail,
                 .failure_class = FailureClass::GpuFault,
                 .message = hostile_text,
                 .output = "before\nMemory access fault by GPU " + hostile_text,
                 .measurements = {measurement},
                 .started = 1000});
}

TEST(HtmlReport, IsOneFileInWhichTextStaysData) {
  const test::Workspace here;
  write_run(here.path() / "out", 3);
  for (const char* command : {"report", "triage"}) {
    EXPECT_EQ(here.wavecheck({command, "out", "--html", "page.html"}).status, 1);
    const std::string page = here.read("page.html");
    EXPECT_THAT(page, HasSubstr("cases::Gemm.Shape/2"));
    EXPECT_THAT(page, HasSubstr("default-src 'none'"));
    for (const char* forbidden : {"<img", "<!--", "<link", "http://", "https://", "innerHTML"})
      EXPECT_THAT(page, Not(HasSubstr(forbidden)));
  }
}

// Uses the page as a reader would, and leaves what it saw in the body.
constexpr std::string_view kPageDriver = R"(<script>
const count = (selector) => document.querySelectorAll(selector).length;
const seen = { title: document.title, images: count("img"), rows: count("#results tbody tr"), maps: count("#maps canvas"),
  lanes: count("#timeline canvas"), mark: document.querySelector("#causes mark").textContent,
  waiver: document.querySelector("#waivers tbody tr").textContent, budget: document.querySelector("#budgets tbody tr").textContent };
document.querySelector("#results .more").click();
seen.more = count("#results tbody tr");
byId("search").value = "shape/4999";
byId("search").dispatchEvent(new Event("input"));
seen.searched = [count("#results tbody tr"), count("#causes details")];
byId("clear").click();
document.querySelector("#taxonomy .link").click();
seen.filtered = [count("#results tbody tr"), count("#causes details")];
const background = () => getComputedStyle(document.body).backgroundColor;
const before = background();
byId("theme").click();
seen.themed = before !== background();
document.documentElement.replaceChildren("SEEN" + JSON.stringify(seen).replace(/[<>&]/g, "_") + "SEEN");
</script>)";

TEST(HtmlReport, WorksInChromiumWithFiftyThousandResults) {
  const auto chromium = test::peer_program("chromium");
  SKIP_UNLESS(chromium, "needs Chromium (the extra tier)");
  const test::GitWorkspace project;
  project.write("wavecheck.yaml",
                "version: 1\nskiplists: skiplists\ntests: [{kind: command, name: smoke, command: [sh]}]\n");
  project.write("skiplists/a.yaml",
                "version: 1\nrules: [{tests: smoke, action: skip, class: timeout, reason: Hangs.}]\n");
  project.commit("Skip the smoke test");
  write_run(project.path() / "out", 50'000);
  ASSERT_EQ(project.wavecheck({"report", "out", "--html", "page.html"}).status, 1);
  const fs::path page = project.write("driven.html", project.read("page.html").append(kPageDriver));
  const test::Outcome browser =
      project.run({chromium->string(), "--headless", "--no-sandbox", "--disable-gpu",
                   "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=profile", "--dump-dom", "file://" + page.string()});
  const std::size_t begin = browser.out.find("SEEN{");
  ASSERT_NE(begin, std::string::npos) << browser.err;
  const Json seen = Json::parse(browser.out.substr(begin + 4, browser.out.rfind("SEEN") - begin - 4));
  EXPECT_EQ(seen["title"], "wavecheck report");
  EXPECT_EQ(seen["images"], 0);
  EXPECT_EQ(seen["rows"], 50);
  EXPECT_EQ(seen["more"], 250);
  EXPECT_EQ(seen["maps"], 1);
  EXPECT_EQ(seen["lanes"], 1);
  EXPECT_THAT(seen["mark"].get<std::string>(), HasSubstr("Memory access fault by GPU _/script__img src=x"));
  EXPECT_THAT(seen["waiver"].get<std::string>(), ::testing::MatchesRegex("[0-9,]+skip.*Hangs.*"));
  EXPECT_THAT(seen["budget"].get<std::string>(), HasSubstr("∞"));
  EXPECT_EQ(seen["searched"], Json::array({11, 0}));
  EXPECT_EQ(seen["filtered"], Json::array({1, 1}));
  EXPECT_EQ(seen["themed"], true);
}

}  // namespace
}  // namespace wavecheck::triage
