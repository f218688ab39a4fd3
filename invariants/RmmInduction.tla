----------------------------- MODULE RmmInduction -----------------------------
(* An inductive invariant of `rmm`, and most of that of `rmm2`. Z3 first tries   *)
(* each conjunct with only those before it, so their order is a hint.            *)
EXTENDS RmmInvariants, DenseTables

(* Where a granule in use belongs: to which Realm, under which granule, and where *)
(* in that. A table has a level, and the number of the entry that links it. A     *)
(* REC's `index` is its rank among its Realm's, which stands in for counting them.*)
\* @typeAlias: place = { owner: Int, parent: Int, index: Int, level: Int, number: Int };
PlaceTypes == TRUE

VARIABLE
    \* History, read only by this invariant.
    \* @type: Int -> $place;
    places

Memory == UNION {Platform.banks[i].granules : i \in DOMAIN Platform.banks}

\* @type: (Int, Int) => $entry;
EntryAt(rtt, index) == EntryOf(machine.tables[rtt], index)

\* @type: Int => $stage2;
Stage2For(granule) == machine.realms[places[granule].owner].stage2

\* @type: Int => Int;
RecCount(rd) == Get(machine.references, rd, 0)

\* @type: Set($word) => Bool;
ArePublic(words) == \A word \in words : word.owner = Nobody

-------------------------------------------------------------------------------
\* Granules

\* The states of the RMM's granules that belong to no Realm.
Unplaced == IF IsRmm2 THEN {"DELEGATED", "PARTIAL", "INTERNAL"} ELSE {"DELEGATED"}

OnlyMemoryIsTracked ==
    /\ DOMAIN machine.states \subseteq Memory /\ DOMAIN machine.gpt \subseteq Memory
    /\ DOMAIN machine.memory \subseteq Memory
    /\ \A g \in DOMAIN machine.states : machine.states[g] \in Unplaced \union {"RD", "REC", "REC_AUX", "RTT", "DATA"}
    /\ \A g \in DOMAIN machine.gpt : machine.gpt[g] \in {"ns", "secure", "realm"}

\* @type: Str => Set(Int);
GranulesThatAre(state) == {g \in DOMAIN machine.states : machine.states[g] = state}

StatesNameTheObjects ==
    /\ DOMAIN machine.realms = GranulesThatAre("RD")
    /\ DOMAIN machine.recs = GranulesThatAre("REC")
    /\ DOMAIN machine.tables = GranulesThatAre("RTT")
    /\ DOMAIN places = {g \in DOMAIN machine.states : machine.states[g] \notin Unplaced}

NothingIsStale == machine.stale = {}

\* So a granule that is given out unwritten reads as zero. 2.0 wipes it then.
IdleGranulesAreZero == ~IsRmm2 => \A g \in DOMAIN machine.memory : StateOf(machine, g) \in {"UNDELEGATED", "DATA"}

-------------------------------------------------------------------------------
\* Realms and RECs

RealmsAreWellFormed ==
    /\ machine.vmids \subseteq 0..(Platform.vmidCount - 1)
    /\ \A rd \in DOMAIN machine.realms :
          LET realm == machine.realms[rd]
              stage2 == realm.stage2
          IN  /\ realm.state \in {"NEW", "ACTIVE", "SYSTEM_OFF"} \union When(IsRmm2, "ZOMBIE")
              /\ ArePublic(Values(realm.config))
              /\ stage2.vmid \in machine.vmids /\ stage2.ipaBits <= Platform.maxIpaBits
              /\ Fit(stage2.ipaBits, stage2.level, stage2.roots)

RecsHaveTheirRealm ==
    /\ DOMAIN machine.references \subseteq DOMAIN machine.realms
    /\ \A rd \in DOMAIN machine.references : machine.references[rd] > 0
    /\ \A g \in DOMAIN machine.recs :
          LET rec == machine.recs[g] IN
          /\ rec.rd \in DOMAIN machine.realms /\ rec.stage2 = machine.realms[rec.rd].stage2
          /\ places[g].index \in 1..RecCount(rec.rd)

RanksDiffer ==
    \A one, other \in DOMAIN machine.recs :
        machine.recs[one].rd = machine.recs[other].rd /\ places[one].index = places[other].index => one = other

RecsKeepToTheirRealm ==
    \A g \in DOMAIN machine.recs :
        LET rec == machine.recs[g] IN
        /\ rec.run \in Memory \union {NoGranule}
        /\ rec.register.word.owner \in {Nobody, rec.rd}
        /\ rec.register.from = NoIpa \/ ~IsProtected(rec.stage2, rec.register.from)
        /\ rec.abort.kind = "emulatable" => ~IsProtected(rec.stage2, rec.abort.ipa)
        /\ rec.pending.name = "HOST_CALL" => IsIpa(rec.pending.block) /\ IsProtected(rec.stage2, rec.pending.block)
        /\ \/ rec.request = NoRequest
           \/ rec.request.ripas \in {"EMPTY", "RAM"} /\ ~Before(ProtectedEnd(rec.stage2), rec.request.top)

AuxiliariesAreTheirRecs ==
    /\ \A g \in DOMAIN machine.recs : \A i \in DOMAIN machine.recs[g].aux :
          LET aux == machine.recs[g].aux[i] IN StateOf(machine, aux) = "REC_AUX" /\ places[aux].parent = g
    /\ \A aux \in GranulesThatAre("REC_AUX") :
          places[aux].parent \in DOMAIN machine.recs /\ aux \in Items(machine.recs[places[aux].parent].aux)

-------------------------------------------------------------------------------
\* Each Realm's tables are trees

\* @type: ($entry, Int) => Bool;
IsEntry(entry, level) ==
    CASE entry.hipas = "UNASSIGNED" -> entry.ripas \in {"EMPTY", "RAM", "DESTROYED"} /\ entry = Unassigned(entry.ripas)
      [] entry.hipas = "TABLE" -> level < PageLevel /\ entry = TableEntry(entry.granule)
      [] OTHER -> /\ level \in FirstBlockLevel..PageLevel /\ entry.pages = Span(level)
                  /\ entry.ripas \in {"EMPTY", "RAM", "DESTROYED"}
                  /\ entry.hipas = "ASSIGNED_NS" \/ (entry.hipas = "ASSIGNED" /\ entry.high = 0)

TablesAreWhole ==
    \A rtt \in DOMAIN machine.tables : IsTable(machine.tables[rtt]) /\ places[rtt].level \in TopLevel..PageLevel

RootsAreTables ==
    \A rd \in DOMAIN machine.realms :
        LET stage2 == machine.realms[rd].stage2 IN
        Whenever(<<stage2.root>>, \A root \in Roots(stage2) : Whenever(<<root \in DOMAIN machine.tables>>,
            /\ root \in DOMAIN machine.tables
            /\ places[root].owner = rd /\ places[root].parent = rd /\ places[root].level = stage2.level
            /\ places[root].number \in 0..(stage2.roots - 1) /\ root = Following(stage2.root, places[root].number)))

\* @type: ((Int, Int, $entry) => Bool) => Bool;
EveryEntry(Holds(_, _, _)) ==
    \A rtt \in DOMAIN machine.tables, i \in Indexes : Whenever(<<EntryAt(rtt, i).hipas>>, Holds(rtt, i, EntryAt(rtt, i)))

EntriesAreWellFormed == EveryEntry(LAMBDA rtt, i, entry : IsEntry(entry, places[rtt].level))

\* @type: (Int, Int, Int) => Bool;
IsUnder(granule, rtt, index) ==
    places[granule].owner = places[rtt].owner /\ places[granule].parent = rtt /\ places[granule].index = index

LinksLeadToTables ==
    EveryEntry(LAMBDA rtt, i, entry : entry.hipas = "TABLE" =>
        LET child == entry.granule IN
        /\ child \in DOMAIN machine.tables /\ IsUnder(child, rtt, i) /\ places[child].level = places[rtt].level + 1
        /\ Above(places[child].number) = places[rtt].number /\ Slot(places[child].number) = i)

MappingsLeadToData ==
    EveryEntry(LAMBDA rtt, i, entry : entry.hipas = "ASSIGNED" =>
        \A page \in GranulesMappedBy(entry) :
            Whenever(<<page \in DOMAIN machine.states>>, StateOf(machine, page) = "DATA" /\ IsUnder(page, rtt, i)))

\* @type: Int => $entry;
EntryAbove(granule) == EntryAt(places[granule].parent, places[granule].index)

\* @type: (Int, Str) => Bool;
HangsFrom(granule, hipas) ==
    places[granule].parent \in DOMAIN machine.tables /\ places[granule].index \in Indexes /\ EntryAbove(granule).hipas = hipas

DataIsMapped ==
    \A page \in GranulesThatAre("DATA") : HangsFrom(page, "ASSIGNED") /\ page \in GranulesMappedBy(EntryAbove(page))

\* @type: Int => Bool;
IsLinked(rtt) == rtt \in Roots(Stage2For(rtt)) \/ (HangsFrom(rtt, "TABLE") /\ EntryAbove(rtt).granule = rtt)

TablesHaveRealms ==
    \A rtt \in DOMAIN machine.tables : Whenever(<<places[rtt].owner>>,
        places[rtt].owner \in DOMAIN machine.realms /\ places[rtt].level >= Stage2For(rtt).level)

TablesAreLinked == \A rtt \in DOMAIN machine.tables : Whenever(<<places[rtt].parent>>, IsLinked(rtt))

-------------------------------------------------------------------------------
\* What a Realm finds at its addresses

\* @type: Int => Set($ipa);
ProtectedPages(rd) == {ipa \in Pages : IsProtected(machine.realms[rd].stage2, ipa)}

\* @type: (Int, $ipa) => $entry;
LeafOf(rd, ipa) == LeafWalk(machine, machine.realms[rd].stage2, ipa).entry

HostsPagesAreUnprotected ==
    EveryEntry(LAMBDA rtt, i, entry : entry.hipas = "ASSIGNED_NS" =>
        ~IsProtectedEntry(Stage2For(rtt).ipaBits, places[rtt].level, Below(places[rtt].number, i)))

\* In 2.0 they also lie in granules that nobody can read before they are wiped.
SecretsStayInTheirRealm ==
    \A g \in DOMAIN machine.memory : \A word \in Values(machine.memory[g]) :
        word.owner # Nobody =>
            IF StateOf(machine, g) = "DATA" THEN word.owner = places[g].owner ELSE IsRmm2 /\ g \in DOMAIN machine.states

-------------------------------------------------------------------------------
\* Promises

ActiveRealmsHavePromises ==
    /\ DOMAIN promises = {rd \in DOMAIN machine.realms : machine.realms[rd].state # "NEW"}
    /\ \A rd \in DOMAIN promises :
          DOMAIN promises[rd].words = ProtectedPages(rd) /\ promises[rd].initial = machine.realms[rd].initial

PromisesAreKept ==
    \* A page that the Host has destroyed comes back only with the Realm's consent.
    /\ \A rd \in DOMAIN promises : \A ipa \in ProtectedPages(rd) :
          promises[rd].words[ipa] \in {AnyWord, AsItStands(machine, rd, ipa)} \/ LeafOf(rd, ipa).ripas = "DESTROYED"
    \* Where a pending request may change what the Realm finds, nothing is promised.
    /\ \A rd \in DOMAIN promises : \A ipa \in ProtectedPages(rd) :
          IsAskedToChange(machine, rd, ipa, IF LeafOf(rd, ipa).ripas = "EMPTY" THEN NoRam ELSE Zero)
          => promises[rd].words[ipa] = AnyWord

\* With no prepared state, as in the proof.
NoScriptIsLeft == Scripts = {<<>>} => script = <<>>

Inductive ==
    /\ NoScriptIsLeft /\ OnlyMemoryIsTracked /\ StatesNameTheObjects /\ GptAgrees /\ NothingIsStale
    /\ RealmsAreWellFormed /\ VmidsUnique /\ RecsHaveTheirRealm /\ RanksDiffer /\ RecsKeepToTheirRealm
    /\ TablesAreWhole /\ RootsAreTables /\ EntriesAreWellFormed /\ LinksLeadToTables /\ MappingsLeadToData
    /\ IdleGranulesAreZero /\ TablesHaveRealms /\ TablesAreLinked /\ HostsPagesAreUnprotected /\ SecretsStayInTheirRealm
    /\ ActiveRealmsHavePromises /\ PromisesAreKept
    /\ AuxiliariesAreTheirRecs /\ DataIsMapped
=============================================================================
