// Messages are sequences of variable-length numbers. Each type lists its fields once, for both
// directions.
#include "runtime/protocol.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

namespace seriatim::runtime {

namespace {

using exploration::Step;

template <class T, class Type>
concept Is = std::same_as<std::remove_const_t<T>, Type>;

// A step's checksum depends on addresses, so it stays in its process.
void fields(auto& io, Is<Step> auto& s) {
  io(s.stamp, s.slot, s.thread, s.variant, s.flags, s.kind);
}
void fields(auto& io, Is<ExploreOptions> auto& o) {
  io(o.memory_model, o.spurious, o.leaks, o.outcomes, o.suppressions, o.loop_limit, o.explains,
     o.replay, o.preemptions, o.samples, o.seed);
}
void fields(auto& io, Is<Delay> auto& d) { io(d.site, d.length); }
void fields(auto& io, Is<Lessons> auto& l) {
  io(l.racy_code, l.ignored_code, l.orders_barriers, l.has_invariant, l.spare_iterations);
  if (io.version >= '2') io(l.orders_exit, l.delays);
}
void fields(auto& io, Is<Request> auto& r) {
  io(r.options, r.jobs, r.memory, r.lessons, r.work, r.split, r.estimates_only, r.reports_progress,
     r.reports_work);
}
void fields(auto& io, Is<Place> auto& p) { io(p.file, p.line, p.label); }
void fields(auto& io, Is<TraceRow> auto& r) { io(r.thread, r.text, r.place, r.is_blamed); }
void fields(auto& io, Is<Problem> auto& p) {
  io(p.verdict, p.kind, p.message, p.places, p.trace, p.details, p.notes, p.output, p.replay);
}
void fields(auto& io, Is<Tally> auto& t) { io(t.executions, t.blocked, t.cut, t.outcomes); }
void fields(auto& io, Is<Status> auto& s) {
  io(s.is_final, s.tally, s.problems, s.lessons, s.work, s.started_over, s.gave_up, s.out_of_memory,
     s.executions_left, s.runs_left, s.seconds_per_run, s.seconds);
}
void fields(auto& io, Is<Work> auto& w) { io(w.paths, w.first_sample, w.end_sample); }
void fields(auto& io, Is<Piece> auto& p) {
  io(p.search, p.program, p.index, p.count, p.options, p.status);
}
void fields(auto& io, Is<Replay> auto& r) {
  io(r.is_of_function, r.memory_model, r.spurious, r.leaks, r.loop_limit, r.lessons);
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

struct Writer {
  static constexpr char version = format_version;
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

  template <class T>
  void put(const T& value) {
    if constexpr (Number<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
      bytes += static_cast<char>(number);
    } else if constexpr (std::same_as<T, double>) {
      put(std::bit_cast<std::uint64_t>(value));
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::same_as<T, std::string>) {
      put(value.size());
      bytes += value;
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else {
      fields(*this, value);
    }
  }
};

struct Reader {
  std::string_view bytes;
  char version;
  bool damaged = false;

  void operator()(auto&... values) { (get(values), ...); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    damaged = true;
    return 0;
  }

  std::size_t count() {
    const std::uint64_t value = number();
    damaged |= value > bytes.size();
    return damaged ? 0 : value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Number<T>) {
      value = static_cast<T>(number());
    } else if constexpr (std::same_as<T, double>) {
      value = std::bit_cast<double>(number());
    } else if constexpr (requires { value.has_value(); }) {
      if (number() != 0) get(value.emplace());
    } else if constexpr (std::same_as<T, std::string>) {
      const std::size_t size = count();
      value = bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (std::size_t left = count(); left > 0; --left) {
        typename T::key_type key;
        get(key);
        get(value[key]);
      }
    } else if constexpr (requires { value.size(); }) {
      value.resize(count());
      for (auto& item : value) get(item);
    } else {
      fields(*this, value);
    }
  }
};

constexpr std::string_view token_digits = "01234567";
constexpr std::string_view last_token_digits = "abcdefghijklmnopqrstuvwxyzABCDEF";

}  // namespace

void Tally::add(const Tally& other) {
  executions += other.executions;
  blocked += other.blocked;
  cut += other.cut;
  for (const auto& [text, count] : other.outcomes) outcomes[text] += count;
}

void Status::add(Problem problem) {
  const auto is_alike = [&](const Problem& known) { return known.kind == problem.kind; };
  if (std::ranges::none_of(problems, is_alike)) problems.push_back(std::move(problem));
}

void Status::add(const Tally& more, const std::vector<Problem>& others) {
  tally.add(more);
  for (const Problem& problem : others) add(problem);
}

// After the settings come runs of usual steps, each a thread and a length. A length of zero stands
// for one other step, whose slot and variant follow. Each byte is one character, or two.
std::string to_token(const Replay& replay) {
  Writer writer;
  writer.put(replay);
  for (auto step = replay.path.begin(); step != replay.path.end();) {
    const auto end = std::find_if(step, replay.path.end(), [&](const Step& other) {
      return other.thread != step->thread || !other.has(Step::usual);
    });
    writer(step->thread, end - step);
    if (end == step) writer(step->slot, step->variant);
    step = std::max(end, step + 1);
  }
  std::string token(1, format_version);
  for (const unsigned char byte : writer.bytes) {
    if (byte >= 32) token += token_digits[byte / 32];
    token += last_token_digits[byte % 32];
  }
  return token;
}

std::optional<Replay> from_token(std::string_view token) {
  if (token.empty() || !is_known_version(token[0])) return std::nullopt;
  std::string bytes;
  std::size_t high = 0;
  for (const char digit : token.substr(1)) {
    const std::size_t low = last_token_digits.find(digit);
    if (low != token.npos) bytes += static_cast<char>(high * 32 + low);
    high = low != token.npos ? 0 : token_digits.find(digit);
    if (high >= 8) return std::nullopt;
  }
  Reader reader{bytes, token[0]};
  Replay replay;
  reader.get(replay);
  while (!reader.bytes.empty() && !reader.damaged) {
    Step step{.flags = Step::usual, .kind = Step::any_kind};
    std::size_t length = 0;
    reader(step.thread, length);
    if (length == 0) {
      reader(step.slot, step.variant);
      step.flags = 0;
    }
    if (length > exploration::most_events || replay.path.size() > exploration::most_events)
      return std::nullopt;
    replay.path.insert(replay.path.end(), std::max<std::size_t>(length, 1), step);
  }
  return reader.damaged ? std::nullopt : std::optional(replay);
}

std::string thread_name(std::uint64_t thread) {
  if (thread == exploration::most_threads) return "the invariant";
  return thread == 0 ? "main" : "thread " + std::to_string(thread);
}

template <class Message>
std::string encode(const Message& message) {
  Writer writer;
  writer.put(message);
  return std::move(writer.bytes);
}

template <class Message>
std::optional<Message> decode(std::string_view bytes, char version) {
  Reader reader{bytes, version};
  std::optional<Message> message(std::in_place);
  reader.get(*message);
  if (reader.damaged || !reader.bytes.empty()) message.reset();
  return message;
}

template std::string encode(const Request&);
template std::string encode(const Status&);
template std::string encode(const Work&);
template std::string encode(const Piece&);
template std::optional<Request> decode(std::string_view, char);
template std::optional<Status> decode(std::string_view, char);
template std::optional<Work> decode(std::string_view, char);
template std::optional<Piece> decode(std::string_view, char);

std::string framed(std::string_view message) {
  const std::uint64_t size = message.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
}

std::optional<std::string> take_frame(std::string& received) {
  std::uint64_t size = 0;
  if (received.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, received.data(), sizeof size);
  if (received.size() - sizeof size < size) return std::nullopt;
  std::string message = received.substr(sizeof size, size);
  received.erase(0, sizeof size + size);
  return message;
}

}  // namespace seriatim::runtime
