// Starts pytest files or a registered script with conformance/pytest/runner loaded.
#pragma once

#include <string>

#include "runner/execute/session.hpp"

namespace wavecheck {

/// How the plugin and its session talk.
struct PythonChannel {
  fs::path events;     // the plugin appends a line for each
  std::string marker;  // and then prints this
  fs::path answer;     // says which of the collected cases to run
};

/// A registered file runs as a script, and the other kind under pytest.
inline bool is_script(const Test& test) { return test.entry->kind == EntryKind::Registered; }

/// Also writes the plugin and its request to the session's scratch folder.
ChildSpec python_child_spec(const SessionContext& context, const PythonChannel& channel);

}  // namespace wavecheck
