---------------------------- MODULE DeviceReadings ----------------------------
(* From registers and pages of parameters to the calls of `rmm2-devices`, with each choice that a *)
(* firmware has. A call's `device` has one more field here: `odd`, as in Courses.tla.             *)
EXTENDS Judge2, DeviceCommands

CONSTANT
    \* The address of each SMMU, and for each root port its host bridge, its id and the number of its SMMU.
    \* @type: { smmus: Seq(Str), ports: Set({ bridge: Str, id: Int, smmu: Int }) };
    Wiring

\* Then its messages are known, and so are its states and its memory.
IsMock == DOMAIN Bus.functions # {}

Blanks == AsRecord([odd |-> FALSE] @@ NoArguments)

\* The machine also has each nonce that was made: whose it is, and its `value` once a Realm has read it.
\* @typeAlias: made = { rd: Int, name: Str, kind: Str, value: Str };
\* A Realm is `exposed` once a device that is no mock has had DMA to it, which no log shows. `sent` are the requests
\* that the Host has been given, and has yet to carry. `heard` counts the rounds of a PDEV's or a VDEV's operation since the
\* Host first brought the device's acceptance.
JudgedBoot == AsRecord([nonces |-> <<>>, exposed |-> {}, sent |-> {}, heard |-> Empty] @@ DeviceBoot)

\* @type: Int => $word;
Nonce(number) == [value |-> PartOf("nonce", number), owner |-> -10 - number]

\* @type: $word => Int;
NumberOf(nonce) == -10 - nonce.owner

\* @type: Seq(Str);
Messages == <<"SESSION", "LOCK", "START", "UNLOCK", "REPORT", "MEASURE">>

\* @type: (Str, Int) => Str;
RequestWord(message, function) == Hex(function, 16, 0, CHOOSE kind \in DOMAIN Messages : Messages[kind] = message)

\* @type: (Str, Int) => Str;
AcceptingWord(message, function) == Or({RequestWord(message, function), "0x100"})

-------------------------------------------------------------------------------
\* Pages

\* @type: ($machine, $call, Str) => Str;
Param(m, call, field) == Item(m, call, field, 0)

\* @type: ($machine, $call, Str, Int) => Int;
Narrow(m, call, field, width) == Unsigned(Param(m, call, field), width)

\* @type: ($machine, $call, Str, Int) => Bool;
Overflows(m, call, field, width) == Low(Param(m, call, field), width, FALSE) # Param(m, call, field)

\* A9.3.2, A9.4.2. A range has the granules that are wholly within it. A firmware may want at least one range.
\* @type: ($machine, $call, Str, Str, Int) => { ranges: Set($range), areValid: Bool, areWhole: Bool, areSorted: Bool, areNone: Bool };
RangesIn(m, call, counted, listed, most) ==
    LET count == Count(Param(m, call, counted))
        numbers == 0..(Least({count, most}) - 1)
        End(n) == AsPa(Item(m, call, listed, n))
        IsBelow(a, b) == End(a).granule < End(b).granule \/ (End(a).granule = End(b).granule /\ End(a).offset < End(b).offset)
        Range(n) == From(End(2 * n).granule + (IF End(2 * n).offset = 0 THEN 0 ELSE 1), End(2 * n + 1).granule)
        IsValid(n) == End(2 * n).high = 0 /\ End(2 * n + 1).high = 0 /\ IsBelow(2 * n, 2 * n + 1)
    IN  [ranges |-> TLCEval({Range(n) : n \in {each \in numbers : IsValid(each) /\ Range(each).from < Range(each).to}}),
         areNone |-> count = 0,
         areWhole |-> \A n \in numbers : End(2 * n).offset = 0 /\ End(2 * n + 1).offset = 0,
         areSorted |-> \A n \in numbers \ {0} : ~IsBelow(2 * n, 2 * n - 1),
         areValid |-> count <= most /\ \A n \in numbers : IsValid(n) /\ \A other \in 0..(n - 1) : ~Overlap({Range(n)}, {Range(other)})]

\* @type: ($machine, $call) => $deviceCall;
PdevParams(m, call) ==
    LET flags == Param(m, call, "pdev_flags")
        category == FieldOf(flags, "category")
        id == Count(Param(m, call, "pdev_id"))
        ports == {port \in Wiring.ports : port.bridge = Param(m, call, "host_bridge") /\ (category = 0 => port.id = id)}
        requesters == From(Narrow(m, call, "rid_base", 32), Narrow(m, call, "rid_top", 32))
    IN  WithArguments(call, [Blanks EXCEPT
            !.category = <<"root port", "endpoint", "other", "other">>[category + 1], !.id = id, !.requesters = requesters,
            !.smmu = IF ports = {} THEN 0 ELSE (CHOOSE port \in ports : TRUE).smmu, !.hash = Narrow(m, call, "pdev_hash", 8),
            !.flaws = When(Narrow(m, call, "pdev_hash", 8) > 2, "params_valid"),
            !.odd = \/ category > 1 \/ ~Flag(flags, 0) \/ Overflows(m, call, "pdev_flags", 3) \/ Overflows(m, call, "pdev_hash", 8)
                    \/ Param(m, call, "routing_id") # Zero.value \/ Param(m, call, "id_index") # Zero.value
                    \/ id >= 2 ^ 16 \/ requesters.to > Least({2 ^ 16 - 1} \union Items(Bus.streams)) \/ Overflows(m, call, "rid_base", 32) \/ Overflows(m, call, "rid_top", 32)
                    \/ IF category = 0 THEN requesters # From(0, 0) ELSE ~IsIn(requesters, id)])

\* Only a mock's key is known to be valid, if it has the length of a point on its curve.
\* @type: ($machine, $call) => $deviceCall;
KeyParams(m, call) ==
    LET length == Count(Param(m, call, "key_len"))
        algorithm == Narrow(m, call, "key_algorithm", 8)
    IN  WithArguments(call, [Blanks EXCEPT
            !.flaws = When(length > 1024, "key_len_oflow") \union When(Count(Param(m, call, "metadata_len")) > 1024, "metadata_len_oflow")
                      \union When(algorithm > 2 \/ length = 0, "key_invalid"),
            !.odd = ~IsMock \/ <<algorithm, length>> \notin {<<1, 65>>, <<2, 97>>} \/ Param(m, call, "metadata_len") # Zero.value])

NonCoherent == 1

\* @type: ($machine, $task, $call) => $deviceCall;
StreamParams(m, task, call) ==
    LET found == RangesIn(m, call, "stream_range_count", "stream_ranges", 16)
        type == Narrow(m, call, "stream_type", 8)
    IN  WithArguments([call EXCEPT !.granule = AsPa(Param(m, call, "pdev_1")), !.target = AsPa(Param(m, call, "pdev_2")), !.word = Public(Reply(task, "r1"))],
            [Blanks EXCEPT !.ranges = found.ranges, !.id = Count(Param(m, call, "ide_sid")), !.category = IF type = NonCoherent THEN "" ELSE "other",
                          !.flaws = When(type > 6 \/ ~found.areValid \/ ~found.areWhole, "params_valid"),
                          !.odd = \/ type # NonCoherent \/ found.areNone \/ ~found.areSorted \/ Overflows(m, call, "stream_type", 8) \/ Overflows(m, call, "ide_sid", 8)
                                  \/ Param(m, call, "stream_flags") # Zero.value])

\* B3.119 wants the ranges sorted, but not aligned. No VSMMU can have been made.
\* @type: ($machine, $call) => $deviceCall;
VdevParams(m, call) ==
    LET found == RangesIn(m, call, "vdev_range_count", "vdev_ranges", 8) IN
    WithArguments(call, [Blanks EXCEPT
        !.ranges = found.ranges, !.id = Count(Param(m, call, "tdi_id")), !.name = Param(m, call, "vdev_name"),
        !.flaws = When(~found.areValid \/ ~found.areSorted, "addr_range_valid") \union When(Flag(Param(m, call, "vdev_flags"), 0), "vsmmu_state"),
        !.odd = found.areNone \/ ~found.areWhole \/ Param(m, call, "vdev_flags") # Zero.value])

-------------------------------------------------------------------------------
\* Communication

\* What the Host brings for a request: "nothing", "acceptance", "failure", or what a firmware may take for either.
\* @type: ($machine, $call, Str) => Str;
Brought(m, call, acceptance) ==
    LET response == AsPa(Param(m, call, "response"))
        status == Param(m, call, "comm_status")
    IN  IF status = "0x0" THEN "nothing"
        ELSE IF status = "0x2" THEN "failure"
        ELSE IF status # "0x1" \/ Param(m, call, "response_len") # "0x8" \/ ~Accessible(m, response, "ns") THEN "unclear"
        ELSE IF Load(m, response.granule, 0).value = acceptance THEN "acceptance" ELSE "failure"

EveryProgress == {"active", "done", "error"}

\* Each operation of a mock's VDEV is one message, after which the Host may have something to cache.
\* @type: ($equipped, $call) => Set(Str);
VdevProgress(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        brought == Brought(m, call, AcceptingWord(vdev.op, vdev.function))
    IN  IF ~IsMock THEN EveryProgress
        ELSE When(m.devices.pdevs[vdev.pdev].state # "READY", "error")
             \union IF vdev.channel = "ERROR" THEN {"active", "error"}
                    ELSE IF vdev.channel # "ACTIVE" THEN {"active"} \union When(vdev.state = "NEW", "done") \union When(brought # "nothing", "error")
                    ELSE CASE brought = "nothing" -> {"active"} \union When(vdev.answer = "accepted", "done")
                           [] brought = "acceptance" -> {"active", "done"}
                           [] brought = "failure" -> {"error"} \union When(vdev.answer = "accepted", "done")
                           [] OTHER -> EveryProgress

\* The ends of a stream wait for each other, and may fail with each other.
\* @type: ($equipped, $call) => Set(Str);
PdevProgress(m, call) ==
    LET pdev == PdevAt(m, call.granule)
        g == call.granule.granule
        streams == m.devices.streams
        peers == {m.devices.pdevs[each] : each \in {end \in DOMAIN streams : streams[end].port = g} \union When(g \in DOMAIN streams, streams[g].port)}
        isAmiss == /\ pdev.op # "STOP"
                   /\ pdev.state = "ERROR" \/ \E peer \in peers : peer.state # "READY" \/ (peer.channel = "IDLE" /\ peer.op \in StreamOps)
        brought == Brought(m, call, AcceptingWord("SESSION", 0))
        \* A session and a stream's keys are made with the device (A9.2.3.2.1).
        needsDevice == IsMock /\ pdev.category = "endpoint" /\ (pdev.op \in {"CONNECT", "KEY_REFRESH"} \/ (pdev.op = "" /\ pdev.state = "HAS_KEY"))
        hasHeard == pdev.channel = "ACTIVE" /\ (g \in DOMAIN m.heard \/ brought \in {"acceptance", "unclear"})
    IN  IF IsMock /\ brought = "failure" /\ pdev.channel = "ACTIVE" /\ pdev.category = "endpoint" /\ pdev.op = "" THEN {"error"}
        \* A9.2.3.2.3: a Host can give up on a device that it is stopping, or a dead one could never be let go.
        ELSE IF pdev.op = "STOP" /\ pdev.channel = "ACTIVE" /\ Param(m, call, "comm_status") = "0x2" THEN {"done"}
        ELSE {"active"} \union When(hasHeard \/ ~needsDevice, "done") \union When(pdev.category = "root port" /\ pdev.state = "NEW", "ready")
             \union When(~IsMock \/ isAmiss \/ brought \in {"failure", "unclear"} \/ (brought = "acceptance" /\ pdev.channel # "ACTIVE"), "error")

\* @type: ($equipped, $call) => Set($deviceCall);
Communications(m, call) ==
    LET response == AsPa(Param(m, call, "response"))
        isVdev == call.name = "VDEV_COMMUNICATE"
        choices == IF ~IsMemory(call.granule) \/ ~Is(m, call.granule, IF isVdev THEN "VDEV" ELSE "PDEV") THEN {"error"}
                   ELSE IF ~isVdev THEN PdevProgress(m, call)
                   ELSE IF VdevAt(m, call.granule).op = "" THEN {"error"} ELSE VdevProgress(m, call)
        objects == IF isVdev THEN m.devices.vdevs ELSE m.devices.pdevs
        isAwaited == call.granule.granule \in DOMAIN objects /\ objects[call.granule.granule].channel = "ACTIVE"
        arguments == [Blanks EXCEPT !.nonce = Nonce(Len(m.nonces) + 1),
                                   !.flaws = When(response.offset # 0, "resp_align") \union When(~Accessible(m, response, "ns"), "resp_pas")
                                             \union When(Count(Param(m, call, "response_len")) > PageSize, "rsp_len"),
                                   !.odd = \/ Count(Param(m, call, "comm_status")) > 2
                                           \/ Param(m, call, "comm_status") # Zero.value /\ ~isAwaited
                                           \/ \E pa \in {response, AsPa(Param(m, call, "request"))} : IsDeviceMemory(pa)]
    IN  {WithArguments([call EXCEPT !.descriptor = AsPa(Param(m, call, "request"))], [arguments EXCEPT !.choice = choice]) : choice \in choices}

-------------------------------------------------------------------------------
\* A Realm's calls

\* The nonces that a value may be. One that the log has not shown may have it, unless it is known as another's.
\* @type: ($equipped, Set($vdev), Str, Str) => Set($word);
NoncesMeant(m, vdevs, kind, value) ==
    LET current == {nonce \in {vdev.nonces[kind] : vdev \in vdevs} : nonce # Zero}
        known == {n \in DOMAIN m.nonces : m.nonces[n].value = value}
        own == current \intersect {Nonce(n) : n \in known}
    IN  IF own # {} THEN own
        ELSE IF known # {} THEN {Nonce(Greatest(known))}
        ELSE {Public(value)} \union {nonce \in current : m.nonces[NumberOf(nonce)].value = "" /\ value # Zero.value}

\* @type: ($equipped, $task) => Set($deviceCall);
RealmCalls(m, task) ==
    LET args == task.args
        call == task.call
        vdevs == {vdev \in Values(m.devices.vdevs) : vdev.rd = RecOf(m, call).rd /\ vdev.name = args["device"]}
        Meant(kind) == NoncesMeant(m, vdevs, kind, Get(args, kind, Zero.value))
        \* B5.4.18.2 would refuse every plane of a Realm that has only one, so the argument may be ignored.
        planes == {call.number} \union When(call.name = "VDEV_DMA_ENABLE", 0)
    IN  {WithArguments([call EXCEPT !.latitude = latitude, !.number = plane],
                       [Blanks EXCEPT !.name = args["device"], !.nonces = nonces, !.flag = call.name = "VDEV_VALIDATE_MAPPING" /\ Flag(args["flags"], 1)]) :
            latitude \in {"", "early"}, plane \in planes,
            nonces \in [lock : Meant("lock"), measurements : Meant("measurements"), report : Meant("report")]}

\* @type: ($equipped, $call) => Set($deviceCall);
Entries(m, call) ==
    IF ~call.fetched \/ call.rec.granule \notin DOMAIN m.devices.requests \/ call.latitude # "" THEN {call}
    ELSE {WithArguments([call EXCEPT !.latitude = latitude], [Blanks EXCEPT !.choice = status, !.flag = Flag(Param(m, call, "entry_flags"), 6)]) :
             latitude \in {"", "with care", "keeps"}, status \in {"RSI_ERROR_INPUT", "RSI_ERROR_DEVICE", "page"}}

-------------------------------------------------------------------------------

\* @type: $task => $deviceCall;
AgentCall(task) ==
    LET word == task.args["word"]
        kind == Bits(word, 0, 16)
    IN  IF task.call.name # "DEVICE_MESSAGE" THEN WithArguments(task.call, [Blanks EXCEPT !.id = Count(task.args["function"])])
        ELSE WithArguments(task.call, [Blanks EXCEPT !.id = Bits(word, 16, 16),
                                                    !.message = IF kind \in DOMAIN Messages /\ Low(word, IF kind = 1 THEN 16 ELSE 32, FALSE) = word
                                                                THEN Messages[kind] ELSE ""])

\* @type: Str => Int;
SmmuAt(address) == Greatest({0} \union {n \in DOMAIN Wiring.smmus : Wiring.smmus[n] = address})

\* @type: $task => $arguments;
OfSmmu(task) == [Blanks EXCEPT !.smmu = SmmuAt(task.args["psmmu"]), !.id = Count(Get(task.args, "sid", Zero.value))]

\* @type: ($equipped, $task) => Set($deviceCall);
HostCalls(m, task) ==
    LET name == task.call.name
        call == [task.call EXCEPT !.fetched = TRUE]
        bare == WithArguments(task.call, IF name \in SmmuNames THEN OfSmmu(task) ELSE Blanks)
        flags == Param(m, call, "psmmu_flags")
    IN  IF name = "PDEV_ABORT" THEN {bare, [bare EXCEPT !.device.choice = "error"]}
        ELSE IF name = "RTT_DEV_VALIDATE" THEN {bare, [bare EXCEPT !.latitude = "through"]}
        ELSE IF "buffer" \notin DOMAIN task.args \/ BufferFailures(m, task.call) # {} THEN {bare}
        ELSE CASE name = "PDEV_CREATE" -> {PdevParams(m, call)}
               [] name = "PDEV_SET_PUBKEY" -> {KeyParams(m, call)}
               [] name = "PDEV_STREAM_CONNECT" -> {StreamParams(m, task, call)}
               [] name = "VDEV_CREATE" -> {VdevParams(m, call)}
               [] name = "PSMMU_ACTIVATE" ->
                     {[bare EXCEPT !.fetched = TRUE, !.device.odd = flags # Zero.value, !.device.flaws = When(Flag(flags, 1) /\ Offered("ats") = 0, "ats_supp")]}
               [] name = "VDEV_GET_MEASUREMENTS" -> {[bare EXCEPT !.fetched = TRUE, !.device.odd = Overflows(m, call, "measure_flags", 1)]}
               [] OTHER -> Communications(m, call)

\* In place of CallsOf.
\* @type: ($judged2, $task) => Set($deviceCall);
DeviceCallsOf(j, task) ==
    LET m == j.machine
        name == task.call.name
    IN
    CASE name \in DeviceHostNames -> HostCalls(m, task)
      [] name \in DeviceRealmNames -> RealmCalls(m, task)
      [] name \in AgentNames -> {AgentCall(task)}
      [] name = "GRANULE_RANGE_DELEGATE" /\ IsDeviceMemory(task.call.granule) -> {task.call, [task.call EXCEPT !.latitude = "delegates_unpopulated"]}
      [] name = "REC_ENTER" -> UNION {Entries(m, call) : call \in PlainCallsOf(j, task)}
      [] name = "REALM_CREATE" ->
            {IF call.fetched /\ Flag(Param(m, call, "realm_flags"), 3) THEN WithArguments(call, [Blanks EXCEPT !.flag = TRUE]) ELSE call :
                call \in PlainCallsOf(j, task)}
      [] OTHER -> PlainCallsOf(j, task)
===============================================================================
