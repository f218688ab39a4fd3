"""From the steps of a trace of `portal` to stimuli. What the model answered is not passed on."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from realmcheck.conformance import designs
from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.leaks import fresh_secret
from realmcheck.conformance.lower import monitor_call
from realmcheck.conformance.portal import layout
from realmcheck.conformance.portal.layout import CALLS, DEVICES, GRANULES, PAGES, WORDS, Block
from realmcheck.conformance.portal.scaffolding import creation, destruction, host_call
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import WORD_MASK, Event, Header
from realmcheck.formats.values import Record, pairs


def stimuli(trace: Trace, header: Header) -> Iterator[Event]:
    return designs.lowered(trace, Lowering(header).stimuli)


def _realm_call(realm: int, name: str, *arguments: int) -> Event:
    return Event(event="realm_call", cpu=realm, x=(CALLS[name], *arguments))


def _require_room(args: Record) -> None:
    known = {"page": ["", *WORDS], "device": ["", "smmu", *DEVICES], "realm": layout.REALMS}
    for field, names in known.items():
        if field in args and args[field] not in names:
            raise Undecided(f"PORTAL's machine has no {field} {args[field]}")


class Lowering:
    """The stimuli must do no harm if the firmware refuses a step that the trace has succeed."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._genuine: dict[int, bool] = {}
        self._run_pages: dict[int, int] = {}
        self._uses: Counter[tuple[int, str]] = Counter()
        self._secrets: dict[int, int] = defaultdict(fresh_secret)
        self._writes = 0

    def stimuli(self, step: Step) -> list[Event]:
        name, args = step.label["action"], step.label["args"] or {}
        _require_room(args)
        if name in layout.AGENTS:
            given = args[field := layout.AGENTS[name]]
            tables = {"device": {d: n for n, d in enumerate(DEVICES)}, "page": GRANULES}
            return [designs.agent(name.lower(), tables[field][given] if field in tables else given)]
        if name in layout.HANDOVER and self._genuine.get(args.get("realm", 0), True):
            # A trace of a design with fewer steps must not leave this firmware behind.
            steps = range(1, layout.HANDOVER.index(name) + 2)
            return [designs.agent("handover", DEVICES.index(args["device"]), n) for n in steps]
        if "agent" in args:
            return self._by_agent(name, args, step.state)
        if "realm" not in args:
            return self._by_host(name, args)
        succeeds = not step.label.get("failed", {}).get("#set")
        return self._by_realm(name, args) or self._for_realm(name, args, succeeds)

    def _ipa(self, realm: int, page: str, ahead: int = 0) -> int:
        if page not in PAGES:
            return GRANULES[page]
        return layout.ipa_of_page(page, self._uses[realm, page] + ahead)

    def _entry(self, realm: int) -> Event:
        run = self._run_pages.get(realm, Block(realm).run)
        return host_call("REC_ENTER", Block(realm).rec, run, cpu=realm)

    def _realm_access(self, realm: int, ipa: int, value: int | None) -> list[Event]:
        """A fault may go to the Host. If it does not, the target skips the entry."""
        if value is None:
            return [Event(event="realm_read", cpu=realm, ipa=ipa), self._entry(realm)]
        return [Event(event="realm_write", cpu=realm, ipa=ipa, value=value), self._entry(realm)]

    def _access(self, args: Record, page: str, offset: int, value: int | None) -> list[Event]:
        agent, via = args["agent"], args["via"]
        if via not in layout.SPACES:
            ipas = {
                "protected": self._ipa(agent, page),
                "unprotected": layout.UNPROTECTED_IPAS[page],
            }
            return self._realm_access(agent, ipas[via] + WORDS[page] % PAGE + offset, value)
        pa, space = WORDS[page] + offset, layout.SPACES.index(via)
        if value is None:
            is_host = (agent, via) == (layout.HOST, "ns")
            return [
                Event(event="read", pa=pa) if is_host else designs.agent("load", agent, space, pa)
            ]
        if (agent, via) == (layout.HOST, "ns"):
            return [Event(event="write", pa=pa, value=value)]
        return [designs.agent("store", agent, space, pa, value)]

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

    def _by_agent(self, name: str, args: Record, state: Record) -> list[Event]:
        page = args["page"]
        if name in ("READ", "FAULT"):
            return self._access(args, page, 0, None)
        if name == "WRITE":
            return self._access(args, page, 0, self._value(args, state))
        device = args["device"]
        job = WORDS[page] | layout.JOBS[args["op"] if name == "SUBMIT" else "load"]
        submission = self._access(args, device, layout.JOB_REGISTER, job)
        if name == "SUBMIT":
            return submission
        if name not in ("DMA_READ", "DMA_REACH"):
            raise KeyError(name)
        run = [designs.agent(step, DEVICES.index(device)) for step in ("dma_issue", "dma_land")]
        # Twice, since another transaction may be in flight.
        return [*submission, *run, *run, *self._access(args, device, 0, None)]

    def _by_host(self, name: str, args: Record) -> list[Event]:
        match name:
            case "RMI_DETACH_DEV":
                return [host_call(name, GRANULES[args["device"]])]
            case "HOST_MAP":
                device, page = GRANULES[args["device"]], GRANULES[args["page"]]
                return [host_call("RMI_MAP_REQUEST", device, page)]
            case "SECURE_DELEGATE" | "SECURE_UNDELEGATE":
                direction = name.removeprefix("SECURE_").lower()
                return [monitor_call(self._header, "secure", direction, GRANULES[args["page"]])]
            case "DATA_DESTROY":
                page = args["page"]
                tries = [host_call(name, Block(r).rd, self._ipa(r, page)) for r in self._genuine]
                return [*tries, host_call("GRANULE_UNDELEGATE", GRANULES[page])]
            case "LEFTOVER":
                return []
        raise KeyError(name)

    def _by_realm(self, name: str, args: Record) -> list[Event]:
        """Nothing if the request is the Host's."""
        realm, device, page = args["realm"], args.get("device", ""), args.get("page", "")
        if name in layout.MANAGEMENT:
            command = layout.MANAGEMENT.index(name)
            return [_realm_call(realm, "RSI_DEV_MNG", GRANULES[device], command)]
        match name:
            case "REC_EXIT":
                return [Event(event="irq", cpu=realm)]
            case "RSI_ATTACH_DEV":
                return [_realm_call(realm, name, GRANULES[device])]
            case "RSI_SET_PORTAL":
                return [_realm_call(realm, name, self._ipa(realm, page), GRANULES[device])]
            case "RSI_MAP_REQUEST":
                return [_realm_call(realm, name, GRANULES[device], GRANULES[page])]
            case "QUEUE_WRITE":
                stores = (
                    self._realm_access(realm, at, GRANULES[page]) for at in layout.QUEUE_WORDS
                )
                return [event for store in stores for event in store]
            case "READ_LOG":
                return [_realm_call(realm, "MEASUREMENT_READ", layout.DEVICE_LOG_SLOT)]
            case "EXTEND_LOG":
                return [_realm_call(realm, "MEASUREMENT_EXTEND", layout.DEVICE_LOG_SLOT, 8, 1)]
        return []

    def _for_realm(self, name: str, args: Record, succeeds: bool) -> list[Event]:
        realm, page = args["realm"], args.get("page", "")
        block = Block(realm)
        match name:
            case "REALM_CREATE":
                first_try = realm not in self._genuine
                self._genuine[realm] = args.get("genuine", False)
                return list(creation(realm, args["vmid"], self._genuine[realm], first_try))
            case "REALM_DESTROY":
                return list(destruction(realm))
            case "REC_ENTER":
                before = self._run_pages.get(realm, block.run)
                self._run_pages[realm] = GRANULES[page] if page else block.run
                entry = self._entry(realm)
                if not succeeds:
                    self._run_pages[realm] = before
                return [entry]
            case "RUN_READ":
                self._run_pages[realm] = block.run
                call = [self._entry(realm), _realm_call(realm, "HOST_CALL", layout.HOST_CALL_BLOCK)]
                entry = host_call("REC_ENTER", block.rec, GRANULES[page], cpu=realm)
                reading = Event(event="realm_read", cpu=realm, ipa=layout.REPLY)
                return [*call, entry, reading, Event(event="irq", cpu=realm)]
            case "RMI_CREATE_Q":
                return [host_call(name, block.rd, block.queue)]
            case "RMI_ATTACH_DEV":
                return [host_call(name, block.rd, GRANULES[page])]
            case "MAP_UNPROTECTED":
                ipa, entry_value = (
                    layout.UNPROTECTED_IPAS[page],
                    GRANULES[page] | layout.SHARED_ATTRIBUTES,
                )
                return [host_call("RTT_MAP_UNPROTECTED", block.rd, ipa, 3, entry_value)]
            case "UNMAP_UNPROTECTED":
                ipa = layout.UNPROTECTED_IPAS[page]
                return [host_call("RTT_UNMAP_UNPROTECTED", block.rd, ipa, 3)]
            case "DATA_CREATE":
                pa, ipa = GRANULES[page], self._ipa(realm, page, ahead=1)
                self._uses[realm, page] += succeeds
                creating = host_call("DATA_CREATE_UNKNOWN", block.rd, pa, ipa)
                # The last gives the page back if it did not become the Realm's.
                return [
                    host_call("GRANULE_DELEGATE", pa),
                    creating,
                    host_call("GRANULE_UNDELEGATE", pa),
                ]
            case "LEFTOVER" | "WAIT":
                return []
        raise KeyError(name)
