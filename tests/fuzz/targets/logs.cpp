// Whatever `triage` is given, from the bytes to each of its reports.
#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "skiplists/policy/skiplist.hpp"
#include "support/json.hpp"
#include "tests/fuzz/target.hpp"
#include "triage/causes/proposal.hpp"
#include "triage/input/inputs.hpp"
#include "triage/render/html.hpp"
#include "triage/render/render.hpp"

namespace wavecheck::fuzz {
namespace {

void fuzz_log(const std::string& bytes) {
  const auto logs = triage::read_inputs({scratch_file("job.log", bytes)}, triage::RuleSet::builtin());
  const std::vector<triage::LogReport> no_baseline;
  const triage::Triage found = triage::find_causes(logs, bytes.size() % 2 == 0 ? logs : no_baseline);
  triage::render_text(found);
  triage::render_markdown(found);
  dump_json(triage::render_json(found));
  if (bytes.size() % 8 == 0) triage::render_html(found, {});
  for (const triage::Cause& cause : found.causes) {
    try {
      parse_skiplist("version: 1\nrules:\n" + triage::propose_skiplist_rule(cause), "proposal");
    } catch (const InputError& error) {
      throw std::logic_error(std::string("a proposed rule does not load: ") + error.what());
    }
  }
}

/// An archive of one file, whose path is the first line. Checksums would stop most changes to a finished one.
std::string archived(const std::string& bytes, int format, int filter) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  std::string packed(2 * bytes.size() + 8192, '\0');
  std::size_t size = 0;
  archive_write_set_format(writer.get(), format);
  archive_write_add_filter(writer.get(), filter);
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open_memory(writer.get(), packed.data(), packed.size(), &size);
  const std::string path = bytes.substr(0, bytes.find('\n'));
  const std::string contents = bytes.substr(std::min(path.size() + 1, bytes.size()));
  archive_entry_set_pathname(entry.get(), ("logs/" + path).c_str());
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_size(entry.get(), std::ssize(contents));
  archive_write_header(writer.get(), entry.get());
  archive_write_data(writer.get(), contents.data(), contents.size());
  archive_write_close(writer.get());
  return packed.substr(0, size);
}

std::vector<std::string> archive_seeds() {
  const std::string member = "0_job.txt\n" + read_file(checkout() / "tests/triage/corpus/012.log");
  const std::string zip = archived(member, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
  return {zip, archived(member, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_NONE),
          archived(member, ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP),
          archived("inner.zip\n" + zip, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_ZSTD)};
}

void fuzz_archive_member(const std::string& bytes) {
  fuzz_log(archived(bytes, ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE));
}

}  // namespace

Target logs_target() {
  return {"logs",
          {"triage/log/*.cpp", "triage/input/*.cpp", "triage/rules/judge_*.cpp"},
          {{"log", fuzz_log, {"tests/triage/corpus/*.log", "examples/triage/*/*.txt"}, archive_seeds},
           {"archive-member", fuzz_archive_member}}};
}

}  // namespace wavecheck::fuzz
