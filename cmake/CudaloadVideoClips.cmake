# Video clips for the tests and benchmarks, made by FFmpeg at build time into the build's clips/.

include_guard(GLOBAL)

find_program(CUDALOAD_FFMPEG ffmpeg DOC "FFmpeg, which makes the video clips")
find_program(CUDALOAD_FFPROBE ffprobe DOC "FFmpeg's ffprobe, which lists their frames")
if(CUDALOAD_FFMPEG AND CUDALOAD_FFPROBE)
  execute_process(COMMAND "${CUDALOAD_FFMPEG}" -encoders OUTPUT_VARIABLE encoders ERROR_QUIET)
  set_property(GLOBAL PROPERTY cudaload_encoders "${encoders}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/clips")
endif()

# Adds FFmpeg's own decoding of clips/<name>. CudaloadVideoReference.cmake describes the files.
function(cudaload_clip_reference target name pixels)
  set(clip "${PROJECT_BINARY_DIR}/clips/${name}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CudaloadVideoReference.cmake")
  add_custom_command(OUTPUT "${clip}.raw" "${clip}.json" DEPENDS "${clip}" "${script}" VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFFMPEG=${CUDALOAD_FFMPEG}" "-DFFPROBE=${CUDALOAD_FFPROBE}"
            "-DCLIP=${clip}" "-DOUT=${clip}" -DPIXELS=${pixels} -P "${script}")
  target_sources(${target} PRIVATE "${clip}.raw" "${clip}.json")
endfunction()

# Makes clips/<name> for the target, unless FFmpeg or its encoder is missing. With PIXELS it also gets
# a reference in that pixel format. TWO_PASS makes the encoder look at the clip first. Other arguments
# go to FFmpeg.
function(cudaload_clip target name encoder size frames)
  cmake_parse_arguments(PARSE_ARGV 5 arg "TWO_PASS" "PIXELS" "")
  get_property(encoders GLOBAL PROPERTY cudaload_encoders)
  if(NOT encoders MATCHES " ${encoder} ")
    return()
  endif()
  set(clip "${PROJECT_BINARY_DIR}/clips/${name}")
  set(encode "${CUDALOAD_FFMPEG}" -nostdin -loglevel error -y -f lavfi -i testsrc2=rate=25:size=${size}
             -frames:v ${frames} -s ${size} -c:v ${encoder})
  if(encoder STREQUAL libx265)
    list(APPEND encode -x265-params log-level=error)
  endif()
  list(APPEND encode ${arg_UNPARSED_ARGUMENTS})
  if(arg_TWO_PASS)
    list(APPEND encode -passlogfile "${clip}")
    set(encode ${encode} -pass 1 -f null - COMMAND ${encode} -pass 2)
  endif()
  add_custom_command(OUTPUT "${clip}" VERBATIM COMMAND ${encode} "${clip}")
  target_sources(${target} PRIVATE "${clip}")
  if(arg_PIXELS)
    cudaload_clip_reference(${target} ${name} ${arg_PIXELS})
  endif()
endfunction()

# Joins the elementary streams that are named after `name` into clips/<name>, and copies that into
# clips/<name>.mp4 and clips/<name>.mkv.
function(cudaload_joined_clip target name)
  set(clip "${PROJECT_BINARY_DIR}/clips/${name}")
  list(TRANSFORM ARGN PREPEND "${PROJECT_BINARY_DIR}/clips/" OUTPUT_VARIABLE parts)
  get_target_property(made ${target} SOURCES)
  foreach(part IN LISTS parts)
    if(NOT part IN_LIST made)
      return()
    endif()
  endforeach()
  set(ffmpeg "${CUDALOAD_FFMPEG}" -nostdin -loglevel error -y)
  add_custom_command(OUTPUT "${clip}" "${clip}.mp4" "${clip}.mkv" DEPENDS ${parts} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E cat ${parts} > "${clip}"
    COMMAND ${ffmpeg} -i "${clip}" -c copy "${clip}.mp4"
    COMMAND ${ffmpeg} -i "${clip}.mp4" -c copy "${clip}.mkv")
  target_sources(${target} PRIVATE "${clip}" "${clip}.mp4" "${clip}.mkv")
endfunction()

# Copies a clip that FFmpeg cannot make to clips/, with a reference in NV12.
function(cudaload_stored_clip target file)
  get_property(encoders GLOBAL PROPERTY cudaload_encoders)
  if(encoders)
    cmake_path(GET file FILENAME name)
    configure_file("${file}" "${PROJECT_BINARY_DIR}/clips/${name}" COPYONLY)
    cudaload_clip_reference(${target} ${name} nv12)
  endif()
endfunction()
