// Hands the ledger's jobs to workers and GPUs, and connects each process to its session.
#include "runner/execute/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/execute/child_pool.hpp"
#include "runner/execute/gpu_pool.hpp"
#include "runner/execute/judge.hpp"
#include "runner/execute/ledger.hpp"
#include "runner/execute/requirements.hpp"
#include "runner/execute/session.hpp"
#include "support/bounded_text.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kDefaultTimeoutSeconds = 1200;
constexpr double kGpuProbeSeconds = 120;
constexpr double kTickSeconds = 0.2;

double timeout_of(const Batch& batch, const RunSettings& settings) {
  if (const auto given = settings.timeout ? settings.timeout : batch.front()->entry->timeout) return *given;
  return std::max(kDefaultTimeoutSeconds, 3 * std::ranges::max(batch, {}, &Test::est_time)->est_time);
}

class Executor {
 public:
  Executor(const Project& project, const Selection& selection, const RunSettings& settings,
           const std::vector<RunObserver*>& observers, std::unordered_set<std::string> settled)
      : project_(project),
        selection_(selection),
        settings_(settings),
        observers_(observers),
        ledger_(project, selection, settings, observers, std::move(settled)),
        gpus_(visible_gpus()),
        workers_(settings.jobs.value_or(std::max<std::size_t>(available_threads(), gpus_.size()))) {}

  int run(const std::vector<const Test*>& tests) {
    enqueue(tests);
    children_.emplace();
    while (true) {
      if (is_ending()) children_->stop_all();
      while (!is_ending() && start_next()) {
      }
      if (children_->empty()) break;
      children_->wait(kTickSeconds);
      for (RunObserver* observer : observers_) observer->tick();
    }
    // After a signal the rest gets no line: it is simply still to do.
    if (children_->interruption() != 0) return children_->interruption();
    for (Job& job : ledger_.queue())
      ledger_.give_up(job, FailureClass::CiGate, "the run stopped at a failure");
    return 0;
  }

 private:
  /// A job in its process.
  struct Worker : SessionListener {
    Worker(Executor& owner, int position, Job work)
        : executor(owner), index(position), job(std::move(work)) {}

    void began(const std::string& id) override {
      child->allow(timeout);
      for (RunObserver* observer : executor.observers_) observer->began(index, id);
    }

    void observed(const Test& test, Result result) override {
      if (executor.is_ending() && !has_exited) return;
      if (result.status == Status::Timeout) result.message += fmt::format(" after {:g} s", timeout);
      result.worker = index;
      result.started = seconds_since_1970() - result.seconds;
      classify_result(result);
      const bool is_on_hardware =
          executor.gpus_.size() > 0 && result.device != to_string(DeviceKind::Emulator);
      const bool may_have_hung_gpu = result.status == Status::Timeout && !lease.empty();
      if (is_on_hardware && result.status != Status::Skip &&
          (result.failure_class == FailureClass::GpuFault || may_have_hung_gpu)) {
        faulted_test = result.id;
        if (!job.earlier) child->stop();  // the cases after it must not meet a broken GPU
      }
      executor.ledger_.observe(job, test, std::move(result));
    }

    bool admit(const Test& test, const std::string& id) override {
      return executor.ledger_.admit(job, test, id);
    }
    bool is_stopping() const override { return child->is_stopping() || executor.is_ending(); }

    Executor& executor;
    int index;
    Job job;
    double timeout = timeout_of(job.batch, executor.settings_);
    GpuPool::Lease lease;
    std::unique_ptr<Session> session;
    Child* child = nullptr;
    Stopwatch running;
    std::string program;
    std::string faulted_test;
    bool has_exited = false;
  };

  bool is_ending() const {
    return children_->interruption() != 0 || ledger_.has_failed_enough() ||
           std::ranges::any_of(observers_, &RunObserver::has_seen_enough);
  }

  void enqueue(const std::vector<const Test*>& tests) {
    std::map<const Entry*, std::vector<std::string>> missing;
    std::vector<const Test*> runnable;
    for (const Test* test : tests) {
      if (ledger_.skip_if_waived(*test)) continue;
      if (!missing.contains(test->entry))
        missing[test->entry] = missing_requirements(project_.manifest.root, *test->entry);
      if (const auto& names = missing[test->entry]; names.empty()) {
        runnable.push_back(test);
      } else {
        ledger_.record(*test, {.id = test->id,
                               .status = Status::Skip,
                               .failure_class = FailureClass::MissingDependency,
                               .message = "requires " + join(names, ", ")});
      }
    }
    const auto may_fail = [&](const Test& test) { return project_.decide(test.id).action != nullptr; };
    ledger_.run_next(
        make_batches(std::move(runnable), may_fail, settings_, static_cast<int>(workers_.size())));
  }

  std::size_t gpus_needed(const Test& test) const {
    if (test.entry->kind != EntryKind::Launch) return test.entry->gpus;
    return project_.device.kind != DeviceKind::Emulator && gpus_.size() > 0 ? 1 : 0;
  }

  /// Jobs start in order, so that one which needs many GPUs is not starved. Returns whether the queue moved.
  bool start_next() {
    if (ledger_.queue().empty() || probes_running_ > 0) return false;
    const Job& next = ledger_.queue().front();
    const Test& test = *next.batch.front();
    const std::size_t needed = gpus_needed(test);
    const bool takes_every_gpu =
        test.entry->kind == EntryKind::Registered && test.backend != "cpu" && gpus_.size() > 0;
    const bool is_possible = std::max<std::size_t>(needed, takes_every_gpu ? 1 : 0) <= gpus_.living().size();
    const auto idle = std::find(workers_.begin(), workers_.end(), nullptr);
    if (is_possible && (idle == workers_.end() || needed > gpus_.free_count() || must_wait_for_quiet(next)))
      return false;

    Job job = std::move(ledger_.queue().front());
    ledger_.queue().pop_front();
    if (is_possible) {
      *idle = std::make_unique<Worker>(*this, static_cast<int>(idle - workers_.begin()), std::move(job));
      start(**idle, needed);
    } else if (job.earlier || needed <= gpus_.size()) {
      ledger_.give_up(job, FailureClass::Infrastructure, "too few GPUs are still working");
    } else {
      refuse(job, FailureClass::DeviceVisibility,
             fmt::format("needs {}, and sees {}", counted(needed, "GPU"), gpus_.size()));
    }
    return true;
  }

  bool must_wait_for_quiet(const Job& next) const {
    return std::ranges::any_of(workers_, [&](const std::unique_ptr<Worker>& worker) {
      return worker && (runs_alone(*next.batch.front(), settings_) ||
                        runs_alone(*worker->job.batch.front(), settings_) ||
                        (next.is_probe() && !worker->job.is_probe()));
    });
  }

  void refuse(Job& job, FailureClass cause, const std::string& reason) {
    for (const Test* test : job.batch) {
      ledger_.observe(job, *test,
                      {.id = test->id, .status = Status::Error, .failure_class = cause, .message = reason});
    }
    ledger_.end_job(job, {}, 0);
  }

  void start(Worker& worker, std::size_t gpu_count) {
    const fs::path scratch = scratch_.path() / std::to_string(worker.index);
    fs::create_directories(scratch);
    worker.lease = gpus_.take(gpu_count);
    worker.session = make_session(
        {project_, settings_, selection_, worker.job.batch, worker, scratch, worker.job.ignore_skips});
    ChildSpec spec = worker.session->prepare();
    for (const auto& [name, value] : gpus_.environment(worker.lease)) spec.environment[name] = value;
    worker.program = spec.command.empty() ? "a process" : spec.command.front();
    const auto on_output = [this, &worker](std::string_view bytes) {
      for (RunObserver* observer : observers_) observer->output(bytes);
      worker.session->read(bytes);
    };
    worker.child = &children_->start(
        spec, worker.timeout, {on_output, [this, &worker](const ChildEnd& end) { finish(worker, end); }});
    worker.began(worker.job.batch.front()->id);
  }

  void finish(Worker& worker, const ChildEnd& end) {
    const std::string& path = worker.job.batch.front()->path;
    if (end.strays > 0)
      log_warning(
          fmt::format("{} left {} running; stopped", path, counted(end.strays, "process", "processes")));
    if (end.survivors > 0)
      log_warning(
          fmt::format("{} of {} cannot be killed", counted(end.survivors, "process", "processes"), path));
    if (is_ending() || (worker.child->is_stopping() && !end.process.timed_out)) {
      ledger_.requeue(std::move(worker.job));
    } else if (end.start_error != 0) {
      refuse(worker.job,
             end.start_error == ENOENT ? FailureClass::MissingDependency : FailureClass::Infrastructure,
             fmt::format("cannot start {}: {}", worker.program, errno_text(end.start_error)));
    } else {
      worker.has_exited = true;
      ledger_.end_job(worker.job, worker.session->finish(end.process), worker.running.seconds());
    }
    if (!worker.faulted_test.empty() && !is_ending()) {
      for (const std::size_t gpu : worker.lease.empty() ? gpus_.living() : worker.lease)
        probe(gpu, worker.faulted_test);
    }
    gpus_.give_back(worker.lease);
    for (RunObserver* observer : observers_) observer->began(worker.index, "");
    workers_[worker.index].reset();
  }

  /// No job starts until the answer is in.
  void probe(std::size_t gpu, const std::string& faulted_test) {
    ++probes_running_;
    const auto said = std::make_shared<BoundedText>(kHeldOutputBytes);
    const auto on_end = [this, gpu, faulted_test, said](const ChildEnd& end) {
      --probes_running_;
      if (is_ending() || (end.process.succeeded() && end.start_error == 0) ||
          std::ranges::count(gpus_.living(), gpu) == 0)
        return;
      gpus_.retire(gpu);
      ledger_.publish({.id = std::string(kGpuIdPrefix) + gpus_[gpu].selector,
                       .status = Status::Error,
                       .failure_class = FailureClass::Infrastructure,
                       .message = fmt::format("not used again: after {}, its probe {}", faulted_test,
                                              to_string(end.process)),
                       .output = said->take()});
    };
    children_->start(gpu_probe_spec(gpus_[gpu], project_, settings_), kGpuProbeSeconds,
                     {[said](std::string_view bytes) { said->append(bytes); }, on_end});
  }

  const Project& project_;
  const Selection& selection_;
  const RunSettings& settings_;
  const std::vector<RunObserver*>& observers_;
  Ledger ledger_;
  GpuPool gpus_;
  TempDir scratch_;
  std::vector<std::unique_ptr<Worker>> workers_;  // null where idle
  int probes_running_ = 0;
  std::optional<ChildPool> children_;  // last, so that children end before what they use
};

}  // namespace

int execute_tests(const Project& project, const Selection& selection, const RunSettings& settings,
                  const std::vector<const Test*>& tests, const std::vector<RunObserver*>& observers,
                  std::unordered_set<std::string> settled) {
  return Executor(project, selection, settings, observers, std::move(settled)).run(tests);
}

}  // namespace wavecheck
