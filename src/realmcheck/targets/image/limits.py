"""What no image can do, whatever its firmware. A suite counts such traces by reason."""

from realmcheck.errors import Undecided
from realmcheck.formats.log import MONITOR_STEPS

# What a suite may want of a header, and the driver cannot give an RMM or a monitor.
UNSEEN = ("el3_call", "probe", *MONITOR_STEPS)
# A suite for an image leaves these steps out of its scripts, as it does those of `fiq`.
FORGED_ABORTS = "external aborts"

_PREFIX = "on an image, "


def beyond_images(reason: str) -> Undecided:
    return Undecided(_PREFIX + reason)


def is_beyond_images(obstacle: str) -> bool:
    return obstacle.startswith(_PREFIX)
