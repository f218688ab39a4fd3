------------------------------ MODULE DeviceJudge -----------------------------
(* The judge of a machine with devices. Beyond what the draft says of each call, it holds a firmware *)
(* to what a Realm is promised, which a firmware that follows the draft to the letter can break.     *)
EXTENDS DeviceLatitude

\* @type: Str => $ruling;
Broken(why) == [Accepted({}) EXCEPT !.refused = "rule", !.why = why]

\* The Realm has read a nonce, which must differ from each earlier one of that kind for its device.
\* @type: ($judged2, $exchange, Int, $ruling) => $ruling;
WithNonceRead(j, e, number, ruling) ==
    LET made == j.machine.nonces
        Twins == {n \in DOMAIN made \ {number} : made[n] = [made[number] EXCEPT !.value = e.access]}
    IN  IF made[number].value \notin {"", e.access} THEN Broken("shows a nonce that has changed with no new lock, measurement or report")
        ELSE IF e.access = Zero.value \/ Twins # {} THEN Broken("shows a nonce that is not new")
        ELSE [ruling EXCEPT !.open = 0, !.next = {[next EXCEPT !.machine.nonces[number].value = e.access] : next \in @}]

\* @type: ($judged2, $exchange, $call, $ruling) => $ruling;
OfRealmAccess(j, e, call, ruling) ==
    LET m == j.machine
        stage2 == RecOf(m, call).stage2
        isRam == e.name = "REALM_READ" /\ InRange(stage2, call.ipa) /\ IsRam(LeafWalk(m, stage2, call.ipa).entry)
        word == Load(m, Reached(m, call).granule, call.ipa.offset)
    IN  IF IsMock /\ IsUnacceptedAccess(m, call) /\ e.access \notin {"", "fault", AllOnes.value}
        THEN Broken("reaches a device's registers, which the Realm has not accepted in the device's present lock")
        ELSE IF ruling.refused = "" /\ isRam /\ word.value = Unspecified.value /\ NumberOf(word) > 0 /\ e.access \notin {"", "done"}
        THEN WithNonceRead(j, e, NumberOf(word), ruling)
        ELSE ruling

\* DMA has to work only while the VDEV is started and accepted, and only to the memory of a Realm that runs.
\* @type: ($equipped, $deviceCall) => Bool;
MayBeStopped(m, call) ==
    \E route \in RoutesOf(m, call) :
        \/ route.rd \notin FunctionOf(m, call.device.id).dma \/ m.realms[route.rd].state # "ACTIVE"
        \/ IsDeviceMemory(MappedPa(route.entry, call.ipa))
        \/ \E vdev \in Values(m.devices.vdevs) : vdev.function = call.device.id /\ (vdev.state # "STARTED" \/ vdev.op = "UNLOCK")

\* @type: ($judged2, $exchange, $deviceCall, $ruling) => $ruling;
OfDma(j, e, call, ruling) ==
    IF e.access = "fault" /\ MayBeStopped(j.machine, call) THEN Accepted({j})
    ELSE IF e.name \in DmaNames /\ e.access \notin {"", "fault"} /\ IsUnacceptedDma(j.machine, call)
    THEN Broken("reaches a Realm that has not accepted the device in its present lock")
    ELSE ruling

\* With the conditions of the Realm's call that it answers. The Realm's place is open once the RMM has asked for its page.
\* @type: ($judged2, $exchange, $ruling) => $ruling;
OfEntry(j, e, ruling) ==
    LET m == j.machine
        call == [NoCall EXCEPT !.rec = AsPa(e.args["rec"])]
        rec == call.rec.granule
        request == RequestOf(m, call)
    IN  IF rec \notin DOMAIN m.devices.requests \/ ruling.failed # {} THEN ruling
        ELSE IF request.stage = "mapping" THEN ruling
        ELSE [ruling EXCEPT !.failed = {failure.name : failure \in RequestFailures(m, call)},
                            !.next = IF request.call.name = "VDEV_GET_INFO" /\ e.answer = "return" THEN {[next EXCEPT !.places = Drop(@, rec)] : next \in @} ELSE @]

\* B4.5.91.2 does not say which of the mapped granules it names.
\* @type: ($judged2, $exchange, $ruling) => $ruling;
OfUnlock(j, e, ruling) ==
    LET mapped == {PaWord(Pa(g)) : g \in MappedOf(j.machine, VdevAt(j.machine, AsPa(e.args["granule"])))} IN
    IF ruling.refused = "" /\ Len(e.x) > 1 /\ e.x[1] = NumberWord(Interface.codes["ERROR_GRANULE"]) /\ e.x[2] \notin mapped
    THEN Broken("names a granule that is not mapped") ELSE ruling

\* A read that rightly does not fault, of a page that a board's device may have written.
\* @type: ($judged2, $exchange, $ruling) => Bool;
MayShowDma(j, e, ruling) ==
    LET m == j.machine
        g == AsPa(e.args["granule"]).granule
        \* @type: $entry => Bool;
        Shares(entry) == entry.hipas = "ASSIGNED_NS" /\ (g - entry.granule) \in 0..(entry.pages - 1)
    IN  /\ m.exposed # {} /\ ruling.refused = "access" /\ e.access # "fault" /\ \E each \in ruling.allowed : each.access # "fault"
        /\ \/ e.name = "REALM_READ" /\ m.recs[j.running[e.cpu]].rd \in m.exposed
           \/ e.name = "HOST_READ" /\ \E table \in Values(m.tables) : \E entry \in Values(table) : Shares(entry)

\* @type: ($judged2, $exchange, $pa) => $ruling;
AfterDma(j, e, pa) == [JudgeWhole([j EXCEPT !.machine = Stored(@, pa.granule, pa.offset, Public(e.access))], e) EXCEPT !.open = 1]

\* Calls that add pages and tables at different addresses leave the devices the same in any order.
DeviceBystanders == DOMAIN JudgedBoot \ DOMAIN Reset

\* In place of AddedReview.
\* @type: ($judged2, $exchange, $ruling) => $ruling;
DeviceReviewed(j, e, ruling) ==
    LET task == CHOOSE each \in NewTasks(j, e.cpu, e.name, e.args, e.set) : each.call.latitude = "" IN
    IF MayShowDma(j, e, ruling) THEN AfterDma(j, e, Reached(j.machine, task.call))
    ELSE
    CASE e.name \in {"REALM_READ", "REALM_WRITE"} -> OfRealmAccess(j, e, task.call, ruling)
      [] e.name \in AgentNames /\ ~IsMock -> Doubt("the header describes no mock device")
      [] e.name = "DEVICE_MESSAGE" /\ AgentCall(task).device.message \in {"LOCK", "START", "UNLOCK"} /\ e.args["word"] \notin j.machine.sent ->
            Doubt("the Host forges a request, which the device's session is assumed to prevent")
      [] e.name \in DmaNames \union RogueNames -> OfDma(j, e, AgentCall(task), ruling)
      [] e.name = "VDEV_UNLOCK" -> OfUnlock(j, e, ruling)
      [] e.name = "REC_ENTER" -> OfEntry(j, e, ruling)
      [] OTHER -> ruling
===============================================================================
