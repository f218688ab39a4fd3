-------------------------------- MODULE Claims --------------------------------
(* Where a command of real firmware is more than one step, as other CPUs see   *)
(* it. The judge takes these steps; `rmm-locks` all but REC_ENTER's early mark.*)
(*   - A Host buffer may be read earlier (`fetched` in Calls).                 *)
(*   - REALM_CREATE may reserve its VMID early, REC_CREATE its auxiliary       *)
(*     granules one at a time, and REC_ENTER may mark its REC as running.      *)
(*     A refusal gives them back afterwards.                                   *)
(*   - REC_DESTROY frees its auxiliary granules late, one at a time, and its   *)
(*     RD reference last. REALM_DESTROY does the same with its root tables.    *)
EXTENDS Commands

\* @typeAlias: claims = { vmids: Set(Int), granules: Seq(Int), rds: Set(Int), recs: Set(Int) };
\* @typeAlias: claimed = { next: $machine, claims: $claims };
\* @type: $claims;
NoClaims == [vmids |-> {}, granules |-> <<>>, rds |-> {}, recs |-> {}]

\* @type: ($machine, $claims, Int) => $claimed;
VmidClaimed(m, claims, vmid) ==
    [next |-> [m EXCEPT !.vmids = @ \union {vmid}], claims |-> [claims EXCEPT !.vmids = {vmid}]]

\* @type: ($machine, $claims, Seq(Int)) => $claimed;
AuxClaimed(m, claims, aux) ==
    [next |-> WithStates(m, Items(aux), "REC_AUX"), claims |-> [claims EXCEPT !.granules = @ \o aux]]

\* @type: ($machine, Int, Int) => $machine;
WithRunPage(m, rec, run) == WithRec(m, rec, [m.recs[rec] EXCEPT !.run = run])

\* @type: ($machine, $claims, $call) => $claimed;
RecClaimed(m, claims, call) ==
    [next |-> WithRunPage(m, call.rec.granule, call.buffer.granule),
     claims |-> [claims EXCEPT !.recs = {call.rec.granule}]]

\* Gives back the first `count` granules.
\* @type: ($machine, $claims, Int) => $claimed;
GranulesReleased(m, claims, count) ==
    [next |-> WithStates(m, Items(SubSeq(claims.granules, 1, count)), "DELEGATED"),
     claims |-> [claims EXCEPT !.granules = SubSeq(@, count + 1, Len(@))]]

\* @type: ($machine, $claims) => $machine;
AllReleased(m, claims) ==
    LET freed == [WithStates(m, Items(claims.granules), "DELEGATED") EXCEPT !.vmids = @ \ claims.vmids] IN
    IF claims = NoClaims THEN m
    ELSE IF claims.rds # {} THEN Referenced(freed, CHOOSE rd \in claims.rds : TRUE, -1)
    ELSE IF claims.recs # {} THEN WithRunPage(m, CHOOSE rec \in claims.recs : TRUE, NoGranule)
    ELSE freed

\* The step at which a command takes effect, and what it has to give back afterwards.
\* @type: ($machine, $claims, $call) => { outcome: $outcome, claims: $claims };
Commit(m, claims, call) ==
    LET outcome == Outcome(AllReleased(m, claims), call)
        rec == RecOf(m, call)
        stage2 == RealmOf(m, call).stage2
        \* @type: Int => Int;
        Root(n) == Following(stage2.root, n - 1)
    IN  IF outcome.failed # {} THEN [outcome |-> [outcome EXCEPT !.next = m], claims |-> claims]
        ELSE IF call.name = "REC_DESTROY"
        THEN [outcome |-> [outcome EXCEPT !.next = Referenced(WithStates(@, Items(rec.aux), "REC_AUX"), rec.rd, 1)],
              claims |-> [NoClaims EXCEPT !.granules = rec.aux, !.rds = {rec.rd}]]
        ELSE IF call.name = "REALM_DESTROY"
        THEN [outcome |-> [outcome EXCEPT !.next = WithStates(@, Roots(stage2), "RTT")],
              claims |-> [NoClaims EXCEPT !.granules = Sequence(stage2.roots, Root)]]
        ELSE [outcome |-> outcome, claims |-> NoClaims]

\* The granule that the next release changes, if any.
\* @type: $claims => Set(Int);
NextReleased(claims) == IF claims.granules = <<>> THEN {} ELSE {Head(claims.granules)}

\* @type: ($machine, $claims) => $claimed;
Released(m, claims) ==
    IF claims.granules # <<>> THEN GranulesReleased(m, claims, 1)
    ELSE [next |-> AllReleased(m, claims), claims |-> NoClaims]
=============================================================================
