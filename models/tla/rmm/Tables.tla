-------------------------------- MODULE Tables --------------------------------
(* Realm translation tables. A table stores an entry only where it differs     *)
(* from the one before, so a uniform range costs the same at any fan-out.      *)
EXTENDS Addresses, Sparse, Toolkit

(* hipas is UNASSIGNED, ASSIGNED, ASSIGNED_NS or TABLE; ripas is EMPTY, RAM or *)
(* DESTROYED. Tables and unprotected entries have EMPTY, which is what is      *)
(* reported. An assigned entry maps `pages` granules. The Host's descriptor    *)
(* also has attributes, and may name an address beyond memory (`high`).        *)
\* Only `rmm2-devices` has ASSIGNED_DEV, and the RIPAS DEV.
(* @typeAlias: entry = { hipas: Str, ripas: Str, granule: Int, pages: Int, high: Int,
                         attributes: Int };
*)
\* @typeAlias: table = Int -> $entry;
\* @typeAlias: stage2 = { vmid: Int, ipaBits: Int, level: Int, root: Int, roots: Int, lpa2: Bool };
\* @typeAlias: walk = { table: Int, level: Int, index: Int, entry: $entry };
TableTypes == TRUE

\* @type: Str => $entry;
Unassigned(ripas) ==
    [hipas |-> "UNASSIGNED", ripas |-> ripas, granule |-> NoGranule, pages |-> 0, high |-> 0, attributes |-> 0]

\* @type: (Int, Str) => $entry;
Assigned(granule, ripas) == [Unassigned(ripas) EXCEPT !.hipas = "ASSIGNED", !.granule = granule, !.pages = 1]

\* @type: Int => $entry;
TableEntry(granule) == [Unassigned("EMPTY") EXCEPT !.hipas = "TABLE", !.granule = granule]

\* @type: $entry => $table;
Uniform(entry) == 0 :> entry

BlankTable == Uniform(Unassigned("EMPTY"))

\* @type: ($table, Int) => $entry;
EntryOf(table, index) ==
    IF index \in DOMAIN table THEN table[index]
    ELSE table[Greatest({start \in DOMAIN table : start < index})]

\* Entries from..to-1 each become Change(entry).
\* @type: ($table, Int, Int, $entry => $entry) => $table;
Rewritten(table, from, to, Change(_)) ==
    LET New(i) == IF from <= i /\ i < to THEN Change(EntryOf(table, i)) ELSE EntryOf(table, i)
        cuts == ({from, to} \union {i \in (from + 1)..(to - 1) : i \in DOMAIN table}) \ {Fanout}
        starts == {i \in cuts : i = 0 \/ New(i) # New(i - 1)}
    IN  TLCEval([i \in starts |-> New(i)]) @@ DropAll(table, cuts)

\* The first index from `from` on whose entry satisfies Test, or Fanout.
\* @type: ($table, Int, $entry => Bool) => Int;
FirstWhere(table, from, Test(_)) ==
    IF Test(EntryOf(table, from)) THEN from
    ELSE Least({Fanout} \union {i \in DOMAIN table : i > from /\ Test(table[i])})

\* @type: $entry => Bool;
IsInUse(entry) == entry.hipas # "UNASSIGNED"

\* A live entry keeps its table from being destroyed. The Host's own pages do not.
\* @type: $entry => Bool;
IsLive(entry) == entry.hipas \in {"ASSIGNED", "ASSIGNED_DEV", "TABLE"}

\* @type: $entry => Bool;
IsRam(entry) == entry.hipas = "ASSIGNED" /\ entry.ripas = "RAM"

\* Whether hardware can use it.
\* @type: $entry => Bool;
IsUsable(entry) == IsRam(entry) \/ entry.hipas = "ASSIGNED_NS" \/ (entry.hipas = "ASSIGNED_DEV" /\ entry.ripas = "DEV")

\* Where an assigned entry sends an IPA that it covers.
\* @type: ($entry, $ipa) => $pa;
MappedPa(entry, ipa) ==
    [high |-> entry.high, granule |-> Following(entry.granule, ipa.page % entry.pages), offset |-> ipa.offset]

\* The table that says the same as one entry of the level above.
\* @type: $entry => $table;
Unfolded(entry) ==
    LET pages == entry.pages \div Fanout IN
    IF entry.pages = 0 THEN Uniform(entry)
    ELSE TLCEval([i \in 0..(Fanout - 1) |-> [entry EXCEPT !.pages = pages, !.granule = Following(@, i * pages)]])

\* @type: $table => $entry;
Folded(table) == [table[0] EXCEPT !.pages = @ * Fanout]

\* @type: $table => Bool;
HasLiveEntry(table) == \E i \in DOMAIN table : IsLive(table[i])

\* @type: $stage2 => Set(Int);
Roots(stage2) == {Following(stage2.root, n) : n \in 0..(stage2.roots - 1)}

\* @type: ($stage2, $ipa) => Bool;
InRange(stage2, ipa) == Before(ipa, PowerOfTwo(stage2.ipaBits))

\* @type: { ipaBits: Int, a } => $ipa;
ProtectedEnd(stage2) == PowerOfTwo(stage2.ipaBits - 1)

\* @type: ({ ipaBits: Int, a }, $ipa) => Bool;
IsProtected(stage2, ipa) == Before(ipa, ProtectedEnd(stage2))

\* A granule that holds no table is zeroed, and so reads as a blank one.
\* @type: (Int -> $table, Int) => $table;
TableIn(tables, granule) == Get(tables, granule, BlankTable)

\* @type: (Int -> $table, Int, Int, $ipa) => $walk;
Visit(tables, granule, level, ipa) ==
    LET index == Index(ipa, level)
    IN  [table |-> granule, level |-> level, index |-> index,
         entry |-> EntryOf(TableIn(tables, granule), index)]

\* Where a walk for an IPA in range ends: at `level`, or earlier at an entry that is no table.
\* @type: (Int -> $table, $stage2, $ipa, Int) => $walk;
Walk(tables, stage2, ipa, level) ==
    LET root == IF stage2.roots = 1 THEN stage2.root
                ELSE Following(stage2.root, RootIndex(ipa, stage2.level, stage2.roots))
        \* @type: $walk => $walk;
        Down(walk) == IF walk.level < level /\ walk.entry.hipas = "TABLE"
                      THEN Visit(tables, walk.entry.granule, walk.level + 1, ipa) ELSE walk
    IN  Down(Down(Down(Down(Visit(tables, root, stage2.level, ipa)))))

\* The `top` of the destroy commands: the next entry in use, or the table's end.
\* @type: ($table, $walk, $ipa) => $ipa;
NextInUse(table, walk, ipa) ==
    LET index == FirstWhere(table, walk.index, IsInUse)
    IN  IF index = walk.index THEN ipa ELSE EntryStart(ipa, walk.level, index)
=============================================================================
