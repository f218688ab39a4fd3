----------------------------- MODULE RmmInvariants -----------------------------
(* For `rmm` and `rmm2`, and their lock models.                                 *)
EXTENDS RmmState

OutsideObservations ==
    {[action |-> IF Accessible(machine, pa, "ns") THEN "HOST_READ" ELSE "SECURE_READ",
      args |-> Given([NoCall EXCEPT !.granule = pa], NoCall),
      realm |-> Nobody, promised |-> AnyWord, word |-> Load(machine, pa.granule, pa.offset)] :
        pa \in {a \in Pas : Accessible(machine, a, "ns") \/ Accessible(machine, a, "secure")}}

\* @type: (Int, $ipa) => $call;
Reading(rec, ipa) == Given([NoCall EXCEPT !.rec = Pa(rec), !.ipa = ipa], NoCall)

\* What a running REC can load, and what it has just loaded by the Host's emulation.
RealmObservations ==
    UNION {LET rec == machine.recs[granule]
               promised == IF rec.rd \in DOMAIN promises THEN Get(promises[rec.rd].words, ipa, AnyWord) ELSE AnyWord
               words == {Load(machine, MappedPa(entry, ipa).granule, 0) :
                            entry \in Translations(machine, rec.stage2, ipa, "load")}
           IN  {[action |-> "REALM_READ", args |-> Reading(granule, ipa), realm |-> rec.rd, promised |-> promised,
                 word |-> word] : word \in words \union When(rec.register.from = ipa, rec.register.word)} :
           granule \in RunningRecs(machine), ipa \in Pages}

Leaks == {observation \in OutsideObservations \union RealmObservations : IsLeak(observation)}
Confidentiality == Leaks = {}

Tamperings == {observation \in RealmObservations : IsTampered(observation)}
Integrity == Tamperings = {}

\* The loads of running RECs that pass a test of the mapped entry and of the translations at hand.
\* @type: (Str, ($entry, $ipa, Set($entry)) => Bool) => Set({ action: Str, args: $call });
LoadsWhere(action, Test(_, _, _)) ==
    UNION {LET stage2 == machine.recs[granule].stage2 IN
           When(InRange(stage2, ipa)
                /\ Test(LeafWalk(machine, stage2, ipa).entry, ipa, Translations(machine, stage2, ipa, "load")),
                [action |-> action, args |-> Reading(granule, ipa)]) :
           granule \in RunningRecs(machine), ipa \in Pages}

\* A Realm's access to a page of its own cannot fail the granule protection check.
\* @type: ($entry, $ipa, Set($entry)) => Bool;
IsLockout(mapped, ipa, usable) == IsRam(mapped) /\ mapped \notin usable
Lockouts == LoadsWhere("FAULT", IsLockout)
OwnerHasAccess == Lockouts = {}

\* A Realm reaches a page of the Host's only while its tables map it.
\* @type: ($entry, $ipa, Set($entry)) => Bool;
IsTrespass(mapped, ipa, usable) == \E entry \in usable : entry.hipas = "ASSIGNED_NS" /\ entry # mapped
Trespasses == LoadsWhere("TRESPASS", IsTrespass)
SharingEnds == Trespasses = {}

\* Nothing changes the initial measurement after activation.
Remeasured ==
    {[action |-> "REMEASURED", args |-> Given([NoCall EXCEPT !.rd = Pa(rd)], NoCall)] :
        rd \in {r \in DOMAIN promises : promises[r].initial # machine.realms[r].initial}}
MeasurementFixed == Remeasured = {}

\* @type: $entry => Set(Int);
GranulesMappedBy(entry) == {Following(entry.granule, n) : n \in 0..(entry.pages - 1)}

\* Every way in which a granule is in use: as what, by which object, and where in it.
Uses ==
    LET Use(granule, state, by, index) == [granule |-> granule, state |-> state, by |-> by, index |-> index]
        OfRealm(rd) ==
            {Use(rd, "RD", rd, 0)}
            \union {Use(root, "RTT", rd, 0) : root \in Roots(machine.realms[rd].stage2)}
            \union {Use(rec, "REC", rd, 0) : rec \in {r \in DOMAIN machine.recs : machine.recs[r].rd = rd}}
        OfRec(rec) == {Use(aux, "REC_AUX", rec, 0) : aux \in Items(machine.recs[rec].aux)}
        OfTable(rtt) ==
            LET table == machine.tables[rtt] IN
            UNION {LET entry == EntryOf(table, i) IN
                   IF entry.hipas = "TABLE" THEN {Use(entry.granule, "RTT", rtt, i)}
                   ELSE {Use(page, "DATA", rtt, i) : page \in GranulesMappedBy(entry)} :
                   i \in {j \in 0..(Fanout - 1) : IsLive(EntryOf(table, j))}}
    IN  UNION ({OfRealm(rd) : rd \in DOMAIN machine.realms}
               \union {OfRec(rec) : rec \in DOMAIN machine.recs}
               \union {OfTable(rtt) : rtt \in DOMAIN machine.tables})

(* A granule in use has exactly one use, which its state names; the others have *)
(* none. A command under way may hold granules that have no use yet, and so may *)
(* an operation of 2.0.                                                         *)
\* @type: Set(Int) => Bool;
OneOwnerApartFrom(inTransit) ==
    LET uses == Uses
        inUse == {g \in DOMAIN machine.states : machine.states[g] \notin {"DELEGATED", "PARTIAL", "INTERNAL"}} \ inTransit
    IN  /\ {use.granule : use \in uses} = inUse
        /\ \A one, other \in uses : one.granule = other.granule => one = other
        /\ \A use \in uses : use.state = machine.states[use.granule]

\* The RMM has exactly the granules of the Realm address space.
GptAgrees ==
    \A g \in DOMAIN machine.states \union DOMAIN machine.gpt :
        (StateOf(machine, g) = "UNDELEGATED") <=> (Gpi(machine, g) # "realm")

VmidsUnique ==
    \A a, b \in DOMAIN machine.realms :
        machine.realms[a].stage2.vmid = machine.realms[b].stage2.vmid => a = b
=============================================================================
