---------------------------- MODULE DeviceRequests ----------------------------
(* A Realm's four calls. Each exits, the Host names the VDEV, and the next entry does the work (A9.4.4). *)
EXTENDS SmmuCommands

DeviceRealmNames == {"VDEV_GET_INFO", "VDEV_VALIDATE_MAPPING", "VDEV_DMA_ENABLE", "VDEV_DMA_DISABLE"}

InfoSize == 512

\* B5.4.18.2 to B5.4.21.2, as far as the arguments tell. `number` is a plane.
\* @type: ($equipped, $deviceCall) => Set($failure);
ArgumentFailures(m, call) ==
    CASE call.name = "VDEV_GET_INFO" ->
            Then(AddrFailures(m, call, InfoSize), Rsi(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry.ripas \in {"EMPTY", "DEV"}, "addr_empty"))
      [] call.name = "VDEV_VALIDATE_MAPPING" -> RegionFailures(m, call, "top_align") \union Rsi(call.granule.offset # 0, "pa_align")
      [] call.name = "VDEV_DMA_ENABLE" -> Rsi(call.number \notin {0, Blank}, "non_ats_plane")
      [] OTHER -> {}

\* @type: ($equipped, Int, $deviceRequest) => $equipped;
WithRequest(m, rec, request) == [m EXCEPT !.devices.requests = Put(@, rec, request)]

\* @type: ($equipped, Int) => $equipped;
WithoutRequest(m, rec) == [m EXCEPT !.devices.requests = Drop(@, rec)]

\* A4.3.12. A firmware may look at the arguments "early".
\* @type: ($equipped, $deviceCall) => $outcome;
DeviceCall(m, call) ==
    Otherwise(m, Then(Fails(RecOf(m, call).rd \notin m.devices.allowed, "da_en", "RSI_ERROR_STATE", 0),
                      IF call.latitude = "early" THEN ArgumentFailures(m, call) ELSE {}),
              Exit(WithRequest(m, call.rec.granule, [call |-> [call EXCEPT !.word = NoWord, !.latitude = ""], stage |-> "asked", vdev |-> NoGranule, outdated |-> FALSE]),
                   call, Interrupted(m, call), [NoResults EXCEPT !.exit = "VDEV_REQUEST", !.features = call.device.name]))

\* @type: ($equipped, $call, Str) => Bool;
IsAt(m, call, stage) == call.rec.granule \in DOMAIN m.devices.requests /\ m.devices.requests[call.rec.granule].stage = stage

\* @type: ($equipped, $call) => $deviceRequest;
RequestOf(m, call) == m.devices.requests[call.rec.granule]

\* B4.5.81
\* @type: ($equipped, $deviceCall) => $outcome;
VdevComplete(m, call) ==
    LET vdev == VdevAt(m, call.granule)
        request == RequestOf(m, call)
        failed == Then(RecFailures(m, call.rec) \union VdevFailures(m, call.granule),
                       Then(Input(~IsAt(m, call, "asked"), "pending"), Input(vdev.name # request.call.device.name /\ On("name_must_match"), "vdev_id"))
                       \union Input(vdev.rd # RecOf(m, call).rd /\ On("complete_only_own_vdev"), "owner") \union Device(vdev.channel # "IDLE", "comm_state"))
    IN  Unless(m, failed, NoResults, WithRequest(m, call.rec.granule, [request EXCEPT !.stage = "named", !.vdev = call.granule.granule]))

\* @type: ($nonces, $nonces) => Bool;
AreSame(given, own) == \A kind \in DOMAIN own : given[kind].value = own[kind].value

\* At the entry `call`, of a request that is not yet "mapping".
\* @type: ($equipped, $deviceCall) => Set($failure);
RequestFailures(m, call) ==
    LET request == RequestOf(m, call)
        asked == request.call
        vdev == m.devices.vdevs[request.vdev]
        isAnother == vdev.rd # RecOf(m, call).rd \/ vdev.name # asked.device.name \/ call.latitude = "with care"
        isGone == request.vdev \notin DOMAIN m.devices.vdevs \/ (request.outdated /\ isAnother /\ On("recheck_vdev_at_entry"))
        Refusing(holds, name) == Fails(holds, name, "RSI_ERROR_DEVICE", 0)
        ofEvidence == Refusing(~AreSame(asked.device.nonces, vdev.nonces) /\ On("nonces_must_match"), "attest_info")
                      \union Refusing(vdev.channel # "IDLE" /\ Repaired(call, "consent_only_when_idle"), "comm_state")
    IN  ArgumentFailures(m, asked)
        \union Then(Rsi(isGone, "vdev_id"),
                    CASE asked.name = "VDEV_DMA_ENABLE" -> ofEvidence \union Refusing(vdev.state # "STARTED" /\ On("dma_only_when_started"), "vdev_state")
                      [] asked.name = "VDEV_VALIDATE_MAPPING" -> ofEvidence \union Rsi(vdev.state \notin {"LOCKED", "STARTED"}, "state")
                      [] OTHER -> {})

\* One word stands for what a Realm is told of a VDEV; the judge lays it out.
\* @type: $vdev => $word;
InfoOf(vdev) == vdev.nonces.lock

\* The Realm's acceptance counts only for the lock of which it was told.
\* @type: ($equipped, $deviceRequest, Int) => $equipped;
WithDmaAccepted(m, request, rd) ==
    LET id == m.devices.vdevs[request.vdev].function
        function == FunctionOf(m, id)
    IN  IF function.lock = Nobody \/ function.lock # request.call.device.nonces.lock.owner THEN m
        ELSE WithFunction(m, id, [function EXCEPT !.dma = @ \union {rd}])

\* `entered` is the machine after an entry with nothing to answer.
\* @type: ($equipped, $deviceCall, $equipped) => $outcome;
Served(m, call, entered) ==
    LET request == RequestOf(m, call)
        asked == request.call
        rec == entered.recs[call.rec.granule]
        vdev == m.devices.vdevs[request.vdev]
        function == FunctionOf(m, vdev.function)
        walk == LeafWalk(m, rec.stage2, asked.ipa)
        pa == MappedPa(walk.entry, asked.ipa)
    IN
    CASE asked.name = "VDEV_DMA_ENABLE" -> Done(Answered(asked), WithDmaAccepted(WithDmaOn(entered, vdev), request, rec.rd))
      [] asked.name = "VDEV_DMA_DISABLE" ->
            Done(Answered(asked), WithFunction(IF On("disable_stops_dma") THEN WithDmaOff(entered, vdev) ELSE entered,
                                               vdev.function, [function EXCEPT !.dma = @ \ {rec.rd}]))
      [] asked.name = "VDEV_GET_INFO" ->
            IF IsRam(walk.entry) THEN Done(Answered(asked), Stored(entered, pa.granule, pa.offset, InfoOf(vdev)))
            \* The Realm then makes its call again, unless the firmware "keeps" it.
            ELSE PageWanted(IF call.latitude = "keeps" THEN WithRequest(entered, call.rec.granule, request) ELSE entered, call, rec, asked.ipa, walk)
      \* A4.3.13
      [] OTHER -> Exit(WithRequest(entered, call.rec.granule, [request EXCEPT !.stage = "mapping"]), call, rec,
                       [NoResults EXCEPT !.exit = "DEV_MEM_MAP", !.base = asked.ipa, !.top = asked.top, !.granule = asked.granule,
                                         !.features = asked.device.name])

\* A5.5 has the answer to a mapping.
\* @type: ($equipped, $deviceCall) => $outcome;
RecEnterWithRequest(m, call) ==
    LET plain == RecEnter(m, call)
        request == RequestOf(m, call)
        asked == request.call
        entered == WithoutRequest(plain.next, call.rec.granule)
        statuses == {failure.status : failure \in RequestFailures(m, call)}
        choice == ArgumentsOf(call).choice
        \* A firmware may ask for the Realm's "page" before it looks for the VDEV.
        wantsPage == /\ choice = "page" /\ asked.name = "VDEV_GET_INFO" /\ ArgumentFailures(m, asked) = {}
                     /\ ~IsRam(LeafWalk(m, RecOf(m, call).stage2, asked.ipa).entry)
    IN  IF plain.failed # {} \/ plain.results.exit # "" THEN plain
        ELSE IF request.stage = "mapping"
        THEN Done([Answered(asked) EXCEPT !.base = asked.ipa, !.response = IF ArgumentsOf(call).flag /\ asked.ipa # asked.top THEN "REJECT" ELSE "ACCEPT"], entered)
        ELSE IF statuses # {} /\ ~wantsPage THEN Done([Answered(asked) EXCEPT !.status = IF choice \in statuses THEN choice ELSE CHOOSE each \in statuses : TRUE], entered)
        ELSE Served(m, call, entered)
===============================================================================
