----------------------------- MODULE VdevCommands -----------------------------
(* The life of the VDEV `granule`, which binds a function of the PDEV `target` to the Realm `rd`. *)
EXTENDS SmmuCommands

\* B4.5.82, A9.4.2
\* @type: ($equipped, $deviceCall) => $outcome;
VdevCreate(m, call) ==
    LET params == call.device
        g == call.granule.granule
        pdev == PdevAt(m, call.target)
        stream == Get(m.devices.streams, call.target.granule, [state |-> "", ranges |-> {}])
        vdevs == Values(m.devices.vdevs)
        isRead == BufferFailures(m, call) = {}
        ofPdev == Device(pdev.state # "READY", "pdev_state") \union Device(pdev.category # "endpoint", "pdev_category")
                  \union Device(stream.state \in {"", "CONNECT", "DISCONNECT"}, "pdev_streams") \union Input(stream.state = "", "stream_exists")
                  \union Device(pdev.op = "STOP" /\ pdev.channel # "IDLE" /\ Repaired(call, "no_vdev_while_stopping"), "pdev_op")
        ofFunction ==
            Input(~IsIn(pdev.requesters, params.id), "tdi_id_bound")
            \union Input(On("function_is_free") /\ \E vdev \in vdevs : vdev.function = params.id, "tdi_id_free")
            \union Input(TableFor(pdev.smmu, params.id) \notin m.devices.tables /\ On("stream_table_is_there"), "psmmu_st_l2")
            \union Input(stream.state # "" /\ ~AreWithin(params.ranges, stream.ranges) /\ On("ranges_are_the_streams"), "addr_range_bound")
            \union Input(On("ranges_are_free") /\ \E vdev \in VdevsOf(m, call.target.granule) : Overlap(params.ranges, vdev.ranges), "addr_range_free")
            \union Input(Repaired(call, "ranges_are_the_functions") /\ params.id \in DOMAIN Bus.functions
                         /\ ~AreWithin(params.ranges, {Bus.functions[params.id]}), "addr_range_own")
        ofRealm == Fails(call.rd.granule \notin m.devices.allowed, "da_en", "ERROR_REALM", 0)
                   \union Input(isRead /\ On("name_is_free") /\ \E vdev \in vdevs : vdev.rd = call.rd.granule /\ vdev.name = params.name, "vdev_id_free")
        failed == AddressFailures(call.granule, Is(m, call.granule, "DELEGATED"), "vdev_align", "vdev_bound", "vdev_gran_state")
                  \union Then(BufferFailures(m, call), ParamsFailures(call)) \union Then(RdFailures(m, call.rd, "RD"), ofRealm)
                  \union Then(PdevFailures(m, call.target), ofPdev \union IF isRead THEN ofFunction ELSE {})
        vdev == [rd |-> call.rd.granule, pdev |-> call.target.granule, name |-> params.name, function |-> params.id, ranges |-> params.ranges,
                 state |-> "NEW", op |-> "UNLOCK", channel |-> "PENDING", answer |-> "",
                 nonces |-> IF g \in DOMAIN m.devices.remains THEN m.devices.remains[g].nonces ELSE NoNonces]
    IN  Unless(m, failed, NoResults, [WithVdev(WithState(m, g, "VDEV"), g, vdev) EXCEPT !.devices.remains = Drop(@, g)])

\* `ofState` are the command's own conditions, which the draft does not order against these.
\* @type: ($equipped, $deviceCall, Str, Set($failure)) => Set($failure);
BindingFailures(m, call, ofAnotherRealm, ofState) ==
    LET vdev == VdevAt(m, call.granule) IN
    Then(RdFailures(m, call.rd, "RD") \union PdevFailures(m, call.target) \union VdevFailures(m, call.granule),
         Fails(vdev.rd # call.rd.granule, "vdev_realm", ofAnotherRealm, 0) \union Device(vdev.pdev # call.target.granule, "vdev_pdev")
         \union ofState)

\* @type: ($equipped, $deviceCall, Set(Str), Set($failure)) => Set($failure);
BeginningFailures(m, call, states, more) ==
    LET vdev == VdevAt(m, call.granule) IN
    BindingFailures(m, call, "ERROR_INPUT", Device(vdev.state \notin states, "vdev_state") \union Device(vdev.channel # "IDLE", "comm_state") \union more)

VdevStates == [NEW |-> 0, UNLOCKED |-> 1, LOCKED |-> 2, STARTED |-> 3, ERROR |-> 4]

\* B4.5.84, B4.5.85, B4.5.87, B4.5.90
\* @type: ($equipped, $deviceCall, Str, Set(Str)) => $outcome;
VdevBegin(m, call, op, states) ==
    Unless(m, BeginningFailures(m, call, states, {}) \union IF op = "MEASURE" THEN BufferFailures(m, call) ELSE {}, NoResults,
           WithVdev(m, call.granule.granule, Beginning(VdevAt(m, call.granule), op)))

\* The granules of its ranges that some Realm has.
\* @type: ($equipped, $vdev) => Set(Int);
MappedOf(m, vdev) == {g \in DOMAIN m.states : m.states[g] = "DEV" /\ IsInAny(vdev.ranges, g)}

\* B4.5.91
\* @type: ($equipped, $deviceCall) => $outcome;
VdevUnlock(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        mapped == Fails(MappedOf(m, vdev) # {} /\ On("unlock_only_unmapped"), "gran_mapped", "ERROR_GRANULE", 0)
    IN  Unless(m, BeginningFailures(m, call, {"LOCKED", "STARTED", "ERROR"}, mapped), NoResults,
               WithVdev(IF On("unlock_stops_dma") THEN WithDmaOff(m, vdev) ELSE m, call.granule.granule, Beginning(vdev, "UNLOCK")))

\* A new VDEV may get to UNLOCKED without a word to its device.
\* @type: ($vdev, Str) => Bool;
MayGetTo(vdev, choice) == choice = "done" => vdev.answer = "accepted" \/ vdev.state = "NEW" \/ ~On("heed_the_device")

\* @type: ($equipped, $deviceCall) => $equipped;
WithOpDone(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        nonce == call.device.nonce
        function == FunctionOf(m, vdev.function)
        idle == [vdev EXCEPT !.op = "", !.channel = "IDLE", !.answer = ""]
        \* @type: ($equipped, $vdev) => $equipped;
        Becoming(next, changed) == WithVdev(next, call.granule.granule, changed)
    IN
    CASE vdev.op = "LOCK" ->
            Becoming(IF vdev.answer = "accepted" /\ function.state = "LOCKED" THEN WithFunction(m, vdev.function, [function EXCEPT !.lock = nonce.owner]) ELSE m,
                     [idle EXCEPT !.state = "LOCKED", !.nonces.lock = nonce])
      [] vdev.op = "START" -> Becoming(m, [idle EXCEPT !.state = "STARTED"])
      [] vdev.op = "MEASURE" -> Becoming(m, [idle EXCEPT !.nonces.measurements = nonce])
      [] vdev.op = "REPORT" -> Becoming(m, [idle EXCEPT !.nonces.report = nonce])
      [] OTHER -> Becoming(m, [idle EXCEPT !.state = "UNLOCKED"])

\* B4.5.80
\* @type: ($equipped, $deviceCall) => $outcome;
VdevCommunicate(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        g == call.granule.granule
    IN  Unless(m, CommunicationFailures(m, call) \union BindingFailures(m, call, "ERROR_INPUT", Device(vdev.channel = "IDLE", "comm_state")), NoResults,
               CASE call.device.choice = "active" -> WithVdev(WithRequestWritten(m, call), g, [vdev EXCEPT !.channel = "ACTIVE"])
                 [] call.device.choice = "error" -> WithVdev(m, g, [vdev EXCEPT !.channel = "ERROR", !.state = "ERROR", !.answer = ""])
                 [] OTHER -> WithOpDone(m, call))

\* B4.5.79
\* @type: ($equipped, $deviceCall) => $outcome;
VdevAbort(m, call) ==
    LET vdev == VdevAt(m, call.granule) IN
    Unless(m, BindingFailures(m, call, "ERROR_INPUT", Device(vdev.channel = "IDLE", "comm_state")), NoResults,
           WithVdev(m, call.granule.granule, [vdev EXCEPT !.state = "ERROR", !.op = "", !.channel = "IDLE", !.answer = ""]))

\* B4.5.83
\* @type: ($equipped, $deviceCall) => $outcome;
VdevDestroy(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        g == call.granule.granule
        ofState == Device(vdev.state \in {"LOCKED", "STARTED"}, "vdev_state")
                   \union Device(Repaired(call, "destroy_only_unmapped") /\ MappedOf(m, vdev) # {}, "gran_mapped")
        requests == m.devices.requests
    IN  Unless(m, BindingFailures(m, call, "ERROR_DEVICE", ofState), NoResults,
               [WithState(IF On("destroy_stops_dma") THEN WithDmaOff(m, vdev) ELSE m, g, "DELEGATED") EXCEPT
                   !.devices.vdevs = Drop(@, g), !.devices.remains = IF On("new_vdev_is_blank") THEN @ ELSE Put(@, g, vdev),
                   !.devices.requests = TLCEval([rec \in DOMAIN requests |-> [requests[rec] EXCEPT !.outdated = @ \/ requests[rec].vdev = g]])])

\* B4.5.86
\* @type: ($equipped, $deviceCall) => $outcome;
VdevGetState(m, call) ==
    Unless(m, VdevFailures(m, call.granule), [NoResults EXCEPT !.count = VdevStates[VdevAt(m, call.granule).state]], m)
===============================================================================
