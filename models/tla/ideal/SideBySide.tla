------------------------------- MODULE SideBySide -------------------------------
(* `rmm` runs beside the ideal machine, and beside a twin of both in which one   *)
(* Realm, the victim, may have any other secret at each of its steps. Every      *)
(* other Realm is one of the attackers.                                          *)
EXTENDS Rmm, Ideal

VARIABLES
    \* @type: $ideal;
    ideal,
    \* @type: $machine;
    twin,
    \* @type: $ideal;
    idealTwin,
    \* The RD of the first Realm, until it is destroyed.
    \* @type: Int;
    victim,
    \* History: whether an attacker has had different answers from the twins,
    \* @type: Bool;
    answersDiffered,
    \* and whether a Realm has been told what is not so in the ideal machine.
    \* @type: Bool;
    misled

besides == <<ideal, twin, idealTwin, victim, answersDiffered, misled>>

\* Values of `victim` that are no granule.
NotYet == -3
Gone == -4

BesideInit ==
    /\ ideal = IdealReset /\ twin = Boot /\ idealTwin = IdealReset /\ victim = NotYet
    /\ answersDiffered = FALSE /\ misled = FALSE

\* @type: ($ideal, $call, $outcome) => $ideal;
IdealStep(s, call, outcome) ==
    IF outcome.failed # {} THEN s
    ELSE IF call.name \in RealmNames THEN RealmStep(s, call, outcome.results)
    ELSE HostStep(s, call, outcome.results, Pages)

\* @type: $call => Bool;
IsVictims(call) == call.name \in RealmNames /\ RecOf(machine, call).rd = victim

\* Zero, since a firmware is likeliest to treat that value apart.
OtherSecret == Zero

(* A script gives the twins different secrets; later, the victim's stores may    *)
(* differ or not. Twins are compared only while they declassify the same.        *)
\* @type: $call => Set($call);
TwinCalls(call) ==
    LET other == [call EXCEPT !.word = OtherSecret, !.words = IF DOMAIN @ = {} THEN @ ELSE 0 :> OtherSecret] IN
    IF ~IsVictims(call) THEN {call}
    ELSE {other} \union When(script = <<>> /\ call.name = "REALM_WRITE", call)

\* The victim's own results are no attacker's answer, but its exits are.
\* @type: ($call, $outcome) => { statuses: Set({ status: Str, index: Int }), results: $results };
Answer(call, outcome) ==
    LET results == outcome.results
        resumesVictim == call.name = "REC_ENTER" /\ results.runs /\ RecOf(machine, call).rd = victim
        private == resumesVictim \/ (IsVictims(call) /\ results.exit = "")
    IN  [statuses |-> IF private THEN {} ELSE {[status |-> f.status, index |-> f.index] : f \in outcome.failed},
         results |-> IF private THEN Resumed ELSE results]

\* @type: ($call, $outcome) => Bool;
Beside(call, outcome) ==
    \E other \in TwinCalls(call) :
        /\ ideal' = IdealStep(ideal, call, outcome)
        /\ IF outcome.failed = {} /\ Declassified(ideal, call) # Declassified(idealTwin, other)
           \* The twin starts afresh from here, so that the run goes on against the ideal machine.
           THEN twin' = outcome.next /\ idealTwin' = ideal' /\ UNCHANGED answersDiffered
           ELSE \E theirs \in {Outcome(twin, other)} :
                   /\ twin' = theirs.next
                   /\ idealTwin' = IdealStep(idealTwin, other, theirs)
                   /\ answersDiffered' = (answersDiffered \/ Answer(call, outcome) # Answer(call, theirs))
        /\ misled' = (misled \/ (outcome.failed = {} /\ ~IsTruthful(ideal, call, outcome.results)))
        /\ victim' = IF outcome.failed # {} THEN victim
                     ELSE IF call.name = "REALM_CREATE" /\ victim = NotYet THEN call.rd.granule
                     ELSE IF call.name = "REALM_DESTROY" /\ victim = call.rd.granule THEN Gone ELSE victim

BesideNext ==
    \E name \in Actions : \E move \in Offered(name) : \E call \in Completed(move) :
        \E outcome \in {Outcome(machine, call)} : Beside(call, outcome) /\ Step(call, outcome)
=============================================================================
