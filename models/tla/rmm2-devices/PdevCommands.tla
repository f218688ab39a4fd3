----------------------------- MODULE PdevCommands -----------------------------
(* The life of a physical device, which is the call's `granule`. *)
EXTENDS DeviceState

\* B4.5.27
\* @type: ($equipped, $deviceCall) => $outcome;
PdevCreate(m, call) ==
    LET params == call.device
        pdev == [category |-> params.category, smmu |-> params.smmu, id |-> params.id, requesters |-> params.requesters,
                 hash |-> params.hash, state |-> "NEW", op |-> "", channel |-> "PENDING"]
        isEmpty == params.category = "endpoint" /\ params.requesters.from >= params.requesters.to
    IN  Unless(m, AddressFailures(call.granule, Is(m, call.granule, "DELEGATED"), "pdev_align", "pdev_bound", "pdev_state")
                  \union Then(BufferFailures(m, call),
                              ParamsFailures(call) \union Input(params.smmu = 0 \/ (isEmpty /\ On("requesters_are_not_empty")), "params_valid")),
               NoResults, WithPdev(WithState(m, call.granule.granule, "PDEV"), call.granule.granule, pdev))

StreamOps == {"CONNECT", "DISCONNECT", "KEY_REFRESH", "KEY_PURGE"}

\* A9.2.3.2. A root port that the platform speaks to needs no key, which is the choice "ready".
\* @type: ($pdev, Str) => $pdev;
Communicated(pdev, choice) ==
    CASE choice = "active" -> [pdev EXCEPT !.channel = "ACTIVE"]
      [] choice = "error" -> [pdev EXCEPT !.channel = "ERROR", !.state = "ERROR"]
      [] OTHER -> [pdev EXCEPT !.channel = "IDLE", !.op = IF @ \in StreamOps THEN "STREAM_COMPLETE" ELSE "",
                               !.state = IF pdev.op = "STOP" THEN "STOPPED"
                                         ELSE IF @ = "NEW" /\ choice # "ready" THEN "NEEDS_KEY"
                                         ELSE IF @ \in {"NEW", "HAS_KEY"} THEN "READY" ELSE @]

\* B4.5.26
\* @type: ($equipped, $deviceCall) => $outcome;
PdevCommunicate(m, call) ==
    LET pdev == PdevAt(m, call.granule) IN
    Unless(m, CommunicationFailures(m, call) \union Then(PdevFailures(m, call.granule), Device(pdev.channel \in {"IDLE", "ERROR"}, "comm_state")),
           NoResults, WithPdev(WithRequestWritten(m, call), call.granule.granule, Communicated(pdev, call.device.choice)))

\* B4.5.31
\* @type: ($equipped, $deviceCall) => $outcome;
PdevSetPubkey(m, call) ==
    LET pdev == PdevAt(m, call.granule) IN
    Unless(m, Then(BufferFailures(m, call), ParamsFailures(call))
              \union Then(PdevFailures(m, call.granule), Device(pdev.state # "NEEDS_KEY", "pdev_state")),
           NoResults, WithPdev(m, call.granule.granule, [pdev EXCEPT !.state = "HAS_KEY", !.channel = "PENDING"]))

\* B4.5.25 changes only the channel. By A9.2.3.2.3 the PDEV may also fail, which is the choice "error".
\* @type: ($equipped, $deviceCall) => $outcome;
PdevAbort(m, call) ==
    LET pdev == PdevAt(m, call.granule) IN
    Unless(m, Then(PdevFailures(m, call.granule), Device(pdev.channel = "IDLE", "comm_state")), NoResults,
           WithPdev(m, call.granule.granule, [pdev EXCEPT !.channel = "IDLE", !.state = IF call.device.choice = "error" THEN "ERROR" ELSE @]))

\* @type: ($equipped, Int) => Bool;
HasStream(m, pdev) == pdev \in DOMAIN m.devices.streams \/ \E stream \in Values(m.devices.streams) : stream.port = pdev

\* B4.5.32
\* @type: ($equipped, $deviceCall) => $outcome;
PdevStop(m, call) ==
    LET pdev == PdevAt(m, call.granule)
        g == call.granule.granule
    IN  Unless(m, Then(PdevFailures(m, call.granule), Device(pdev.channel # "IDLE", "comm_state") \union Device(VdevsOf(m, g) # {}, "num_vdevs")),
               NoResults, WithPdev(m, g, Beginning(pdev, "STOP")))

\* B4.5.28
\* @type: ($equipped, $deviceCall) => $outcome;
PdevDestroy(m, call) ==
    LET g == call.granule.granule
        dropsStream == g \in DOMAIN m.devices.streams /\ VdevsOf(m, g) = {} /\ Repaired(call, "destroy_drops_stream")
    IN
    Unless(m, Then(PdevFailures(m, call.granule),
                   Device(PdevAt(m, call.granule).state # "STOPPED", "pdev_state") \union Device(HasStream(m, g) /\ ~dropsStream, "pdev_stream_live")),
           NoResults, [WithState(m, g, "DELEGATED") EXCEPT !.devices.pdevs = Drop(@, g), !.devices.streams = Drop(@, g)])

PdevStates == [NEW |-> 0, NEEDS_KEY |-> 1, HAS_KEY |-> 2, READY |-> 3, STOPPED |-> 4, ERROR |-> 5]

\* B4.5.29
\* @type: ($equipped, $deviceCall) => $outcome;
PdevGetState(m, call) ==
    Unless(m, PdevFailures(m, call.granule), [NoResults EXCEPT !.count = PdevStates[PdevAt(m, call.granule).state]], m)
===============================================================================
