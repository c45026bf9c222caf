// The runner's overhead against ctest's on empty GoogleTest cases, and how planning scales.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "tests/bench/timing.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

constexpr int kEmptyCases = 2000;

/// The least of several runs, each of which must succeed.
Cost cost_of_command(const Workspace& folder, const std::vector<std::string>& command, int runs) {
  return least_cost(runs, [&] {
    const Outcome outcome = folder.run(command);
    if (outcome.status != 0) throw std::runtime_error(join(command, " ") + " failed:\n" + outcome.err);
  });
}

void print_cost(std::string_view name, const Cost& cost, const Cost& baseline) {
  fmt::print("  {:<28} {:6.3f} s ({:5.1f}x), {:6.3f} CPU s ({:5.1f}x)\n", name, cost.wall,
             baseline.wall / cost.wall, cost.cpu, baseline.cpu / cost.cpu);
}

void bench_execution(const std::string& program) {
  const Workspace folder;
  std::string source = "#include <gtest/gtest.h>\n";
  std::string tests;
  for (int index = 0; index < kEmptyCases; ++index) {
    source += fmt::format("TEST(Suite{}, Case{}) {{}}\n", index / 50, index);
    tests += fmt::format("add_test(Suite{0}.Case{1} ./cases --gtest_filter=Suite{0}.Case{1})\n", index / 50,
                         index);
  }
  folder.write("cases.cpp", source);
  folder.write("CTestTestfile.cmake", tests);
  folder.write("wavecheck.yaml", "version: 1\ntests: [{kind: gtest, path: cases}]\n");
  cost_of_command(folder, {"c++", "cases.cpp", "-o", "cases", "-lgtest", "-lgtest_main"}, 1);

  const Cost ctest = cost_of_command(folder, {"ctest", "-j2"}, 1);
  fmt::print("{} empty cases; targets: 30x, and 1x with --isolate\n", kEmptyCases);
  print_cost("ctest -j2", ctest, ctest);
  print_cost("run -j2", cost_of_command(folder, {program, "run", "-j2"}, 5), ctest);
  print_cost("run -j2 --isolate", cost_of_command(folder, {program, "run", "-j2", "--isolate"}, 1), ctest);
}

/// The cases come from a script that prints a listing, so that the time is ours and not GoogleTest's.
Cost planning_cost(const std::string& program, int tests, int rules) {
  const Workspace folder;
  std::string listing;
  std::string history;
  for (int index = 0; index < tests; ++index) {
    if (index % 100 == 0) listing += fmt::format("Kernel{}.\n", index / 100);
    listing += fmt::format("  Shape{}/f16\n", index);
    history +=
        fmt::format(R"({{"type":"result","id":"cases::Kernel{}.Shape{}/f16","status":"pass","seconds":{}}})"
                    "\n",
                    index / 100, index, (index * 7919 % 10007) / 100.0);
  }
  std::string skiplist = "version: 1\nrules:\n";
  for (int index = 0; index < rules; ++index) {
    const int test = index * (tests / rules);
    const std::string globs[] = {fmt::format("cases::Kernel{}.Shape{}/f16", test / 100, test),
                                 fmt::format("*::Kernel{}.Shape{}/*", test / 100, test),
                                 fmt::format("*Shape{}?/f16", test / 10)};
    skiplist +=
        fmt::format("  - {{tests: '{}', arch: [gfx942], action: skip, class: gpu-fault, reason: hangs}}\n",
                    globs[index % 3]);
  }
  folder.write("listing", listing);
  folder.write("history/results.jsonl", history);
  folder.write("skiplists/rules.yaml", skiplist);
  fs::permissions(folder.write("cases", "#!/bin/sh\ncat listing\n"), fs::perms::owner_all);
  folder.write("wavecheck.yaml", "version: 1\ntests: [{kind: gtest, path: cases}]\n");
  return cost_of_command(folder, {program, "plan", "--partitions=64", "--history=history", "--json"}, 3);
}

void bench_planning(const std::string& program) {
  const Cost tenth = planning_cost(program, 10'000, 500);
  const Cost whole = planning_cost(program, 100'000, 5'000);
  fmt::print("plan with a history of every test: {} MiB; targets: 2 s, 300 MiB, and at most 12x\n",
             children_usage().ru_maxrss / 1024);
  print_cost("100,000 tests, 5,000 rules", whole, whole);
  print_cost("10,000 tests, 500 rules", tenth, whole);
}

}  // namespace
}  // namespace wavecheck::test

/// The one argument, if given, is the wavecheck to measure.
int main(int argc, char** argv) {
  const std::string program =
      argc > 1 ? std::filesystem::absolute(argv[1]) : wavecheck::test::binary_dir() / "wavecheck";
  wavecheck::test::bench_planning(program);  // first, while no larger child has set the peak of memory
  wavecheck::test::bench_execution(program);
}
