find_package(absl REQUIRED)
find_package(ZLIB REQUIRED)

# Debian packages both the bundler and d3-zoom without Node.
set(web "${PROJECT_SOURCE_DIR}/web")
find_program(SERIATIM_ESBUILD esbuild REQUIRED)
find_path(SERIATIM_JS_MODULES d3-zoom/package.json PATHS /usr/share/nodejs REQUIRED)
file(GLOB page_sources CONFIGURE_DEPENDS "${web}/src/*")

add_custom_command(OUTPUT page.inc
  COMMAND "${CMAKE_COMMAND}" -E env "NODE_PATH=${SERIATIM_JS_MODULES}"
          "${SERIATIM_ESBUILD}" "${web}/src/main.ts" --bundle --minify --target=es2020
          --log-level=error --outfile=page.js
  COMMAND "${CMAKE_COMMAND}" "-Dweb=${web}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake"
  DEPENDS ${page_sources} embed_page.cmake
  COMMENT "Bundling the timeline page"
  VERBATIM)

seriatim_library(timeline
  SOURCES encode.cpp html.cpp page.inc
  PRIVATE seriatim::system absl::strings absl::flat_hash_map ZLIB::ZLIB)
target_include_directories(seriatim_timeline PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
