"""A system-call filter that closes the ways around the limits.

A new user namespace could mount a disk of any size, and memory files, System V objects and keys hold memory that no
process is charged for.
"""

import errno
import struct
from typing import NamedTuple


class Machine(NamedTuple):
    audit_id: int
    clone: int
    denied: dict[str, int]


_EVERYWHERE = {"io_uring_setup": 425, "clone3": 435, "memfd_secret": 447}
_X86 = {"shmget": 29, "semget": 64, "msgget": 68, "add_key": 248, "keyctl": 250, "unshare": 272, "memfd_create": 319}
_ARM = {"shmget": 194, "semget": 190, "msgget": 186, "add_key": 217, "keyctl": 219, "unshare": 97, "memfd_create": 279}
MACHINES = {
    "x86_64": Machine(0xC000003E, 56, _EVERYWHERE | _X86),
    "aarch64": Machine(0xC00000B7, 220, _EVERYWHERE | _ARM),
}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _FLAGS_AT = 0, 4, 16
_X32_CALL, _NEW_USER_NAMESPACE = 0x40000000, 0x10000000
# "Not implemented" makes the C library fall back from clone3, whose flags a filter cannot read, to clone.
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)


def compile_filter(machine: Machine) -> bytes:
    """Classic BPF. Each step is (operation, steps skipped if true, steps skipped if false, operand)."""
    steps = [(_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, machine.audit_id), _DENY]
    steps += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_ANY_BIT, 0, 1, _X32_CALL), _DENY]
    for number in machine.denied.values():
        steps += [(_IF_EQUAL, 0, 1, number), _DENY]
    steps += [(_IF_EQUAL, 0, 3, machine.clone), (_LOAD, 0, 0, _FLAGS_AT), (_IF_ANY_BIT, 0, 1, _NEW_USER_NAMESPACE)]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, _DENY, _ALLOW])
