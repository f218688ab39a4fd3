"""The targets that designs offer, built on first use, and the command that runs any target."""

import functools
import glob
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from realmcheck import paths
from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.plugin import design_of
from realmcheck.design.port import Buildable
from realmcheck.engines import c
from realmcheck.engines.c import Program
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.files import read_text
from realmcheck.formats.manifests.parts import FirmwareTable
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.targets.image import builds as image_builds
from realmcheck.targets.image.flash import NO_IMAGES, Images

DEFAULT_TARGET = "reference"

_SWITCHES = "firmware/safeguards.c"


def _names_in(files: Iterable[Path], pattern: str) -> list[str]:
    return sorted({name for file in files for name in re.findall(pattern, read_text(file))})


@dataclass(frozen=True)
class Firmware:
    """What the [firmware] of a model adds to those of its bases, and to the kit."""

    model: Model
    # Another copy of the project's `conformance`.
    tree: Path = paths.CONFORMANCE

    @property
    def name(self) -> str:
        assert self.model.manifest.firmware
        return self.model.manifest.firmware.target or self.model.name

    @functools.cached_property
    def _own(self) -> Program:
        sources = [*self.tree.glob("kit/*.c"), self.tree / _SWITCHES]
        for model in reversed(self.model.lineage):
            table = model.manifest.firmware or FirmwareTable()
            for folder, patterns in ((self.tree, table.shared), (model.folder, table.sources)):
                for pattern in patterns:
                    if not (found := glob.glob(pattern, root_dir=folder, recursive=True)):  # noqa: PTH207
                        raise mistake_in(model.file, ("firmware",), f"{folder} has no {pattern}")
                    sources += [folder / name for name in found]
        # Every folder with a header is among them, or lies within one, since they key the cache.
        includes = [self.tree / name for name in ("kit", "firmware", "ports")]
        includes += self.model.own_folders
        includes += sorted({f.parent for f in sources if not f.is_relative_to(self.tree)})
        return Program(self.name).plus(Program("", tuple(sorted(sources)), tuple(includes)))

    def program(self, *flags: str) -> Program:
        linked = design_of(self.model).linked
        whole = self._own.plus(linked()) if linked else self._own
        return whole.plus(Program("", flags=flags))

    @functools.cached_property
    def safeguards(self) -> list[str]:
        """Those that a build can leave out."""
        return _names_in(self._own.sources, r"\bSAFEGUARD\((\w+)\)")

    @property
    def repairs(self) -> list[str]:
        """The safeguards that its model leaves out of the design as published."""
        modules = (file for model in self.model.lineage for file in model.folder.glob("*.tla"))
        return _names_in(modules, r'\bRepair\("(\w+)"\)')

    def without(self, safeguards: Sequence[str]) -> Buildable:
        if unknown := [name for name in safeguards if name not in self.safeguards]:
            problem = not_among("safeguard", unknown[0], self.safeguards)
            raise BadInput(f"{self.name}'s firmware cannot be built without that: {problem}")
        name = f"{self.name}-without-{','.join(safeguards)}"
        return Buildable(name, "", self.program, safeguards)

    def variants(self) -> list[Buildable]:
        return [
            Buildable(
                f"{self.name}-{name}",
                variant.summary,
                functools.partial(self.program, *(f"-D{macro}" for macro in variant.defines)),
                tier=variant.tier,
            )
            for name, variant in (self.model.manifest.firmware or FirmwareTable()).variants.items()
        ]

    def targets(self) -> list[Buildable]:
        table, name = self.model.manifest.firmware or FirmwareTable(), self.name
        lacking = f"; {name}-without-NAME lacks a safeguard" * bool(self.safeguards)
        sanitized = functools.partial(self.program, *c.SANITIZERS)
        same, unrepaired = "The same under ASan and UBSan", "The same without the repairs"
        return [
            Buildable(name, table.summary + lacking, self.program, (), table.tier, table.races),
            *self.variants(),
            Buildable(f"{name}-sanitized", same, sanitized, (), table.sanitized_tier),
            *[Buildable(f"{name}-published", unrepaired, self.program, self.repairs)]
            * bool(self.repairs),
        ]


def firmware_of(model: Model) -> Firmware | None:
    return Firmware(model) if model.manifest.firmware else None


def targets_of(model: Model) -> list[Buildable]:
    firmware = firmware_of(model)
    return [*(firmware.targets() if firmware else ()), *design_of(model).targets]


def shipped_firmware(name: str) -> Firmware:
    every = {each.name: each for each in map(firmware_of, shipped_models().values()) if each}
    if name not in every:
        raise BadInput(not_among("shipped firmware", name, every))
    return every[name]


def default_firmware() -> Firmware:
    return shipped_firmware(DEFAULT_TARGET)


def _models(named: Model | None) -> list[Model]:
    return [*(named.lineage if named else ()), default_firmware().model, *shipped_models().values()]


def every_target(named: Model | None = None) -> dict[str, Buildable]:
    found: dict[str, Buildable] = {}
    for model in {model.file: model for model in _models(named)}.values():
        found |= {each.name: each for each in targets_of(model) if each.name not in found}
    return found


def default_target(named: Model | None) -> str:
    """The model's own firmware, or else that of its nearest base."""
    return next(filter(None, map(firmware_of, _models(named)))).name


def buildable_named(target: str, named: Model | None = None) -> Buildable | None:
    name, separator, without = target.partition("-without-")
    for firmware in filter(None, map(firmware_of, _models(named))) if separator else ():
        if firmware.name == name:
            return firmware.without(without.split(","))
    return every_target(named).get(target)


def built(target: Buildable) -> Path:
    program = target.program()
    switches = next((file for file in program.sources if file.match(_SWITCHES)), None)
    names = "".join(f'"{name}",' for name in sorted(set(target.without)))
    return program.built(switches, f"-DWITHOUT={names}")


def allowed_for(target: str, named: Model | None = None) -> Sequence[str]:
    buildable = every_target(named).get(target)
    return buildable.allow if buildable else ()


def command_of(target: str, named: Model | None = None, images: Images = NO_IMAGES) -> list[str]:
    """A target's name, an executable's path, or a command whose words are split as a shell does."""
    if target == image_builds.TARGET:
        return image_builds.command_for(images)
    if images.given:
        raise BadInput(f"--image, --tf-a and --rmm are for --target {image_builds.TARGET}")
    if buildable := buildable_named(target, named):
        return buildable.command() if buildable.command else [str(built(buildable))]
    try:
        program, *arguments = [target] if Path(target).exists() else shlex.split(target) or [""]
    except ValueError as error:
        raise BadInput(f"the target {target} cannot be split into words: {error}") from error
    if Path(program).is_file() and os.access(program, os.X_OK):
        return [str(Path(program).absolute()), *arguments]
    if arguments and (found := shutil.which(program)):
        return [found, *arguments]
    if arguments or "/" in program or Path(program).is_file():
        raise BadInput(f"the target {program} is not an executable file")
    raise BadInput(not_among("target", target, [*every_target(named), image_builds.TARGET]))
