/* The compiled half of the RAII layer. Only the layer's headers call it, but programs that were
 * built with them do so for good: these functions and types never change, and new ones are added.
 *
 * All of it is thread-safe. Results are CUresult values, and streams are never null: the caller
 * names its default stream. Every copy of cudaload in a process works on the same state.
 */
#pragma once

#include <cudaload/cudaload.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef struct cudaload_error {
  int api;
  int code;
  int line;
  int fatal;
  const char* name;
  const char* text;
  const char* expression;
  const char* file;
  const char* note;
  const char* diagnosis;
  const char* message;
} cudaload_error;

/* A counted copy of the parts and their strings, with `fatal` and `message` filled in. With a note,
 * the expression is a macro's arguments, and loses the last of them. Never null. */
CUDALOAD_API const cudaload_error* cudaload_error_make(const cudaload_error* parts, int has_note);
/* These two accept null. */
CUDALOAD_API void cudaload_error_retain(const cudaload_error* error);
CUDALOAD_API void cudaload_error_release(const cudaload_error* error);
/* Keeps the error, unless an earlier one is kept. */
CUDALOAD_API void cudaload_error_keep(const cudaload_error* error);
/* The kept error, for the caller to release, or null. */
CUDALOAD_API const cudaload_error* cudaload_error_kept(int forget);

/* It takes a reference to a C++ Error, which in every release is a std::exception followed by a
 * pointer to a cudaload_error. */
typedef void (*cudaload_handler)(void);

/* Returns the handler and then, unless `next` is null, replaces it. */
CUDALOAD_API cudaload_handler cudaload_error_handler(const cudaload_handler* next);

/* Resources */

/* Counts the owner of a resource and the resources that need it. The last of them destroys it. */
typedef struct cudaload_resource cudaload_resource;

/* What can outlast its owner is destroyed by the library itself, because the module that made the
 * owner may have been unloaded by then. */
typedef enum cudaload_kind {
  CUDALOAD_KIND_CUSTOM,
  CUDALOAD_KIND_CONTEXT,
  CUDALOAD_KIND_PRIMARY_CONTEXT, /* The number is the device. */
  CUDALOAD_KIND_STREAM,
  CUDALOAD_KIND_ARRAY,
  CUDALOAD_KIND_MIPMAPPED_ARRAY,
  CUDALOAD_KIND_EXTERNAL_MEMORY,
  CUDALOAD_KIND_GRAPHICS_RESOURCE,
  CUDALOAD_KIND_PEER_ACCESS, /* The handle is the peer. The number is 1 if it is to be disabled. */
  CUDALOAD_KIND_POOLED_MEMORY, /* The handle is the stream, and the number the address. */
  CUDALOAD_KIND_MAPPING        /* The handle is the graphics resource, and the number the stream. */
} cudaload_kind;

typedef enum cudaload_ending {
  CUDALOAD_ENDING_DESTROY,
  CUDALOAD_ENDING_ORPHAN, /* Its context has been reset or destroyed. */
  CUDALOAD_ENDING_FORGET  /* The resource stays, and only `data` is to be freed. */
} cudaload_ending;

typedef struct cudaload_resource_info {
  cudaload_kind kind;
  int in_context;
  void* context; /* Null for the current one. */
  void* handle;
  unsigned long long number;
  const void* key[2];    /* Under which others can name it as their parent; null for none. */
  const void* parent[2]; /* The key of what it keeps alive. */
  /* For a custom kind. It is called once. */
  int (*end)(void* data, cudaload_ending how);
  void* data;
  const char* call; /* What `end` calls. */
  const char* file;
  int line;
} cudaload_resource_info;

/* The first of several calls that failed. */
typedef struct cudaload_failure {
  int result;
  const char* call;
} cudaload_failure;

/* After a failure it returns null, and has destroyed the resource. */
CUDALOAD_API cudaload_resource* cudaload_resource_make(const cudaload_resource_info* info,
                                                       cudaload_failure* failure);
/* Enables access from the current context, which `info` names, or shares what is enabled. */
CUDALOAD_API cudaload_resource* cudaload_resource_enable_peer(cudaload_resource_info* info,
                                                              cudaload_failure* failure);
/* Ends the owner's use. With no `failure` to fill, a failure is kept as an error. */
CUDALOAD_API void cudaload_resource_close(cudaload_resource* resource, cudaload_failure* failure);
/* Leaves the resource to the caller. The owner still has to close it. */
CUDALOAD_API void cudaload_resource_disown(cudaload_resource* resource);
CUDALOAD_API void* cudaload_resource_context(const cudaload_resource* resource);
/* Makes that the stream on which pooled memory is to be freed. */
CUDALOAD_API void cudaload_resource_set_stream(cudaload_resource* resource, void* stream);

/* Keeps a context alive until it is dropped. Null if no owner has it. */
CUDALOAD_API cudaload_resource* cudaload_context_hold(void* context);
CUDALOAD_API void cudaload_context_drop(cudaload_resource* held, cudaload_failure* failure);
CUDALOAD_API void cudaload_context_was_reset(void* context);

/* Begins a capture, but not while another thread frees pooled memory. It first waits up to a
 * second for the calls on the legacy stream that could meet it. */
CUDALOAD_API int cudaload_capture_begin(void* stream, unsigned mode, unsigned* ticket);
/* Ends one in the same way, given the ticket from its start. `graph` points to a CUgraph. */
CUDALOAD_API int cudaload_capture_end(void* stream, void* graph, unsigned ticket);
/* These two bracket a call on the legacy stream, on its thread. The second takes what the first
 * gave. */
CUDALOAD_API unsigned cudaload_blocking_enter(void);
CUDALOAD_API void cudaload_blocking_leave(unsigned ticket);
/* Ends the pooled memory and mappings that had to wait for a capture, if that has ended. */
CUDALOAD_API void cudaload_capture_catch_up(void);
/* Counts the pooled memory from the stream's capture that still has an owner. Those owners will
 * free nothing, so unless there is none the graph must be thrown away. */
CUDALOAD_API size_t cudaload_capture_disown(void* stream);

/* Kernels */

typedef enum cudaload_type {
  CUDALOAD_TYPE_UNKNOWN,
  CUDALOAD_TYPE_INTEGER, /* As PTX says it: of either sign, or a pointer. */
  CUDALOAD_TYPE_SIGNED,
  CUDALOAD_TYPE_UNSIGNED,
  CUDALOAD_TYPE_ADDRESS, /* unsigned long long, which CUdeviceptr is too. */
  CUDALOAD_TYPE_FLOATING,
  CUDALOAD_TYPE_POINTER,
  /* The type of a class is that of its members, or UNKNOWN, plus this times n. The members' size,
   * or else the class's alignment, is 2 to the power of n - 1. */
  CUDALOAD_TYPE_CLASS = 16
} cudaload_type;

/* A size of zero is not known. The element is what a pointer points to. */
typedef struct cudaload_parameter {
  unsigned size;
  unsigned char type;
  unsigned char element_type;
  unsigned short element_size;
} cudaload_parameter;

/* What is known of a kernel's parameters. It lasts as long as the process. */
typedef struct cudaload_signature cudaload_signature;

/* Notes what an image says of its kernels, for the resource with that key. A size of zero stands
 * for a whole image. With a null image, the notes of the resource `from` are copied. */
CUDALOAD_API int cudaload_kernels_note(const void* key, const void* image, size_t size,
                                       const void* from);
/* Null if the driver cannot tell. Asking here keeps a newer call out of the program's imports. */
CUDALOAD_API const char* cudaload_kernel_name(void* function);
/* Gives null if nothing is known. The module and name may be null. */
CUDALOAD_API int cudaload_kernel_signature(const cudaload_signature** signature, void* function,
                                           void* in_module, const char* name);
/* Nonzero if those arguments suit it. */
CUDALOAD_API int cudaload_kernel_accepts(const cudaload_signature* signature,
                                         const cudaload_parameter* given, size_t count);
/* Says why they do not, in at most `size` bytes with the final zero. */
CUDALOAD_API void cudaload_kernel_objection(const cudaload_signature* signature,
                                            const cudaload_parameter* given, size_t count,
                                            char* text, size_t size);

/* Staged copies */

typedef struct cudaload_stager cudaload_stager;

/* In the current context. Zero threads means a number that suits the machine. */
CUDALOAD_API cudaload_stager* cudaload_stager_make(unsigned threads, cudaload_failure* failure);
/* Copies after the stream's earlier work, and waits. The stager's context is current. */
CUDALOAD_API void cudaload_stager_copy(cudaload_stager* stager, unsigned long long device,
                                       void* host, size_t bytes, int to_device, void* stream,
                                       cudaload_failure* failure);
CUDALOAD_API int cudaload_stager_destroy(cudaload_stager* stager, int context_is_alive);

#ifdef __cplusplus
}
#endif
