------------------------------- MODULE Machine -------------------------------
(* The state of RMM 1.0 as one value, and the effects on one granule that     *)
(* commands are made of.                                                      *)
EXTENDS Hardware, Tables, Safeguards

\* A Realm's state is NEW or ACTIVE; nextRec is the index that its next REC must have.
\* @typeAlias: realm = { state: Str, stage2: $stage2, nextRec: Int };
\* A RIPAS change that a REC has asked for; `consent` lets it leave DESTROYED.
\* @typeAlias: request = { next: $ipa, top: $ipa, ripas: Str, consent: Bool };
(* `run` is the run page while the REC runs, and so its reference count.      *)
(* `abort` is its last exit, if at an unprotected address: "emulatable" or    *)
(* "unprotected". `registers` are what it starts with, until it has started.  *)
(* @typeAlias: rec = { rd: Int, stage2: $stage2, aux: Set(Int), runnable: Bool, run: Int,
                       request: $request, abort: Str, registers: Int -> Str };
*)
(* `references` counts the RECs of each RD, and `stale` is the stage-2 TLB.   *)
(* @typeAlias: machine = {
     gpt: Int -> Str, states: Int -> Str, memory: Int -> (Int -> $word),
     realms: Int -> $realm, recs: Int -> $rec, tables: Int -> $table,
     references: Int -> Int, vmids: Set(Int),
     stale: Set({ key: { vmid: Int, ipa: $ipa }, value: Int }) };
*)
MachineTypes == TRUE

\* @type: $machine;
Reset == [gpt |-> Empty, states |-> Empty, memory |-> Empty, realms |-> Empty, recs |-> Empty,
          tables |-> Empty, references |-> Empty, vmids |-> {}, stale |-> {}]

\* @type: $request;
NoRequest == [next |-> Page(0), top |-> Page(0), ripas |-> "", consent |-> FALSE]

\* @type: ($machine, Int) => Str;
Gpi(m, granule) == Get(m.gpt, granule, InitialGpi(granule))

\* @type: ($machine, Int, Str) => $machine;
WithGpi(m, granule, gpi) == [m EXCEPT !.gpt = PutUnless(@, granule, gpi, InitialGpi(granule))]

\* @type: ($machine, $pa, Str) => Bool;
Accessible(m, pa, pas) == IsMemory(pa) /\ Permits(Gpi(m, pa.granule), pas)

\* @type: ($machine, Int) => Str;
StateOf(m, granule) == Get(m.states, granule, "UNDELEGATED")

\* @type: ($machine, Int, Str) => $machine;
WithState(m, granule, state) == [m EXCEPT !.states = PutUnless(@, granule, state, "UNDELEGATED")]

\* @type: ($machine, Set(Int), Str) => $machine;
WithStates(m, granules, state) == [m EXCEPT !.states = PutAll(@, granules, state)]

\* @type: ($machine, Int) => (Int -> $word);
Contents(m, granule) == Get(m.memory, granule, Empty)

\* @type: ($machine, Int, Int -> $word) => $machine;
WithContents(m, granule, words) ==
    [m EXCEPT !.memory = IF DOMAIN words = {} THEN Drop(@, granule) ELSE Put(@, granule, words)]

\* @type: ($machine, Int, Int) => $word;
Load(m, granule, offset) == Get(Contents(m, granule), offset, Zero)

\* @type: ($machine, Int, Int, $word) => $machine;
Stored(m, granule, offset, word) ==
    WithContents(m, granule, PutUnless(Contents(m, granule), offset, word, Zero))

\* @type: ($machine, Int, Str) => $machine;
Scrubbed(m, granule, safeguard) == IF On(safeguard) THEN WithContents(m, granule, Empty) ELSE m

\* The RMM's own objects are not in `memory`, so dropping them is their scrub.
\* @type: ($machine, Set(Int)) => $machine;
Freed(m, granules) ==
    [WithStates(m, granules, "DELEGATED") EXCEPT
        !.realms = DropAll(@, granules), !.recs = DropAll(@, granules),
        !.tables = DropAll(@, granules)]

\* @type: ($machine, Int, Int) => $machine;
Referenced(m, rd, change) ==
    [m EXCEPT !.references = PutUnless(@, rd, Get(@, rd, 0) + change, 0)]

\* @type: ($machine, Int, $rec) => $machine;
WithRec(m, granule, rec) == [m EXCEPT !.recs = Put(@, granule, rec)]

\* @type: $rec => Bool;
IsRunning(rec) == rec.run # NoGranule

\* Changes the entries from where `walk` ended up to index `to`, and outdates what they mapped.
\* @type: ($machine, $stage2, $walk, $ipa, Int, $entry => $entry) => $machine;
WithEntries(m, stage2, walk, ipa, to, Change(_)) ==
    LET table == TableIn(m.tables, walk.table)
        unmapped == {i \in DOMAIN table : /\ walk.index <= i /\ i < to
                                          /\ IsUsable(table[i]) /\ ~IsUsable(Change(table[i]))}
        Key(i) == [vmid |-> stage2.vmid, ipa |-> EntryStart(ipa, walk.level, i)]
        outdated == m.stale \union UNION {Outdate({}, {Key(i)}, table[i].granule) : i \in unmapped}
    IN  [m EXCEPT !.tables = Put(@, walk.table, Rewritten(table, walk.index, to, Change)),
                  !.stale = IF On("invalidate_on_unmap")
                            THEN Invalidate(outdated, {Key(i) : i \in unmapped}) ELSE outdated]

\* @type: ($machine, $stage2, $walk, $ipa, $entry) => $machine;
WithEntry(m, stage2, walk, ipa, entry) ==
    LET \* @type: $entry => $entry;
        Replace(old) == entry
    IN  WithEntries(m, stage2, walk, ipa, walk.index + 1, Replace)

(* Tables are cut off from a Realm, with no invalidation: a TLB may keep what  *)
(* they still map. The safeguards see to it that this is nothing.             *)
\* @type: ($machine, $stage2, Set({ entry: $entry, level: Int, ipa: $ipa })) => $machine;
Unlinked(m, stage2, links) ==
    LET \* @type: { entry: $entry, level: Int, ipa: $ipa } => Set({ entry: $entry, level: Int, ipa: $ipa });
        Children(link) ==
            LET table == TableIn(m.tables, link.entry.granule) IN
            IF link.entry.hipas # "TABLE" THEN When(IsUsable(link.entry), link)
            ELSE {[entry |-> table[i], level |-> link.level + 1,
                   ipa |-> EntryStart(link.ipa, link.level + 1, i)] : i \in DOMAIN table}
        Down(level) == UNION {Children(link) : link \in level}
        mapped == Down(Down(Down(Down(Down(Down(links))))))
    IN  [m EXCEPT !.stale = @ \union UNION {Outdate({}, {[vmid |-> stage2.vmid, ipa |-> leaf.ipa]},
                                                    leaf.entry.granule) : leaf \in mapped}]

(* The granules that a Realm's access to `ipa` may reach. The TLB knows a     *)
(* Realm only by its VMID, so it may hold the mappings of any that shares it. *)
\* @type: ($machine, $stage2, $ipa) => Set(Int);
Translations(m, stage2, ipa) ==
    LET sharing == {realm \in Values(m.realms) :
                        realm.state = "ACTIVE" /\ realm.stage2.vmid = stage2.vmid}
        trees == {tree \in {stage2} \union {realm.stage2 : realm \in sharing} : InRange(tree, ipa)}
        leaves == {Walk(m.tables, tree, ipa, PageLevel).entry : tree \in trees}
        mapped == {leaf.granule : leaf \in {entry \in leaves : IsUsable(entry)}}
        cached == StaleValues(m.stale, [vmid |-> stage2.vmid, ipa |-> Floor(ipa, PageLevel)])
    IN  {granule \in mapped \union cached : Accessible(m, Pa(granule), "realm")}
=============================================================================
