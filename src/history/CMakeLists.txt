find_package(simdjson REQUIRED)
find_package(LibArchive REQUIRED)

seriatim_library(history
  SOURCES edn.cpp jepsen.cpp jepsen_log.cpp json.cpp json_lines.cpp read.cpp records.cpp source.cpp
          value.cpp
  PRIVATE seriatim::system fmt::fmt simdjson::simdjson LibArchive::LibArchive)
