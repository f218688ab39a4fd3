"""The flash of QEMU's `virt` board: TF-A's BL1, and a package (FIP) of the later stages."""

import struct
from dataclasses import dataclass
from pathlib import Path

from realmcheck.errors import BadFile, BadInput

_FLASH_SIZE = 64 << 20
_FIP_OFFSET = 0x40000
_MAGIC = 0xAA640001
_HEADER, _ENTRY = struct.Struct("<IIQ"), struct.Struct("<16sQQQ")
_BL2 = bytes.fromhex("5ff9ec0b4d223e4da544c39d81c73f0a")
_BL31 = bytes.fromhex("47d4086d4cfe98469b952950cbbd5a00")
_BL33 = bytes.fromhex("d6d0eea7fcead54b97829934f234b6e4")
_RMM = bytes.fromhex("6c0762a612f24b5692cbba8f633606d9")
# A branch to itself. No BL33 ever runs: each CPU is taken over at its first instruction.
_PLACEHOLDER = struct.pack("<I", 0x14000000)


@dataclass(frozen=True)
class Images:
    """What the user has built. An RMM takes the place of any that the others have."""

    flash: Path | None = None
    # The folder of TF-A's build.
    tf_a: Path | None = None
    rmm: Path | None = None

    @property
    def given(self) -> list[Path]:
        return [path for path in (self.flash, self.tf_a, self.rmm) if path]


NO_IMAGES = Images()


def flash_of(images: Images) -> bytes:
    if images.flash and images.tf_a:
        raise BadInput("--image has TF-A in it, so leave out --tf-a")
    bl1, parts = _in_flash(images.flash) if images.flash else _in_folder(images.tf_a or Path())
    if images.rmm:
        parts[_RMM] = _binary(images.rmm)
    if _RMM not in parts:
        cure = "build TF-A with ENABLE_RME=1, and give it an RMM or name one with --rmm"
        raise BadFile(images.given[0], None, f"it has no RMM; {cure}")
    flash = bl1.ljust(_FIP_OFFSET, b"\0") + _packed({_BL33: _PLACEHOLDER} | parts)
    if len(bl1) > _FIP_OFFSET or len(flash) > _FLASH_SIZE:
        raise BadInput("the images do not fit the board, which has 256 KB for BL1 and 64 MB in all")
    return flash


def _binary(file: Path) -> bytes:
    if file.exists() and not file.is_file():
        raise BadFile(file, None, "this is not a regular file")
    try:
        with file.open("rb") as stream:
            contents = stream.read(_FLASH_SIZE + 1)
    except OSError as error:
        raise BadFile(file, None, error.strerror or str(error)) from error
    if contents.startswith(b"\x7fELF"):
        raise BadFile(file, None, "this is an ELF file; name the raw image, such as rmm.img")
    if not 0 < len(contents) <= _FLASH_SIZE:
        raise BadFile(
            file, None, "it is larger than the flash's 64 MB" if contents else "it is empty"
        )
    return contents


def _is_package(contents: bytes) -> bool:
    return contents.startswith(struct.pack("<I", _MAGIC))


def _in_flash(file: Path) -> tuple[bytes, dict[bytes, bytes]]:
    flash = _binary(file)
    if _is_package(flash):
        raise BadFile(file, None, "this is a FIP without BL1; name its folder with --tf-a")
    if not _is_package(flash[_FIP_OFFSET:]):
        layout = f"TF-A's bl1.bin, and its fip.bin at {_FIP_OFFSET:#x}"
        raise BadFile(
            file, None, f"this is no flash image, which has {layout}; an RMM goes to --rmm"
        )
    return flash[:_FIP_OFFSET], _unpacked(file, flash[_FIP_OFFSET:])


def _in_folder(folder: Path) -> tuple[bytes, dict[bytes, bytes]]:
    if not (folder / "bl1.bin").is_file():
        raise BadFile(folder, None, "--tf-a is a folder with bl1.bin, such as build/qemu/release")
    if (package := folder / "fip.bin").exists():
        parts = _unpacked(package, _binary(package))
    else:
        parts = {_BL2: _binary(folder / "bl2.bin"), _BL31: _binary(folder / "bl31.bin")}
        if (test_payload := folder / "rmm.bin").exists():
            parts[_RMM] = _binary(test_payload)
    return _binary(folder / "bl1.bin"), parts


def _unpacked(file: Path, package: bytes) -> dict[bytes, bytes]:
    parts: dict[bytes, bytes] = {}
    for at in range(_HEADER.size, len(package) - _ENTRY.size + 1, _ENTRY.size):
        name, offset, size, _ = _ENTRY.unpack_from(package, at)
        if not any(name):
            return parts
        if not _is_package(package) or offset + size > len(package):
            break
        parts[name] = package[offset : offset + size]
    raise BadFile(file, None, "its FIP is damaged or cut short")


def _packed(parts: dict[bytes, bytes]) -> bytes:
    table, offset = [_HEADER.pack(_MAGIC, 1, 0)], _HEADER.size + _ENTRY.size * (len(parts) + 1)
    for name, contents in [*parts.items(), (bytes(16), b"")]:
        table.append(_ENTRY.pack(name, offset, len(contents), 0))
        offset += len(contents)
    return b"".join([*table, *parts.values()])
