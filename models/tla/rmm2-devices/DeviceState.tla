------------------------------ MODULE DeviceState -----------------------------
(* What the RMM knows of devices, and what they and the SMMU have themselves. All of it is the *)
(* field `devices` of the machine. Sections are those of the draft DEN0137 2.0-bet1.           *)
EXTENDS Operations

\* Of granules or of requester ids, from `from` up to `to`.
\* @typeAlias: range = { from: Int, to: Int };
CONSTANT
    (* Device memory is among the platform's banks too. `streams` has the number of stream ids of  *)
    (* each SMMU, and `tableSize` that of a level-2 table. A function's id is its stream id.       *)
    \* @type: { memory: Set($range), streams: Seq(Int), tableSize: Int, functions: Int -> $range };
    Bus

(* Firmware compares a nonce's `value`. Its `owner` is a label that no command reads, and tells *)
(* it from every other.                                                                         *)
\* @typeAlias: nonces = { lock: $word, measurements: $word, report: $word };
\* A `channel` is IDLE, PENDING, ACTIVE or ERROR, and `op` what it is in use for.
\* @typeAlias: pdev = { category: Str, smmu: Int, id: Int, requesters: $range, hash: Int, state: Str, op: Str, channel: Str };
\* Of an endpoint. Only non-coherent streams are modelled.
\* @typeAlias: stream = { port: Int, handle: Str, id: Int, state: Str, ranges: Set($range) };
\* `name` is the Realm's for it. `answer` is the device's to the request that is out: "", "accepted" or "refused".
(* @typeAlias: vdev = { rd: Int, pdev: Int, name: Str, function: Int, ranges: Set($range), state: Str, op: Str,
                        channel: Str, answer: Str, nonces: $nonces };
*)
(* A Realm's `call` is "asked", then "named" when the Host has given its `vdev`, and "mapping" *)
(* while the Host validates from `call.ipa` and `call.granule` on. It is `outdated` if that    *)
(* VDEV has been destroyed since.                                                              *)
\* @typeAlias: deviceRequest = { call: $deviceCall, stage: Str, vdev: Int, outdated: Bool };
(* `state` is TDISP's: UNLOCKED, LOCKED, RUN or ERROR. The rest is history, which no command  *)
(* reads: the label of the nonce of the `lock` that is in force, the Realms that have accepted *)
(* its `dma` in that lock, and the `pages` that each has validated in it.                      *)
\* @typeAlias: function = { state: Str, lock: Int, dma: Set(Int), pages: Set({ rd: Int, granule: Int }) };
\* @typeAlias: streamEntry = { rd: Int, stage2: $stage2 };
(* `entries` are those of the stream table that let DMA through. The SMMU's caches have only *)
(* what is out of date: `staleEntries` and `stalePages`. `remains` are destroyed VDEVs that  *)
(* a new one would take over.                                                                *)
(* @typeAlias: devices = {
     allowed: Set(Int), pdevs: Int -> $pdev, streams: Int -> $stream, vdevs: Int -> $vdev, remains: Int -> $vdev,
     requests: Int -> $deviceRequest, smmus: Set(Int), tables: Set({ smmu: Int, first: Int }),
     entries: Int -> $streamEntry, staleEntries: Int -> $streamEntry,
     stalePages: Set({ vmid: Int, ipa: $ipa, entry: $entry }), functions: Int -> $function };
*)
\* @typeAlias: equipped = { devices: $devices, a };
(* The further arguments of a call. `smmu` is 0 for none that exists. `id` is a PDEV's, a stream's *)
(* or a function's. `flaws` are the conditions that hold of a page of parameters by itself.        *)
(* `choice` is the firmware's: how far a communication gets, or which status a Realm is given.     *)
(* `nonce` is the one that it makes if it needs one. `flag` says that a new Realm may have         *)
(* devices, that a mapping is to be coherent, or that REC_ENTER rejects one.                       *)
(* @typeAlias: arguments = { category: Str, smmu: Int, id: Int, requesters: $range, hash: Int, ranges: Set($range),
                             name: Str, message: Str, flaws: Set(Str), choice: Str, nonce: $word, nonces: $nonces, flag: Bool };
*)
\* @typeAlias: deviceCall = { device: $arguments, a };
DeviceTypes == TRUE

\* @type: (Int, Int) => $range;
From(from, to) == [from |-> from, to |-> to]

\* @type: $nonces;
NoNonces == [lock |-> Zero, measurements |-> Zero, report |-> Zero]

\* @type: $arguments;
NoArguments ==
    [category |-> "", smmu |-> 0, id |-> Blank, requesters |-> From(0, 0), hash |-> 0, ranges |-> {}, name |-> "", message |-> "",
     flaws |-> {}, choice |-> "", nonce |-> Zero, nonces |-> NoNonces, flag |-> FALSE]

\* @type: $deviceCall => $arguments;
ArgumentsOf(call) == Get(call, "device", NoArguments)

\* @type: ($call, $arguments) => $deviceCall;
WithArguments(call, arguments) == AsRecord([device |-> arguments] @@ call)

\* @type: $function;
Unlocked == [state |-> "UNLOCKED", lock |-> Nobody, dma |-> {}, pages |-> {}]

\* @type: $equipped;
DeviceBoot ==
    AsRecord([devices |-> [allowed |-> {}, pdevs |-> Empty, streams |-> Empty, vdevs |-> Empty, remains |-> Empty, requests |-> Empty,
                           smmus |-> {}, tables |-> {}, entries |-> Empty, staleEntries |-> Empty, stalePages |-> {},
                           functions |-> Empty]] @@ Reset)

\* A step that the draft lacks. A firmware that takes it all the same makes a call "with care".
\* @type: ($call, Str) => Bool;
Repaired(call, repair) == On(repair) \/ call.latitude = "with care"

-------------------------------------------------------------------------------

\* @type: ($range, Int) => Bool;
IsIn(range, n) == range.from <= n /\ n < range.to

\* @type: (Set($range), Int) => Bool;
IsInAny(ranges, n) == \E range \in ranges : IsIn(range, n)

\* @type: (Set($range), Set($range)) => Bool;
Overlap(some, others) == \E a \in some, b \in others : a.from < b.to /\ b.from < a.to

\* Within their union.
\* @type: (Set($range), Set($range)) => Bool;
AreWithin(inner, outer) ==
    \A range \in inner : IsInAny(outer, range.from) /\ \A each \in outer : IsIn(range, each.to) => IsInAny(outer, each.to)

\* @type: $pa => Bool;
IsDeviceMemory(pa) == pa.high = 0 /\ IsInAny(Bus.memory, pa.granule)

\* @type: (Bool, Str) => Set($failure);
Device(holds, name) == Fails(holds, name, "ERROR_DEVICE", 0)

\* @type: $deviceCall => Set($failure);
ParamsFailures(call) == UNION {Input(TRUE, name) : name \in call.device.flaws}

\* @type: ($equipped, $pa) => Set($failure);
PdevFailures(m, pa) == AddressFailures(pa, Is(m, pa, "PDEV"), "pdev_align", "pdev_bound", "pdev_gran_state")

\* @type: ($equipped, $pa) => Set($failure);
VdevFailures(m, pa) == AddressFailures(pa, Is(m, pa, "VDEV"), "vdev_align", "vdev_bound", "vdev_gran_state")

\* @type: ($equipped, $pa) => $pdev;
PdevAt(m, pa) == m.devices.pdevs[pa.granule]

\* @type: ($equipped, $pa) => $vdev;
VdevAt(m, pa) == m.devices.vdevs[pa.granule]

\* @type: ($equipped, Int, $pdev) => $equipped;
WithPdev(m, granule, pdev) == [m EXCEPT !.devices.pdevs = Put(@, granule, pdev)]

\* @type: ($equipped, Int, $vdev) => $equipped;
WithVdev(m, granule, vdev) == [m EXCEPT !.devices.vdevs = Put(@, granule, vdev)]

\* @type: ($equipped, Int) => Set($vdev);
VdevsOf(m, pdev) == {vdev \in Values(m.devices.vdevs) : vdev.pdev = pdev}

\* @type: ($equipped, Int) => $function;
FunctionOf(m, id) == Get(m.devices.functions, id, Unlocked)

\* @type: ($equipped, Int, $function) => $equipped;
WithFunction(m, id, function) == [m EXCEPT !.devices.functions = PutUnless(@, id, function, Unlocked)]

\* @type: ({ op: Str, channel: Str, a }, Str) => { op: Str, channel: Str, a };
Beginning(object, op) == [object EXCEPT !.op = op, !.channel = "PENDING"]

\* The request goes to the page `descriptor`. One word stands for it, and for the exit half of the buffer.
\* @type: ($equipped, $deviceCall) => Set($failure);
CommunicationFailures(m, call) ==
    Then(BufferFailures(m, call),
         ParamsFailures(call) \union Input(call.descriptor.offset # 0, "req_align")
         \union Input(~IsMemory(call.descriptor) \/ (~Accessible(m, call.descriptor, "ns") /\ On("request_must_be_non_secure")), "req_pas"))

\* @type: ($equipped, $deviceCall) => $equipped;
WithRequestWritten(m, call) == IF call.device.choice = "active" THEN Stored(m, call.descriptor.granule, 0, Foreign) ELSE m
===============================================================================
