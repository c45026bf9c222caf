#include "tests/registry/facts/facts_of.hpp"

namespace wavecheck::test {
namespace {

TEST(FileFacts, SurviveTheCache) {
  const std::string encoded =
      lint::encode_facts(facts_of("register_amd_ci(1, 's', disabled='d')\n@skipIfRocm  # wavecheck: "
                                  "ignore[a] b\ndef test_a(x): a.b(torch.float8_e4m3fn)\n"));
  const lint::FileFacts decoded = lint::decode_facts(encoded);
  EXPECT_EQ(lint::encode_facts(decoded), encoded);
  EXPECT_EQ(decoded.registry.file.registrations.at(0).disabled, "d");
  EXPECT_EQ(decoded.waivers.at(0).test, "test_a");
}

}  // namespace
}  // namespace wavecheck::test
