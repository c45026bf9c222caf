#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "conformance/tensor/fill.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

using testing::ElementsAre;

TEST(DType, EightBitConversionsArePyTorchsForEveryValue) {
  const TensorMap torch =
      read_tensor_file(source_dir() / "tests/conformance/fixtures/pytorch.safetensors").tensors;
  const auto same = [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  for (const DType dtype : {DType::E4M3, DType::E5M2, DType::E4M3Fnuz, DType::E5M2Fnuz, DType::E8M0}) {
    const std::string_view name = info(dtype).torch_name;
    const Tensor& values = torch.at(fmt::format("{}.values", name));
    for (std::size_t code = 0; code < 256; ++code)
      ASSERT_TRUE(same(decode(dtype, code), values.value(code))) << name << " " << code;
    for (const DType source : {DType::F16, DType::BF16}) {
      const Tensor& codes = torch.at(fmt::format("{}.from_{}", name, info(source).torch_name));
      for (std::size_t code = 0; code < 65536; ++code) {
        const double value = decode(source, code);
        // PyTorch's releases disagree on whether e4m3fn saturates.
        if (dtype == DType::E4M3 && std::fabs(value) > 464) continue;
        ASSERT_TRUE(same(decode(dtype, encode(dtype, value)), decode(dtype, codes.bits(code))))
            << name << " from " << value;
      }
    }
  }
}

TEST(DType, UlpsCountAcrossZeroAndOverWholeIntegerRanges) {
  EXPECT_EQ(ulp_distance(DType::F16, 0x8001, 0x0001), 2);
  EXPECT_EQ(ulp_distance(DType::F16, 0x8000, 0), 0);
  EXPECT_EQ(ulp_distance(DType::I8, 0x80, 0x7f), 255);
  EXPECT_EQ(ulp_distance(DType::U64, 0, UINT64_MAX), UINT64_MAX);
}

TEST(Tensor, PacksFp4LowNibbleFirstAndCopiesOnWrite) {
  const Tensor packed = Tensor::from_values(DType::FP4, {2}, {0.5, -6});
  EXPECT_EQ(text_of(packed.bytes()), "\xf1");
  Tensor copy = packed;
  copy.set_value(0, 1);
  EXPECT_THAT(packed.values(), ElementsAre(0.5, -6));
  EXPECT_THAT(copy.values(), ElementsAre(1, -6));
}

TEST(Fill, TheSequenceIsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random.bits(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random.bits(), 0x6e789e6aa1b965f4);
}

TensorFile one_of_each_dtype() {
  TensorFile file{.metadata = {{"device", "a \"GPU\""}}};
  Random random(3);
  for (const DTypeInfo& type : all_dtypes())
    file.tensors[std::string(type.name)] = uniform_tensor(type.dtype, {3, 2}, random, 0, 6);
  file.tensors["scalar"] = Tensor::from_values(DType::F32, {}, {7});
  file.tensors["empty"] = Tensor(DType::F16, {4, 0});
  return file;
}

TEST(Safetensors, EveryDTypeSurvivesARoundTrip) {
  const Workspace files;
  const TensorFile written = one_of_each_dtype();
  write_safetensors(files.path() / "a", written);
  const TensorFile read = read_tensor_file(files.path() / "a");
  EXPECT_EQ(read.metadata, written.metadata);
  for (const auto& [name, tensor] : written.tensors) {
    EXPECT_EQ(read.tensors.at(name).describe(), tensor.describe());
    EXPECT_EQ(text_of(read.tensors.at(name).bytes()), text_of(tensor.bytes()));
  }
}

TEST(Safetensors, EveryTruncationIsAnErrorThatNamesTheFile) {
  const Workspace files;
  write_safetensors(files.path() / "a", one_of_each_dtype());
  const std::string whole = files.read("a");
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    const fs::path cut = files.write("cut", whole.substr(0, size));
    ASSERT_THAT(input_error_of([&] { read_tensor_file(cut); }), testing::ContainsRegex("/cut: .*truncated"))
        << size;
  }
}

TEST(Safetensors, ADamagedHeaderIsExplained) {
  const Workspace files;
  const auto error_for = [&](const std::string& entry) {
    const std::string header = R"({"x":{)" + entry + "}}";
    const fs::path file =
        files.write("a", static_cast<char>(header.size()) + std::string(7, '\0') + header + "12345678");
    return input_error_of([&] { read_tensor_file(file); });
  };
  EXPECT_EQ(error_for(R"("dtype":"F32","shape":[2],"data_offsets":[0,8])"), "no error");
  EXPECT_THAT(error_for(R"("dtype":"F32","shape":[3],"data_offsets":[0,8])"),
              HasSubstr("f32[3] takes 12 bytes, but has 8"));
  EXPECT_THAT(error_for(R"("dtype":"F32","shape":[1],"data_offsets":[0,4])"),
              HasSubstr("belongs to no tensor"));
  EXPECT_THAT(error_for(R"("dtype":"C64","shape":[1],"data_offsets":[0,8])"),
              HasSubstr("unknown dtype 'C64'"));
  EXPECT_THAT(error_for(R"("dtype":"F32","shape":[-2],"data_offsets":[0,8])"),
              HasSubstr("not a list of sizes"));
  EXPECT_THAT(error_for(R"("dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,8])"),
              HasSubstr("too large"));
}

TEST(Npy, ReadsEitherByteOrderAndFortranOrder) {
  const Workspace files;
  const auto read = [&](const std::string& fields, std::string_view data) {
    const std::string header = "{" + fields + ", 'shape': (2, 3), }\n";
    const fs::path file =
        files.write("a.npy", std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' +
                                 header + std::string(data));
    return read_tensor_file(file).tensors.at("a").values();
  };
  EXPECT_THAT(read("'descr': '|u1', 'fortran_order': True", "\1\4\2\5\3\6"), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(read("'descr': '>i2', 'fortran_order': False", "\1\2\1\2\1\2\1\2\1\2\377\376"),
              ElementsAre(258, 258, 258, 258, 258, -2));
  EXPECT_THAT(input_error_of([&] { read("'descr': '<f4', 'fortran_order': False", "1234"); }),
              HasSubstr("truncated"));
  EXPECT_THAT(input_error_of([&] { read("'descr': '<c8', 'fortran_order': False", ""); }),
              HasSubstr("not supported"));
}

TEST(TensorFiles, PassThroughPyTorchAndNumPyUnchanged) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs the extra tier");
  const Workspace files;
  write_safetensors(files.path() / "ours.safetensors", {{{"a", ramp_tensor(DType::BF16, {2, 3}, -2, 0.5)},
                                                         {"b", ramp_tensor(DType::F16, {3, 5}, 0, 0.25)}}});
  const Outcome outcome = files.run(
      {*python, "-c",
       "import numpy; from safetensors.torch import load_file, save_file; t = load_file('ours.safetensors');"
       "save_file(t, 'theirs.safetensors'); numpy.save('b.npy', numpy.asfortranarray(t['b'].numpy()))"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(files.wavecheck({"compare", "theirs.safetensors", "ours.safetensors", "--exact"}).status, 0);
  EXPECT_EQ(files.wavecheck({"compare", "b.npy", "ours.safetensors", "--exact", "--tensor", "b"}).status, 0);
}

TEST(ConversionProperty, RoundingToF32IsTheHosts) {
  Random random(5);
  for (int round = 0; round < 100000; ++round) {
    // Clearing low bits makes ties common.
    const auto significand =
        static_cast<std::int64_t>(random.bits() & ~std::uint64_t{0} << random.integer(0, 45));
    const double value =
        std::ldexp(static_cast<double>(significand), static_cast<int>(random.integer(-220, 70)));
    ASSERT_EQ(encode(DType::F32, value), std::bit_cast<std::uint32_t>(static_cast<float>(value))) << value;
  }
}

TEST(ConversionProperty, KeepsOrderChangesNothingTwiceAndSaturatesIntegers) {
  Random random(6);
  const auto draw = [&] { return std::ldexp(random.normal(), static_cast<int>(random.integer(-30, 70))); };
  for (const DTypeInfo& type : all_dtypes()) {
    if (type.dtype == DType::Bool || type.dtype == DType::E8M0) continue;  // they drop the sign
    const auto rounded = [&](double value) { return decode(type.dtype, encode(type.dtype, value)); };
    for (int round = 0; round < 2000; ++round) {
      const double a = draw();
      const double b = draw();
      if (std::isnan(rounded(a))) continue;
      ASSERT_EQ(rounded(rounded(a)), rounded(a)) << type.name << " " << a;
      ASSERT_FALSE(a < b && rounded(a) > rounded(b)) << type.name << " " << a << " " << b;
      if (is_float(type.dtype)) continue;
      const double least = type.kind == DTypeInfo::Kind::Signed ? -std::ldexp(1, type.bits - 1) : 0;
      ASSERT_EQ(rounded(a), std::clamp(std::nearbyint(a), least, least + std::ldexp(1, type.bits) - 1))
          << type.name;
    }
  }
}

}  // namespace
}  // namespace wavecheck::test
