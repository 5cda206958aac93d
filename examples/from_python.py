"""Uses the C API through ctypes. The optional argument is the path of libcudaload."""

import ctypes
import sys


class Status(ctypes.Structure):
    """The first members of cudaload_status."""

    _fields_ = (("usable", ctypes.c_int), ("reason", ctypes.c_int), ("message", ctypes.c_char_p))


def main() -> None:
    cuda = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libcudaload.so.1")
    cuda.cudaload_init.restype = ctypes.POINTER(Status)
    cuda.cudaload_reason_name.restype = ctypes.c_char_p

    status = cuda.cudaload_init(12020, None)
    if not status.contents.usable:
        reason = cuda.cudaload_reason_name(status.contents.reason).decode()
        print(f"{reason}: {status.contents.message.decode(errors='replace')}")
        return

    count = ctypes.c_int()
    cuda.cuDeviceGetCount(ctypes.byref(count))
    has_pools = cuda.cudaload_has(status, b"cuMemAllocAsync")
    print(f"{count.value} device(s). cuMemAllocAsync: {'yes' if has_pools else 'no'}")


if __name__ == "__main__":
    main()
