#include "triage/log/traceback.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxStreams = 256;
constexpr std::size_t kMaxFrames = 64;
constexpr std::size_t kMaxQuotedBytes = 400;
constexpr int kLinesOfOpenMessage = 4;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

struct Place {
  std::string_view file;
  std::string_view rest;
};

/// "path:12: rest"
Place leading_place(std::string_view text) {
  const std::string_view word = text.substr(0, text.find(' '));
  if (word.size() < 6 || !word.ends_with(':')) return {};
  const std::size_t colon = word.rfind(':', word.size() - 2);
  if (colon == std::string_view::npos || !parse_integer(word.substr(colon + 1, word.size() - colon - 2)))
    return {};
  return {word.substr(0, colon), trim(text.substr(word.size()))};
}

/// "  51 | code", as compilers and linters quote a file.
bool is_quoted_source(std::string_view text) {
  const std::size_t number = text.find_first_not_of("> ");
  const std::size_t end = text.find_first_not_of("0123456789", number);
  return end != number && end != std::string_view::npos && text[end] == ' ' &&
         trim(text.substr(end)).starts_with("| ");
}

bool is_echoed_command(std::string_view text) {
  return text.starts_with("+ ") || text.starts_with("++ ") || text.starts_with("+++ ") ||
         text.starts_with("$ ") || text.starts_with("echo ");
}

}  // namespace

std::string_view exception_type(std::string_view text) {
  const std::string_view name = leading_name(text);
  if (name.size() < 6 || (name.size() < text.size() && text[name.size()] != ':')) return {};
  const std::string_view type = name.substr(name.rfind('.') + 1);
  const std::string_view package = name.substr(0, name.size() - type.size());
  const bool among_exceptions =
      package.ends_with(".exc.") || package.ends_with(".errors.") || package.ends_with(".exceptions.");
  if (among_exceptions) return type;
  constexpr std::array<std::string_view, 7> kEndings{"Error",  "Exception", "Interrupt",     "Expired",
                                                     "Failed", "Timeout",   "OutOfResources"};
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return type.ends_with(ending); }) &&
                 type != "Error" && type != "Timeout"
             ? type
             : std::string_view{};
}

void TracebackReader::reset() {
  open_.clear();
  listings_ = false;
}

TracebackReader::Open& TracebackReader::open(std::uint32_t stream) {
  if (open_.size() >= kMaxStreams) open_.clear();
  return open_[stream];
}

Role TracebackReader::read(CleanLine& line) {
  const bool marked = line.text.starts_with("E  ") || line.text == "E";
  if (marked) line.text.remove_prefix(std::min<std::size_t>(line.text.size(), 4));
  const std::string_view text = trim(line.text);
  if (text.empty() || is_echoed_command(text) || is_quoted_source(text) || read_frame(line, text) ||
      read_heading(line, text))
    return Role::Code;
  if (!marked && line.text.starts_with(">  ")) {
    open(line.stream).traceback.source = trim(text.substr(1, kMaxQuotedBytes));
    return Role::Code;
  }
  if (!marked && listings_ &&
      (line.text.starts_with("  ") || trim(text.substr(leading_name(text).size())).starts_with("= "))) {
    if (Open& state = open(line.stream); state.traceback.source.empty()) continue_open(state, line, text);
    return Role::Code;
  }
  if (!exception_type(text).empty() || text.starts_with("what():") ||
      (marked && text.starts_with("assert "))) {
    return raise(line, text);
  }
  const auto state = open_.find(line.stream);
  const Role role = state == open_.end() ? Role::Output : continue_open(state->second, line, text);
  if (!marked || role != Role::Output) return role;
  return text.starts_with("- ") || text.starts_with("? ") ? Role::Code : Role::Message;
}

bool TracebackReader::read_frame(const CleanLine& line, std::string_view text) {
  const bool python = text.starts_with("File \"");
  const Place place = python ? Place{text.substr(6, text.find('"', 6) - 6)} : leading_place(text);
  const bool gtest = place.rest == "Failure";
  const bool warning = place.file.ends_with(".py") && leading_name(place.rest).ends_with("Warning");
  const bool pytest = place.file.ends_with(".py") &&
                      (place.rest.starts_with("in ") || leading_name(place.rest) == place.rest);
  if (!python && !gtest && !warning && !pytest) return false;
  Open& state = open(line.stream);
  state.after_frame = !gtest;
  state.frame_indent = text.data() - line.text.data();
  state.message_lines = gtest ? kLinesOfOpenMessage : 0;
  if (warning) return true;
  std::vector<std::string>& files = state.traceback.files;
  if (files.size() >= kMaxFrames) files.erase(files.begin() + 2);
  files.emplace_back(place.file.substr(0, kMaxQuotedBytes));
  state.traceback.source.clear();
  if (gtest) raised_ = std::exchange(state.traceback, {});
  return true;
}

bool TracebackReader::read_heading(const CleanLine& line, std::string_view text) {
  if (text.starts_with("During handling of the above") ||
      text.starts_with("The above exception was the direct")) {
    open(line.stream) = {.traceback = {.chained = true}};
  } else if (text.starts_with("Exception ignored ")) {
    open(line.stream) = {.traceback = {.handled = true}};
  } else if (text.ends_with("Traceback (most recent call last):")) {
    Traceback& traceback = open(line.stream).traceback;
    traceback.files.clear();
    traceback.handled = traceback.handled || line.level == Level::Chatter;
  } else {
    return false;
  }
  return true;
}

Role TracebackReader::raise(const CleanLine& line, std::string_view text) {
  Open& state = open(line.stream);
  raised_ = std::move(state.traceback);
  const bool goes_on = text.ends_with(':') || exception_type(text) == "ValidationError";
  state = {.message_lines = goes_on ? kLinesOfOpenMessage : 0};
  return Role::Exception;
}

Role TracebackReader::continue_open(Open& state, const CleanLine& line, std::string_view text) {
  if (state.message_lines > 0) {
    --state.message_lines;
    return Role::Message;
  }
  if (!std::exchange(state.after_frame, false)) return Role::Output;
  if (static_cast<std::size_t>(text.data() - line.text.data()) > state.frame_indent) {
    if (state.traceback.source.empty()) state.traceback.source = text.substr(0, kMaxQuotedBytes);
    state.after_frame = true;
    return Role::Code;
  }
  // An exception may have any name; behind a frame, a dotted one is unmistakable.
  const std::string_view name = leading_name(text);
  const bool dotted = contains(name, ".") && text.substr(name.size()).starts_with(": ");
  return dotted && !state.traceback.files.empty() ? raise(line, text) : Role::Output;
}

}  // namespace wavecheck::triage
