find_package(nlohmann_json REQUIRED)

seriatim_library(report
  SOURCES columns.cpp excerpt.cpp json.cpp junit.cpp progress.cpp sarif.cpp text.cpp wording.cpp
  PRIVATE seriatim::system fmt::fmt "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")
target_compile_definitions(seriatim_report PRIVATE SERIATIM_VERSION="${PROJECT_VERSION}")
