#!/usr/bin/env bash
# Uses Seriatim as another project would. Usage: consume.sh BUILD-FOLDER [--build-embedded]
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache

configure() { cmake -S "$source/tests/package/consumer" -G Ninja --log-level=WARNING -B "$@"; }
build_and_test() { cmake --build "$1" --parallel "$(nproc)" && ctest --test-dir "$1" --output-on-failure; }

echo "Installed, then moved"
cmake --install "$build" --prefix "$scratch/first" >/dev/null
prefix="$scratch/moved café"
mv first "$prefix"
test -s "$prefix/share/man/man1/seriatim.1"
"$prefix/bin/seriatim" explore "$source/tests/package/consumer/program.cpp"
"$prefix/bin/seriatim" prove "$source/examples/prove/spin_lock.civl"
configure installed -DCMAKE_PREFIX_PATH="$prefix"
build_and_test installed

echo "One engine, without the others' dependencies"
not_for_explore=(-DCMAKE_DISABLE_FIND_PACKAGE_{simdjson,LibArchive}=ON --no-warn-unused-cli)
configure one-installed -DCMAKE_PREFIX_PATH="$prefix" -DENGINES=explore "${not_for_explore[@]}"
configure one-embedded -DSOURCE_FOLDER="$source" -DENGINES=explore "${not_for_explore[@]}"

if git -C "$source" rev-parse --git-dir >/dev/null 2>&1; then
  echo "Fetched"
  configure fetched -DGIT_URL="file://$source" -DGIT_TAG="$(git -C "$source" rev-parse HEAD)"
  if [ "${2:-}" = --build-embedded ]; then build_and_test fetched; fi
fi
