-------------------------------- MODULE Claims --------------------------------
(* Where a command of real firmware is more than one step, as other CPUs see   *)
(* it. REALM_CREATE may reserve its VMID early and REC_CREATE its auxiliary    *)
(* granules, one at a time, and a refusal gives them back afterwards.          *)
(* REC_DESTROY frees its auxiliary granules late, and its RD reference last.   *)
EXTENDS Commands

\* @typeAlias: claims = { vmids: Set(Int), aux: Set(Int), rds: Set(Int) };
\* @typeAlias: claimed = { next: $machine, claims: $claims };
\* @type: $claims;
NoClaims == [vmids |-> {}, aux |-> {}, rds |-> {}]

\* @type: ($machine, $claims, Int) => $claimed;
VmidClaimed(m, claims, vmid) ==
    [next |-> [m EXCEPT !.vmids = @ \union {vmid}], claims |-> [claims EXCEPT !.vmids = {vmid}]]

\* @type: ($machine, $claims, Int) => $claimed;
AuxClaimed(m, claims, g) ==
    [next |-> WithState(m, g, "REC_AUX"), claims |-> [claims EXCEPT !.aux = @ \union {g}]]

\* The step at which a command takes effect, and what it has to give back afterwards.
\* @type: ($machine, $claims, $call) => { outcome: $outcome, claims: $claims };
Commit(m, claims, call) ==
    LET unclaimed == IF claims = NoClaims THEN m
                     ELSE [WithStates(m, claims.aux, "DELEGATED") EXCEPT !.vmids = @ \ claims.vmids]
        outcome == Outcome(unclaimed, call)
        rec == RecOf(m, call)
    IN  IF outcome.failed # {} THEN [outcome |-> [outcome EXCEPT !.next = m], claims |-> claims]
        ELSE IF call.name # "REC_DESTROY" THEN [outcome |-> outcome, claims |-> NoClaims]
        ELSE [outcome |-> [outcome EXCEPT
                              !.next = Referenced(WithStates(@, rec.aux, "REC_AUX"), rec.rd, 1)],
              claims |-> [NoClaims EXCEPT !.aux = rec.aux, !.rds = {rec.rd}]]

\* The granule that the next release changes, if any.
\* @type: $claims => Set(Int);
NextAux(claims) == IF claims.aux = {} THEN {} ELSE {Least(claims.aux)}

\* @type: ($machine, $claims) => $claimed;
Released(m, claims) ==
    IF claims.aux # {}
    THEN [next |-> WithStates(m, NextAux(claims), "DELEGATED"),
          claims |-> [claims EXCEPT !.aux = @ \ NextAux(claims)]]
    ELSE [next |-> IF claims.rds = {} THEN [m EXCEPT !.vmids = @ \ claims.vmids]
                   ELSE Referenced(m, Least(claims.rds), -1),
          claims |-> NoClaims]
=============================================================================
