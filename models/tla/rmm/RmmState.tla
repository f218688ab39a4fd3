------------------------------- MODULE RmmState -------------------------------
(* The variables that `rmm` and `rmm-locks` share, and how a step records its  *)
(* history for the invariants.                                                 *)
EXTENDS Commands, Promises

CONSTANTS
    \* The values that the attacker draws arguments from.
    \* @type: Set($pa);
    Pas,
    \* @type: Set($ipa);
    Ipas,
    \* @type: Set(Int);
    Levels,
    \* @type: Set($realmParams);
    RealmParams,
    \* @type: Set($recParams);
    RecParams,
    \* @type: Set($entryFlags);
    EntryFlags,
    \* Behaviours begin with one of these, so a prepared state is always a reachable one.
    \* @type: Set(Seq($call));
    Scripts

VARIABLES
    \* @type: $machine;
    machine,
    \* What is left of the script.
    \* @type: Seq($call);
    script,
    \* History, read only by invariants.
    \* @type: $promises;
    promises

\* @type: Set($ipa);
Pages == {ipa \in Ipas : ipa.offset = 0}

StateInit == machine = Reset /\ script \in Scripts /\ promises = Empty

\* @type: ($call, $outcome) => Bool;
Apply(call, outcome) ==
    IF outcome.next = machine THEN UNCHANGED <<machine, promises>>
    ELSE /\ machine' = IF call.name = "REALM_DESTROY" THEN WithOrphansLabelled(outcome.next)
                       ELSE outcome.next
         /\ promises' = PromisesIn(machine', Pages, promises,
                                   When(call.name = "REALM_WRITE" /\ ~outcome.results.fault,
                                        [rd |-> RecOf(machine, call).rd, ipa |-> call.ipa]))

SetUp ==
    /\ script # <<>>
    /\ script' = Tail(script)
    /\ \E outcome \in {Outcome(machine, Head(script))} :
          /\ Assert(outcome.failed = {} /\ ~outcome.results.fault, "A set-up call was refused")
          /\ Apply(Head(script), outcome)
          /\ Announce([Label(Head(script), outcome) EXCEPT !.setup = TRUE])

\* Everything but RMI commands and reads; reads are the invariants' observations.
\* @type: Set($call);
HostAndSecureCalls ==
    {[Named("HOST_WRITE") EXCEPT !.granule = pa, !.word = Foreign] : pa \in {a \in Pas : a.offset = 0}}
    \union {[Named(name) EXCEPT !.granule = pa] :
                name \in {"SECURE_DELEGATE", "SECURE_UNDELEGATE"}, pa \in Pas}

\* @type: Set($call);
RealmCalls ==
    {Named("IRQ")}
    \union {[Named("REALM_WRITE") EXCEPT !.ipa = ipa, !.word = SecretOf(Nobody)] : ipa \in Pages}
    \union {[Named("IPA_STATE_SET") EXCEPT !.ipa = base, !.top = top, !.ripas = ripas, !.flags = flags] :
                base \in Ipas, top \in Ipas, ripas \in {"EMPTY", "RAM"}, flags \in {0, 1}}
=============================================================================
