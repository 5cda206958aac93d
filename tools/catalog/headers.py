"""Reads facts out of NVIDIA's headers with libclang."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, StorageClass, Type, TypeKind

from . import model
from .model import CatalogError, Function, Parameter

# The few foreign types that NVIDIA's headers mention. With these the result is the same on every
# machine; the tests compare it with the real GL, EGL and VDPAU headers.
PRELUDE = """
typedef unsigned long size_t; typedef int wchar_t;
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t;
typedef unsigned uint32_t; typedef unsigned long uint64_t;
"""
INTEROP_TYPES = """
typedef unsigned GLuint, GLenum; typedef int EGLint;
typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;
typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface; typedef void VdpGetProcAddress;
""" + "".join(
    f"typedef struct {name} {name};"
    for name in (
        *("IDXGIAdapter", "ID3D10Device", "ID3D10Resource", "ID3D11Device", "ID3D11Resource"),
        *("IDirect3DDevice9", "IDirect3DResource9", "IDirect3DVertexBuffer9"),
    )
)
FOREIGN_HEADERS = (
    *("stdlib.h", "stdint.h", "GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h"),
    *("d3d9.h", "rpcsal.h", "D3D10_1.h", "D3D11_1.h"),
)
KEYWORDS = {"const", "void", "char", "int"}
SIGNED = (
    *(TypeKind.SCHAR, TypeKind.CHAR_S, TypeKind.SHORT),
    *(TypeKind.INT, TypeKind.LONG, TypeKind.LONGLONG),
)
UNSIGNED = (TypeKind.UCHAR, TypeKind.USHORT, TypeKind.UINT, TypeKind.ULONG, TypeKind.ULONGLONG)


def parse(source: str, folders: Sequence[Path], defines: Sequence[str] = ()) -> list[Cursor]:
    files = [("main.c", PRELUDE + source), *((f"/foreign/{h}", "") for h in FOREIGN_HEADERS)]
    flags = ["--target=x86_64-linux-gnu", "-nostdinc", "-I/foreign"]
    flags += [f"-I{folder}" for folder in folders] + [f"-D{define}" for define in defines]
    unit = Index.create().parse("main.c", flags, files)
    if errors := [str(d) for d in unit.diagnostics if d.severity >= Diagnostic.Error]:
        raise CatalogError("\n".join(errors))
    return list(unit.cursor.get_children())


def including(headers: Iterable[str]) -> str:
    return INTEROP_TYPES + "".join(f"\n#include <{header}>\n" for header in headers)


def type_names(folder: Path, header: str = "cuda.h") -> set[str]:
    """The types that a program sees after including this folder's header."""
    cursors = parse(f"#include <{header}>\n", [folder])
    return {cursor.spelling for cursor in cursors if cursor.kind == CursorKind.TYPEDEF_DECL}


def meanings(
    bases: Iterable[str], headers: Iterable[str], folders: Sequence[Path], defines: Sequence[str]
) -> dict[str, str]:
    """What the preprocessor makes of each base name."""
    source = including(headers) + "#define QUOTE(x) #x\n#define EXPAND(x) QUOTE(x)\n"
    source += "".join(f"const char *meaning_{base} = EXPAND({base});\n" for base in bases)
    return {
        cursor.spelling.removeprefix("meaning_"): list(cursor.walk_preorder())[-1].spelling[1:-1]
        for cursor in parse(source, folders, defines)
        if cursor.spelling.startswith("meaning_")
    }


def macro_names(folder: Path) -> set[str]:
    texts = (header.read_text(errors="replace") for header in folder.glob("cuda*.h"))
    return {name for text in texts for name in re.findall(r"#\s*define\s+(cu[A-Z]\w+)", text)}


def mentioned_names(folder: Path) -> set[str]:
    """Each word of cuda.h that looks like a function's name, in any of its branches."""
    return set(re.findall(r"\bcu[A-Z]\w+", (folder / "cuda.h").read_text(errors="replace")))


def defined_macros(folder: Path, header: str) -> set[str]:
    """The header's own macros that are still defined at its end."""
    names = set(re.findall(r"#\s*define\s+(\w+)", (folder / header).read_text(errors="replace")))
    source = f"#include <{header}>\n"
    source += "".join(f"#ifdef {name}\nint defined_{name};\n#endif\n" for name in names)
    found = (cursor.spelling for cursor in parse(source, [folder]))
    return {name.removeprefix("defined_") for name in found if name.startswith("defined_")}


def constants(folder: Path) -> dict[str, int]:
    """The enumerators and the numeric macros of a folder's cuda.h."""
    text = (folder / "cuda.h").read_text(errors="replace")
    macros = re.findall(r"#define\s+(CU\w+)\s+(0x[0-9a-fA-F]+)\b", text)
    enumerations = (
        cursor
        for cursor in parse("#include <cuda.h>\n", [folder])
        if cursor.kind == CursorKind.ENUM_DECL
    )
    found = {c.spelling: c.enum_value for each in enumerations for c in each.get_children()}
    return found | {name: int(value, 16) for name, value in macros}


def result_codes(folder: Path, header: str = "cuda.h", type_: str = "CUresult") -> dict[str, int]:
    cursors = parse(f"#include <{header}>\n", [folder])
    result = next(c for c in cursors if c.spelling == type_ and c.kind == CursorKind.TYPEDEF_DECL)
    values = result.underlying_typedef_type.get_declaration().get_children()
    return {value.spelling: value.enum_value for value in values}


def scalars(type_: Type) -> Iterator[Type]:
    type_ = type_.get_canonical()
    if type_.kind == TypeKind.RECORD:
        for field in type_.get_fields():
            yield from scalars(field.type)
    elif type_.kind == TypeKind.CONSTANTARRAY:
        yield from scalars(type_.element_type)
    else:
        yield type_


def abi_type(type_: Type) -> str:
    type_ = type_.get_canonical()
    if type_.kind in (TypeKind.POINTER, TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
        return "Ptr"
    if type_.kind in (TypeKind.FLOAT, TypeKind.DOUBLE):
        return f"F{type_.get_size() * 8}"
    if type_.kind in SIGNED:
        return f"I{type_.get_size() * 8}"
    if type_.kind in UNSIGNED or type_.kind == TypeKind.ENUM:
        return f"U{type_.get_size() * 8}"
    # A struct with a float in it travels in other registers than one of integers.
    if type_.kind == TypeKind.RECORD and {"F32", "F64"}.isdisjoint(map(abi_type, scalars(type_))):
        return f"Struct{type_.get_align() * 8}<{type_.get_size() // type_.get_align()}>"
    raise CatalogError(f"no ABI type stands for {type_.spelling}")


def portable(type_: Type, known: Collection[str]) -> str:
    """The type as written if all its names are known, or else one that its values convert to."""
    words = set(re.findall(r"[A-Za-z_]\w*", type_.spelling)) - KEYWORDS
    if all(word in known for word in words):
        return str(type_.spelling)
    type_ = type_.get_canonical()
    const = "const " if type_.is_const_qualified() else ""
    if type_.kind == TypeKind.POINTER:
        return portable(type_.get_pointee(), known) + " *"
    if type_.kind == TypeKind.ENUM:
        return "int"
    if type_.kind == TypeKind.RECORD and "struct " not in type_.spelling:
        return const + "void"
    return str(type_.spelling)


def describe(type_: Type, known: Collection[str]) -> model.Type:
    return model.Type(type_.spelling, abi_type(type_), portable(type_, known), type_)


def describe_result(type_: Type, known: Collection[str]) -> model.Type:
    # Result codes are compared with plain numbers, and some are negative.
    abi = {TypeKind.VOID: "void", TypeKind.ENUM: "I32"}.get(type_.get_canonical().kind)
    return model.Type(type_.spelling, abi or abi_type(type_), portable(type_, known), type_)


def functions(
    cursors: Iterable[Cursor], kind: CursorKind, pattern: str, known: Collection[str]
) -> list[Function]:
    """The functions or function typedefs whose names match; the pattern's group names each."""
    found = {}
    for cursor in cursors:
        match = re.fullmatch(pattern, cursor.spelling)
        if cursor.kind != kind or match is None or cursor.storage_class == StorageClass.STATIC:
            continue
        signature = cursor.type if kind == CursorKind.FUNCTION_DECL else function_type(cursor)
        if signature.kind == TypeKind.FUNCTIONPROTO and signature.is_function_variadic():
            raise CatalogError(f"{match[1]} is variadic, so it cannot be forwarded")
        declared = [c for c in cursor.get_children() if c.kind == CursorKind.PARM_DECL]
        found[match[1]] = Function(
            name=match[1],
            result=describe_result(signature.get_result(), known),
            parameters=tuple(
                Parameter(each.spelling or f"argument{position}", describe(each.type, known))
                for position, each in enumerate(declared, start=1)
            ),
        )
    return list(found.values())


def function_type(typedef: Cursor) -> Type:
    type_ = typedef.underlying_typedef_type
    return type_.get_pointee() if type_.kind == TypeKind.POINTER else type_
