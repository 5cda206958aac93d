"""Decides what a trace shows of each call, and which pointers it may follow to get that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from clang.cindex import Type, TypeKind

from .headers import SIGNED, UNSIGNED
from .model import Entry, Parameter

Names = tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Field:
    """One value in a trace. src/trace/points.hpp explains the members."""

    name: str
    parameter: int
    access: str
    kind: str
    size: int = 0
    offset: int = 0
    partner: int = 0
    is_factor: bool = False
    names: Names = ()


# The headers declare flags as plain numbers. These are patterns of base names, and of their flags.
FLAGS = {
    r"cu(GL|VDPAU|D3D\d+)?CtxCreate|cu(DevicePrimary)?Ctx[GS]et(Flags|State)": r"CU_CTX_\w+",
    r"cuEventCreate": r"CU_EVENT_(DEFAULT|BLOCKING_SYNC|DISABLE_TIMING|INTERPROCESS)",
    r"cuEventRecordWithFlags": r"CU_EVENT_RECORD_\w+",
    r"cuGetProcAddress": r"CU_GET_PROC_ADDRESS_(DEFAULT|\w+_STREAM)",
    r"cuGraphConditionalHandleCreate": r"CU_GRAPH_COND_ASSIGN_\w+",
    r"cuGraphDebugDotPrint": r"CU_GRAPH_DEBUG_DOT_FLAGS_\w+",
    r"cuGraph(InstantiateWithFlags|ExecGetFlags)": r"CUDA_GRAPH_INSTANTIATE_FLAG_\w+",
    r"cuGraphRetainUserObject": r"CU_GRAPH_USER_OBJECT_\w+",
    r"cuGraphics(GL|D3D\d+)Register\w+": r"CU_GRAPHICS_REGISTER_FLAGS_\w+",
    r"cuGraphics(ResourceSetMapFlags|(EGL|VDPAU)Register\w+)": r"CU_GRAPHICS_MAP_RESOURCE_\w+",
    r"cuGreenCtxCreate": r"CU_GREEN_CTX_\w+",
    r"cuIpcOpenMemHandle": r"CU_IPC_MEM_\w+",
    r"cuLaunchCooperativeKernelMultiDevice": r"CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_\w+",
    r"cuMemAllocManaged|cuStreamAttachMemAsync": r"CU_MEM_ATTACH_\w+",
    r"cuMemGetHandleForAddressRange": r"CU_MEM_RANGE_FLAG_\w+",
    r"cuMemHost(Alloc|GetFlags)": r"CU_MEMHOSTALLOC_\w+",
    r"cuMemHostRegister": r"CU_MEMHOSTREGISTER_\w+",
    r"cuOccupancy\w+WithFlags": r"CU_OCCUPANCY_\w+",
    r"cu(GreenCtx)?Stream(Create\w*|GetFlags)": r"CU_STREAM_(DEFAULT|NON_BLOCKING)",
    r"cuStreamUpdateCaptureDependencies": r"CU_STREAM_\w+_CAPTURE_DEPENDENCIES",
    r"cuStreamWaitEvent": r"CU_EVENT_WAIT_\w+",
    r"cuStreamWaitValue\d+": r"CU_STREAM_WAIT_VALUE_\w+",
    r"cuStreamWriteValue\d+": r"CU_STREAM_WRITE_VALUE_\w+",
    r"cuTexRef[GS]etFlags": r"CU_TRSF_\w+",
    r"cuUserObjectCreate": r"CU_USER_OBJECT_\w+",
}
STREAMS = ((1, "CU_STREAM_LEGACY"), (2, "CU_STREAM_PER_THREAD"))

# Only structures that have had one layout in every release, so that a program's own is whole.
MEMBERS = {
    r"CUlaunchConfig": r"(grid|block)Dim[XYZ]|sharedMemBytes|hStream",
    r"CUDA_MEMCPY(2D|3D|3D_PEER)": r"(src|dst)MemoryType|WidthInBytes|Height|Depth",
    r"CUDA_ARRAY(3D)?_DESCRIPTOR": r"Width|Height|Depth|Format|NumChannels",
    r"CUmemLocation(_v1)?": r"type|id",
    r"nvmlMemory_t": r"total|free|used",
    r"nvmlUtilization_t": r"gpu|memory",
}

# Beside a count, a pointer is taken for an array, which may be empty, unless its name says "one".
COUNT = r"(?i:(num|nb).*|.*(count|num|entries|size))|n"
NO_COUNT = r"(?i:(byte|\w*block|mingrid|\w*smem|param|cluster|p|buffer)?size|num(Blocks|Channels))"
SINGLE = r"ph[A-Z]\w*|\w+(Out|_out)|module|library|prog|pctx|pHandle|handle"
# Arrays with no count, and outputs that a call which succeeds may leave as they were.
NOT_WRITTEN = (
    r"\w+\.(kernelParams|extra|failIdx|errorIndex|p?hErrorNode\w*|errorLog)"
    r"|\w+\.(pBorderColor|pstates|supportedArchs)|nv\w*Destroy\w*\.(prog|handle)"
    r"|cuStreamGetCaptureInfo\.(?!captureStatus).*|cuEGL\w+\.(conn|pStream)"
)

# The calls whose bytes are counted, and the values whose product those are.
MOVES_BYTES = r"cuMem(cpy|set|Alloc|HostAlloc|HostRegister|Create|PrefetchAsync|AddressReserve)\w*"
FACTOR = r"(\w+\.)?(ByteCount|bytesize|size|N|Width(InBytes)?|Height|Depth)"


def distinct(pairs: Sequence[tuple[int, str]]) -> Names:
    """Sorted by value, with the first name of each."""
    return tuple(sorted(dict(reversed(pairs)).items()))


def enumerators(type_: Type) -> Names:
    children = type_.get_canonical().get_declaration().get_children()
    return distinct([(c.enum_value & 0xFFFFFFFF, c.spelling) for c in children if c.spelling])


def flag_names(base: str, constants: Mapping[str, int]) -> Names:
    pattern = next((flags for bases, flags in FLAGS.items() if re.fullmatch(bases, base)), "")
    chosen = (name for name in constants if re.fullmatch(pattern, name))
    return distinct([(constants[name], name) for name in chosen if not name.endswith("_MASK")])


def scalar(field: Field, type_: Type) -> Field | None:
    """The field for a value that fits a word, or None if the type is no such value."""
    canonical, spelling = type_.get_canonical(), type_.spelling.removeprefix("const ")
    field = replace(field, size=canonical.get_size())
    if canonical.kind == TypeKind.ENUM:
        return replace(field, kind="enumeration", names=enumerators(canonical))
    if canonical.kind in (TypeKind.FLOAT, TypeKind.DOUBLE):
        return replace(field, kind="real")
    if canonical.kind == TypeKind.POINTER or re.match(r"CUdeviceptr|CUmemGeneric", spelling):
        return replace(field, kind="address", names=STREAMS if spelling == "CUstream" else ())
    if canonical.kind in SIGNED:
        return replace(field, kind="integer")
    return replace(field, kind="natural") if canonical.kind in UNSIGNED else None


def members_of(record: Type) -> Iterator[tuple[str, Type]]:
    for member in record.get_fields():
        if member.is_anonymous():
            yield from members_of(member.type)
        else:
            yield member.spelling, member.type


def members(field: Field, type_: Type) -> list[Field]:
    spelling = type_.spelling.removeprefix("const ")
    pattern = next((m for name, m in MEMBERS.items() if re.fullmatch(name, spelling)), None)
    if pattern is None:
        return []
    record = type_.get_canonical()
    found = (
        scalar(replace(field, name=f"{field.name}.{name}", offset=record.get_offset(name) // 8), it)
        for name, it in members_of(record)
        if re.fullmatch(pattern, name)
    )
    return [each for each in found if each is not None]


def is_count(parameter: Parameter) -> bool:
    return bool(re.fullmatch(COUNT, parameter.name) and not re.fullmatch(NO_COUNT, parameter.name))


def points_to_one(entry: Entry, parameter: Parameter) -> bool:
    if re.fullmatch(NOT_WRITTEN, f"{entry.base}.{parameter.name}"):
        return False
    beside_count = any(is_count(other) for other in entry.function.parameters)
    return not beside_count or is_count(parameter) or bool(re.fullmatch(SINGLE, parameter.name))


def is_text(type_: Type) -> bool:
    pointee = type_.get_canonical().get_pointee()
    return pointee.kind == TypeKind.CHAR_S and bool(pointee.is_const_qualified())


def through_pointer(entry: Entry, field: Field, target: Type) -> list[Field]:
    """What is shown of the target of a parameter. If nothing, its address is."""
    parameters = entry.function.parameters
    names = [each.name for each in parameters]
    is_constant = target.get_canonical().is_const_qualified()
    if target.get_canonical().kind == TypeKind.CHAR_S:
        if is_constant:
            return [replace(field, access="input", kind="text")]
        after = field.parameter + 1
        has_length = names[after : after + 1] in (["len"], ["length"], ["size"])
        if has_length and parameters[after].type.abi != "Ptr":
            return [replace(field, access="buffer", kind="text", partner=after)]
        return []
    if field.name == "sizes" and entry.base == "cuMemcpyBatchAsync":
        total = Field("bytes", field.parameter, "sum", "natural", 8, partner=names.index("count"))
        return [replace(total, is_factor=True)]
    if not points_to_one(entry, parameters[field.parameter]):
        return []
    # Some inputs are not declared const.
    is_pool_location = field.name == "location" and "MemPool" in entry.base
    if is_constant or is_pool_location or entry.base.startswith("cuMemcpy"):
        return members(replace(field, access="input"), target)
    field = replace(field, access="output")
    if is_text(target):
        return [replace(field, kind="text", size=8)]
    written = scalar(field, target)
    return [written] if written else members(field, target)


def parameter_fields(entry: Entry, position: int) -> list[Field]:
    parameter = entry.function.parameters[position]
    type_ = parameter.type.source
    field = Field(parameter.name, position, "value", "address")
    if type_ is None:  # No header declares the function.
        return [field]
    if type_.spelling in ("CUfunction", "CUkernel"):
        return [replace(field, kind="kernel")]
    if type_.get_canonical().kind == TypeKind.RECORD:
        return members(replace(field, access="member"), type_) or [replace(field, kind="opaque")]
    # A typedef of a pointer is a handle or a callback, whatever it points to.
    if type_.kind == TypeKind.POINTER:
        return through_pointer(entry, field, type_.get_pointee()) or [field]
    return [scalar(field, type_) or field]


def refined(entry: Entry, field: Field, constants: Mapping[str, int]) -> Field:
    if re.fullmatch(r"(?i)p?flags", field.name) and field.kind in ("natural", "integer"):
        return replace(field, kind="flags", names=flag_names(entry.base, constants))
    if dimension := re.fullmatch(r"(.*(?:grid|block))Dim([XYZ])", field.name):
        return replace(field, name=dimension[1] if dimension[2] == "X" else "")
    factor = "count" if entry.base == "cuMemPrefetchAsync" else FACTOR
    if re.fullmatch(MOVES_BYTES, entry.base) and re.fullmatch(factor, field.name):
        return replace(field, is_factor=True)
    return field


def element_size(entry: Entry) -> int:
    bits = re.match(r"cuMemsetD(?:2D)?(8|16|32)", entry.base)
    return int(bits[1]) // 8 if bits else 1


def fields(entry: Entry, returns_code: bool, constants: Mapping[str, int]) -> Iterator[Field]:
    """`constants` are the enumerators and the numeric macros of cuda.h."""
    found = [
        refined(entry, field, constants)
        for position in range(len(entry.function.parameters))
        for field in parameter_fields(entry, position)
    ]
    yield from found
    factors = sum(field.is_factor for field in found)
    if factors > 1 or element_size(entry) > 1:
        yield Field("bytes", 0, "product", "natural")
    result, field = entry.function.result, Field("result", 0, "result", "text")
    if not returns_code and result.abi != "void":
        yield field if is_text(result.source) else scalar(field, result.source) or field
