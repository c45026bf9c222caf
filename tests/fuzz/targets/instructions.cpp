// Any bytes as machine code, run by two waves whose registers hold usable addresses and awkward numbers.
#include <cstring>

#include "device/code_object/elf_file.hpp"
#include "device/emulator_module.hpp"
#include "device/selftest/probe_list.hpp"
#include "tests/emulator/encodings.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

constexpr std::size_t kBufferBytes = 0x2000;
constexpr std::size_t kMostCodeBytes = 1024;

/// Leaves a descriptor of the buffer in s[8:11], a lane's address in v[2:3], and data in s12-s27 and v4-v43.
std::string register_prologue() {
  std::vector<std::uint32_t> words = {
      0xc0060200, 0,        // s_load_dwordx2 s[8:9], s[0:1], 0
      0xb00a2000,           // s_movk_i32 s10, 0x2000
      0xbe8b00ff, 0x20000,  // s_mov_b32 s11, 0x20000
      0xbf8c0000,           // s_waitcnt 0
      0xc0120304, 0,        // s_load_dwordx16 s[12:27], s[8:9], 0
      0x24040084,           // v_lshlrev_b32 v2, 4, v0
      0x7e060209,           // v_mov_b32 v3, s9
  };
  for (std::uint32_t i = 0; i < 10; ++i) {
    // global_load_dwordx4 v[4+4i:7+4i], v[2:3], off offset:400i
    words.insert(words.end(), {0xdc5c8000 + 400 * i, 0x007f0002 + ((4 + 4 * i) << 24)});
  }
  words.push_back(0xbf8c0000);
  return std::string(text_of(std::as_bytes(std::span(words))));
}

/// A sample code object whose kernel is given every register and some scratch, to carry other code.
class Carrier {
 public:
  explicit Carrier(const Arch& arch)
      : arch_(arch),
        object_(read_file(checkout() / "examples/launches/triton/add_f32" /
                          (std::string(arch.name) + ".hsaco"))) {
    const ElfFile elf(bytes_of(object_));
    const std::vector<ElfSymbol> symbols = elf.symbols(SHT_DYNSYM);
    const std::uint64_t descriptor = std::ranges::find(symbols, "add.kd", &ElfSymbol::name)->entry.st_value;
    code_at_ = std::ranges::find(elf.segments(), PF_R | PF_X, &Elf64_Phdr::p_flags)->p_offset;
    const auto put = [&](std::size_t at, std::uint32_t value) {
      std::memcpy(&object_[descriptor + at], &value, 4);
    };
    put(4, 64);           // scratch bytes
    put(44, 63);          // 256 VGPRs
    put(48, 0xaf003f);    // 512 vector registers in all, and the usual modes
    put(52, 2 << 1 | 1);  // two user SGPRs, and scratch
    put(56, 8);           // they point at the arguments, and none is preloaded

    for (const char* type : {"f32", "int", "f16", "f64"}) {
      const ProbeState state = probe_inputs({"", type}).back();
      data_.append(text_of(std::as_bytes(std::span(state.memory))).substr(0, kBufferBytes / 4));
    }
  }

  void run(const std::string& instructions) const {
    constexpr std::string_view kEnd("\0\0\x81\xbf", 4);  // s_endpgm
    std::string code =
        register_prologue() + instructions.substr(0, std::min(instructions.size(), kMostCodeBytes) / 4 * 4);
    code.append(kEnd).append(kEnd);  // the first may be taken for a literal
    std::string object = object_;
    object.replace(code_at_, code.size(), code);

    const std::size_t variant = instructions.size() % 4;  // from the bytes that make no whole word
    const auto device =
        open_emulator(arch_, {.sanitize = variant != 1,
                              .threads = 1,
                              .time_limit_seconds = 0.5,
                              .trace_non_finite = variant == 2,
                              .simd_limit = variant == 3 ? SimdLevel::Plain : SimdLevel::Avx512});
    const DeviceAddress buffer = device->allocate(kBufferBytes, "the buffer");
    device->copy_to_device(buffer, bytes_of(data_));
    const auto address = std::as_bytes(std::span(&buffer, 1));
    const std::vector<std::byte> pointer(address.begin(), address.end());
    device->launch(
        device->load(bytes_of(object), "add"),
        {{}, {100}, 4096, {pointer, pointer, pointer, std::vector<std::byte>(4), pointer, pointer}});
    const ExecutionReport report = device->wait();
    require(!instructions.empty() || (report.completed && report.findings.empty()), "the prologue is sound");
  }

 private:
  const Arch& arch_;
  std::string object_;
  std::size_t code_at_ = 0;
  std::string data_;
};

/// Half of the candidates for each arch, since the two share nearly all of their instructions.
std::vector<std::string> encoding_seeds(std::size_t half) {
  const std::vector<test::Encoding> encodings = test::candidate_encodings();
  std::vector<std::string> seeds = {""};
  for (std::size_t i = 0; i < encodings.size(); ++i) {
    if (i / 16 % 2 == half) seeds.emplace_back(text_of(std::as_bytes(std::span(encodings[i]))));
  }
  return seeds;
}

Reader instruction_reader(const std::string& arch, std::size_t half) {
  const auto carrier = std::make_shared<const Carrier>(require_arch(arch));
  return {arch + "-code",
          [carrier](const std::string& bytes) { carrier->run(bytes); },
          {},
          [half] { return encoding_seeds(half); }};
}

}  // namespace

Target instructions_target() {
  return {"instructions", {}, {instruction_reader("gfx942", 0), instruction_reader("gfx950", 1)}};
}

}  // namespace wavecheck::fuzz
