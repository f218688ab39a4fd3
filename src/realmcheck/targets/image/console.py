"""What the firmware prints on its UARTs, and what that says of a failure."""

import itertools
import re

_KEPT_BYTES = 16_384
_SHOWN_LINES, _SHOWN_WIDTH = 12, 120
# How TF-A, TF-RMM and firmware in Rust announce their end.
_FATAL = re.compile(
    r"(?im)^.*\b(un(expected|handled) (exception|interrupt|external abort)|panic(ked)?"
    r"|assert(ion)?\b.*\b(failed|\d+)|backtrace)\b.*$"
)
_BOOT_CAUSES = {
    r"(?m)^\S*qemu-system\S*: (?!warning)": "QEMU itself has failed, and says why below",
    r"RMM init failed.*-[17]\b": "the RMM refused TF-A's boot manifest. "
    "TF-A is probably too old for it: TF-RMM from v0.6.0 on needs TF-A 2.13 or later",
    r"RMM init failed.*-[26]\b": "TF-A and the RMM differ in the version of their interface. "
    "TF-A is probably too old for the RMM, or too new",
    r"RMM init failed.*-[34]\b": "the RMM was built for fewer CPUs than TF-A",
    r"RMM init failed.*-8\b": "the RMM needs more memory than this TF-A reserves for it",
    r"RMM init failed": "the RMM refused to start. It must be built for QEMU's `virt` board",
    r"Assertion.*PMUv3p7": "a Debug build of TF-RMM wants a newer PMU than QEMU has; use Release",
    r"Failed to load|Loading.*failed|[Aa]uthentication": "TF-A could not load or verify a stage",
    r"(?i)(error|assert).*gic": "TF-A needs QEMU_USE_GIC_DRIVER=QEMU_GICV3",
}


def _without_cpu(line: str) -> str:
    return re.sub(r"CPU ?#?\d+", "", line)


class Console:
    def __init__(self) -> None:
        self._printed = b""

    def add(self, more: bytes) -> None:
        self._printed = (self._printed + more)[-_KEPT_BYTES:]

    def clear(self) -> None:
        self._printed = b""

    @property
    def text(self) -> str:
        """An image must not be able to send the user's terminal any control."""
        return re.sub(r"[^\n -~]", "", self._printed.decode("ascii", "replace").expandtabs())

    @property
    def last_words(self) -> str | None:
        """The line in which the firmware says that it has died."""
        found = _FATAL.search(self.text)
        return found[0].strip()[:_SHOWN_WIDTH] if found else None

    @property
    def ending(self) -> str:
        lines = [line[:_SHOWN_WIDTH] for line in self.text.splitlines() if line.strip()]
        # Such as the same complaint about each CPU.
        lines = [next(alike) for _, alike in itertools.groupby(lines, _without_cpu)]
        if not lines:
            return "The console shows nothing."
        return "\n".join(["The console ends:", *(f"  {line}" for line in lines[-_SHOWN_LINES:])])

    @property
    def cause_of_no_boot(self) -> str | None:
        if not self.text.strip():
            return "it is no TF-A that was built with PLAT=qemu and ENABLE_RME=1"
        return next((why for sign, why in _BOOT_CAUSES.items() if re.search(sign, self.text)), None)
