#include "support/text.hpp"
#include "tests/registry/facts/facts_of.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// "action archs test: reason" for each waiver.
std::vector<std::string> waivers_of(const std::string& source) {
  std::vector<std::string> found;
  for (const lint::SourceWaiver& waiver : facts_of(source).waivers) {
    constexpr const char* kActions[] = {"skip", "xfail", "tolerance"};
    const std::string archs = waiver.archs == lint::every_amd_arch()
                                  ? "rocm"
                                  : std::string(lint::archs_in(waiver.archs).front()->name);
    found.push_back(std::string(kActions[static_cast<int>(waiver.action)]) + " " + archs + " " + waiver.test +
                    ": " + waiver.reason);
  }
  return found;
}

std::vector<std::string> waivers_of_mark(const std::string& mark) {
  return waivers_of("@" + mark + "\ndef test_a(): pass\n");
}
std::vector<std::string> waivers_of_body(const std::string& body) {
  return waivers_of("def test_a(self):\n  " + replace_all(body, "\n", "\n  ") + "\n");
}

TEST(SourceWaivers, FindsEachSpellingOfAMark) {
  for (const char* mark :
       {"unittest.skipIf(is_hip(), 'why')", "unittest.skipUnless(is_cuda(), 'why')",
        "pytest.mark.skipif(current_platform.is_rocm(), reason='why')",
        "pytest.mark.skipif(not current_platform.is_cuda(), reason='why')",
        "pytest.mark.skipif(torch.version.hip is not None, reason='why')",
        "unittest.skipIf(torch.version.cuda is None, 'why')",
        "unittest.skipIf(TEST_WITH_ROCM or small, 'why')", "skipIfRocm(msg='why')",
        "skipCUDAIfRocmVersionLessThan((7, 0), 'why')",
        "pytest.mark.parametrize('x', [1, pytest.param(2, marks=pytest.mark.skipif(is_hip(), "
        "reason='why'))])",
        "ops([OpInfo(skips=[DecorateInfo(unittest.skip('why'), active_if=TEST_WITH_ROCM)])])"}) {
    EXPECT_THAT(waivers_of_mark(mark), ElementsAre("skip rocm test_a: why")) << mark;
  }
  EXPECT_THAT(waivers_of_mark("skipIfRocm"), ElementsAre("skip rocm test_a: "));
  EXPECT_THAT(waivers_of_mark("xfailIfROCm"), ElementsAre("xfail rocm test_a: "));
  EXPECT_THAT(waivers_of_mark("pytest.mark.xfail(on_gfx950(), reason='why')"),
              ElementsAre("xfail gfx950 test_a: why"));
  EXPECT_THAT(waivers_of_mark("skipIfRocmArch(MI300_ARCH)"), ElementsAre("skip gfx942 test_a: "));
}

TEST(SourceWaivers, ARocmOnlyOrUnrelatedSkipIsNone) {
  for (const char* mark :
       {"unittest.skipUnless(is_hip(), 'x')", "pytest.mark.skipif(not is_gfx95_supported(), reason='x')",
        "runOnRocm", "skipCUDAIfNotRocm", "unittest.skipUnless(torch.cuda.is_available(), 'x')",
        "unittest.skipIf(not (is_cuda() or is_hip()), 'x')", "unittest.skip('x')"}) {
    EXPECT_THAT(waivers_of_mark(mark), IsEmpty()) << mark;
  }
  EXPECT_THAT(waivers_of("# @unittest.skipIf(is_hip(), 'x')\nTEXT = 'if is_hip(): pytest.skip()'\n"),
              IsEmpty());
}

TEST(SourceWaivers, FollowsConstantsAndSavedMarks) {
  EXPECT_THAT(waivers_of("BAD = is_hip()\nWHY = 'why'\n@unittest.skipIf(BAD, WHY)\nclass TestA: pass\n"),
              ElementsAre("skip rocm TestA: why"));
  EXPECT_THAT(waivers_of("cuda = pytest.mark.skipif(is_hip(), reason='why')\n@cuda\ndef test_a(): "
                         "pass\n@cuda\ndef test_b(): pass\n"),
              ElementsAre("skip rocm test_a: why", "skip rocm test_b: why"));
  EXPECT_THAT(waivers_of("pytestmark = [pytest.mark.skipif(is_hip(), reason='why')]\n"),
              ElementsAre("skip rocm : why"));
  EXPECT_THAT(waivers_of("pytest.importorskip('flashinfer')\n"), ElementsAre("skip rocm : needs flashinfer"));
}

TEST(SourceWaivers, FindsGuardedCalls) {
  for (const char* body :
       {"if is_hip(): self.skipTest('why')", "if not _is_cuda: pytest.skip('why')",
        "if is_in_amd_ci(): raise unittest.SkipTest('why')", "if is_cuda(): pass\nelse: pytest.skip('why')",
        "if is_hip():  # why\n  return\nrun()", "if not is_hip():  # why\n  assert speed > 3"}) {
    EXPECT_THAT(waivers_of_body(body), ElementsAre("skip rocm test_a: why")) << body;
  }
}

TEST(SourceWaivers, FindsLoosenedChecks) {
  for (const char* body :
       {"if is_in_amd_ci(): self.assertGreater(speed, 10)\nelse: self.assertGreater(speed, 50)",
        "if not is_hip(): assert ms < 5\nelse: assert ms < 9",
        "if is_hip(): torch.testing.assert_close(a, b)\nelse: assert torch.equal(a, b)",
        "atol = 1e-2 if is_hip() else 1e-3",
        "atol = get_default_atol(out) if current_platform.is_rocm() else 1e-3",
        "rtol, atol = (1e-5, 1e-5) if is_cuda() else (1e-3, 1e-5)",
        "atol = 1e-3\nif torch.version.hip: atol *= 2",
        "assert_close(a, b, atol=0.1 if TEST_WITH_ROCM else 0.01)",
        "self.assertGreater(score, 0.8 if is_hip() else 0.9)",
        "least = 0.8 if is_hip() else 0.9\nassert score >= least",
        "if is_hip():\n  torch.testing.assert_close(a, b)\n  return\nassert torch.equal(a, b)"}) {
    EXPECT_THAT(waivers_of_body(body), ElementsAre("tolerance rocm test_a: ")) << body;
  }
}

TEST(SourceWaivers, ATighterOrUnrelatedBranchIsNone) {
  for (const char* body :
       {"if is_hip(): self.assertGreater(speed, 60)\nelse: self.assertGreater(speed, 50)",
        "atol = 1e-4 if is_hip() else 1e-3", "page = 1 if is_hip() else 64", "if is_hip(): assert speed > 40",
        "if is_hip(): args += ['--x']", "atol = 1e-2 if half else 1e-3"}) {
    EXPECT_THAT(waivers_of_body(body), IsEmpty()) << body;
  }
}

TEST(SourceWaivers, FindsCasesLeftOut) {
  EXPECT_THAT(waivers_of("CASES = [1]\nif not is_hip():\n  CASES.append(2)\n"), ElementsAre("skip rocm : "));
  EXPECT_THAT(waivers_of("DTYPES = [a] if is_hip() else [a, b]\n"), ElementsAre("skip rocm : "));
}

}  // namespace
}  // namespace wavecheck::test
