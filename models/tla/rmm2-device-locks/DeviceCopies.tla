----------------------------- MODULE DeviceCopies -----------------------------
(* What each lock protects of the RMM's knowledge of devices. As in Locking.tla, a CPU decides  *)
(* on its copies and writes them back later. The devices themselves and the SMMU's caches are   *)
(* hardware, and have no lock.                                                                  *)
EXTENDS Locking, DeviceCommands

(* A `task` with more. The VDEVs and PDEVs in `listed` are those that a lock's owner keeps a    *)
(* list of. Of the granules that it has found by itself, those that are `gone` were in the      *)
(* wrong state, and those that have `passed` were the right VDEV when it last let go of them.   *)
(* @typeAlias: deviceTask = { call: $deviceCall, stage: Str, todo: Set($argument), held: Set(Int), seen: Set(Int),
                              copies: $equipped, claims: $claims, gone: Set(Int), passed: Set(Int),
                              listed: { vdevs: Int -> $vdev, pdevs: Int -> $pdev } };
*)
DeviceCopyTypes == TRUE

\* Locks are numbered as granules are. These have none: one is for all SMMUs, and one for the list of all streams.
SmmuLock == -3
StreamsLock == -4

\* @type: ($deviceCall, Set($argument)) => $deviceTask;
NewDeviceTask(call, arguments) ==
    AsRecord([todo |-> arguments, copies |-> DeviceBoot, gone |-> {}, passed |-> {}, listed |-> [vdevs |-> Empty, pdevs |-> Empty]]
             @@ NewTask(call, IF arguments = {} THEN "planned" ELSE "arguments"))

\* @type: (Int -> a, Set(Int), a => a) => (Int -> a);
Excerpts(map, keys, Excerpt(_)) == TLCEval([key \in keys \intersect DOMAIN map |-> Excerpt(map[key])])

(* A list has only what is fixed at creation. An RD, a PDEV and the SMMU each list their VDEVs, *)
(* and both ends list a stream, so whoever adds or removes one needs all of those locks.        *)
\* @type: ($deviceTask, $equipped, Int) => $deviceTask;
WithListsCopied(task, m, lock) ==
    LET all == m.devices
        vdevs == {g \in DOMAIN all.vdevs : lock \in {all.vdevs[g].rd, all.vdevs[g].pdev, SmmuLock}}
        streams == {g \in DOMAIN all.streams : lock \in {g, all.streams[g].port, StreamsLock}}
        pdevs == CASE lock = SmmuLock -> {all.vdevs[g].pdev : g \in vdevs} [] lock = StreamsLock -> streams [] OTHER -> {}
        \* @type: $vdev => $vdev;
        OfVdev(vdev) == [vdev EXCEPT !.state = "", !.op = "", !.channel = "", !.answer = "", !.nonces = NoNonces]
        \* @type: $pdev => $pdev;
        OfPdev(pdev) == [pdev EXCEPT !.state = "", !.op = "", !.channel = ""]
        \* @type: $stream => $stream;
        OfStream(stream) == IF lock = StreamsLock THEN [stream EXCEPT !.state = ""] ELSE stream
    IN  [task EXCEPT !.listed = [vdevs |-> @.vdevs @@ Excerpts(all.vdevs, vdevs, OfVdev), pdevs |-> @.pdevs @@ Excerpts(all.pdevs, pdevs, OfPdev)],
                     !.copies.devices.streams = @ @@ Excerpts(all.streams, streams, OfStream)]

\* @type: ($deviceTask, $equipped, Int) => $deviceTask;
DeviceCopied(task, m, lock) ==
    LET all == m.devices IN
    WithListsCopied(
        [Copied(task, m, lock) EXCEPT !.copies.devices =
            IF lock = SmmuLock THEN [@ EXCEPT !.smmus = all.smmus, !.tables = all.tables, !.entries = all.entries]
            ELSE [@ EXCEPT !.allowed = @ \union (all.allowed \intersect {lock}), !.pdevs = WithCopy(@, all.pdevs, lock),
                           !.vdevs = WithCopy(@, all.vdevs, lock), !.requests = WithCopy(@, all.requests, lock)]],
        m, lock)

(* A running REC makes its request without a lock, as it exits. `outdated` stands for comparing *)
(* a serial number in the request with that in the VDEV, so it is read under the VDEV's lock.   *)
\* @type: ($deviceTask, $equipped) => (Int -> $deviceRequest);
RequestsKnownTo(task, m) ==
    LET shared == m.devices.requests
        copies == Excerpts(shared, RunningRecs(task.copies), LAMBDA request : request) @@ task.copies.devices.requests
        trusted == IF On("recheck_relocked_vdev") THEN {} ELSE task.passed \intersect task.held
    IN  TLCEval([rec \in DOMAIN copies |-> [copies[rec] EXCEPT !.outdated = shared[rec].outdated /\ copies[rec].vdev \notin trusted]])

\* @type: ($deviceTask, $equipped) => $equipped;
WithDevicesKnownTo(task, m) ==
    [AsKnownTo(task, m) EXCEPT !.devices =
        [task.copies.devices EXCEPT !.vdevs = @ @@ task.listed.vdevs, !.pdevs = @ @@ task.listed.pdevs, !.requests = RequestsKnownTo(task, m),
                                    !.functions = m.devices.functions, !.staleEntries = m.devices.staleEntries, !.stalePages = m.devices.stalePages]]

\* @type: ($equipped, $equipped, $equipped) => $equipped;
WithDevicesWrittenBack(m, known, changed) ==
    LET all == m.devices
        old == known.devices
        \* @type: (Set(a), Set(a), Set(a)) => Set(a);
        Members(shared, was, now) == (shared \ (was \ now)) \union (now \ was)
        destroyed == DOMAIN old.vdevs \ DOMAIN changed.devices.vdevs
        \* @type: (Int -> $deviceRequest) => (Int -> $deviceRequest);
        Outdating(requests) == TLCEval([rec \in DOMAIN requests |-> [requests[rec] EXCEPT !.outdated = @ \/ requests[rec].vdev \in destroyed]])
    IN  [WrittenBack(m, known, changed) EXCEPT !.devices =
            [@ EXCEPT !.allowed = Members(all.allowed, old.allowed, @), !.smmus = Members(all.smmus, old.smmus, @),
                      !.tables = Members(all.tables, old.tables, @), !.entries = WithChanges(all.entries, old.entries, @),
                      !.pdevs = WithChanges(all.pdevs, old.pdevs, @), !.streams = WithChanges(all.streams, old.streams, @),
                      !.vdevs = WithChanges(all.vdevs, old.vdevs, @), !.requests = Outdating(WithChanges(all.requests, old.requests, @))]]
===============================================================================
