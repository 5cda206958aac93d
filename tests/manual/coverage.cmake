# Fails if the manual in ROOT has a snippet that is in no context. COVERED lists pairs of a page and
# one of its contexts.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/fences.cmake")

set(uncovered "")
file(GLOB_RECURSE pages RELATIVE "${ROOT}" "${ROOT}/docs/*.md")
foreach(page README.md ${pages})
  read_fences("${ROOT}/${page}")
  list(TRANSFORM fences PREPEND "${page}:")
  list(APPEND uncovered ${fences})
endforeach()

while(COVERED)
  list(POP_FRONT COVERED page context)
  assemble("${ROOT}/${page}" "${context}")
  list(TRANSFORM taken PREPEND "${page}:")
  list(REMOVE_ITEM uncovered ${taken})
endwhile()

if(uncovered)
  list(JOIN uncovered "\n " places)
  message(FATAL_ERROR "Nothing compiles these snippets. Give each a `#snippet` line in a file of "
                      "tests/manual/contexts that tests/manual/CMakeLists.txt lists.\n ${places}")
endif()
