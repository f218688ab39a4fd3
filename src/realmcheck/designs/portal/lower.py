"""From the steps of a trace of `portal` to stimuli. What the model answered is not passed on."""

from collections import Counter, defaultdict
from collections.abc import Callable

from realmcheck.design.narration import failed_conditions
from realmcheck.design.stimuli import Stimuli
from realmcheck.designs.portal.layout import REALMS
from realmcheck.designs.portal.scaffolding import creation, destruction
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.log import REALM_STIMULI, WORD_MASK, Event
from realmcheck.formats.values import Record, Value, pairs

_HANDOVER = ("STREAM_BREAK", "SMMU_SYNC", "DEVICE_RESET", "STREAM_SWITCH", "RSI_DEV_MNG_DONE")


class Lowering:
    """The stimuli must do no harm if the firmware refuses a step that the trace has succeed."""

    def __init__(self, table: Stimuli, secret: Callable[[], int]) -> None:
        self._table = table
        self._genuine: dict[int, bool] = {}
        self._run_pages: dict[int, str] = defaultdict(str)
        # An IPA that has lost its page is dead until the Realm revives it, so each use has its own.
        self._uses: Counter[tuple[int, str]] = Counter()
        self._secrets: dict[int, int] = defaultdict(secret)
        self._writes = 0

    def __call__(self, step: Step) -> list[Event]:
        name, args = step.label.get("action"), step.label.get("args") or {}
        realm, page = args.get("realm", 0), args.get("page", "")
        succeeds = not failed_conditions(step.label)
        if name in _HANDOVER and self._genuine.get(realm, True):
            # A trace of a design with fewer steps must not leave this firmware behind.
            steps = _HANDOVER[: _HANDOVER.index(name) + 1]
            return [self._one(each, device=args["device"]) for each in steps]
        match name:
            case None | "LEFTOVER" | "WAIT":
                return []
            case "READ" | "FAULT" | "SUBMIT":
                return self._access("SUBMIT" if name == "SUBMIT" else "READ", args)
            case "WRITE":
                return self._access(name, args, self._value(args, step.state))
            case "DMA_READ" | "DMA_REACH":
                job = self._access("SUBMIT", args | {"op": "load"})
                run = [self._one(each, **args) for each in ("DMA_ISSUE", "DMA_LAND")]
                # Twice, since another transaction may be in flight.
                return [*job, *run, *run, *self._access("READ", args | {"page": args["device"]})]
            case "QUEUE_WRITE":
                stores = (self._one(name, **args, slot=slot) for slot in (0, 1))
                return [event for store in stores for event in (store, self._entry(realm))]
            case "REALM_CREATE":
                if realm not in REALMS:
                    raise Undecided(f"the machine of portal has no Realm {realm}")
                first_try, self._genuine[realm] = realm not in self._genuine, "genuine" in args
                return list(creation(realm, args["vmid"], self._genuine[realm], first_try))
            case "REALM_DESTROY":
                return list(destruction(realm))
            case "REC_ENTER":
                self._run_pages[realm] = page if succeeds else self._run_pages[realm]
            case "RUN_READ":
                self._run_pages[realm] = ""
                call = [self._entry(realm), self._one("HOST_CALL", realm=realm)]
                return call + [self._one(n, **args) for n in ("REC_ENTER", "REPLY", "REC_EXIT")]
            case "DATA_CREATE":
                creating = self._one(name, **args, use=self._uses[realm, page] + 1)
                self._uses[realm, page] += succeeds
                # The last gives the page back if it did not become the Realm's.
                ends = [self._one(f"GRANULE_{n}", page=page) for n in ("DELEGATE", "UNDELEGATE")]
                return [ends[0], creating, ends[1]]
            case "DATA_DESTROY":
                tries = [self._one(name, realm=each, page=page) for each in self._genuine]
                return [*tries, self._one("GRANULE_UNDELEGATE", page=page)]
        return [self._one(name, **args)]

    def _one(self, name: str, stored: int = 0, **args: Value) -> Event:
        use = self._uses[args.get("realm") or args.get("agent", 0), args.get("page", "")]
        return self._table.lower(name, {"use": use} | args, stored)

    def _entry(self, realm: int) -> Event:
        return self._one("REC_ENTER", realm=realm, page=self._run_pages[realm])

    def _access(self, name: str, args: Record, stored: int = 0) -> list[Event]:
        """A Realm's fault may go to the Host. If it does not, the target skips the entry."""
        access = self._one(name, stored, **args)
        return [access, self._entry(access.cpu)] if access.event in REALM_STIMULI else [access]

    def _value(self, args: Record, state: Record) -> int:
        """Only a Realm's own store is given its secret, where the trace's state shows one."""
        memory = dict(pairs(state["soc"]["memory"])) if "soc" in state else {}
        owner = memory.get(args["page"], {}).get("owner")
        if owner == args["agent"] and args["via"] == "protected":
            return self._secrets[owner]
        if args["page"] in ("cpu_gpts", "device_gpt"):
            return WORD_MASK
        # Each is new, and in a register or a stream table it turns the protection off.
        self._writes += 1
        return 0xBAD << 32 | self._writes << 8 | 4
