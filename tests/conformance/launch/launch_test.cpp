#include "conformance/launch/launch.hpp"

#include <fmt/format.h>

#include "conformance/launch/launch_tensors.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

using testing::ElementsAre;

Argument argument_from(const std::string& text) { return read_argument(YamlNode::parse(text, "a.yaml")); }
std::string hex_of(const std::string& text) {
  return fmt::format("{:02x}", fmt::join(argument_from(text).bytes, ""));
}

TEST(Argument, ValuesHaveTheirExactBits) {
  EXPECT_EQ(hex_of("{i16: -2}"), "feff");
  EXPECT_EQ(hex_of("{u64: 18446744073709551615}"), "ffffffffffffffff");
  EXPECT_EQ(hex_of("{i64: 9007199254740993}"), "0100000000002000");
  EXPECT_EQ(hex_of("{bf16: 1}"), "803f");
  EXPECT_EQ(hex_of("{f32: -.inf}"), "000080ff");
  EXPECT_EQ(hex_of("{bool: true}"), "01");
}

TEST(Argument, StructsArePaddedAsInC) {
  EXPECT_EQ(hex_of("{struct: [{u8: 1}, {i32: 2}, {struct: [{u8: 3}, {u16: 4}]}, {u8: 5}]}"),
            "01000000"
            "02000000"
            "03000400"
            "05000000");
  EXPECT_EQ(argument_from("{struct: [{f32: 1}], align: 16}").bytes.size(), 16);
  EXPECT_EQ(argument_from("{struct: [{i32: 1}, {struct: [{u8: 0}, {tensor: x}]}]}").pointers.at(0).at, 16);
}

TEST(Argument, AValueThatDoesNotFitIsRefused) {
  for (const char* text : {"{i32: 2147483648}", "{u8: -1}", "{i32: 1.5}", "{f16: 70000}", "{pointer: 4096}",
                           "{i32: 1, f32: 2}", "{int: 1}", "7"}) {
    EXPECT_THAT(input_error_of([&] { argument_from(text); }), testing::StartsWith("a.yaml:1: ")) << text;
  }
}

TEST(TensorDeclaration, FillsAreAsWrittenAndSeededByName) {
  const auto values = [](const std::string& fill, const std::string& name = "x") {
    return read_tensor_declaration(name,
                                   YamlNode::parse("{dtype: f32, shape: [2, 2], fill: " + fill + "}", ""))
        .fill()
        .values();
  };
  EXPECT_THAT(values("{ramp: [1, 2]}"), ElementsAre(1, 3, 5, 7));
  EXPECT_THAT(values("{values: [4, 5]}"), ElementsAre(4, 5, 4, 5));
  EXPECT_THAT(values("{uniform: [8, 9]}"), testing::Each(testing::DoubleNear(8.5, 0.5)));
  EXPECT_EQ(values("normal"), values("normal, seed: 0"));
  EXPECT_NE(values("normal"), values("normal, seed: 1"));
  EXPECT_NE(values("normal"), values("normal", "y"));
}

TEST(LaunchFile, TheNarrowestTargetWinsAndFlagsAddUp) {
  const Workspace files;
  const fs::path file = files.write("launch.yaml", R"(version: 1
kernel: k
source: k.cu
grid: 4
block: [32]
defines: {N: 4, FAST: }
targets:
  MI300X: {block: [128], flags: -O1}
  rocm: {block: [64], include: [rocm]}
  gfx950: {code: k.hsaco}
reference: r
compare: {out: exact}
)");
  const Launch mi300 = read_launch(file, require_arch("gfx942"));
  EXPECT_EQ(mi300.block->x, 128);
  EXPECT_THAT(mi300.flags, ElementsAre("-DN=4", "-DFAST", "-Irocm", "-O1"));
  const Launch mi355 = read_launch(files.path(), require_arch("gfx950"));
  EXPECT_EQ(std::tuple(mi355.block->x, mi355.source, mi355.code),
            std::tuple(64, fs::path(), files.path() / "k.hsaco"));
  EXPECT_EQ(read_launch(file, require_arch("H100")).block->x, 32);
}

}  // namespace
}  // namespace wavecheck::test
