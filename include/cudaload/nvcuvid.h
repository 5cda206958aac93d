/** @file
 *  NVIDIA's video decode API for programs that do not have the Video Codec SDK.
 *
 *  The types come from the SDK's `nvcuvid.h` if that is on the include path, and otherwise from
 *  ffnvcodec, whose headers have no prototypes. The functions are NVIDIA's, and its NVDEC
 *  programming guide describes them. The first call loads libnvcuvid; if that fails, each returns
 *  `CUDA_ERROR_NOT_INITIALIZED`, and cudaload_explain() says why.
 */
#pragma once

#include <cuda.h>
#include <stddef.h>

/* The two sets of headers share their include guards. */
#if __has_include(<nvcuvid.h>)
#include <nvcuvid.h>
#endif
#ifndef __NVCUVID_H__
#if __has_include(<ffnvcodec/dynlink_nvcuvid.h>)
#include <ffnvcodec/dynlink_nvcuvid.h>
#else
#error "Video decoding needs ffnvcodec's headers (libffmpeg-nvenc-dev) or the Video Codec SDK's."
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** @cond */
CUresult CUDAAPI cuvidCreateVideoSource(CUvideosource*, const char*, CUVIDSOURCEPARAMS*);
CUresult CUDAAPI cuvidCreateVideoSourceW(CUvideosource*, const wchar_t*, CUVIDSOURCEPARAMS*);
CUresult CUDAAPI cuvidDestroyVideoSource(CUvideosource);
CUresult CUDAAPI cuvidSetVideoSourceState(CUvideosource, cudaVideoState);
cudaVideoState CUDAAPI cuvidGetVideoSourceState(CUvideosource);
CUresult CUDAAPI cuvidGetSourceVideoFormat(CUvideosource, CUVIDEOFORMAT*, unsigned int);
CUresult CUDAAPI cuvidGetSourceAudioFormat(CUvideosource, CUAUDIOFORMAT*, unsigned int);

CUresult CUDAAPI cuvidCreateVideoParser(CUvideoparser*, CUVIDPARSERPARAMS*);
CUresult CUDAAPI cuvidParseVideoData(CUvideoparser, CUVIDSOURCEDATAPACKET*);
CUresult CUDAAPI cuvidDestroyVideoParser(CUvideoparser);

CUresult CUDAAPI cuvidGetDecoderCaps(CUVIDDECODECAPS*);
CUresult CUDAAPI cuvidCreateDecoder(CUvideodecoder*, CUVIDDECODECREATEINFO*);
CUresult CUDAAPI cuvidDestroyDecoder(CUvideodecoder);
CUresult CUDAAPI cuvidDecodePicture(CUvideodecoder, CUVIDPICPARAMS*);
CUresult CUDAAPI cuvidGetDecodeStatus(CUvideodecoder, int, CUVIDGETDECODESTATUS*);
CUresult CUDAAPI cuvidReconfigureDecoder(CUvideodecoder, CUVIDRECONFIGUREDECODERINFO*);
CUresult CUDAAPI cuvidMapVideoFrame64(CUvideodecoder, int, unsigned long long*, unsigned int*,
                                      CUVIDPROCPARAMS*);
CUresult CUDAAPI cuvidUnmapVideoFrame64(CUvideodecoder, unsigned long long);

CUresult CUDAAPI cuvidCtxLockCreate(CUvideoctxlock*, CUcontext);
CUresult CUDAAPI cuvidCtxLockDestroy(CUvideoctxlock);
CUresult CUDAAPI cuvidCtxLock(CUvideoctxlock, unsigned int);
CUresult CUDAAPI cuvidCtxUnlock(CUvideoctxlock, unsigned int);

/* As in the SDK, the plain names mean the functions with 64-bit addresses. */
#ifndef cuvidMapVideoFrame
#define cuvidMapVideoFrame cuvidMapVideoFrame64
#define cuvidUnmapVideoFrame cuvidUnmapVideoFrame64
#endif
/** @endcond */

#ifdef __cplusplus
}
#endif
