# Writes OUT, which is the file CONTEXT with snippets of PAGE in it.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/fences.cmake")

assemble("${PAGE}" "${CONTEXT}")
file(WRITE "${OUT}" "${source}")
