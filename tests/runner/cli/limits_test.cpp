// Input past each limit of docs/formats.md is refused with its cause, by a program short of memory and time.
#include <fmt/core.h>

#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

class Limits : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(!sanitized(), "a sanitizer reserves more address space than the cap allows");
  }

  /// With 512 MiB of address space. The cap on CPU time only ends a run that would go on for minutes.
  Outcome capped(const std::string& arguments) const {
    return files_.run({"sh", "-c", "ulimit -v 524288 && ulimit -t 60 && exec \"$0\" " + arguments,
                       binary_dir() / "wavecheck"},
                      {"WAVECHECK_THREADS=1"});
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = capped(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(cause));
  }

  void expect_manifest_refused(const std::string& text, const std::string& cause) const {
    files_.write("wavecheck.yaml", text);
    expect_refusal("list", cause);
  }

  void write_launch(const std::string& keys) const {
    files_.write("launch.yaml",
                 "version: 1\nkernel: add\ncode: k.hsaco\nblock: 256\nreference: cuda.safetensors\ncompare: "
                 "{out: exact}\n" +
                     keys);
  }

  void write_tensor_header(const std::string& header) const {
    const std::uint64_t size = header.size();
    files_.write("t", std::string(text_of(std::as_bytes(std::span(&size, 1)))) + header);
  }

  Workspace files_;
};

TEST_F(Limits, OnTheSizeOfFiles) {
  fs::resize_file(files_.write("wavecheck.yaml", ""), kLargestText + 1);
  expect_refusal("list", "wavecheck.yaml: larger than 16 MiB");
  fs::resize_file(files_.write("out/results.jsonl", ""), kLargestFile + 1);
  expect_refusal("report out", "results.jsonl: larger than 2048 MiB");
  expect_refusal("import /dev/zero", "/dev/zero: larger than 16 MiB");
}

TEST_F(Limits, OnYamlAndItsAliases) {
  std::string doubling = "- &a0 [x, x]\n";
  std::string nesting = doubling;
  for (int i = 1; i < 200; ++i) {
    doubling += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    nesting += fmt::format("- &a{} [*a{}]\n", i, i - 1);
  }
  expect_manifest_refused(doubling, "wavecheck.yaml:18: more than a million values");
  expect_manifest_refused(nesting, "nested more than 100 levels deep");
  expect_manifest_refused("- &a " + repeated("x", 1 << 20) + repeated("\n- *a", 100),
                          "more than 64 MiB of text");
  expect_manifest_refused(repeated("- ", 100'000), "nested more than 100 levels deep");
}

TEST_F(Limits, OnYamlThatTheParserWouldHoldWhole) {
  expect_manifest_refused("[" + repeated("1,", 8'000'000) + "]", "more than a million values");
  expect_manifest_refused(repeated("[", 16'000'000), "more than a million values");
}

TEST_F(Limits, OnJson) {
  files_.write("deep/results.jsonl", repeated("[", 1'000'000) + "\n");
  expect_refusal("report deep", "results.jsonl:1: invalid JSON: nested more than 200 levels deep");
  std::string wide = "{";
  for (int i = 0; i < 1'000'000; ++i) wide += fmt::format("\"{}\":0,", i);
  files_.write("wide/results.jsonl", wide + "\n");
  expect_refusal("report wide", "an object has more than 20000 keys");
}

TEST_F(Limits, OnTensorFiles) {
  write_tensor_header(R"({"x":{"dtype":"U8","data_offsets":[0,0],"shape":[)" + repeated("0,", 64) + "0]}}");
  expect_refusal("compare t t", "the shape has 65 axes");
  write_tensor_header(R"({"x":)" + repeated("[", 1'000'000));
  expect_refusal("compare t t", "nested more than 200 levels deep");
  fs::resize_file(files_.write("t", std::string("\0\0\0\x08\0\0\0\0{", 9)), 200'000'000);
  expect_refusal("compare t t", "larger than the format's 100 MB");
}

TEST_F(Limits, OnTheSizeOfALaunch) {
  write_launch("grid: 1\ntensors: {x: {dtype: u8, shape: [17, 1073741824], fill: ones}}");
  expect_refusal("check launch.yaml", "launch.yaml:8: a declared tensor has at most 16 GiB");
  write_launch(
      "grid: 1\ntensors: {x: &x {dtype: u8, shape: [16, 1073741824], fill: ones}, y: *x, z: *x, u: *x, v: "
      "*x}");
  expect_refusal("check launch.yaml", "the declared tensors have more than 64 GiB");
  write_launch("grid: 1\nargs: [" + repeated("{i8: 1},", 4097) + "]");
  expect_refusal("check launch.yaml", "at most 4096 arguments");
  write_launch("grid: 4294967296");
  expect_refusal("check launch.yaml", "expected an integer from 1 to 4294967295");
}

TEST_F(Limits, OnCompressedBundles) {
  SKIP_UNLESS(emulator_built(), "needs the emulator");
  const auto bundle_of_size = [](std::string_view size) {
    return std::string("CCOB\1\0\1\0", 8).append(size) + repeated("x", 100);
  };
  files_.copy(source_dir() / "examples/launches/triton/add_f32", ".");
  files_.write("gfx942.hsaco", bundle_of_size("\xff\xff\xff\x7f"));
  expect_refusal("check launch.yaml --arch gfx942", "expands to more than 1 GiB");
  files_.write("gfx942.hsaco", bundle_of_size("\xff\xff\xff\x3f"));
  expect_refusal("check launch.yaml --arch gfx942", "cannot expand to the size that it gives");
}

TEST_F(Limits, OnTheNestingOfPython) {
  files_.write("wavecheck.yaml", "version: 1\ntests: [{kind: registered, path: test}]\n");
  files_.write("test/test_a.py", "x = " + repeated("(", 100'000) + repeated(")", 100'000) + "\n");
  expect_refusal("list", "nested");
}

}  // namespace
}  // namespace wavecheck::test
