------------------------------ MODULE DeviceMoves -----------------------------
(* Every call that the Host, a Realm or a device can make. One that a single argument gets refused *)
(* whichever safeguards are on is left out, and so are reads, which the invariants make.           *)
EXTENDS HonestDeviceCalls, Moves2

CONSTANTS
    \* The functions that the attacker's calls may name, and the names that a Realm may know them by.
    \* @type: Set(Int);
    FunctionIds,
    \* @type: Set(Str);
    DeviceNames,
    \* The protected pages that calls on devices may name.
    \* @type: Set(Int);
    DevicePages,
    (* What else is tried: "ranges" that are not the function's own, a "failure" of a communication, *)
    (* a "greeting" from a new VDEV to its device, a "request" page that is not the Host's, "zeros"  *)
    (* for nonces, "strays" for a stream's ends and for the SMMU, other "objects" as one argument,   *)
    (* and the firmware's "choices".                                                                 *)
    \* @type: Set(Str);
    Also,
    \* How many nonces may be known at once.
    \* @type: Int;
    Nonces,
    \* Whether a device asks for DMA in any state, which TDISP forbids.
    \* @type: Bool;
    Rogue

NonceValues == <<"0x1", "0x2", "0x3", "0x4", "0x5", "0x6", "0x7", "0x8", "0x9", "0xa", "0xb", "0xc", "0xd", "0xe", "0xf", "0x10">>

ASSUME Assert(Nonces \in 1..12, "Nonces is from 1 to 12")
ASSUME Assert(Also \subseteq {"ranges", "failure", "greeting", "request", "zeros", "strays", "objects", "choices"},
              "Also takes ranges, failure, greeting, request, zeros, strays, objects and choices")

\* @type: Int => Int;
NonceLabel(n) == -10 - n

\* What GET_INFO has told each Realm.
\* @typeAlias: told = Set({ rd: Int, nonces: $nonces });
\* The numbers of the nonces that nobody knows, so that a search need not count for ever.
\* @type: ($equipped, $told) => Set(Int);
UnknownNonces(m, told) ==
    LET holders == Values(m.devices.vdevs) \union Values(m.devices.remains)
        triples == {each.nonces : each \in told} \union {vdev.nonces : vdev \in holders}
        labels == UNION {{nonce.owner : nonce \in Values(triple)} : triple \in triples} \union {function.lock : function \in Values(m.devices.functions)}
    IN  {n \in DOMAIN NonceValues : NonceLabel(n) \notin labels}

\* B3.226 makes a nonce from the VDEV alone, which a count that begins with each VDEV does.
\* @type: ($equipped, $told, $deviceCall) => $word;
FreshNonce(m, told, call) ==
    LET n == Least(UnknownNonces(m, told))
        own == {nonce.value : nonce \in Values(VdevAt(m, call.granule).nonces)}
        count == Greatest({0} \union {i \in DOMAIN NonceValues : NonceValues[i] \in own})
    IN  [value |-> NonceValues[IF Repaired(call, "nonces_never_repeat") THEN n ELSE (count % Len(NonceValues)) + 1], owner |-> NonceLabel(n)]

BindingNames == VdevNames \ {"VDEV_CREATE", "VDEV_GET_STATE", "VDEV_COMPLETE"}

\* @type: ($equipped, $deviceCall) => Bool;
NeedsNonce(m, call) ==
    call.name = "VDEV_COMMUNICATE" /\ call.device.choice = "done" /\ VdevAt(m, call.granule).op \in {"LOCK", "MEASURE", "REPORT"}

\* With the Realm and the PDEV of its VDEV, and the nonce that the firmware makes.
\* @type: ($equipped, $told, $deviceCall) => $deviceCall;
WithBinding(m, told, call) ==
    IF call.name \notin BindingNames \/ call.granule.granule \notin DOMAIN m.devices.vdevs THEN call
    ELSE [call EXCEPT !.rd = Pa(VdevAt(m, call.granule).rd), !.target = Pa(VdevAt(m, call.granule).pdev),
                      !.device.nonce = IF NeedsNonce(m, call) THEN FreshNonce(m, told, call) ELSE @]

\* The Host cannot forge or replay a message, nor run a REC without entering it.
\* @type: ($equipped, $deviceCall) => Bool;
CanBeMade(m, call) ==
    CASE call.name = "DEVICE_MESSAGE" ->
            \E vdev \in Values(m.devices.vdevs) :
                vdev.function = call.device.id /\ vdev.op = call.device.message /\ vdev.channel = "ACTIVE" /\ vdev.answer = ""
      [] call.name = "VDEV_COMMUNICATE" ->
            call.granule.granule \in DOMAIN m.devices.vdevs /\ MayGetTo(VdevAt(m, call.granule), call.device.choice)
      [] call.name \in RealmNames \union DeviceRealmNames -> call.rec.granule \in RunningRecs(m)
      [] OTHER -> TRUE

-------------------------------------------------------------------------------

\* @type: ($equipped, Str) => Set(Int);
TouchedIn(m, state) == {g \in Touched : StateOf(m, g) = state}

Failures == When("failure" \in Also, "error")

\* @type: Set($deviceCall) => Set($deviceCall);
WithRequestPages(calls) ==
    calls \union IF "request" \in Also THEN {[call EXCEPT !.descriptor = pa] : call \in {each \in calls : each.device.choice = "active"}, pa \in Pas} ELSE {}

\* @type: ($equipped, Str) => Set($deviceCall);
PdevMoves(m, name) ==
    LET pdevs == TouchedIn(m, "PDEV") IN
    CASE name = "PDEV_CREATE" ->
            UNION {{CreatePdev(g, "root port", From(0, 0))} \union {CreatePdev(g, "endpoint", ids) : ids \in {From(0, 2), From(2, 3), From(0, 0)}} :
                      g \in TouchedIn(m, "DELEGATED")}
      [] name = "PDEV_COMMUNICATE" ->
            WithRequestPages(UNION {{TalkToPdev(g, choice) :
                                        choice \in {"active", "done"} \union Failures \union When(m.devices.pdevs[g].category = "root port", "ready")} : g \in pdevs})
      [] name = "PDEV_ABORT" -> {[Bare(OnGranule(name, g)) EXCEPT !.device.choice = choice] : g \in pdevs, choice \in {""} \union Failures}
      [] name = "PDEV_SET_PUBKEY" -> {Bare(Buffered(OnGranule(name, g))) : g \in pdevs}
      [] OTHER -> {Bare(OnGranule(name, g)) : g \in pdevs}

\* @type: ($equipped, Str) => Set($deviceCall);
StreamMoves(m, name) ==
    LET Of(category) == {g \in TouchedIn(m, "PDEV") : m.devices.pdevs[g].category = category \/ "strays" \in Also} IN
    IF name = "PDEV_STREAM_CONNECT"
    THEN {Connect(g, port, m.devices.pdevs[g].id, range) : g \in Of("endpoint"), port \in Of("root port"), range \in {From(20, 23), From(23, 24), From(20, 24)}}
    ELSE {OnStream(name, g, port) : g \in Of("endpoint"), port \in Of("root port")}

\* @type: Int => Set(Set($range));
RangesTried(id) ==
    {{Bus.functions[id]}} \union IF "ranges" \in Also THEN {{}} \union {{From(g, g + 1)} : g \in Touched \intersect DeviceRam} ELSE {}

\* @type: ($equipped, $told, Str) => Set($deviceCall);
VdevMoves(m, told, name) ==
    LET vdevs == TouchedIn(m, "VDEV")
        endpoints == {g \in DOMAIN m.devices.pdevs : m.devices.pdevs[g].category = "endpoint"}
        Choices(g) == {"done"} \union Failures \union When(m.devices.vdevs[g].state # "NEW" \/ "greeting" \in Also, "active")
        \* @type: $deviceCall => Bool;
        IsWithinBounds(call) == NeedsNonce(m, call) => Len(NonceValues) - Cardinality(UnknownNonces(m, told)) < Nonces
    IN
    CASE name = "VDEV_CREATE" ->
            UNION {{CreateVdev(g, rd, pdev, id, deviceName, ranges) :
                       g \in TouchedIn(m, "DELEGATED"), rd \in TouchedIn(m, "RD"), pdev \in endpoints, deviceName \in DeviceNames, ranges \in RangesTried(id)} :
                      id \in FunctionIds}
      [] name = "VDEV_COMPLETE" -> {NameVdev(rec, g) : rec \in DOMAIN m.devices.requests, g \in vdevs}
      [] name = "VDEV_COMMUNICATE" ->
            {WithBinding(m, told, call) : call \in {each \in WithRequestPages(UNION {{TalkToVdev(g, choice) : choice \in Choices(g)} : g \in vdevs}) :
                                                       CanBeMade(m, each) /\ IsWithinBounds(each)}}
      [] OTHER -> {WithBinding(m, told, OnVdev(name, g)) : g \in vdevs}

\* Over one of the pages, or over both.
\* @type: $deviceCall => Set($deviceCall);
OverPages(call) == {AtPage(call, page) : page \in DevicePages} \union When(DevicePages = {0, 1}, [call EXCEPT !.ipa = Page(0), !.top = Page(2)])

\* @type: ($equipped, Str) => Set($deviceCall);
MappingMoves(m, name) ==
    LET \* @type: Int => Set($deviceCall);
        For(rd) ==
            CASE name = "RTT_DEV_MAP" ->
                    {[MapRegisters(rd, vdev, g, 0) EXCEPT !.size = Fanout] : vdev \in TouchedIn(m, "VDEV"), g \in Touched \intersect DeviceRam}
              [] name = "RTT_DEV_UNMAP" -> {UnmapPage(name, rd, 0)}
              [] OTHER -> {[ForRec(name, rd, rec, 0) EXCEPT !.latitude = latitude] : rec \in DOMAIN m.devices.requests, latitude \in {"", "through"}}
        \* @type: $deviceCall => $deviceCall;
        Sized(call) == IF name = "RTT_DEV_MAP" THEN [call EXCEPT !.size = call.top.page - call.ipa.page] ELSE call
    IN  {Sized(call) : call \in UNION {OverPages(each) : each \in UNION {For(rd) : rd \in TouchedIn(m, "RD")}}}

\* A Realm passes any nonces that it has been told, old ones too, and any address.
\* @type: ($equipped, $told, Str, Int) => Set($deviceCall);
RequestMoves(m, told, name, rec) ==
    LET known == When("zeros" \in Also, NoNonces) \union {each.nonces : each \in {entry \in told : entry.rd = m.recs[rec].rd}}
        calls == CASE name = "VDEV_GET_INFO" -> {AskInfo(rec, deviceName, page) : deviceName \in DeviceNames, page \in {0} \union When(0 \in DevicePages, 1)}
                   [] name = "VDEV_VALIDATE_MAPPING" ->
                         UNION {OverPages(AskValidation(rec, deviceName, g, 0)) : deviceName \in DeviceNames, g \in Touched \intersect DeviceRam}
                   [] OTHER -> {Asking(name, rec, deviceName) : deviceName \in DeviceNames}
    IN  IF name \in Consents THEN {[call EXCEPT !.device.nonces = nonces] : call \in calls, nonces \in known} ELSE calls

\* Also as a firmware serves a Realm's call that asks for the page before it looks for the VDEV.
\* @type: ($equipped, $call) => Set($deviceCall);
WithChoices(m, call) ==
    {call} \union IF "choices" \notin Also \/ ~IsAt(m, call, "named") THEN {}
                  ELSE {WithArguments([call EXCEPT !.latitude = latitude], [NoArguments EXCEPT !.choice = "page"]) : latitude \in {"", "keeps", "with care"}}

\* @type: Set($deviceCall) => Set($deviceCall);
WithStraySmmu(calls) == calls \union IF "strays" \in Also THEN {[call EXCEPT !.device.smmu = 0] : call \in calls} ELSE {}

\* Another VDEV has its own VDEV_COMMUNICATE, since the firmware's choice and nonce depend on the VDEV.
\* @type: ($equipped, Set($deviceCall)) => Set($deviceCall);
WithOtherObjects(m, calls) ==
    LET \* @type: ($deviceCall, Int) => Set($deviceCall);
        Naming(call, g) ==
            When(call.granule # NoPa /\ ~(call.name = "VDEV_COMMUNICATE" /\ StateOf(m, g) = "VDEV"), [call EXCEPT !.granule = Pa(g)])
            \union When(call.rd # NoPa, [call EXCEPT !.rd = Pa(g)]) \union When(call.target # NoPa, [call EXCEPT !.target = Pa(g)])
            \union When(call.rec # NoPa, [call EXCEPT !.rec = Pa(g)])
    IN  calls \union IF "objects" \in Also THEN UNION {Naming(call, g) : call \in calls, g \in Touched} ELSE {}

\* Those of `rmm2`, whose checks try every other page as a buffer.
\* @type: ($equipped, $rmm, Str) => Set($call);
PlainMoves(m, rmm, name) ==
    LET \* @type: $call => Bool;
        IsTried(call) == /\ call.rec = NoPa \/ call.rec.granule \in Touched
                         /\ call.buffer \in {NoPa} \union When(name \notin Unmaps, Pa(HostPage))
        calls == UNION {WithRanges(move) : move \in {each \in Moves2(m, rmm, name) : IsTried(each)}}
    IN  IF name = "REALM_CREATE" THEN {AllowingDevices(call) : call \in calls} ELSE calls

\* @type: ($equipped, $rmm, $told, Str) => Set($deviceCall);
DeviceMoves(m, rmm, told, name) ==
    CASE name \in VdevNames -> WithOtherObjects(m, VdevMoves(m, told, name))
      [] name = "DEVICE_MESSAGE" ->
            {call \in {Carry(vdev.function, vdev.op) : vdev \in Values(m.devices.vdevs)} : CanBeMade(m, call)}
      [] name \in DeviceRealmNames -> UNION {RequestMoves(m, told, name, rec) : rec \in RunningRecs(m) \intersect Touched}
      [] name = "REC_ENTER" -> UNION {WithChoices(m, Enter(rec, HostPage)) : rec \in TouchedIn(m, "REC") \ RunningRecs(m)}
      [] name \in MappingNames -> WithOtherObjects(m, MappingMoves(m, name))
      [] name \in PdevNames -> WithOtherObjects(m, PdevMoves(m, name))
      [] name \in StreamNames -> WithOtherObjects(m, StreamMoves(m, name))
      [] name \in {"PSMMU_ACTIVATE", "PSMMU_DEACTIVATE"} -> WithStraySmmu({OnSmmu(name, Blank)})
      [] name \in {"PSMMU_ST_L2_CREATE", "PSMMU_ST_L2_DESTROY"} -> WithStraySmmu({OnSmmu(name, TableFor(1, id).first) : id \in FunctionIds})
      [] name = "FUNCTION_RESET" -> {OnFunction(name, id) : id \in FunctionIds}
      [] name \in {"DMA_WRITE", "ROGUE_WRITE"} ->
            IF name \in RogueNames /\ ~Rogue THEN {} ELSE {[ByFunction(name, id, ipa) EXCEPT !.word = Foreign] : id \in FunctionIds, ipa \in Pages}
      [] OTHER -> PlainMoves(m, rmm, name)
===============================================================================
