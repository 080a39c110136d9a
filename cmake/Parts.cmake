# A part is what users ask find_package for. For each: its folders under src/, from those that know
# least to those that know most; the other parts that it uses; and what linking to it needs.
set(seriatim_all_parts common check explore prove actions objects)

set(seriatim_folders_of_common system report timeline)
set(seriatim_packages_of_common Threads fmt absl ZLIB)
set(seriatim_debian_packages_of_common libfmt-dev libabsl-dev zlib1g-dev)

set(seriatim_folders_of_check history check)
set(seriatim_parts_of_check common)
set(seriatim_packages_of_check simdjson LibArchive)
set(seriatim_debian_packages_of_check libsimdjson-dev libarchive-dev)

set(seriatim_folders_of_explore explore runtime)
set(seriatim_parts_of_explore common)

set(seriatim_folders_of_prove smt civl)
set(seriatim_parts_of_prove common)

set(seriatim_folders_of_actions actions)
set(seriatim_parts_of_actions common check prove)

set(seriatim_folders_of_objects objects)
set(seriatim_parts_of_objects common check explore)
