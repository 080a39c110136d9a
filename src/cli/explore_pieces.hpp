#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"
#include "runtime/protocol.hpp"

// Searches in files: the pieces of a split one, their results, and saved ones.
namespace seriatim::cli {

std::uint64_t hash_of(std::string_view bytes);

// Throws std::runtime_error, naming the file and what is wrong with it.
runtime::Piece read_piece(const std::string& path);
void write_piece(const std::string& path, const runtime::Piece& piece);

// Writes 0.work, 1.work and so on. What has been found already goes with the first.
void write_split(const std::string& folder, const runtime::Piece& whole);

// The verdict of a whole search, from result files and folders of them.
report::Report merge(const std::vector<std::string>& inputs);

}  // namespace seriatim::cli
