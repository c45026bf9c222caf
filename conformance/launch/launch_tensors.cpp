#include "conformance/launch/launch_tensors.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <set>

#include "conformance/compare/poison.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// CRC-32, because any language that writes recordings has it.
class Checksum {
 public:
  void add(std::span<const std::byte> bytes) {
    if (!bytes.empty()) value_ = crc32_z(value_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  void add_word(const std::string& word) { add(bytes_of({word.c_str(), word.size() + 1})); }
  std::string text() const { return fmt::format("crc32:{:08x}", value_); }

 private:
  uLong value_ = 0;
};

std::set<std::string> tensors_pointed_at(const Launch& launch) {
  std::set<std::string> names;
  for (const Argument& argument : launch.arguments) {
    for (const TensorPointer& pointer : argument.pointers) names.insert(pointer.tensor);
  }
  return names;
}

TensorMap load_inputs(const Launch& launch) {
  TensorMap inputs = launch.inputs.empty() ? TensorMap{} : read_tensor_file(launch.inputs).tensors;
  for (const auto& [name, declared] : launch.declared) {
    const bool compared = launch.outputs.contains(name);
    const auto fail = [&, &name = name, &declared = declared](std::string_view cause) {
      throw InputError(declared.location, fmt::format("tensor '{}' {}", name, cause));
    };
    if (declared.scratch && compared) fail("is scratch space, so it cannot be compared");
    if (const auto given = inputs.find(name); given != inputs.end()) {
      if (declared.fill) fail("has a fill, but is in the inputs file too");
      if (declared.dtype != given->second.dtype() || declared.shape != given->second.shape()) {
        fail("is " + given->second.describe() + " in the inputs file");
      }
    } else if (declared.fill) {
      inputs[name] = declared.fill();
    } else if (declared.scratch) {
      inputs[name] = poison_tensor(declared.dtype, declared.shape);
    } else if (!compared) {
      fail("needs a `fill` to be an input, a `compare` entry to be an output, or `scratch: true`");
    }
  }
  return inputs;
}

void check_pointer(const TensorPointer& pointer, const LaunchTensors& tensors) {
  TensorMap all = tensors.outputs;
  all.insert(tensors.inputs.begin(), tensors.inputs.end());
  const auto found = all.find(pointer.tensor);
  if (found == all.end()) {
    throw InputError(pointer.location, fmt::format("there is no tensor '{}'{}", pointer.tensor,
                                                   suggest(pointer.tensor, tensor_names(all))));
  }
  if (pointer.offset > found->second.bytes().size()) {
    throw InputError(pointer.location,
                     fmt::format("the offset {} lies beyond the {} bytes of '{}'", pointer.offset,
                                 found->second.bytes().size(), pointer.tensor));
  }
}

/// Checks that arguments, inputs and outputs fit together, and drops inputs that the kernel is not given.
LaunchTensors reconcile(const Launch& launch, LaunchTensors tensors) {
  for (const Argument& argument : launch.arguments) {
    for (const TensorPointer& pointer : argument.pointers) check_pointer(pointer, tensors);
  }
  const std::set<std::string> used = tensors_pointed_at(launch);
  std::size_t elements = 0;
  for (const auto& [name, output] : tensors.outputs) {
    const Location& where = launch.outputs.at(name).location;
    if (!used.contains(name))
      throw InputError(where, fmt::format("'{}' is compared, but no argument points at it", name));
    const auto input = tensors.inputs.find(name);
    if (input != tensors.inputs.end() && input->second.describe() != output.describe()) {
      throw InputError(
          where, fmt::format("'{}' is updated in place, but it is {} in the inputs and {} in the reference",
                             name, input->second.describe(), output.describe()));
    }
    elements += output.size();
  }
  if (elements == 0)
    throw InputError({launch.file}, "every output is empty, so the launch would check nothing");
  std::erase_if(tensors.inputs, [&](const auto& input) { return !used.contains(input.first); });
  return tensors;
}

std::string record_hint(const Launch& launch) {
  return fmt::format("run `wavecheck record {}` on an NVIDIA GPU", shell_quote(launch.file.string()));
}

/// A target may override inputs and arguments, so the digests are those of the arch that made the recording.
void refuse_stale(const Launch& launch, const LaunchTensors& tensors) {
  const auto& metadata = tensors.reference_metadata;
  if (!metadata.contains("inputs_digest") && !metadata.contains("args_digest")) return;
  const Arch* arch = metadata.contains("arch") ? find_arch(metadata.at("arch")) : nullptr;
  const Launch recorded = read_launch(launch.file, arch != nullptr ? *arch : require_arch("sm_90"));
  for (const auto& [key, digest] : launch_digests(recorded, load_inputs(recorded))) {
    if (!metadata.contains(key) || metadata.at(key) == digest) continue;
    throw InputError({launch.reference},
                     fmt::format("the reference is stale: the {} changed after it was recorded; {}",
                                 key == "args_digest" ? "arguments" : "inputs", record_hint(launch)));
  }
}

void match_reference(const Launch& launch, const TensorMap& reference) {
  for (const auto& [name, output] : launch.outputs) {
    const auto found = reference.find(name);
    if (found == reference.end()) {
      throw InputError(output.location,
                       fmt::format("'{}' is compared, but the reference has no such tensor{}", name,
                                   suggest(name, tensor_names(reference))));
    }
    const auto declared = launch.declared.find(name);
    if (declared != launch.declared.end() && (declared->second.dtype != found->second.dtype() ||
                                              declared->second.shape != found->second.shape())) {
      throw InputError(
          declared->second.location,
          fmt::format(
              "'{}' is declared otherwise than the reference has it, which is {}; change this line, or {}",
              name, found->second.describe(), record_hint(launch)));
    }
  }
  for (const auto& [name, tensor] : reference) {
    if (launch.outputs.contains(name)) continue;
    throw InputError(launch.outputs.begin()->second.location,
                     fmt::format("the reference has a tensor '{}', but `compare` has no entry for it", name));
  }
}

}  // namespace

LaunchTensors load_for_checking(const Launch& launch) {
  TensorMap inputs = load_inputs(launch);
  if (!fs::exists(launch.reference))
    throw InputError({launch.reference}, "there is no reference yet; " + record_hint(launch));
  TensorFile reference = read_tensor_file(launch.reference);
  match_reference(launch, reference.tensors);
  LaunchTensors tensors =
      reconcile(launch, {std::move(inputs), std::move(reference.tensors), std::move(reference.metadata)});
  refuse_stale(launch, tensors);
  return tensors;
}

LaunchTensors load_for_recording(const Launch& launch) {
  LaunchTensors tensors{load_inputs(launch)};
  for (const auto& [name, output] : launch.outputs) {
    if (const auto input = tensors.inputs.find(name); input != tensors.inputs.end()) {
      tensors.outputs[name] = input->second;
    } else if (const auto declared = launch.declared.find(name); declared != launch.declared.end()) {
      tensors.outputs[name] = Tensor(declared->second.dtype, declared->second.shape);
    } else if (const TensorMap old =
                   fs::exists(launch.reference) ? read_tensor_file(launch.reference).tensors : TensorMap{};
               old.contains(name)) {
      tensors.outputs[name] = Tensor(old.at(name).dtype(), old.at(name).shape());
    } else {
      throw InputError(output.location,
                       fmt::format("declare the dtype and shape of '{}' under `tensors`", name));
    }
  }
  return reconcile(launch, std::move(tensors));
}

std::map<std::string, std::string> launch_digests(const Launch& launch, const TensorMap& inputs) {
  const std::set<std::string> used = tensors_pointed_at(launch);
  Checksum of_inputs;
  for (const auto& [name, tensor] : inputs) {
    if (!used.contains(name)) continue;
    of_inputs.add_word(name);
    of_inputs.add_word(std::string(info(tensor.dtype()).safetensors_name));
    of_inputs.add_word(format_shape(tensor.shape()));
    of_inputs.add(tensor.bytes());
  }
  Checksum of_arguments;
  for (const Argument& argument : launch.arguments) {
    of_arguments.add(argument.bytes);
    for (const TensorPointer& pointer : argument.pointers) of_arguments.add_word(pointer.tensor);
  }
  return {{"inputs_digest", of_inputs.text()}, {"args_digest", of_arguments.text()}};
}

}  // namespace wavecheck
