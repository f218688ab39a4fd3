------------------------------ MODULE Addresses ------------------------------
(* Physical and intermediate addresses, at any table size. TLC's integers     *)
(* have 32 bits, so an address is in three parts that together lose nothing.  *)
EXTENDS Integers, Sequences

(* pa:  bits 63:42, the granule number (41:12), and the offset.               *)
(* ipa: what lies above level 1, the indexes of levels 1 to 3 as one page     *)
(*      number, and the offset. With 512 entries: bits 63:39, 38:12, 11:0.    *)
\* @typeAlias: pa = { high: Int, granule: Int, offset: Int };
\* @typeAlias: ipa = { high: Int, page: Int, offset: Int };
(* @typeAlias: platform = {
     banks: Seq({ granules: Set(Int), pas: Str }), indexBits: Int, auxCount: Int,
     vmidCount: Int, maxRecs: Int, minIpaBits: Int, maxIpaBits: Int, lpa2: Bool, sve: Bool,
     sveLength: Int, pmu: Bool, counters: Int, breakpoints: Int, watchpoints: Int,
     hashes: Set(Int), features: Str, exitOffset: Int, numbered: Bool, measuring: Bool,
     hostCallWords: Set(Int), revision: Int };
*)
AddressTypes == TRUE

CONSTANT
    \* @type: $platform;
    Platform

\* `rmm2` has these modules too. They say so where RMM 2.0 differs.
IsRmm2 == Platform.revision = 2

PageLevel == 3
OffsetBits == 12
Fanout == 2 ^ Platform.indexBits
PagesPerHigh == Fanout ^ 3

\* @type: Int => $pa;
Pa(granule) == [high |-> 0, granule |-> granule, offset |-> 0]

\* @type: Int => $ipa;
Page(number) == [high |-> number \div PagesPerHigh, page |-> number % PagesPerHigh, offset |-> 0]

Blank == -99
NoGranule == -1
\* @type: $pa;
NoPa == [high |-> Blank, granule |-> NoGranule, offset |-> 0]
\* @type: $ipa;
NoIpa == [high |-> Blank, page |-> 0, offset |-> 0]

\* @type: $pa => Bool;
IsMemory(pa) ==
    pa.high = 0 /\ \E i \in DOMAIN Platform.banks : pa.granule \in Platform.banks[i].granules

\* @type: $pa => Bool;
Needs52Bits(pa) == pa.high >= 2 ^ (48 - 42)

\* @type: Int => Str;
InitialGpi(granule) ==
    Platform.banks[CHOOSE i \in DOMAIN Platform.banks : granule \in Platform.banks[i].granules].pas

\* No arithmetic for the first, so that granules can be mere names where roots are single.
\* @type: (Int, Int) => Int;
Following(granule, n) == IF n = 0 THEN granule ELSE granule + n

\* Granules that are mere names stand for ones that start no block.
\* @type: (Int, Int) => Bool;
StartsBlock(granule, pages) == pages = 1 \/ (Platform.numbered /\ granule % pages = 0)

\* @type: ($ipa, $ipa) => Bool;
Before(a, b) ==
    \/ a.high < b.high
    \/ a.high = b.high /\ (a.page < b.page \/ (a.page = b.page /\ a.offset < b.offset))

\* @type: Int => $ipa;
PowerOfTwo(bits) ==
    LET highBits == bits - OffsetBits - 3 * Platform.indexBits
    IN  IF highBits < 0 THEN Page(2 ^ (bits - OffsetBits))
        ELSE [high |-> 2 ^ highBits, page |-> 0, offset |-> 0]

\* The size of an entry: in pages from level 1 down, and in units of `high` above.
\* @type: Int => Int;
Span(level) == Fanout ^ (IF level >= 1 THEN PageLevel - level ELSE -level)

\* @type: ($ipa, Int) => Int;
Index(ipa, level) == ((IF level >= 1 THEN ipa.page ELSE ipa.high) \div Span(level)) % Fanout

\* Which of so many concatenated tables covers `ipa`. They may be more than a small table has entries.
\* @type: ($ipa, Int, Int) => Int;
RootIndex(ipa, level, roots) == ((IF level > 1 THEN ipa.page ELSE ipa.high) \div Span(level - 1)) % roots

\* The start of the entry that covers `ipa`.
\* @type: ($ipa, Int) => $ipa;
Floor(ipa, level) ==
    IF level >= 1 THEN [ipa EXCEPT !.page = @ - (@ % Span(level)), !.offset = 0]
    ELSE [high |-> ipa.high - (ipa.high % Span(level)), page |-> 0, offset |-> 0]

\* The start of entry `index` in the table that covers `ipa`. Index Fanout is the table's end.
\* @type: ($ipa, Int, Int) => $ipa;
EntryStart(ipa, level, index) ==
    LET table == Floor(ipa, level - 1)
    IN  IF level >= 1 THEN [Page(table.page + index * Span(level)) EXCEPT !.high = @ + table.high]
        ELSE [table EXCEPT !.high = @ + index * Span(level)]
=============================================================================
