---------------------------- MODULE StreamCommands ----------------------------
(* The stream between the endpoint `granule` and the root port `target`. Its handle is the call's `word`. *)
EXTENDS DeviceState

\* @type: ($equipped, $deviceCall) => Set($failure);
EndsFailures(m, call) ==
    AddressFailures(call.granule, Is(m, call.granule, "PDEV"), "pdev_1_align", "pdev_1_bound", "pdev_1_gran_state")
    \union AddressFailures(call.target, Is(m, call.target, "PDEV"), "pdev_2_align", "pdev_2_bound", "pdev_2_gran_state")

\* @type: ($equipped, $deviceCall, Set(Str), Bool) => Set($failure);
ReadinessFailures(m, call, states, needsNoOp) ==
    LET endpoint == PdevAt(m, call.granule)
        port == PdevAt(m, call.target)
    IN  Input(endpoint.state \notin states, "pdev_1_state") \union Input(port.state \notin states, "pdev_2_state")
        \union Input(endpoint.channel # "IDLE", "pdev_1_comm_state") \union Input(port.channel # "IDLE", "pdev_2_comm_state")
        \union Input(needsNoOp /\ endpoint.op # "", "pdev_1_op") \union Input(needsNoOp /\ port.op # "", "pdev_2_op")

\* @type: ($equipped, $deviceCall, $stream, Str) => $equipped;
WithStreamOp(m, call, stream, op) ==
    LET both == WithPdev(WithPdev(m, call.granule.granule, Beginning(PdevAt(m, call.granule), op)),
                         call.target.granule, Beginning(PdevAt(m, call.target), op))
    IN  [both EXCEPT !.devices.streams = Put(@, call.granule.granule, [stream EXCEPT !.state = op])]

\* B4.5.34, A9.3.2. A stream's state is CONNECTED, or the operation that is under way.
\* @type: ($equipped, $deviceCall) => $outcome;
StreamConnect(m, call) ==
    LET params == call.device
        streams == m.devices.streams
        others == DOMAIN streams \ {call.granule.granule}
        stream == [port |-> call.target.granule, handle |-> call.word.value, id |-> params.id, state |-> "", ranges |-> params.ranges]
        ofEnds == Input(PdevAt(m, call.granule).category # "endpoint", "pdev_1_category")
                  \union Input(PdevAt(m, call.target).category # "root port", "pdev_2_category")
                  \union ReadinessFailures(m, call, {"READY"}, TRUE)
                  \union Input(call.granule.granule \in DOMAIN streams, "stream_type_exists")
                  \union Input(\E g \in others : streams[g].port = stream.port /\ streams[g].id = stream.id, "ide_sid_free")
                  \union Input(Overlap({PdevAt(m, call.granule).requesters}, {m.devices.pdevs[g].requesters : g \in others}), "rid_range_free")
        ofRanges == Input(~AreWithin(params.ranges, Bus.memory), "addr_range_bound")
                    \union Input(On("streams_do_not_overlap") /\ \E g \in others : Overlap(params.ranges, streams[g].ranges), "addr_range_free")
    IN  Unless(m, Then(BufferFailures(m, call), ParamsFailures(call) \union ofRanges \union Then(EndsFailures(m, call), ofEnds)),
               [NoResults EXCEPT !.features = stream.handle], WithStreamOp(m, call, stream, "CONNECT"))

\* @type: ($equipped, $deviceCall) => $stream;
StreamOf(m, call) == m.devices.streams[call.granule.granule]

\* @type: ($equipped, $deviceCall, Set($failure), Set($failure)) => Set($failure);
StreamFailures(m, call, ofEnds, ofStream) ==
    LET isValid == /\ call.granule.granule \in DOMAIN m.devices.streams
                   /\ StreamOf(m, call).port = call.target.granule /\ StreamOf(m, call).handle = call.word.value
    IN  Then(EndsFailures(m, call), ofEnds \union Then(Input(~isValid, "stream_valid"), ofStream))

\* B4.5.35
\* @type: ($equipped, $deviceCall) => $outcome;
StreamDisconnect(m, call) ==
    LET isInUse == VdevsOf(m, call.granule.granule) # {} /\ On("disconnect_only_without_vdevs") IN
    Unless(m, StreamFailures(m, call, ReadinessFailures(m, call, {"READY", "ERROR"}, FALSE) \union Device(isInUse, "pdev_1_num_vdevs"),
                             Device(StreamOf(m, call).state # "CONNECTED", "stream_state")),
           NoResults, WithStreamOp(m, call, StreamOf(m, call), "DISCONNECT"))

\* B4.5.36, B4.5.37
\* @type: ($equipped, $deviceCall, Str) => $outcome;
StreamRekey(m, call, op) ==
    Unless(m, StreamFailures(m, call, ReadinessFailures(m, call, {"READY"}, TRUE), Device(StreamOf(m, call).state # "CONNECTED", "stream_state")),
           NoResults, WithStreamOp(m, call, StreamOf(m, call), op))

\* B4.5.33
\* @type: ($equipped, $deviceCall) => $outcome;
StreamComplete(m, call) ==
    LET g == call.granule.granule
        stream == StreamOf(m, call)
        isThrough == \A pa \in {call.granule, call.target} : PdevAt(m, pa).op = "STREAM_COMPLETE"
        idle == WithPdev(WithPdev(m, g, [PdevAt(m, call.granule) EXCEPT !.op = ""]), call.target.granule, [PdevAt(m, call.target) EXCEPT !.op = ""])
    IN  Unless(m, StreamFailures(m, call, ReadinessFailures(m, call, {"READY"}, FALSE) \union Device(~isThrough, "complete"),
                                 Device(stream.state = "CONNECTED", "stream_state")),
               NoResults,
               [idle EXCEPT !.devices.streams = IF stream.state = "DISCONNECT" THEN Drop(@, g) ELSE Put(@, g, [stream EXCEPT !.state = "CONNECTED"])])
===============================================================================
