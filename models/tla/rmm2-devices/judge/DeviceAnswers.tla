----------------------------- MODULE DeviceAnswers ----------------------------
(* What the device calls write, word by word, where `rmm2-devices` has one word for all. *)
EXTENDS DeviceReadings

\* The exit flags of A9.5.2.1. One that sends does not wait, and only it may say that more will follow.
Sends == 4
Waits == 8
HasMore == 32
FlagsOfSending == Masked(NumberWord(Sends), NumberWord(Sends + Waits))
FlagsOfWaiting == OneOf({Masked(NumberWord(bit), NumberWord(bit + Sends + HasMore)) : bit \in {1, 2, Waits, 16, 64}})
FlagsOfUnfinished == Either(FlagsOfSending, FlagsOfWaiting)
FlagsOfFinished == Masked(Zero.value, "0x7f")
UpToOneGranule == Either(Masked(Zero.value, "0xfffffffffffff000"), NumberWord(PageSize))

\* @type: ($equipped, $call) => { channel: Str };
PartyOf(m, call) == IF call.name = "VDEV_COMMUNICATE" THEN VdevAt(m, call.granule) ELSE PdevAt(m, call.granule)

\* A device has one transaction at a time (A9.5.3).
\* @type: ($equipped, $call) => Bool;
MustWait(m, call) ==
    /\ call.name = "VDEV_COMMUNICATE" /\ PartyOf(m, call).channel = "PENDING"
    /\ \E other \in Values(m.devices.vdevs) : other.pdev = VdevAt(m, call.granule).pdev /\ other.channel = "ACTIVE"

\* @type: ($equipped, $deviceCall, $equipped) => $equipped;
WithRoundCounted(m, call, next) ==
    LET g == call.granule.granule
        party == PartyOf(m, call)
        acceptance == IF call.name = "VDEV_COMMUNICATE" THEN AcceptingWord(party.op, party.function) ELSE AcceptingWord("SESSION", 0)
        hasHeard == g \in DOMAIN m.heard \/ Brought(m, call, acceptance) \in {"acceptance", "unclear"}
    IN  [next EXCEPT !.heard = IF IsMock /\ party.channel = "ACTIVE" /\ call.device.choice = "active" /\ hasHeard
                               THEN Put(@, g, Get(@, g, 0) + 1) ELSE Drop(@, g)]

\* A mock's messages are one word long.
AnyMessage == PutAll(Empty, {8 * n : n \in 0..(IF IsMock THEN 0 ELSE PageSize \div 8 - 1)}, Unspecified)

\* The RMM may also leave in the response buffer what the Host is to cache.
\* @type: ($equipped, $deviceCall, $equipped) => $equipped;
WithCommunicationShown(m, call, next) ==
    LET choice == call.device.choice
        flags == CASE choice = "active" -> IF MustWait(m, call) THEN FlagsOfWaiting ELSE FlagsOfUnfinished
                   [] choice = "error" -> Either(FlagsOfUnfinished, Excused("failure_looks_complete", FlagsOfFinished))
                   [] OTHER -> FlagsOfFinished
        record == (At("comm_flags") :> Public(flags)) @@ (At("request_len") :> Public(UpToOneGranule)) @@ PutAll(Empty, Array("comm_flags", 10), Unspecified)
        response == AsPa(Param(m, call, "response"))
        written == StoredAll(WithRoundCounted(m, call, next), call.descriptor.granule, AnyMessage)
    IN  StoredAll(IF IsMock \/ ~Accessible(m, response, "ns") THEN written ELSE StoredAll(written, response.granule, AnyMessage), call.buffer.granule, record)

\* A firmware that only waits may leave the buffer as it was.
\* @type: ($equipped, $deviceCall, $equipped) => $equipped;
WithRequestSent(m, call, next) ==
    LET vdev == VdevAt(m, call.granule)
        request == RequestWord(vdev.op, vdev.function)
        old == Load(m, call.descriptor.granule, 0).value
    IN  IF ~IsMock \/ call.device.choice # "active" THEN next
        ELSE [Stored(next, call.descriptor.granule, 0, Public(Either(request, IF IsKnown(old) THEN old ELSE Zero.value))) EXCEPT !.sent = @ \union {request}]

\* @type: ($equipped, $deviceCall, $equipped) => $equipped;
WithNonceMade(m, call, next) ==
    LET vdev == VdevAt(m, call.granule) IN
    IF call.device.choice # "done" \/ vdev.op \notin {"LOCK", "MEASURE", "REPORT"} THEN next
    ELSE [next EXCEPT !.nonces = Append(@, [rd |-> vdev.rd, name |-> vdev.name, kind |-> vdev.op, value |-> ""])]

RsiStates == [NEW |-> "0x0", UNLOCKED |-> "0x0", LOCKED |-> "0x1", STARTED |-> "0x2", ERROR |-> "0x3"]

(* B5.4.19.3. A nonce reads as anything, and keeps its label for DeviceJudge.tla. The digest of *)
(* evidence that was never fetched is zero: anything else is what the VDEV's granule had.       *)
\* @type: ($equipped, $call, $equipped) => $equipped;
WithInfoShown(m, call, next) ==
    LET request == RequestOf(m, call)
        vdev == m.devices.vdevs[request.vdev]
        pa == MappedPa(LeafWalk(m, RecOf(m, call).stage2, request.call.ipa).entry, request.call.ipa)
        Old(at) == Load(m, pa.granule, pa.offset + at)
        Hidden(nonce) == IF nonce = Zero THEN Zero ELSE [nonce EXCEPT !.value = Unspecified.value]
        Byte(field, value) == At(field) :> Public(IF Old(At(field)) = Zero THEN value ELSE Masked(value, "0xff"))
        DigestOf(field, nonce) == PutAll(Empty, Array(field, 8), IF nonce = Zero THEN Zero ELSE Unspecified)
        fields == (0 :> Zero) @@ Byte("info_hash", NumberWord(m.devices.pdevs[vdev.pdev].hash)) @@ Byte("info_state", RsiStates[vdev.state])
                  @@ (At("info_lock") :> Hidden(vdev.nonces.lock)) @@ (At("info_measurements") :> Hidden(vdev.nonces.measurements))
                  @@ (At("info_report") :> Hidden(vdev.nonces.report))
                  @@ DigestOf("measurements_digest", vdev.nonces.measurements) @@ DigestOf("report_digest", vdev.nonces.report)
                  @@ PutAll(Empty, Array("info_identity", 1) \union Array("info_format", 2) \union Array("pdev_digests", 24), Unspecified)
        Word(at) == IF at \in DOMAIN fields THEN fields[at] ELSE IF Old(at) = Zero THEN Zero ELSE Public(Either(Zero.value, Old(at).value))
    IN  StoredAll(next, pa.granule, TLCEval([at \in {pa.offset + 8 * n : n \in 0..(InfoSize \div 8 - 1)} |-> Word(at - pa.offset)]))

\* @type: ($equipped, $deviceCall, $outcome) => $outcome;
LaidOut(m, call, outcome) ==
    LET results == outcome.results IN
    IF outcome.failed # {} THEN outcome
    ELSE CASE call.name = "PDEV_COMMUNICATE" -> [outcome EXCEPT !.next = WithCommunicationShown(m, call, @)]
           [] call.name = "VDEV_COMMUNICATE" -> [outcome EXCEPT !.next = WithNonceMade(m, call, WithRequestSent(m, call, WithCommunicationShown(m, call, @)))]
           [] call.name = "REC_ENTER" /\ results.answers = "VDEV_GET_INFO" /\ results.status = "SUCCESS" ->
                 [outcome EXCEPT !.next = WithInfoShown(m, call, @)]
           [] call.name = "REC_ENTER" /\ results.answers = "VDEV_DMA_ENABLE" /\ results.status = "SUCCESS" /\ ~IsMock ->
                 [outcome EXCEPT !.next.exposed = @ \union {RecOf(m, call).rd}]
           [] call.name = "REALM_DESTROY" ->
                 \* The next Realm in this granule has seen none of them.
                 [outcome EXCEPT !.next.exposed = @ \ {call.rd.granule},
                                 !.next.nonces = TLCEval([n \in DOMAIN m.nonces |-> IF m.nonces[n].rd = call.rd.granule THEN [m.nonces[n] EXCEPT !.rd = NoGranule] ELSE m.nonces[n]])]
           [] call.name = "DEVICE_MESSAGE" ->
                 [outcome EXCEPT !.results.word = Public(Or({call.word.value, IF results.status = "accepted" THEN "0x100" ELSE "0x200"})),
                                 !.next.sent = @ \ {call.word.value}]
           [] OTHER -> outcome

\* A2.3.3. The searches leave this condition out, which only gives their Host more moves.
\* @type: ($equipped, $call) => Set($failure);
PopulationFailures(m, call) ==
    LET streams == m.devices.streams IN
    Input(/\ call.name = "GRANULE_RANGE_DELEGATE" /\ IsDeviceMemory(call.granule) /\ ~Departs(call, "delegates_unpopulated")
          /\ \A g \in DOMAIN streams : m.devices.pdevs[g].state # "READY" \/ ~IsInAny(streams[g].ranges, call.granule.granule), "populated")

\* In place of Outcome and of Unhindered.
\* @type: ($equipped, $deviceCall) => $outcome;
JudgedOutcome(m, call) == LaidOut(m, call, DeviceOutcome(m, call))

\* @type: ($equipped, $rmm, $deviceCall) => $attempt;
JudgedAttempt(m, rmm, call) ==
    LET attempt == DeviceAttempt(m, rmm, call) IN [attempt EXCEPT !.outcome = AlsoUnless(m, LaidOut(m, call, @), PopulationFailures(m, call))]
===============================================================================
