--------------------------- MODULE MeasurementWishes ---------------------------
(* A Realm's owner can tell from its measurements what it was given, and what it *)
(* has added (A7.1). Nothing here says how they are computed. 2.0 measures       *)
(* neither a Realm's parameters nor its RIPAS.                                   *)
EXTENDS RealmViews, Commands

\* RAM, contents, and RECs that can run.
\* @type: ($machine, $call, $machine, Set($ipa)) => Bool;
GivesUnmeasured(m, call, next, ipas) ==
    \E rd \in DOMAIN m.realms \intersect DOMAIN next.realms :
        \/ /\ next.realms[rd].extended # m.realms[rd].extended
           /\ ~(IsStepOf(call, call.rec.granule) /\ call.rec.granule \in RunningRecs(m) /\ RecOf(m, call).rd = rd)
        \* Only bytes that the interface leaves open take a measurement's name away.
        \/ /\ next.realms[rd].initial.history = UnknownHistory /\ m.realms[rd].initial.history # UnknownHistory
           /\ Unspecified.value \notin Values(Unlabelled(Contents(m, call.buffer.granule)))
        \/ /\ Platform.measuring /\ m.realms[rd].state = "NEW" /\ next.realms[rd].initial = m.realms[rd].initial
           \* One that covers bytes which the interface leaves open has no name here, before or after.
           /\ m.realms[rd].initial.history # UnknownHistory
           /\ \/ call.name = "DATA_CREATE" /\ call.rd.granule = rd
              \/ \E g \in DOMAIN next.recs \ DOMAIN m.recs : next.recs[g].rd = rd /\ next.recs[g].runnable
              \/ /\ next.tables # m.tables /\ ~IsRmm2
                 /\ \E ipa \in ProtectedAmong(m, rd, ipas) : RipasAt(next, rd, ipa) = "RAM" /\ RipasAt(m, rd, ipa) # "RAM"

\* @type: ($machine, Int, Int) => Str;
HistoryIn(m, rd, slot) == IF slot = 0 THEN HistoryOf(m.realms[rd].initial) ELSE Get(m.realms[rd].extended, slot, "")

\* @type: ($machine, Int, Set($ipa)) => Set($ipa);
RamOf(m, rd, ipas) == {ipa \in ProtectedAmong(m, rd, ipas) : RipasAt(m, rd, ipa) = "RAM"}

\* The same step after another past.
\* @type: ($machine, $call, Int, Int) => $outcome;
AfterAnotherPast(m, call, rd, slot) ==
    Outcome(WithRealm(m, rd, IF slot = 0 THEN [m.realms[rd] EXCEPT !.initial = [@ EXCEPT !.history = "other"]]
                             ELSE [m.realms[rd] EXCEPT !.extended = Put(@, slot, "other")]), call)

\* Steps that would have given the Realm something else than `outcome` did.
\* @type: ($machine, $call, $outcome, Set($ipa)) => Set($outcome);
Alternatives(m, call, outcome, ipas) ==
    LET rd == call.rd.granule
        other == Public("other")
    IN
    CASE call.name = "REALM_CREATE" -> {Outcome(m, [call EXCEPT !.realmParams = [@ EXCEPT !.measured = "other"]])}
      [] call.name = "REC_CREATE" ->
            IF ~RecOf(outcome.next, call).runnable THEN {}
            ELSE {AfterAnotherPast(m, call, rd, 0), Outcome(m, [call EXCEPT !.recParams = [@ EXCEPT !.measured = "other"]])}
      [] call.name = "DATA_CREATE" ->
            {Outcome(m, [call EXCEPT !.ipa = ipa]) : ipa \in ProtectedAmong(m, rd, ipas) \ {call.ipa}}
            \union {AfterAnotherPast(m, call, rd, 0)}
            \union When(call.flags = 1, Outcome(Stored(m, call.buffer.granule, 0, other), call))
      [] call.name = "RTT_INIT_RIPAS" ->
            {AfterAnotherPast(m, call, rd, 0)}
            \union {each \in {Outcome(m, [call EXCEPT !.ipa = ipa]) : ipa \in ipas \ {call.ipa}}
                             \union {Outcome(m, [call EXCEPT !.top = ipa]) : ipa \in ipas \ {call.top}} :
                       RamOf(each.next, rd, ipas) # RamOf(outcome.next, rd, ipas)}
      [] call.name = "MEASUREMENT_EXTEND" ->
            {AfterAnotherPast(m, call, RecOf(m, call).rd, call.number), Outcome(m, [call EXCEPT !.words = 0 :> other])}

\* A token is for a challenge that this REC has given.
\* @type: ($machine, $call, $results) => Bool;
GivesTokenUnasked(m, call, results) ==
    call.name = "ATTESTATION_TOKEN_CONTINUE" /\ results.status \in {"SUCCESS", "RSI_INCOMPLETE"} /\ ~RecOf(m, call).token

\* What a step says that it has given is there, and no other step leads to the same measurement.
\* @type: ($machine, $call, $outcome, Set($ipa)) => Bool;
MisstatesMeasurement(m, call, outcome, ipas) ==
    LET next == outcome.next
        ofRec == call.name \in {"MEASUREMENT_READ", "MEASUREMENT_EXTEND"}
        rd == IF ofRec THEN RecOf(m, call).rd ELSE call.rd.granule
        slot == IF ofRec THEN call.number ELSE 0
        page == LeafWalk(next, next.realms[rd].stage2, call.ipa).entry
    IN  /\ ofRec \/ call.name \in {"REALM_CREATE", "REC_CREATE", "DATA_CREATE", "RTT_INIT_RIPAS"}
        /\ rd \in DOMAIN next.realms
        /\ \/ call.name = "DATA_CREATE"
              /\ ~(IsRam(page) /\ Unlabelled(Contents(next, page.granule)) = Unlabelled(Contents(m, call.buffer.granule)))
           \/ call.name = "RTT_INIT_RIPAS"
              /\ \/ RamOf(next, rd, ipas) # RamOf(m, rd, ipas) \union {a \in ipas : IsWithin(a, call.ipa, outcome.results.top)}
                 \* What is measured is how far it got, and not how far it was asked to go.
                 \/ /\ outcome.results.top # call.top
                    /\ HistoryIn(Outcome(m, [call EXCEPT !.top = outcome.results.top]).next, rd, 0) # HistoryIn(next, rd, 0)
           \/ IF call.name = "MEASUREMENT_READ" THEN outcome.results.history # HistoryIn(m, rd, slot)
              ELSE /\ Platform.measuring /\ HistoryIn(next, rd, slot) # UnknownHistory
                   /\ IsRmm2 => call.name \notin {"REALM_CREATE", "RTT_INIT_RIPAS"}
                   /\ \E each \in Alternatives(m, call, outcome, ipas) :
                         each.failed = {} /\ HistoryIn(each.next, rd, slot) = HistoryIn(next, rd, slot)
=============================================================================
