---------------------------- MODULE DeviceLockMoves ---------------------------
(* The calls that are made. As in `rmm-locks`, an argument is chosen at the step that first *)
(* uses it: granules at the first lock, a range before the walk, and the rest at the end.   *)
EXTENDS DeviceLocking, HonestDeviceCalls, Moves2

CONSTANT
    (* With "fitting", each granule of a call is in a state that fits its part. With "aliased" it may *)
    (* also be another of the call's arguments, and with "stray" one may besides be any granule.      *)
    \* @type: Str;
    Naming

ASSUME Assert(Naming \in {"fitting", "aliased", "stray"}, "Naming is fitting, aliased or stray")

\* For each granule that a command names, the states that fit.
\* @type: Str => (Str -> Set(Str));
Parts(name) ==
    LET rd == "rd" :> {"RD"}
        rec == "rec" :> {"REC"}
        pdev == "target" :> {"PDEV"}
        Granule(state) == "granule" :> {state}
    IN
    CASE name \in SmmuNames -> Empty
      [] name = "PDEV_CREATE" -> Granule("DELEGATED")
      [] name \in PdevNames \ {"PDEV_CREATE"} -> Granule("PDEV")
      [] name \in StreamNames -> Granule("PDEV") @@ pdev
      [] name = "VDEV_CREATE" -> rd @@ pdev @@ Granule("DELEGATED")
      [] name \in VdevOperations \union {"VDEV_UNLOCK", "VDEV_DESTROY"} -> rd @@ pdev @@ Granule("VDEV")
      [] name = "VDEV_GET_STATE" -> Granule("VDEV")
      [] name = "VDEV_COMPLETE" -> rec @@ Granule("VDEV")
      [] name = "RTT_DEV_MAP" -> rd @@ ("target" :> {"VDEV"}) @@ ("granule" :> {"DEV_DELEGATED", "DEV"})
      [] name = "RTT_DEV_VALIDATE" -> rd @@ rec
      [] name \in {"REC_ENTER", "REC_DESTROY"} -> rec
      [] name = "GRANULE_RANGE_DELEGATE" -> Granule("UNDELEGATED")
      [] name = "GRANULE_RANGE_UNDELEGATE" -> "granule" :> {"DELEGATED", "DEV_DELEGATED", "DEV"}
      [] name = "RTT_CREATE" -> rd @@ Granule("DELEGATED")
      [] name \in {"RTT_DEV_UNMAP", "RTT_DATA_UNMAP", "RTT_DESTROY", "REALM_DESTROY"} -> rd

\* Where no granule fits a part, a DELEGATED one takes it, since another CPU may be about to make it fit.
\* @type: ($equipped, Str) => Set($call);
Namings(m, name) ==
    LET parts == Parts(name)
        In(states) == {pa \in Pas : StateOf(m, pa.granule) \in states}
        Fitting(part) == IF part \notin DOMAIN parts THEN {NoPa} ELSE IF In(parts[part]) = {} THEN In({"DELEGATED"}) ELSE In(parts[part])
        \* @type: Set(Str -> $pa) => Set(Str -> $pa);
        Aliased(namings) == {[naming EXCEPT ![part] = naming[other]] : naming \in namings, part \in DOMAIN parts, other \in DOMAIN parts}
        fitting == [rd : Fitting("rd"), rec : Fitting("rec"), target : Fitting("target"), granule : Fitting("granule")]
        aliased == IF Naming = "fitting" THEN {} ELSE Aliased(Aliased(fitting))
        stray == IF Naming = "stray" THEN {[naming EXCEPT ![part] = pa] : naming \in fitting, part \in DOMAIN parts, pa \in Pas} ELSE {}
    IN  {[Named(name) EXCEPT !.rd = naming.rd, !.rec = naming.rec, !.target = naming.target, !.granule = naming.granule] :
            naming \in fitting \union aliased \union stray}

\* Each protected page, and the two as a block.
\* @type: $call => Set($call);
WithPlaces(call) ==
    LET \* @type: (Int, Int) => $call;
        Over(base, pages) == [call EXCEPT !.ipa = Page(base), !.top = Page(base + pages)]
        ranges == {Over(0, 1), Over(1, 1), Over(0, 2)}
    IN
    CASE call.name = "RTT_DEV_MAP" -> {[each EXCEPT !.flags = OneDescriptor, !.size = each.top.page - each.ipa.page] : each \in ranges}
      [] call.name \in {"RTT_DEV_UNMAP", "RTT_DATA_UNMAP"} -> {[each EXCEPT !.flags = NoAddresses] : each \in ranges}
      [] call.name = "RTT_DEV_VALIDATE" -> ranges
      [] call.name \in Delegations -> {Over(0, 1)}
      [] call.name \in {"RTT_CREATE", "RTT_DESTROY"} -> {[call EXCEPT !.ipa = Page(0), !.level = PageLevel]}
      [] OTHER -> {call}

VdevName == "0x1"
\* That of the lock in a prepared state, and that of any later one.
KnownNonce == Public("0x1")
LaterNonce == Public("0x2")

\* With its parameters, and how far the firmware gets with a device.
\* @type: ($equipped, $call) => Set($deviceCall);
WithRest(m, call) ==
    LET name == call.name
        g == call.granule.granule
        target == call.target.granule
        mayFinish == g \in DOMAIN m.devices.vdevs => MayGetTo(VdevAt(m, call.granule), "done")
    IN
    CASE name = "PDEV_CREATE" -> {CreatePdev(g, "endpoint", From(0, 1))}
      [] name = "PDEV_COMMUNICATE" -> {Communicating(call, choice) : choice \in {"active", "error", "done"}}
      [] name = "VDEV_COMMUNICATE" ->
            {Communicating(call, choice) : choice \in {"active", "error"}}
            \union When(mayFinish, [Communicating(call, "done") EXCEPT !.device.nonce = LaterNonce])
      [] name = "PDEV_STREAM_CONNECT" -> {Connect(g, target, id, Bus.functions[id]) : id \in DOMAIN Bus.functions}
      [] name \in StreamNames \ {"PDEV_STREAM_CONNECT"} -> {OnStream(name, g, target)}
      [] name \in SmmuNames -> {OnSmmu(name, 0)}
      [] name = "VDEV_CREATE" -> {CreateVdev(g, call.rd.granule, target, id, VdevName, {Bus.functions[id]}) : id \in DOMAIN Bus.functions}
      [] name \in {"PDEV_SET_PUBKEY", "VDEV_GET_MEASUREMENTS", "REC_ENTER"} -> {Bare(Buffered(call))}
      [] OTHER -> {Bare(call)}

\* A Realm's call about the first function.
\* @type: (Str, Int) => $deviceCall;
RealmsRequest(name, rec) ==
    CASE name = "VDEV_GET_INFO" -> AskInfo(rec, VdevName, 0)
      [] name = "VDEV_VALIDATE_MAPPING" -> [AskValidation(rec, VdevName, Bus.functions[0].from, 1) EXCEPT !.device.nonces.lock = KnownNonce]
      [] name = "VDEV_DMA_ENABLE" -> [Asking(name, rec, VdevName) EXCEPT !.device.nonces.lock = KnownNonce]
      [] OTHER -> Asking(name, rec, VdevName)
===============================================================================
