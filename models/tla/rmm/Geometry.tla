------------------------------- MODULE Geometry -------------------------------
(* All that the proof knows of address arithmetic. The entries of each level    *)
(* are numbered from 0 across the whole address space, so that an entry's       *)
(* number says which table it is in, and where.                                 *)
EXTENDS Tables, Triggers

Indexes == 0..(Fanout - 1)
TopLevel == -1

\* @type: $ipa => Bool;
IsIpa(ipa) == ipa.high >= 0 /\ ipa.page \in 0..(PagesPerHigh - 1) /\ ipa.offset \in 0..(2 ^ OffsetBits - 1)

\* The number of the entry that links the table of entry `number`.
\* @type: Int => Int;
Above(number) == number \div Fanout

\* @type: Int => Int;
Slot(number) == number % Fanout

\* @type: (Int, Int) => Int;
Below(number, index) == number * Fanout + index

\* The number of the entry that covers `ipa`. One level above a Realm's roots, that of its root.
\* @type: ($ipa, Int) => Int;
EntryNumber(ipa, level) == (ipa.high * PagesPerHigh + ipa.page) \div Fanout ^ (PageLevel - level)

\* @type: (Int, Int) => $ipa;
FirstOf(number, level) == Page(number * Fanout ^ (PageLevel - level))

\* The same as EntryNumber, but it triggers no lemma.
\* @type: ($ipa, Int) => Int;
NumberFrom(ipa, level) == EntryNumber(ipa, level)

\* Whether that many roots at that level cover the width, with at least two entries.
\* @type: (Int, Int, Int) => Bool;
Cover(ipaBits, level, roots) ==
    LET bits == ipaBits - OffsetBits - (PageLevel - level) * Platform.indexBits IN
    /\ level \in TopLevel..PageLevel
    /\ \/ bits \in 1..Platform.indexBits /\ roots = 1
       \/ \E more \in 1..4 : bits = Platform.indexBits + more /\ roots = 2 ^ more

\* The same, but hidden, so that it can trigger a lemma.
\* @type: (Int, Int, Int) => Bool;
Fit(ipaBits, level, roots) == Cover(ipaBits, level, roots)

\* @type: (Int, Int, Int) => Bool;
IsProtectedEntry(ipaBits, level, number) ==
    number < 2 ^ (ipaBits - OffsetBits - (PageLevel - level) * Platform.indexBits - 1)

-------------------------------------------------------------------------------
\* Lemmas, which only Z3 evaluates. It proves each from the definitions above and in Addresses.

AnyIpa == [high : Int, page : Int, offset : Int]

NumberIsItsPlace ==
    \A number \in Int : Whenever(<<Slot(number)>>, Slot(number) \in Indexes /\ Below(Above(number), Slot(number)) = number)

PlaceIsItsNumber ==
    \A number \in Int, index \in Indexes : Whenever(<<Below(number, index)>>, Above(Below(number, index)) = number)

NumberIsThePage ==
    \A ipa \in AnyIpa : Whenever(<<EntryNumber(ipa, PageLevel)>>,
        IsIpa(ipa) => FirstOf(EntryNumber(ipa, PageLevel), PageLevel) = [ipa EXCEPT !.offset = 0])

\* Not a range, which Z3 would be given level by level.
AnyLevel == {level \in Int : TopLevel <= level /\ level <= PageLevel}

IndexIsSlot ==
    \A ipa \in AnyIpa, level \in AnyLevel : Whenever(<<Index(ipa, level)>>,
        /\ Index(ipa, level) \in Indexes
        /\ IsIpa(ipa) => /\ Index(ipa, level) = Slot(EntryNumber(ipa, level))
                         /\ EntryNumber(ipa, level - 1) = Above(EntryNumber(ipa, level)))

NumbersNest ==
    \A ipa \in AnyIpa, level \in AnyLevel : Whenever(<<Above(EntryNumber(ipa, level))>>,
        IsIpa(ipa) => EntryNumber(ipa, level - 1) = Above(EntryNumber(ipa, level)))

FitIsCover ==
    \A ipaBits, level, roots \in Int :
        Whenever(<<Fit(ipaBits, level, roots)>>, Fit(ipaBits, level, roots) <=> Cover(ipaBits, level, roots))

\* @type: Int => $stage2;
OfWidth(ipaBits) == [vmid |-> 0, ipaBits |-> ipaBits, level |-> 0, root |-> 0, roots |-> 1, lpa2 |-> TRUE]

RootsCoverTheRange ==
    \A ipa \in AnyIpa, ipaBits, level, roots \in Int :
        Whenever(<<Fit(ipaBits, level, roots), Index(ipa, level)>>,
            Fit(ipaBits, level, roots) /\ IsIpa(ipa) /\ InRange(OfWidth(ipaBits), ipa) =>
                EntryNumber(ipa, level - 1) = RootIndex(ipa, level, roots))

ProtectedIsInRange ==
    \A ipaBits, level, roots \in Int :
        Whenever(<<Fit(ipaBits, level, roots)>>,
            Fit(ipaBits, level, roots) => Before(ProtectedEnd(OfWidth(ipaBits)), PowerOfTwo(ipaBits)))

NoEntryIsInBothHalves ==
    \A ipa \in AnyIpa, ipaBits, start, roots, level \in Int :
        Whenever(<<Fit(ipaBits, start, roots), Index(ipa, level)>>,
            Fit(ipaBits, start, roots) /\ IsIpa(ipa) /\ level \in start..PageLevel =>
                (IsProtected(OfWidth(ipaBits), ipa) <=> IsProtectedEntry(ipaBits, level, EntryNumber(ipa, level))))

TablesAreInTheirLinksHalf ==
    \A ipaBits, start, roots, level, number \in Int :
        Whenever(<<Fit(ipaBits, start, roots), IsProtectedEntry(ipaBits, level, number), Above(number)>>,
            Fit(ipaBits, start, roots) /\ level \in (start + 1)..PageLevel =>
                (IsProtectedEntry(ipaBits, level, number) <=> IsProtectedEntry(ipaBits, level - 1, Above(number))))

\* For a walk whose result is not used.
SomeRoot ==
    \A ipa \in AnyIpa, level \in AnyLevel, roots \in Nat \ {0} :
        Whenever(<<RootIndex(ipa, level, roots)>>, RootIndex(ipa, level, roots) \in 0..(roots - 1))

BlocksMapInOrder ==
    \A ipa \in AnyIpa,
       entry \in [hipas : STRING, ripas : STRING, granule : Int, pages : Int, high : Int, attributes : Int] :
        Whenever(<<MappedPa(entry, ipa)>>,
            LET \* @type: Int => Bool;
                MapsTo(page) ==
                    MappedPa(entry, ipa) = [high |-> entry.high, granule |-> entry.granule + page, offset |-> ipa.offset]
            IN  IsIpa(ipa) =>
                    /\ entry.pages = Span(3) => MapsTo(0)
                    /\ entry.pages = Span(2) => MapsTo(Index(ipa, 3))
                    /\ entry.pages = Span(1) => MapsTo(Index(ipa, 2) * Fanout + Index(ipa, 3)))

\* For the commands on ranges, which compare an edge of theirs with the start of an entry or a table.
\* @type: (($ipa, $ipa, Int) => Bool) => Bool;
AtEdges(Holds(_, _, _)) ==
    \A ipa \in AnyIpa, edge \in AnyIpa, level \in Int :
        Whenever(<<Floor(edge, level), EntryNumber(ipa, level)>>,
            IsIpa(ipa) /\ IsIpa(edge) /\ level \in (TopLevel - 1)..PageLevel => Holds(ipa, edge, level))

\* @type: ($ipa, $ipa, Int) => Bool;
AreInOrder(ipa, edge, level) ==
    IF Before(ipa, edge) THEN EntryNumber(ipa, level) <= EntryNumber(edge, level)
    ELSE EntryNumber(ipa, level) >= EntryNumber(edge, level)

TablesAreInOrder == AtEdges(AreInOrder)

EntriesAreInOrder == AtEdges(LAMBDA ipa, edge, level : level < PageLevel => AreInOrder(ipa, edge, level + 1))

\* @type: ($ipa, Int) => Bool;
CountsOn(ipa, level) == EntryNumber(ipa, level + 1) = EntryNumber(ipa, level) * Fanout + Index(ipa, level + 1)

IndexesGoWithNumbers == AtEdges(LAMBDA ipa, edge, level : level < PageLevel => CountsOn(ipa, level))

EntryBeginsAtItsFloor ==
    AtEdges(LAMBDA ipa, edge, level :
        Floor(edge, level) = edge /\ Before(ipa, edge) => EntryNumber(ipa, level) # EntryNumber(edge, level))

FloorIsTheEntry ==
    \A ipa \in AnyIpa, level \in Int : Whenever(<<Floor(ipa, level)>>,
        IsIpa(ipa) /\ level \in (TopLevel - 1)..PageLevel =>
            /\ Floor(ipa, level) = FirstOf(EntryNumber(ipa, level), level)
            /\ NumberFrom(Floor(ipa, level), level) = EntryNumber(ipa, level))

AddressLemmas ==
    /\ NumberIsItsPlace /\ PlaceIsItsNumber /\ NumberIsThePage /\ IndexIsSlot /\ NumbersNest /\ FitIsCover
    /\ RootsCoverTheRange /\ ProtectedIsInRange /\ NoEntryIsInBothHalves /\ TablesAreInTheirLinksHalf /\ SomeRoot
    /\ BlocksMapInOrder /\ TablesAreInOrder /\ EntriesAreInOrder /\ IndexesGoWithNumbers /\ EntryBeginsAtItsFloor
    /\ FloorIsTheEntry
=============================================================================
