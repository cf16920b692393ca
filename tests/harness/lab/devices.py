"""A device filter for a cgroup of version 2, which holds for all below it, privileged containers too."""

import ctypes
import os
import platform
import struct
from pathlib import Path

# null, zero, full, random, urandom, tty and ptmx; and any pseudo-terminal.
_ALLOWED = [(1, 3), (1, 5), (1, 7), (1, 8), (1, 9), (5, 0), (5, 2)]
_TERMINALS_MAJOR = 136

# From <linux/bpf.h>.
_BPF_SYSCALL = {"x86_64": 321, "aarch64": 280}
_PROG_LOAD, _PROG_ATTACH = 5, 8
_PROG_TYPE_CGROUP_DEVICE, _CGROUP_DEVICE, _ALLOW_MULTI = 15, 6, 2
_CHARACTER_DEVICE, _ACCESS_MKNOD = 2, 1
_LOAD_HALF, _LOAD_WORD, _SET, _IF_NOT_EQUAL, _EXIT = 0x69, 0x61, 0xB7, 0x55, 0x95
_RESULT, _REQUEST, _TYPE, _ACCESS, _MAJOR, _MINOR = range(6)


def _instruction(code: int, target: int = 0, value: int = 0, offset: int = 0, source: int = 0) -> bytes:
    return struct.pack("<BBhi", code, source << 4 | target, offset, value)


def _answer_if(allow: bool, *tests: tuple[int, int]) -> list[bytes]:
    """Ends the program with that answer if each register has its value."""
    jumps = [_instruction(_IF_NOT_EQUAL, *test, offset=len(tests) - index + 1) for index, test in enumerate(tests)]
    return [*jumps, _instruction(_SET, _RESULT, allow), _instruction(_EXIT)]


def _program() -> list[bytes]:
    fields = [(_LOAD_HALF, _TYPE, 0), (_LOAD_HALF, _ACCESS, 2), (_LOAD_WORD, _MAJOR, 4), (_LOAD_WORD, _MINOR, 8)]
    program = [_instruction(code, register, offset=offset, source=_REQUEST) for code, register, offset in fields]
    program += _answer_if(True, (_ACCESS, _ACCESS_MKNOD))  # a node that cannot be opened is harmless
    program += _answer_if(True, (_TYPE, _CHARACTER_DEVICE), (_MAJOR, _TERMINALS_MAJOR))
    for major, minor in _ALLOWED:
        program += _answer_if(True, (_TYPE, _CHARACTER_DEVICE), (_MAJOR, major), (_MINOR, minor))
    return program + _answer_if(False)


def _bpf(command: int, attributes: bytes) -> int:
    libc = ctypes.CDLL(None, use_errno=True)
    result: int = libc.syscall(_BPF_SYSCALL[platform.machine()], command, attributes, len(attributes))
    if result < 0:
        raise OSError(ctypes.get_errno(), "cannot install the device filter, without which no server is started")
    return result


def allow_only_harmless_devices(cgroup: Path) -> None:
    program = _program()
    code, licence = ctypes.create_string_buffer(b"".join(program)), ctypes.create_string_buffer(b"Apache-2.0")
    addresses = ctypes.addressof(code), ctypes.addressof(licence)
    loaded = _bpf(_PROG_LOAD, struct.pack("<IIQQ", _PROG_TYPE_CGROUP_DEVICE, len(program), *addresses))
    folder = os.open(cgroup, os.O_DIRECTORY)
    try:
        _bpf(_PROG_ATTACH, struct.pack("<IIII", folder, loaded, _CGROUP_DEVICE, _ALLOW_MULTI))
    finally:
        os.close(folder)
        os.close(loaded)
