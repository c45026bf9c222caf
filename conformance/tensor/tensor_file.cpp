#include "conformance/tensor/tensor_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "conformance/tensor/npy.hpp"
#include "support/json_limits.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr std::size_t kLengthPrefix = sizeof(std::uint64_t);
constexpr std::size_t kLargestHeader = 100'000'000;

/// Sorted keys: a header may name many thousands of tensors, and ordered JSON looks keys up one by one.
using HeaderJson = nlohmann::json;

class HeaderBuilder : public BoundedJsonBuilder<HeaderJson> {
 public:
  explicit HeaderBuilder(HeaderJson& header) : BoundedJsonBuilder(header, SIZE_MAX), header_(header) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the parser calls it as a template
  bool key(std::string& name) {
    if (depth() == 1 && header_.contains(name)) throw InputError(fmt::format("it has \"{}\" twice", name));
    return BoundedJsonBuilder::key(name);
  }

 private:
  const HeaderJson& header_;
};

HeaderJson parse_safetensors_header(std::string_view text) {
  if (text.size() > kLargestHeader)
    throw InputError("the safetensors header is larger than the format's 100 MB");
  HeaderJson header;
  HeaderBuilder builder(header);
  try {
    HeaderJson::sax_parse(text, &builder);
  } catch (const InputError& error) {
    throw InputError("the safetensors header is damaged: " + error.cause());
  }
  return header;
}

Shape unsigned_numbers(const HeaderJson& list) {
  const bool sound = list.is_array() && std::all_of(list.begin(), list.end(), [](const HeaderJson& item) {
                       return item.is_number_unsigned();
                     });
  if (!sound) throw InputError(fmt::format("{} is not a list of sizes", list.dump()));
  return list.get<Shape>();
}

Tensor map_safetensor(const HeaderJson& entry, std::span<const std::byte> data,
                      const std::shared_ptr<const MappedFile>& file) {
  const Shape range = unsigned_numbers(entry.at("data_offsets"));
  if (range.size() != 2 || range[0] > range[1]) throw InputError("its data_offsets are damaged");
  if (range[1] > data.size()) {
    throw InputError(
        fmt::format("the file is truncated: the tensor ends at byte {} of the data, which has {}", range[1],
                    data.size()));
  }
  return {require_dtype(entry.at("dtype").get<std::string>()), unsigned_numbers(entry.at("shape")),
          data.subspan(range[0], range[1] - range[0]), file};
}

/// The format demands this, and it exposes offsets that were damaged into other valid ones.
void require_exact_cover(const TensorMap& tensors, std::span<const std::byte> data) {
  std::vector<std::pair<const std::byte*, std::size_t>> pieces;
  for (const auto& [name, tensor] : tensors) {
    if (tensor.size() > 0) pieces.emplace_back(tensor.bytes().data(), tensor.bytes().size());
  }
  pieces.emplace_back(data.data() + data.size(), 0);
  std::ranges::sort(pieces);
  const std::byte* next = data.data();
  for (const auto& [start, size] : pieces) {
    if (start != next) {
      throw InputError(fmt::format("the safetensors file is damaged: byte {} of the data belongs to {}",
                                   std::min(start, next) - data.data(),
                                   start < next ? "two tensors" : "no tensor"));
    }
    next += size;
  }
}

TensorFile read_safetensors(const std::shared_ptr<const MappedFile>& file) {
  const std::string_view text = file->text();
  if (text.starts_with("version https://git-lfs")) {
    throw InputError("this is a Git LFS pointer, not the tensor file; run `git lfs pull`");
  }
  if (text.size() <= kLengthPrefix)
    throw InputError(fmt::format("the tensor file is truncated: it has {} bytes", text.size()));
  if (text[kLengthPrefix] != '{') throw InputError("not a tensor file: expected safetensors or .npy");
  std::uint64_t length = 0;
  std::memcpy(&length, text.data(), sizeof length);
  if (length > text.size() - kLengthPrefix) {
    throw InputError(fmt::format("the file is truncated: its header needs {} bytes, but has {}", length,
                                 text.size() - kLengthPrefix));
  }
  const auto data = file->bytes().subspan(kLengthPrefix + length);
  const HeaderJson header = parse_safetensors_header(text.substr(kLengthPrefix, length));
  TensorFile result;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) {
      if (!entry.is_null()) entry.get_to(result.metadata);
      continue;
    }
    try {
      result.tensors.emplace(name, map_safetensor(entry, data, file));
    } catch (const InputError& error) {
      throw InputError(fmt::format("tensor '{}': {}", name, error.cause()));
    }
  }
  require_exact_cover(result.tensors, data);
  return result;
}

}  // namespace

std::vector<std::string> tensor_names(const TensorMap& tensors) {
  std::vector<std::string> names;
  names.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) names.push_back(name);
  return names;
}

TensorFile read_tensor_file(const fs::path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  try {
    if (!file->text().starts_with(kNpyMagic)) return read_safetensors(file);
    return {.tensors = {{path.stem().string(), read_npy(file)}}, .unnamed = true};
  } catch (const InputError& error) {
    throw InputError({path.string()}, error.cause());
  } catch (const HeaderJson::exception& error) {
    throw InputError({path.string()}, fmt::format("the safetensors header is damaged: {}", error.what()));
  }
}

void write_safetensors(const fs::path& path, const TensorFile& file) {
  // Widest first, so that every tensor is aligned to its elements.
  std::vector<const TensorMap::value_type*> order;
  for (const auto& entry : file.tensors) order.push_back(&entry);
  std::ranges::sort(order, {}, [](const auto* entry) {
    return std::pair(-info(entry->second.dtype()).bits, std::string_view(entry->first));
  });

  HeaderJson header = HeaderJson::object();
  if (!file.metadata.empty()) header[std::string(kMetadataKey)] = file.metadata;
  std::size_t offset = 0;
  for (const auto* entry : order) {
    const auto& [name, tensor] = *entry;
    if (name == kMetadataKey) throw InputError({path.string()}, "a tensor cannot be called __metadata__");
    header[name] = {{"dtype", info(tensor.dtype()).safetensors_name},
                    {"shape", tensor.shape()},
                    {"data_offsets", {offset, offset + tensor.bytes().size()}}};
    offset += tensor.bytes().size();
  }
  std::string text = header.dump(-1, ' ', false, HeaderJson::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();

  AtomicFile output(path);
  output.write(text_of(std::as_bytes(std::span(&length, 1))));
  output.write(text);
  for (const auto* entry : order) output.write(text_of(entry->second.bytes()));
  output.commit();
}

}  // namespace wavecheck
