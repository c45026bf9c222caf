#include "device/gpu/isolated_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "device/gpu/fault.hpp"
#include "device/gpu/worker.hpp"

namespace wavecheck {
namespace {

using DeviceOpener = std::function<std::unique_ptr<Device>()>;

Json dim3_fields(const Dim3& size) { return {size.x, size.y, size.z}; }
Dim3 dim3_from(const Json& fields) { return {fields.at(0), fields.at(1), fields.at(2)}; }

Dispatch dispatch_from(const WorkerMessage& request) {
  const Json& fields = request.fields;
  Dispatch dispatch{dim3_from(fields.at("grid")), dim3_from(fields.at("block")), fields.at("shared_bytes")};
  auto next = request.data.begin();
  for (const std::ptrdiff_t size : fields.at("sizes")) {
    dispatch.arguments.emplace_back(next, next + size);
    next += size;
  }
  return dispatch;
}

/// The child's side: performs one call of the Device interface.
WorkerMessage perform_device_call(Device& device, const WorkerMessage& request) {
  const Json& fields = request.fields;
  const std::string call = fields.at("call");
  WorkerMessage reply{Json::object()};
  if (call == "info") {
    reply.fields = {
        {"kind", device.info().kind}, {"arch", device.info().arch->name}, {"product", device.info().product}};
  } else if (call == "allocate") {
    reply.fields["address"] = device.allocate(fields.at("bytes"), fields.at("label").get<std::string>());
  } else if (call == "release") {
    device.release(fields.at("address"));
  } else if (call == "write") {
    device.copy_to_device(fields.at("address"), request.data);
  } else if (call == "read") {
    reply.data.resize(fields.at("bytes"));
    device.copy_to_host(reply.data, fields.at("address"));
  } else if (call == "load") {
    reply.fields["kernel"] = device.load(request.data, fields.at("symbol").get<std::string>());
  } else if (call == "launch") {
    device.launch(fields.at("kernel"), dispatch_from(request));
  } else {
    const ExecutionReport report = device.wait();
    reply.fields = {{"findings", report.findings}, {"completed", report.completed}};
  }
  return reply;
}

std::optional<Finding> fault_behind(const WorkerLost& loss) {
  if (!loss.timed_out()) return kernel_fault_behind_abort(loss.what());
  return Finding{"hang", Severity::Error, fmt::format("{}, so the kernel was killed", loss.what())};
}

class IsolatedDevice : public Device {
 public:
  IsolatedDevice(DeviceOpener open, double time_limit_seconds)
      : open_(std::move(open)), time_limit_seconds_(time_limit_seconds) {
    start();
  }

  const DeviceInfo& info() const override { return info_; }

  DeviceAddress allocate(std::size_t bytes, std::string_view label) override {
    const DeviceAddress address =
        call_afresh({{"call", "allocate"}, {"bytes", bytes}, {"label", label}}).at("address");
    live_.insert(address);
    return address;
  }

  void release(DeviceAddress allocation) override {
    // A new child may hand out the address of a lost allocation again, so those go first.
    if (const auto lost = lost_.find(allocation); lost != lost_.end()) {
      lost_.erase(lost);
      return;
    }
    call({{"call", "release"}, {"address", allocation}});
    live_.erase(allocation);
  }

  void copy_to_device(DeviceAddress to, std::span<const std::byte> from) override {
    call({{"call", "write"}, {"address", to}}, from);
  }

  void copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
    if (const auto reply = call({{"call", "read"}, {"address", from}, {"bytes", to.size()}})) {
      std::ranges::copy(reply->data, to.begin());
    }
  }

  KernelHandle load(std::span<const std::byte> code_object, std::string_view symbol) override {
    Kernel kernel{{code_object.begin(), code_object.end()}, std::string(symbol)};
    load_in_child(kernel);
    kernels_.push_back(std::move(kernel));
    return static_cast<KernelHandle>(kernels_.size() - 1);
  }

  void launch(KernelHandle handle, const Dispatch& dispatch) override {
    if (fault_) return;
    Kernel& kernel = kernels_.at(static_cast<std::size_t>(handle));
    if (!kernel.in_child) load_in_child(kernel);
    std::vector<std::size_t> sizes;
    std::vector<std::byte> data;
    for (const std::vector<std::byte>& argument : dispatch.arguments) {
      sizes.push_back(argument.size());
      data.insert(data.end(), argument.begin(), argument.end());
    }
    running_ = true;
    call({{"call", "launch"},
          {"kernel", *kernel.in_child},
          {"grid", dim3_fields(dispatch.grid)},
          {"block", dim3_fields(dispatch.block)},
          {"shared_bytes", dispatch.shared_bytes},
          {"sizes", sizes}},
         data);
  }

  ExecutionReport wait() override {
    const std::optional<WorkerMessage> reply = worker_ ? call({{"call", "wait"}}) : std::nullopt;
    running_ = false;
    if (fault_) return {.findings = {*std::exchange(fault_, std::nullopt)}, .completed = false};
    if (!reply) return {};
    ExecutionReport report{reply->fields.at("findings").get<std::vector<Finding>>(),
                           reply->fields.at("completed")};
    // After a fault a runtime fails every further call.
    const auto spoils_runtime = [](const Finding& finding) { return finding.id != "resource-limit"; };
    if (!report.completed && std::ranges::any_of(report.findings, spoils_runtime)) abandon_child();
    return report;
  }

 private:
  struct Kernel {
    std::vector<std::byte> code;
    std::string symbol;
    std::optional<KernelHandle> in_child;
  };

  void start() {
    std::unique_ptr<Device> device;  // only the child, which never returns from here, fills it
    auto worker = std::make_unique<Worker>([&](const WorkerMessage& request) {
      if (!device) device = open_();
      return perform_device_call(*device, request);
    });
    const Json fields = worker->call({{"call", "info"}}, {}, kRuntimeCallLimitSeconds).fields;
    info_ = {fields.at("kind"), &require_arch(fields.at("arch").get<std::string>()), fields.at("product")};
    worker_ = std::move(worker);
  }

  void abandon_child() {
    worker_.reset();
    running_ = false;
    lost_.merge(live_);
    for (Kernel& kernel : kernels_) kernel.in_child.reset();
  }

  /// Nothing if a kernel has faulted, which wait() will report.
  std::optional<WorkerMessage> call(const Json& fields, std::span<const std::byte> data = {}) {
    if (!worker_ && fault_) return std::nullopt;
    if (!worker_) throw CannotJudge("the GPU's memory was lost when a kernel faulted");
    try {
      return worker_->call(fields, data, running_ ? time_limit_seconds_ : kRuntimeCallLimitSeconds);
    } catch (const WorkerLost& loss) {
      const std::optional<Finding> fault = running_ ? fault_behind(loss) : std::nullopt;
      abandon_child();
      if (!fault) throw;
      fault_ = fault;
      return std::nullopt;
    } catch (const CannotJudge&) {
      // ROCm 7 can outlive an error of the queue that we cannot name, and then fails every further call.
      if (running_) abandon_child();
      throw;
    }
  }

  /// For calls that need nothing from before a fault.
  Json call_afresh(const Json& fields, std::span<const std::byte> data = {}) {
    for (;;) {
      if (!worker_) start();
      if (auto reply = call(fields, data)) return std::move(reply->fields);
    }
  }

  void load_in_child(Kernel& kernel) {
    kernel.in_child = call_afresh({{"call", "load"}, {"symbol", kernel.symbol}}, kernel.code)
                          .at("kernel")
                          .get<KernelHandle>();
  }

  DeviceOpener open_;
  double time_limit_seconds_;
  DeviceInfo info_{};
  std::unique_ptr<Worker> worker_;
  std::vector<Kernel> kernels_;
  std::set<DeviceAddress> live_;
  std::multiset<DeviceAddress> lost_;
  bool running_ = false;  // a kernel was launched and not yet waited for
  std::optional<Finding> fault_;
};

}  // namespace

std::unique_ptr<Device> open_isolated(DeviceOpener open, double time_limit_seconds) {
  return std::make_unique<IsolatedDevice>(std::move(open), time_limit_seconds);
}

}  // namespace wavecheck
