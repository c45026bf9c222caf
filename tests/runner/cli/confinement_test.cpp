// Names and links in the input never lead a command to write outside its output folder.
#include <map>

#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

/// Commands run in project/, with their temporary folder beside it, so that `..` from either stays in view.
class Confinement : public ::testing::Test {
 protected:
  Confinement() {
    files_.write("outside/victim", "untouched");
    fs::create_directories(files_.path() / "project/out");
    fs::create_directories(files_.path() / "a/b/tmp");
  }

  void link(const fs::path& name, const fs::path& target) const {
    fs::remove(files_.path() / "project" / name);
    fs::create_symlink(files_.path() / target, files_.path() / "project" / name);
  }

  /// Expects no file to change, but for those whose path starts with `output`.
  Outcome confined(const std::string& output, std::vector<std::string> arguments) const {
    const auto before = contents_outside(output);
    arguments.insert(arguments.begin(), {"-C", "project"});
    const Outcome outcome = files_.wavecheck(arguments, {"TMPDIR=" + (files_.path() / "a/b/tmp").string()});
    EXPECT_EQ(contents_outside(output), before) << outcome;
    return outcome;
  }

  Workspace files_;

 private:
  std::map<std::string, std::string> contents_outside(const std::string& output) const {
    std::map<std::string, std::string> contents;
    for (const auto& entry : fs::recursive_directory_iterator(files_.path())) {
      const std::string name = entry.path().lexically_relative(files_.path());
      if (!name.starts_with(output))
        contents[name] = fs::is_regular_file(entry.symlink_status()) ? read_file(entry) : "";
    }
    return contents;
  }
};

TEST_F(Confinement, OfARunWithPathsForIdsAndLinksInItsFolder) {
  const std::string victim = files_.path() / "outside/victim";
  files_.write("project/wavecheck.yaml",
               "version: 1\ntests:\n"
               "- {kind: command, name: ../../outside/victim, suite: ../../outside, command: [sh, -c, 'echo "
               "no; exit 1']}\n"
               "- {kind: command, name: '" +
                   victim + "', command: ['true']}\n");
  EXPECT_EQ(confined("project/out", {"run", "--out", "out"}).status, 1);
  for (const char* name : {"out/junit.xml", "out/previous.jsonl"}) link(name, "outside/victim");
  EXPECT_EQ(confined("project/out", {"run", "--out", "out", "--resume"}).status, 1);
  EXPECT_EQ(confined("project/out", {"run", "--out", "out"}).status, 1);
  EXPECT_THAT(files_.read("project/out/previous.jsonl"), HasSubstr(victim));
  EXPECT_EQ(confined("project/out", {"report", "out", "--html", "out/r.html", "--junit", "out/r.xml"}).status,
            1);
  link("out/results.jsonl", "outside/victim");
  expect_bad_input(confined("project/out", {"run", "--out", "out"}), "results.jsonl: cannot write");
}

TEST_F(Confinement, OfTriageWithArchiveMembersThatClimbOut) {
  files_.write("logs/job.log", "RuntimeError: HIP out of memory\n");
  files_.write("logs/results.jsonl", R"({"type":"result","id":"../../x","status":"crash"})"
                                     "\n");
  fs::create_symlink(files_.path() / "outside", files_.path() / "logs/link");
  const std::string script =
      "cd logs; tar cf ../project/logs.tar link; for to in ../outside ../../../../outside link "
      "\"$0/outside\"; do "
      "tar rPf ../project/logs.tar --transform \"s|^|$to/|\" job.log results.jsonl; done";
  ASSERT_EQ(files_.run({"sh", "-ec", script, files_.path()}).status, 0);
  const Outcome outcome = confined("project/out", {"triage", "logs.tar", "--html", "out/r.html", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("logs.tar/../outside/results.jsonl"));
}

TEST_F(Confinement, OfRecordWithAReferenceElsewhere) {
  link("refs", "outside");
  link("linked.safetensors", "outside/victim");
  for (const std::string& reference :
       std::vector<std::string>{"../outside/new", files_.path() / "outside/victim", "refs/new",
                                "linked.safetensors", "missing/../refs/new"}) {
    files_.write("project/launch.yaml",
                 "version: 1\nkernel: k\ncode: k.cubin\ngrid: 1\nblock: 1\nargs: [{tensor: ../x}]\n"
                 "tensors: {../x: {dtype: u8, shape: 1}}\ncompare: {../x: exact}\nreference: " +
                     reference + "\n");
    const Outcome outcome = confined("project/out", {"record", "launch.yaml", "--force"});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.out + outcome.err,
                HasSubstr("outside both the launch's folder and the working directory"));
  }
}

TEST_F(Confinement, OfInitWithLinksWhereItsFilesGo) {
  files_.write("project/test_a.py", "def test_a(): pass\n");
  link("wavecheck.yaml", "outside/victim");
  EXPECT_EQ(confined("project", {"init", "--force"}).status, 0);
  fs::remove_all(files_.path() / "project/.github");
  link(".github", "outside");
  expect_bad_input(confined("project", {"init", "--force"}), "its folder is a link that leads out");
}

}  // namespace
}  // namespace wavecheck::test
