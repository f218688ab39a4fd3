----------------------------- MODULE Translation -----------------------------
(* Stage 2 as hardware sees it: the tables, and what a TLB may keep of them.  *)
EXTENDS Machine

\* Changes the entries from where `walk` ended up to index `to`, and outdates what they mapped.
\* @type: ($machine, $stage2, $walk, $ipa, Int, $entry => $entry) => $machine;
WithEntries(m, stage2, walk, ipa, to, Change(_)) ==
    LET table == TableIn(m.tables, walk.table)
        unmapped == {i \in walk.index..(to - 1) :
                        IsUsable(EntryOf(table, i)) /\ ~IsUsable(Change(EntryOf(table, i)))}
        Key(i) == [vmid |-> stage2.vmid, ipa |-> EntryStart(ipa, walk.level, i)]
    IN  [m EXCEPT !.tables = Put(@, walk.table, Rewritten(table, walk.index, to, Change)),
                  !.stale = IF ~On("invalidate_on_unmap")
                            THEN @ \union UNION {Outdate({}, {Key(i)}, EntryOf(table, i)) : i \in unmapped}
                            ELSE IF @ = {} THEN {} ELSE Invalidate(@, {Key(i) : i \in unmapped})]

\* @type: ($machine, $stage2, $walk, $ipa, $entry) => $machine;
WithEntry(m, stage2, walk, ipa, entry) ==
    LET \* @type: $entry => $entry;
        Replace(old) == entry
    IN  WithEntries(m, stage2, walk, ipa, walk.index + 1, Replace)

(* Tables are cut off from a Realm. The Host's pages in them are invalidated,  *)
(* and the safeguards see to it that they map nothing else.                    *)
\* @typeAlias: link = { entry: $entry, level: Int, ipa: $ipa };
\* @type: ($machine, $stage2, Set($link)) => $machine;
Unlinked(m, stage2, links) ==
    LET \* @type: $entry => Bool;
        Matters(entry) == IsLive(entry) \/ (IsInUse(entry) /\ ~On("invalidate_destroyed_table"))
        \* @type: $link => Set($link);
        Children(link) ==
            LET table == TableIn(m.tables, link.entry.granule) IN
            IF link.entry.hipas # "TABLE" THEN When(IsUsable(link.entry), link)
            ELSE {[entry |-> table[i], level |-> link.level + 1, ipa |-> EntryStart(link.ipa, link.level + 1, i)] :
                     i \in {j \in DOMAIN table : Matters(table[j])}}
        Down(level) == UNION {Children(link) : link \in level}
        mapped == Down(Down(Down(Down(Down(Down(links))))))
    IN  [m EXCEPT !.stale = @ \union UNION {Outdate({}, {[vmid |-> stage2.vmid, ipa |-> leaf.ipa]}, leaf.entry) :
                                               leaf \in mapped}]

\* The GPT check and, on the Host's pages, the two S2AP bits.
\* @type: ($machine, $entry, $ipa, Str) => Bool;
Allows(m, entry, ipa, access) ==
    IF entry.hipas # "ASSIGNED_NS" THEN Accessible(m, MappedPa(entry, ipa), "realm")
    ELSE /\ Accessible(m, MappedPa(entry, ipa), "ns")
         /\ (entry.attributes \div (IF access = "store" THEN 128 ELSE 64)) % 2 = 1

(* The entries through which a Realm's access to `ipa` may go. The TLB knows a *)
(* Realm only by its VMID, so it may hold the mappings of any that shares it.  *)
\* @type: ($machine, $stage2, $ipa, Str) => Set($entry);
Translations(m, stage2, ipa, access) ==
    LET sharing == {realm \in Values(m.realms) : realm.state # "NEW" /\ realm.stage2.vmid = stage2.vmid}
        trees == {tree \in {stage2} \union {realm.stage2 : realm \in sharing} : InRange(tree, ipa)}
        mapped == {LeafWalk(m, tree, ipa).entry : tree \in trees}
        cached == {old.value : old \in {e \in m.stale :
                      /\ e.key.vmid = stage2.vmid /\ e.key.ipa.high = ipa.high
                      /\ (ipa.page - e.key.ipa.page) \in 0..(e.value.pages - 1)}}
    IN  {entry \in mapped \union cached : IsUsable(entry) /\ Allows(m, entry, ipa, access)}
=============================================================================
