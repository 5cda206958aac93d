/* Written for the Video Codec SDK. It needs every function to link, and makes a parser. */
#include <cuda.h>
#include <stdio.h>

#include VIDEO_HEADER

typedef void (*Function)(void);
#define USE(name) (Function) name

volatile Function functions[] = {USE(cuvidCreateVideoSource),
                                 USE(cuvidCreateVideoSourceW),
                                 USE(cuvidDestroyVideoSource),
                                 USE(cuvidSetVideoSourceState),
                                 USE(cuvidGetVideoSourceState),
                                 USE(cuvidGetSourceVideoFormat),
                                 USE(cuvidGetSourceAudioFormat),
                                 USE(cuvidParseVideoData),
                                 USE(cuvidGetDecoderCaps),
                                 USE(cuvidCreateDecoder),
                                 USE(cuvidDestroyDecoder),
                                 USE(cuvidDecodePicture),
                                 USE(cuvidGetDecodeStatus),
                                 USE(cuvidReconfigureDecoder),
                                 USE(cuvidMapVideoFrame64),
                                 USE(cuvidUnmapVideoFrame64),
                                 USE(cuvidCtxLockCreate),
                                 USE(cuvidCtxLockDestroy),
                                 USE(cuvidCtxLock),
                                 USE(cuvidCtxUnlock)};

int main(void) {
  CUVIDPARSERPARAMS parameters = {0};
  CUvideoparser parser = NULL;
  const CUresult result = cuvidCreateVideoParser(&parser, &parameters);
  printf("%d %d\n", (int)result, parser != NULL);
  if (parser != NULL) cuvidDestroyVideoParser(parser);
  return 0;
}
