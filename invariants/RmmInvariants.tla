----------------------------- MODULE RmmInvariants -----------------------------
(* For `rmm` and `rmm-locks`.                                                   *)
EXTENDS RmmState

OutsideObservations ==
    {[action |-> IF Accessible(machine, pa, "ns") THEN "HOST_READ" ELSE "SECURE_READ",
      args |-> Given([NoCall EXCEPT !.granule = pa], NoCall),
      realm |-> Nobody, promised |-> AnyWord, word |-> Load(machine, pa.granule, pa.offset)] :
        pa \in {a \in Pas : Accessible(machine, a, "ns") \/ Accessible(machine, a, "secure")}}

RealmObservations ==
    UNION {LET rec == machine.recs[granule] IN
           {[action |-> "REALM_READ",
             args |-> Given([NoCall EXCEPT !.rec = Pa(granule), !.ipa = ipa], NoCall),
             realm |-> rec.rd, promised |-> Get(Get(promises, rec.rd, Empty), ipa, AnyWord),
             word |-> Load(machine, reached, ipa.offset)] :
                reached \in Translations(machine, rec.stage2, ipa)} :
           granule \in RunningRecs(machine), ipa \in Pages}

Leaks == {observation \in OutsideObservations \union RealmObservations : IsLeak(observation)}
Confidentiality == Leaks = {}

Tamperings == {observation \in RealmObservations : IsTampered(observation)}
Integrity == Tamperings = {}

\* A Realm's access to a page that its tables map cannot fail the granule protection check.
Lockouts ==
    UNION {LET stage2 == machine.recs[granule].stage2
               leaf == Walk(machine.tables, stage2, ipa, PageLevel).entry
           IN  When(InRange(stage2, ipa) /\ IsUsable(leaf) /\ ~Accessible(machine, Pa(leaf.granule), "realm"),
                    [action |-> "FAULT",
                     args |-> Given([NoCall EXCEPT !.rec = Pa(granule), !.ipa = ipa], NoCall)]) :
           granule \in RunningRecs(machine), ipa \in Pages}
OwnerHasAccess == Lockouts = {}

\* Every way in which a granule is in use: as what, by which object, and where in it.
Uses ==
    LET Use(granule, state, by, index) == [granule |-> granule, state |-> state, by |-> by, index |-> index]
        OfRealm(rd) ==
            {Use(rd, "RD", rd, 0)}
            \union {Use(root, "RTT", rd, 0) : root \in Roots(machine.realms[rd].stage2)}
            \union {Use(rec, "REC", rd, 0) : rec \in {r \in DOMAIN machine.recs : machine.recs[r].rd = rd}}
        OfRec(rec) == {Use(aux, "REC_AUX", rec, 0) : aux \in machine.recs[rec].aux}
        OfTable(rtt) ==
            LET table == machine.tables[rtt] IN
            {Use(table[i].granule, IF table[i].hipas = "TABLE" THEN "RTT" ELSE "DATA", rtt, i) :
                i \in {j \in DOMAIN table : IsLive(table[j])}}
    IN  UNION ({OfRealm(rd) : rd \in DOMAIN machine.realms}
               \union {OfRec(rec) : rec \in DOMAIN machine.recs}
               \union {OfTable(rtt) : rtt \in DOMAIN machine.tables})

(* A granule in use has exactly one use, which its state names; the others have *)
(* none. A command under way may hold granules that have no use yet.            *)
\* @type: Set(Int) => Bool;
OneOwnerApartFrom(inTransit) ==
    LET uses == Uses
        inUse == {g \in DOMAIN machine.states : machine.states[g] # "DELEGATED"} \ inTransit
    IN  /\ {use.granule : use \in uses} = inUse
        /\ Cardinality(uses) = Cardinality(inUse)
        /\ \A use \in uses : use.state = machine.states[use.granule]

\* The RMM has exactly the granules of the Realm address space.
GptAgrees ==
    \A g \in DOMAIN machine.states \union DOMAIN machine.gpt :
        (StateOf(machine, g) = "UNDELEGATED") <=> (Gpi(machine, g) # "realm")

VmidsUnique ==
    \A a, b \in DOMAIN machine.realms :
        machine.realms[a].stage2.vmid = machine.realms[b].stage2.vmid => a = b
=============================================================================
