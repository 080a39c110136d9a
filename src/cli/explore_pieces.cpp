#include "cli/explore_pieces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "report/wording.hpp"
#include "runtime/host/verdicts.hpp"
#include "system/files.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace seriatim::cli {

namespace {

using runtime::Piece;

// A file is this line with its version, a line with the hash of the rest, and the encoded piece.
constexpr std::string_view signature = "seriatim search ";

std::string hash_line(std::string_view bytes) { return fmt::format("{:016x}\n", hash_of(bytes)); }

std::vector<std::string> result_files(const std::vector<std::string>& inputs) {
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    if (!std::filesystem::is_directory(input)) {
      files.push_back(input);
      continue;
    }
    for (const auto& entry : std::filesystem::directory_iterator(input)) {
      if (entry.path().extension() == ".result") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

// Holds the results of one search, and what is wrong with the set.
class Merger {
 public:
  void add(const std::vector<std::string>& files) {
    std::vector<std::pair<std::string, Piece>> all;
    std::map<std::uint64_t, std::size_t> votes;
    for (const std::string& file : files) {
      try {
        ++votes[all.emplace_back(file, read_piece(file)).second.search];
      } catch (const std::exception& failure) {
        complain("damaged-result", failure.what());
      }
    }
    const auto most = std::ranges::max_element(votes, {}, [](auto& vote) { return vote.second; });
    for (auto& [file, piece] : all) {
      if (piece.search != most->first) {
        complain("foreign-result", file + " is from another search");
      } else if (!files_.emplace(piece.index, file).second) {
        complain("repeated-result", fmt::format("{} and {} are both piece {}", files_[piece.index],
                                                file, piece.index));
      } else {
        pieces_.push_back(std::move(piece));
      }
    }
  }

  report::Report report(const std::string& input) {
    if (pieces_.empty()) {
      complain("missing-result", "there is no result to merge");
      return {.input = input, .verdict = Verdict::unknown, .findings = findings_};
    }
    // A piece that learnt something about the program had to search everything again by itself.
    const auto whole =
        std::ranges::find_if(pieces_, [](const Piece& piece) { return piece.status.started_over; });
    runtime::Result total;
    std::vector<std::uint64_t> missing;
    for (std::uint64_t index = 0; index < pieces_[0].count; ++index) {
      if (!files_.contains(index)) missing.push_back(index);
    }
    for (const Piece& piece : pieces_) {
      const runtime::Status& status = piece.status;
      const bool counts = whole == pieces_.end() || &piece == &*whole;
      total.status.add(counts ? status.tally : runtime::Tally(), status.problems);
      total.status.seconds += status.seconds;
      if (counts) total.status.lessons = status.lessons;
      if (counts && !status.work.empty() && !status.gave_up) {
        complain("unfinished-result",
                 files_[piece.index] + " is not finished; run its piece again to go on");
      }
    }
    if (!missing.empty()) {
      complain("missing-result", fmt::format("there is no result for piece {} of {}",
                                             fmt::join(missing, ", "), pieces_[0].count));
    }
    const auto replay_note = [](const std::string& token) {
      return "to see this again: seriatim explore --replay " + token + " PROGRAM";
    };
    // The first complaint is what keeps the verdict from being `holds`.
    if (!findings_.empty())
      total.status.add(
          {Verdict::unknown, "incomplete", "the results do not add up to one whole search"});
    report::Report merged = report_of(input, pieces_[0].options, total, replay_note);
    merged.findings.insert(merged.findings.end(), findings_.begin(), findings_.end());
    return merged;
  }

 private:
  void complain(const char* kind, std::string message) {
    findings_.push_back({Verdict::unknown, kind, std::move(message)});
  }

  std::vector<Piece> pieces_;
  std::map<std::uint64_t, std::string> files_;
  std::vector<report::Finding> findings_;
};

}  // namespace

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Piece read_piece(const std::string& path) {
  const std::string file = system::read_file(path);
  std::string_view rest = file;
  const auto skip = [&](std::string_view start) {
    const bool matches = rest.starts_with(start);
    if (matches) rest.remove_prefix(start.size());
    return matches;
  };
  if (!skip(signature)) throw std::runtime_error(path + " is not a search that Seriatim saved");
  const char version = rest.empty() ? 0 : rest.front();
  if (!runtime::is_known_version(version) || !skip(std::string{version, '\n'}))
    throw std::runtime_error(path + " is damaged, or from a later version of Seriatim");
  const std::string_view body = rest.substr(std::min(rest.size(), hash_line("").size()));
  const std::optional<Piece> piece =
      skip(hash_line(body)) ? runtime::decode<Piece>(body, version) : std::nullopt;
  if (!piece) throw std::runtime_error(path + " is truncated or damaged");
  return *piece;
}

void write_piece(const std::string& path, const Piece& piece) {
  const std::string body = encode(piece);
  system::write_file(
      path, fmt::format("{}{}\n{}{}", signature, runtime::format_version, hash_line(body), body));
}

void write_split(const std::string& folder, const Piece& whole) {
  std::filesystem::create_directories(folder);
  const std::vector<runtime::Work>& work = whole.status.work;
  for (std::uint64_t index = 0; index < whole.count; ++index) {
    Piece piece{whole.search, whole.program, index, whole.count, whole.options};
    piece.status.lessons = whole.status.lessons;
    if (index == 0) piece.status.add(whole.status.tally, whole.status.problems);
    if (index < work.size() && !work[index].empty()) piece.status.work = {work[index]};
    write_piece(fmt::format("{}/{}.work", folder, index), piece);
  }
}

report::Report merge(const std::vector<std::string>& inputs) {
  Merger merger;
  merger.add(result_files(inputs));
  return merger.report(inputs.front());
}

}  // namespace seriatim::cli
