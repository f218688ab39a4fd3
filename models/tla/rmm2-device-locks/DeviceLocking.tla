----------------------------- MODULE DeviceLocking ----------------------------
(* Which locks a device command takes, and in what order:                                 *)
(*   1. RDs, RECs, PDEVs, VDEVs and unmapped granules, lowest address first;              *)
(*   2. tables, hand over hand;                                                           *)
(*   3. mapped granules, lowest address first;                                            *)
(*   4. the SMMU's lock, or that of the list of streams.                                  *)
EXTENDS DeviceCopies

\* @type: (Int, Int, Str, Str) => $argument;
Needing(position, g, state, condition) == [position |-> position, granule |-> g, state |-> state, condition |-> condition]

\* These change nothing but their VDEV.
VdevOperations == {"VDEV_COMMUNICATE", "VDEV_LOCK", "VDEV_START", "VDEV_GET_MEASUREMENTS", "VDEV_GET_INTERFACE_REPORT", "VDEV_ABORT"}

\* @type: $deviceCall => Set($argument);
DeviceArguments(call) ==
    LET name == call.name
        g == call.granule.granule
        rd == Needing(1, call.rd.granule, "RD", "rd_state")
        rec == Needing(2, call.rec.granule, "REC", "rec_gran_state")
        pdev == Needing(2, call.target.granule, "PDEV", "pdev_gran_state")
        vdev == Needing(3, g, "VDEV", "vdev_gran_state")
    IN
    CASE name \in SmmuNames -> {}
      [] name = "PDEV_CREATE" -> {Needing(1, g, "DELEGATED", "pdev_state")}
      [] name \in PdevNames \ {"PDEV_CREATE"} -> {[pdev EXCEPT !.granule = g]}
      [] name \in StreamNames -> {Needing(1, g, "PDEV", "pdev_1_gran_state"), [pdev EXCEPT !.condition = "pdev_2_gran_state"]}
      [] name = "VDEV_CREATE" -> {rd, pdev, [vdev EXCEPT !.state = "DELEGATED"]}
      [] name \in VdevOperations \union {"VDEV_UNLOCK", "VDEV_DESTROY"} -> {rd, pdev, vdev}
      [] name = "VDEV_GET_STATE" -> {vdev}
      [] name = "VDEV_COMPLETE" -> {rec, vdev}
      [] name = "RTT_DEV_MAP" ->
            {rd, Needing(2, call.target.granule, "VDEV", "vdev_gran_state")}
            \union When(On("lock_data_before_tables"), Needing(3, g, "DEV_DELEGATED", "gran_state"))
      [] name = "RTT_DEV_VALIDATE" -> {rd, rec}
      [] name = "GRANULE_RANGE_UNDELEGATE" /\ IsDeviceMemory(call.granule) -> {Needing(1, g, "DEV_DELEGATED", "state")}
      [] OTHER -> Arguments(call)

\* The request that a REC_ENTER is to serve, or that an RTT_DEV_VALIDATE works on, if there is one.
\* @type: (Int -> $deviceRequest, $call) => Set($deviceRequest);
RequestsServed(requests, call) ==
    LET stage == CASE call.name = "REC_ENTER" -> "named" [] call.name = "RTT_DEV_VALIDATE" -> "mapping" [] OTHER -> ""
    IN  {request \in When(call.rec.granule \in DOMAIN requests, requests[call.rec.granule]) : request.stage = stage}

\* @type: $deviceTask => Bool;
MayDropStream(task) == task.call.name = "PDEV_DESTROY" /\ task.call.granule.granule \in DOMAIN task.copies.devices.streams

(* What a command has found by itself so far: the VDEV of its REC's request, for VDEV_GET_INFO *)
(* that one's PDEV too, or a stream's other end. The Host has not named them, so no condition  *)
(* goes with them.                                                                             *)
\* @type: ($deviceTask, Int -> $deviceRequest) => Set($argument);
Found(task, requests) ==
    LET vdevs == task.copies.devices.vdevs
        \* @type: $deviceRequest => Set($argument);
        Through(request) ==
            When(~(request.outdated /\ request.vdev \in task.gone), Needing(3, request.vdev, "VDEV", ""))
            \union When(request.call.name = "VDEV_GET_INFO" /\ request.vdev \in DOMAIN vdevs, Needing(4, vdevs[request.vdev].pdev, "PDEV", ""))
    IN  UNION {Through(request) : request \in RequestsServed(requests, task.call)}
        \union When(MayDropStream(task), Needing(4, StreamOf(task.copies, task.call).port, "PDEV", ""))

\* With all of rule 1 locked. A VDEV keeps its own Realm and PDEV alive, so an operation on it needs their locks no longer.
\* @type: $deviceTask => Set(Int);
KeptLocks(task) ==
    LET call == task.call
        vdev == VdevAt(task.copies, call.granule)
        \* @type: $pa => Set(Int);
        Unkept(pa) == When(~On("keep_vdev_locked"), pa.granule)
    IN  IF call.name = "RTT_DEV_MAP" THEN task.held \ Unkept(call.target)
        ELSE IF call.name \in VdevOperations /\ call.granule.granule \in DOMAIN task.copies.devices.vdevs
                /\ vdev.rd = call.rd.granule /\ vdev.pdev = call.target.granule
        THEN {call.granule.granule} \ Unkept(call.granule)
        ELSE task.held

-------------------------------------------------------------------------------

\* @type: $deviceTask => Set(Str);
RealmCallsServed(task) == {request.call.name : request \in RequestsServed(task.copies.devices.requests, task.call)}

\* @type: $deviceTask => Set(Int);
NextDeviceTable(task) ==
    LET call == task.call IN
    IF call.name \in MappingNames THEN {WalkFor(task.copies, call).table} \ task.seen
    ELSE IF "VDEV_GET_INFO" \in RealmCallsServed(task)
    THEN {LeafWalk(task.copies, RecOf(task.copies, call).stage2, RequestOf(task.copies, call).call.ipa).table} \ task.seen
    ELSE NextTable(task)

\* @type: Set(Int) => Set(Int);
Lowest(granules) == When(granules # {}, Least(granules))

\* Once the walk has ended: the granule that the command is about to free, or has yet to lock.
\* @type: $deviceTask => Set(Int);
NextBelowTables(task) ==
    LET entry == WalkFor(task.copies, task.call).entry IN
    CASE task.call.name = "RTT_DEV_UNMAP" -> IF entry.hipas = "ASSIGNED_DEV" THEN Lowest(Run(entry.granule, entry.pages) \ task.seen) ELSE {}
      [] task.call.name = "RTT_DEV_MAP" -> {task.call.granule.granule} \ task.seen
      [] OTHER -> NextDoomed(task)

(* These two read the state of each granule of the VDEV's ranges, without its lock, which would *)
(* be out of order. One that is unmapped stays so, because a map needs the VDEV's lock.         *)
\* @type: $deviceTask => Set(Int);
NextToScan(task) ==
    IF task.call.name \notin {"VDEV_UNLOCK", "VDEV_DESTROY"} THEN {}
    ELSE Lowest(UNION {range.from..(range.to - 1) : range \in VdevAt(task.copies, task.call.granule).ranges} \ task.seen)

\* An unmap has the SMMU forget what it has removed.
SmmuLockers == SmmuNames \union {"VDEV_CREATE", "VDEV_UNLOCK", "VDEV_DESTROY", "RTT_DEV_UNMAP", "RTT_DATA_UNMAP", "RTT_DESTROY"}

\* @type: $deviceTask => Set(Int);
LastLock(task) ==
    (When(task.call.name \in SmmuLockers \/ RealmCallsServed(task) \intersect {"VDEV_DMA_ENABLE", "VDEV_DMA_DISABLE"} # {}, SmmuLock)
     \union When(task.call.name \in {"PDEV_STREAM_CONNECT", "PDEV_STREAM_COMPLETE"} \/ MayDropStream(task), StreamsLock)) \ task.seen

\* Past rule 1, `todo` has the next lock alone, if the next step takes one. That is what Wanted asks.
\* @type: $deviceTask => $deviceTask;
Planned(task) ==
    LET next == IF NextDeviceTable(task) # {} THEN NextDeviceTable(task)
                ELSE IF NextBelowTables(task) # {} THEN NextBelowTables(task)
                ELSE IF NextToScan(task) # {} THEN {} ELSE LastLock(task)
    IN  IF task.stage = "arguments" THEN task ELSE [task EXCEPT !.todo = {Needing(1, lock, "", "") : lock \in next}]
===============================================================================
