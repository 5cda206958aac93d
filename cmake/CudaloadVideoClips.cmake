# Video clips for the tests and benchmarks, made by FFmpeg at build time into the build's clips/.

include_guard(GLOBAL)

find_program(CUDALOAD_FFMPEG ffmpeg DOC "FFmpeg, which makes the video clips")
if(CUDALOAD_FFMPEG)
  execute_process(COMMAND "${CUDALOAD_FFMPEG}" -encoders OUTPUT_VARIABLE encoders ERROR_QUIET)
  set_property(GLOBAL PROPERTY cudaload_encoders "${encoders}")
endif()

# Makes clips/<name> for the target, unless FFmpeg or its encoder is missing. With PIXELS, FFmpeg's
# software decoder also writes the frames to clips/<name>.raw, in that pixel format.
function(cudaload_clip target name encoder size frames)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "PIXELS" "")
  get_property(encoders GLOBAL PROPERTY cudaload_encoders)
  if(NOT encoders MATCHES " ${encoder} ")
    return()
  endif()
  set(clip "${PROJECT_BINARY_DIR}/clips/${name}")
  set(ffmpeg "${CUDALOAD_FFMPEG}" -nostdin -loglevel error -y)
  set(options ${arg_UNPARSED_ARGUMENTS})
  if(encoder STREQUAL libx265)
    list(APPEND options -x265-params log-level=error)
  endif()
  set(outputs "${clip}")
  set(decode "")
  if(arg_PIXELS)
    list(APPEND outputs "${clip}.raw")
    # Without the flag, FFmpeg crops less on the left than the stream says.
    set(decode COMMAND ${ffmpeg} -flags unaligned -i "${clip}" -pix_fmt ${arg_PIXELS} -f rawvideo
                       "${clip}.raw")
  endif()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/clips")
  add_custom_command(OUTPUT ${outputs} VERBATIM
    COMMAND ${ffmpeg} -f lavfi -i testsrc2=rate=25:size=${size} -frames:v ${frames} -s ${size}
            -c:v ${encoder} ${options} "${clip}"
    ${decode})
  target_sources(${target} PRIVATE ${outputs})
endfunction()
