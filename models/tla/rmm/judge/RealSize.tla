------------------------------- MODULE RealSize -------------------------------
(* What the stepper loads to judge logs and to generate traces.                *)
EXTENDS Judge

(* What sets a call apart from others with the same outcome. The generator     *)
(* keeps one call for each outcome in each situation.                          *)
\* @type: ($machine, $call) => Set(Str);
Situation(m, call) ==
    LET rd == IF call.name \in ByRealms THEN RecOf(m, call).rd ELSE call.rd.granule
        stage2 == m.realms[rd].stage2
        walk == Walk(m.tables, stage2, call.ipa, PageLevel)
        rec == RecOf(m, call)
        ofRealm ==
            IF call.name = "REALM_DESTROY"
            THEN When(rd \in DOMAIN m.references, "RECs")
                 \union When(\E root \in Roots(stage2) : HasLiveEntry(m.tables[root]), "tables")
            ELSE IF call.ipa = NoIpa \/ ~InRange(stage2, call.ipa) THEN {}
            ELSE {walk.entry.hipas, walk.entry.ripas, ToString(walk.level)}
                 \union When(~IsProtected(stage2, call.ipa), "unprotected")
        ofRec == {rec.abort.kind, rec.abort.access, rec.request.ripas, rec.pending.name, rec.reply}
                 \union When(rec.token /\ call.name = "ATTESTATION_TOKEN_CONTINUE", "token")
                 \union When(rec.request.consent, "consent")
                 \union When(rec.request.next = rec.request.top, "finished")
    IN  (IF rd \in DOMAIN m.realms THEN ofRealm ELSE {})
        \union (IF call.rec.granule \in DOMAIN m.recs THEN ofRec ELSE {})
        \union When(call.target.granule \in DOMAIN m.recs /\ m.recs[call.target.granule].runnable, "target on")

\* A generated trace keeps this much of each state; the rest follows from its calls.
\* @type: $machine => { realms: Int -> Str, running: Set(Int) };
Outline(m) ==
    [realms |-> TLCEval([rd \in DOMAIN m.realms |-> m.realms[rd].state]), running |-> RunningRecs(m)]

(* @type: ($machine, $call) =>
     { label: $label, situation: Set(Str), outranked: Set(Str),
       outline: { realms: Int -> Str, running: Set(Int) }, next: $machine };
*)
Try(m, call) ==
    LET outcome == Outcome(m, call) IN
    [label |-> Label(call, outcome), situation |-> Situation(m, call),
     outranked |-> IF outcome.failed = {} THEN {} ELSE Outranked(m, call, FailedNames(outcome)),
     outline |-> Outline(outcome.next), next |-> outcome.next]

\* @type: $machine => (Int -> Str);
GranuleStates(m) == m.states
=============================================================================
