------------------------------- MODULE RmmProof -------------------------------
(* `rmm` with the history that its inductive invariant reads, and what the proof *)
(* at every size takes for its platform and its calls. See docs/proofs.md.       *)
EXTENDS MCRmm, Arguments

CONSTANT
    \* @type: Set($call);
    AnyCalls

NoCalls == {}

ASSUME
    /\ Nobody \notin Memory /\ NoGranule \notin Memory
    /\ \A i \in DOMAIN Platform.banks : Platform.banks[i].pas # "realm"
    /\ Platform.hostCallWords # {} /\ Platform.hostCallWords \subseteq 0..31
    /\ \A ipa \in Ipas : IsIpa(ipa)

WithFourEntries == [SmallPlatform EXCEPT !.indexBits = 2]

\* @type: Int => Bool;
IsFullSizeAt(revision) == Platform.indexBits = 9 /\ Platform.numbered /\ Platform.revision = revision
IsFullSize == IsFullSizeAt(1)

-------------------------------------------------------------------------------
\* History

Placers == {"REALM_CREATE", "REALM_DESTROY", "REC_CREATE", "REC_DESTROY", "RTT_CREATE", "RTT_DESTROY", "RTT_FOLD",
            "DATA_CREATE", "DATA_CREATE_UNKNOWN", "DATA_DESTROY"}

\* @type: ($call, $machine) => (Int -> $place);
PlacesAfter(call, next) ==
    LET rd == call.rd.granule
        walk == WalkFor(machine, call)
        new == call.granule.granule
        \* @type: (Int, Int) => $place;
        Under(parent, index) == [owner |-> rd, parent |-> parent, index |-> index, level |-> 0, number |-> 0]
        \* @type: Int => $place;
        Taken(g) ==
            CASE next.states[g] = "RD" -> Under(rd, 0)
              [] next.states[g] = "REC" -> Under(rd, RecCount(rd) + 1)
              [] next.states[g] = "REC_AUX" -> Under(call.rec.granule, 0)
              [] call.name = "REALM_CREATE" ->
                    LET first == call.realmParams.root.granule IN
                    [Under(rd, 0) EXCEPT !.level = call.realmParams.level, !.number = IF g = first THEN 0 ELSE g - first]
              [] call.name = "RTT_CREATE" ->
                    [Under(walk.table, walk.index) EXCEPT !.level = call.level, !.number = EntryNumber(call.ipa, walk.level)]
              [] call.name \in {"DATA_CREATE", "DATA_CREATE_UNKNOWN"} -> Under(walk.table, walk.index)
              [] OTHER -> Under(rd, 0)
        \* @type: Int => $place;
        Kept(g) ==
            CASE call.name = "RTT_CREATE" /\ walk.entry.hipas = "ASSIGNED" /\ g \in GranulesMappedBy(walk.entry) ->
                    Under(new, (g - walk.entry.granule) \div Span(call.level))
              [] call.name = "RTT_FOLD" /\ StateOf(machine, g) = "DATA" /\ places[g].parent = walk.entry.granule ->
                    Under(walk.table, walk.index)
              [] /\ call.name = "REC_DESTROY" /\ g \in DOMAIN machine.recs /\ machine.recs[g].rd = RecOf(machine, call).rd
                 /\ places[g].index > places[call.rec.granule].index -> [places[g] EXCEPT !.index = @ - 1]
              [] OTHER -> places[g]
    IN  TLCEval([g \in {g \in DOMAIN next.states : next.states[g] \notin Unplaced} |->
                    IF g \in DOMAIN places THEN Kept(g) ELSE Taken(g)])

\* @type: ($call, $outcome) => Bool;
Placing(call, outcome) ==
    IF outcome.next = machine THEN UNCHANGED places
    ELSE places' = IF call.name \in Placers /\ outcome.failed = {} THEN PlacesAfter(call, outcome.next) ELSE places

ProofInit == MCInit /\ places = Empty

ProofView == Canonical(<<vars, depth, places>>)

-------------------------------------------------------------------------------
\* Every call

\* No other search makes the processor's calls, and they need witnesses too.
WithProcessor ==
    IF script # <<>> THEN {Head(script).name} ELSE Issued \union IF "IRQ" \in Issued THEN ProcessorNames ELSE {}

EveryAction == Issued \union RealmNames \union ProcessorNames \union OutsideNames \union {"UNKNOWN_CALL"}

\* @type: Str => Set($call);
AnyNamed(name) == {[call EXCEPT !.name = name] : call \in AnyCalls}

\* @type: $call => Set($call);
IfIsCall(call) == When(IsCall(call), call)

\* The calls of the bounded checks are among those of the proof.
MovesAreCalls ==
    \A name \in Actions :
        name \in EveryAction /\ \A move \in Offered(name) : \A call \in Completed(move) : call.name = name /\ IsCall(call)

-------------------------------------------------------------------------------

BanksStartOutside == \A g \in Int : Whenever(<<InitialGpi(g)>>, g \in Memory => InitialGpi(g) # "realm")

\* @type: (Int, Int, $ipa) => Bool;
Covers(rtt, rd, ipa) ==
    rtt \in DOMAIN machine.tables /\ places[rtt].owner = rd /\ places[rtt].number = EntryNumber(ipa, places[rtt].level - 1)

\* @type: ($stage2, $ipa) => Bool;
IsWalkable(stage2, ipa) ==
    /\ stage2.root \in DOMAIN machine.tables /\ places[stage2.root].owner \in DOMAIN machine.realms
    /\ Stage2For(stage2.root) = stage2 /\ IsIpa(ipa)

AnyStage2 == [vmid : Int, ipaBits : Int, level : Int, root : Int, roots : Int, lpa2 : BOOLEAN]

TablesHangTogether ==
    StatesNameTheObjects /\ RealmsAreWellFormed /\ TablesAreWhole /\ RootsAreTables /\ EntriesAreWellFormed /\ LinksLeadToTables

WalksEndWhereTheyShould ==
    TablesHangTogether =>
        \A stage2 \in AnyStage2, ipa \in AnyIpa, level \in AnyLevel :
            LET walk == Walk(machine.tables, stage2, ipa, level) IN
            Whenever(<<walk>>,
                IsWalkable(stage2, ipa) /\ stage2.level <= level =>
                    /\ walk.table \in DOMAIN machine.tables /\ places[walk.table].owner = places[stage2.root].owner
                    /\ walk.level = places[walk.table].level /\ walk.level \in stage2.level..level
                    /\ walk.index = Index(ipa, walk.level) /\ walk.entry = EntryAt(walk.table, walk.index)
                    /\ walk.entry.hipas = "TABLE" => walk.level = level
                    /\ InRange(stage2, ipa) => Covers(walk.table, places[stage2.root].owner, ipa))

\* The same as TablesAreLinked, but Z3 follows it all the way up.
ParentsAreLinked == \A rtt \in DOMAIN machine.tables : Whenever(<<rtt \in DOMAIN machine.tables>>, IsLinked(rtt))

WalksMissNoTable ==
    TablesHangTogether /\ TablesHaveRealms /\ TablesAreLinked /\ ParentsAreLinked =>
        \A stage2 \in AnyStage2, ipa \in AnyIpa, rtt \in Int :
            LET walk == Walk(machine.tables, stage2, ipa, PageLevel) IN
            Whenever(<<walk, places[rtt].number>>,
                /\ IsWalkable(stage2, ipa) /\ InRange(stage2, ipa) /\ Covers(rtt, places[stage2.root].owner, ipa)
                /\ EntryAt(rtt, Index(ipa, places[rtt].level)).hipas # "TABLE"
                => walk.table = rtt)

BareRealmsHaveOnlyRoots ==
    TablesHangTogether /\ TablesHaveRealms /\ TablesAreLinked /\ ParentsAreLinked =>
        \A rd \in DOMAIN machine.realms \ DOMAIN machine.references :
            LET roots == Roots(machine.realms[rd].stage2) IN
            Whenever(<<rd \in DOMAIN machine.references>>,
                \/ \E root \in roots : HasLiveEntry(TableIn(machine.tables, root))
                \/ \A rtt \in DOMAIN machine.tables : Whenever(<<places[rtt].owner>>, places[rtt].owner = rd => rtt \in roots))

WalksLeadToData ==
    WalksEndWhereTheyShould /\ MappingsLeadToData =>
        \A stage2 \in AnyStage2, ipa \in AnyIpa :
            LET walk == Walk(machine.tables, stage2, ipa, PageLevel)
                page == MappedPa(walk.entry, ipa).granule
            IN  Whenever(<<page>>,
                    IsWalkable(stage2, ipa) /\ walk.entry.hipas = "ASSIGNED" =>
                        StateOf(machine, page) = "DATA" /\ IsUnder(page, walk.table, walk.index))

\* It tells Z3 which entry of a table that is being folded maps a page.
RunsLeadToData ==
    TablesHangTogether /\ MappingsLeadToData =>
        \A rtt \in DOMAIN machine.tables, page \in Int :
            LET index == (page - EntryAt(rtt, 0).granule) \div Span(places[rtt].level) IN
            Whenever(<<EntryAt(rtt, 0).granule, page \in DOMAIN machine.states>>,
                index \in Indexes /\ EntryAt(rtt, index).hipas = "ASSIGNED" /\ page \in GranulesMappedBy(EntryAt(rtt, index))
                => StateOf(machine, page) = "DATA" /\ IsUnder(page, rtt, index))

Lemmas ==
    /\ AddressLemmas /\ BanksStartOutside /\ WalksEndWhereTheyShould /\ WalksMissNoTable /\ BareRealmsHaveOnlyRoots
    /\ WalksLeadToData /\ RunsLeadToData
=============================================================================
