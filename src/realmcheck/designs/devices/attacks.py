"""From a trace of `rmm2-devices` to a plan, to replay an attack on the kit's machine."""

from collections.abc import Iterator

from realmcheck.design.suite import BadStep
from realmcheck.designs.devices.host import P384_KEY, directive
from realmcheck.designs.rmi.addresses import PAGE, ipa, ipa_number, pa_number
from realmcheck.designs.rmi.lowering.enlarge import Enlarger
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.table import table_of
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.attacks import steps_of
from realmcheck.designs.rmm2.translation import header_in_1_0
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.values import Record, Value, compact, members
from realmcheck.targets.arena import arena_of

# As in SmallBus.tla: the level of the roots, and the function and the page of each device granule.
_ROOT_LEVEL = 2
_DEVICE_GRANULES = {20: (0, 0), 21: (0, 1), 22: (1, 0), 23: (2, 0)}
_HOSTS_PAGE = 1
_NEVER_TOLD = 0


class _Enlarger(Enlarger):
    def __init__(self, header: Header) -> None:
        super().__init__(_ROOT_LEVEL, header_in_1_0(header))
        assert header.devices
        self.functions = header.devices.functions

    def labels(self, label: Record) -> Iterator[Record]:
        """A range of registers keeps its length, though it ends with the protected half."""
        small = label["args"] or {}
        for real in super().labels(label):
            if "DEV_" in label["action"] and "top" in small:
                length = (small["top"]["page"] - small["ipa"]["page"]) * PAGE
                real["args"]["top"] = ipa(ipa_number(real["args"]["ipa"]) + length)
            yield real

    def address_of(self, granule: int) -> int:
        return self._granule({"high": 0, "granule": granule})

    def _granule(self, address: Record) -> int:
        if address["granule"] not in _DEVICE_GRANULES:
            return super()._granule(address)
        function, page = _DEVICE_GRANULES[address["granule"]]
        return self.functions[function].base + page * PAGE


class _Attack:
    def __init__(self, header: Header) -> None:
        assert header.devices
        if len(header.devices.functions) <= max(each for each, _ in _DEVICE_GRANULES.values()):
            raise Undecided("it needs the kit's mock device")
        self._table, self._port = table_of(header), header.devices.root_ports[0]
        self._enlarger = _Enlarger(header)
        self._lowering = Lowering(header_in_1_0(header), self._table)
        self._lowering.reserve(0)  # The Host's directives use it.
        arena = arena_of(header)
        # The model's one page would have the remains of all other parameters.
        self._page = arena[len(arena) * 3 // 4]
        self._written: set[int] = set()
        # By function: the VDEV whose request was last sent, if the Host has not carried it yet.
        self._uncarried: dict[int, tuple[int, ...]] = {}
        self._functions: dict[int, int] = {}
        self._recs: list[int] = []
        self._slots: dict[str, int] = {}
        self._info_at: dict[int, int] = {}

    def steps(self, label: Record, told: list[Value]) -> Iterator[Event]:
        """`told` are the nonces that Realms have learnt by the end of this step."""
        for real in self._enlarger.labels(label):
            action, args = str(real["action"]), real["args"] or {}
            device = args.get("device") or {}
            self._recs += [pa_number(args["rec"])] if action == "REC_CREATE" else []
            if action.endswith("_COMMUNICATE"):
                yield from self._communication(action, args, device)
            elif action.startswith("PDEV_STREAM_"):
                yield from self._on_stream(action, args, device)
            elif action.startswith(("PDEV_", "PSMMU_")) or action in self._table.called_by("agent"):
                yield from self._on_hardware(action, args, device)
            elif action.startswith("VDEV_"):
                yield from self._on_vdev(action, args, device)
            else:
                yield from steps_of(self._table, self._lowering, real)
        for nonces in (compact(each["nonces"]) for each in told):
            if nonces not in self._slots:
                slot = self._slots[nonces] = len(self._slots) + 1
                rec = pa_number(args["rec"])
                yield directive("learn", self._lowering.cpu_of(rec), slot, self._info_at[rec])

    def observations(self, evidence: list[Record]) -> Iterator[Event]:
        """The Host's, if that is the forbidden one, and all that Realms and functions can make."""
        for seen in evidence[:1]:
            if seen["action"] == "HOST_READ":
                yield from self.steps(seen, [])
        for rec in self._recs:
            for address in (0, PAGE):
                yield plans.event(event="realm_read", cpu=self._lowering.cpu_of(rec), ipa=address)
        for function in self._enlarger.functions:
            for name in ("dma_read", "rogue_read"):
                for address in (0, PAGE):
                    yield plans.event(event="agent", name=name, x=(function.id, address))

    def _id(self, small: int) -> int:
        return self._enlarger.functions[small].id

    def _given(
        self, listed: str = "", device: Record | None = None, /, **fields: int
    ) -> list[Event]:
        offsets, address_of = self._table.offsets, self._enlarger.address_of
        ranges = members(device["ranges"]) if device and "ranges" in device else []
        ends = [
            end
            for each in sorted(ranges, key=lambda each: int(each["from"]))
            for end in (address_of(each["from"]), address_of(each["to"] - 1) + PAGE)
        ]
        fields |= {f"{listed}_range_count": len(ranges)} if listed else {}
        words = {offsets[name]: word for name, word in fields.items()}
        words |= {offsets[f"{listed}_ranges"] + 8 * n: word for n, word in enumerate(ends)}
        words, self._written = dict.fromkeys(self._written, 0) | words, set(words)
        return [plans.event(event="write", pa=self._page + at, value=w) for at, w in words.items()]

    def _call(self, name: str, *arguments: int) -> Event:
        return plans.call(self._table, name, *arguments, cpu=self._lowering.cpu_of(-1))

    def _communication(self, action: str, args: Record, device: Record) -> Iterator[Event]:
        objects = tuple(pa_number(args[key]) for key in ("rd", "target", "granule") if key in args)
        request, function = pa_number(args["descriptor"]), self._functions.get(objects[-1], -1)
        if request != self._enlarger.address_of(_HOSTS_PAGE):
            yield from self._given(request=request, response=self._page)
            yield self._call(action, *objects, self._page)
        elif device["choice"] == "error":
            yield directive("fail", *objects)
        elif device["choice"] == "active" or self._uncarried.get(function) == objects:
            self._uncarried |= {function: objects} if action == "VDEV_COMMUNICATE" else {}
            yield directive("communicate", *objects)
        else:
            yield directive("converse", *objects)

    def _on_stream(self, action: str, args: Record, device: Record) -> Iterator[Event]:
        endpoint, port = pa_number(args["granule"]), pa_number(args["target"])
        if action == "PDEV_STREAM_CONNECT":
            ends = {"pdev_1": endpoint, "pdev_2": port, "ide_sid": device["id"]}
            yield from self._given("stream", device, stream_type=1, **ends)
            yield directive("connect", endpoint, self._page, port)
            return
        if action == "PDEV_STREAM_COMPLETE":  # A firmware may have each end wait for the other.
            yield directive("converse both", endpoint, port)
        yield directive("on stream", endpoint, self._table.commands[action].id, endpoint, port)

    def _on_hardware(self, action: str, args: Record, device: Record) -> Iterator[Event]:
        function = self._id(device.get("id", 0))
        if action == "DEVICE_MESSAGE":
            if objects := self._uncarried.pop(function, None):
                yield directive("carry", *objects)
        elif action in self._table.called_by("agent"):
            address = [ipa_number(args["ipa"])] if "ipa" in args else []
            word = [int(args["word"]["value"], 16)] if "word" in args else []
            yield plans.event(event="agent", name=action.lower(), x=(function, *address, *word))
        elif action.startswith("PSMMU_"):
            yield from self._given()
            further = {"ACTIVATE": self._page, "DEACTIVATE": 0}.get(action[6:], function)
            yield self._call(action, self._port.smmu, further)
        else:
            yield from self._given(**self._pdev_fields(device) if device else P384_KEY)
            yield self._call(action, pa_number(args["granule"]), self._page)

    def _pdev_fields(self, device: Record) -> dict[str, int]:
        is_endpoint = device.get("category") == "endpoint"
        fields = {"pdev_flags": self._table.packed(spdm=1, category=is_endpoint)}
        fields |= {"host_bridge": self._port.host_bridge, "pdev_id": self._port.id}
        if not is_endpoint:
            return fields
        requesters = device.get("requesters", {"from": 0, "to": 0})
        first, count = self._id(requesters["from"]), requesters["to"] - requesters["from"]
        return fields | {"pdev_id": first, "rid_base": first, "rid_top": first + count}

    def _on_vdev(self, action: str, args: Record, device: Record) -> Iterator[Event]:
        command, name = self._table.commands[action], int(device.get("name", "0x0"), 16)
        if command.caller == "realm":
            yield self._realms_call(action, args, name, device)
            return
        if action == "VDEV_CREATE":
            function = self._functions[pa_number(args["granule"])] = self._id(device["id"])
            yield from self._given("vdev", device, vdev_name=name, tdi_id=function)
        elif "params" in command.arguments:
            yield from self._given()
        fields = map(self._table.field_of, command.arguments)
        words = (self._page if key == "buffer" else pa_number(args[key]) for key in fields)
        yield self._call(action, *words)

    def _realms_call(self, action: str, args: Record, name: int, device: Record) -> Event:
        rec, command = pa_number(args["rec"]), self._table.commands[action]
        cpu = self._lowering.cpu_of(rec)
        self._lowering.stop(rec)
        addresses = [ipa_number(args[key]) for key in ("ipa", "top") if key in args]
        if action == "VDEV_GET_INFO":
            self._info_at[rec] = addresses[0]
        if "lock" not in command.arguments:
            return plans.event(event="realm_call", cpu=cpu, x=(command.id, name, *addresses))
        rest = [*addresses, pa_number(args["granule"]), 0] if addresses else [0, 0]
        slot = self._slots.get(compact(device.get("nonces")), _NEVER_TOLD)
        return directive("consent", cpu, slot, 0, command.id, name, *rest)


def plan_of(trace: Trace, header: Header) -> list[Event]:
    attack, plan = _Attack(header), list[Event]()
    for state, step in enumerate(trace.steps[1:], 1):
        try:
            plan += attack.steps(step.label, members(step.state["told"]))
        except BadStep.CAUSES as error:
            raise BadStep(state, error) from error
    return [*plan, *attack.observations(trace.evidence)]
