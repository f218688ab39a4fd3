---------------------------- MODULE TableCommands ----------------------------
(* The commands that walk a Realm's tables. Conditions on the IPA and level   *)
(* come before the walk.                                                      *)
EXTENDS Calls, Translation

\* @type: ($machine, $call) => $stage2;
Stage2(m, call) == RealmOf(m, call).stage2

\* The level of the entry that a command works on. Those on tables name its child.
\* @type: $call => Int;
EntryLevel(call) ==
    CASE call.name \in {"RTT_CREATE", "RTT_DESTROY", "RTT_FOLD"} -> call.level - 1
      [] call.name \in {"RTT_READ_ENTRY", "RTT_MAP_UNPROTECTED", "RTT_UNMAP_UNPROTECTED"} -> call.level
      [] OTHER -> PageLevel

\* A5.5.10
\* @type: ($machine, $call) => $walk;
WalkFor(m, call) == Walk(m.tables, Stage2(m, call), call.ipa, EntryLevel(call))

\* @type: (Bool, Str, Int) => Set($failure);
Rtt(holds, name, level) == Fails(holds, name, "ERROR_RTT", level)

\* @type: ($call, $walk, Bool) => Set($failure);
WalkFailures(call, walk, entryFits) ==
    Then(Rtt(walk.level < EntryLevel(call), "rtt_walk", walk.level),
         Rtt(~entryFits, "rtte_state", walk.level))

\* @type: ($stage2, $call) => Set($failure);
EntryAddressFailures(stage2, call) ==
    LET level == EntryLevel(call) IN
    Then(Input(level < stage2.level \/ call.level > PageLevel, "level_bound"),
         Input(Floor(call.ipa, level) # call.ipa, "ipa_align"))
    \union Input(~InRange(stage2, call.ipa), "ipa_bound")

\* @type: ($stage2, $ipa) => Set($failure);
PageAddressFailures(stage2, ipa) ==
    Input(ipa.offset # 0, "ipa_align") \union Input(~IsProtected(stage2, ipa), "ipa_bound")

\* B4.3.15, A5.5.7
\* @type: ($machine, $call) => $outcome;
RttCreate(m, call) ==
    LET rtt == call.granule.granule
        walk == WalkFor(m, call)
        ofRealm == Then(EntryAddressFailures(Stage2(m, call), call),
                        WalkFailures(call, walk, walk.entry.hipas # "TABLE"))
        failed == RttFailures(m, call.granule) \union Input(Needs52Bits(call.granule), "rtt_bound2")
                  \union Then(RdFailures(m, call.rd, "RD"), ofRealm)
        filled == [WithState(m, rtt, "RTT") EXCEPT !.tables = Put(@, rtt, Unfolded(walk.entry))]
    IN  Unless(m, failed, NoResults,
               WithEntry(filled, Stage2(m, call), walk, call.ipa, TableEntry(rtt)))

(* The commands that destroy or unmap give `top` whatever happens: 0 after    *)
(* bad input, and otherwise as the table stands afterwards.                   *)
\* B3.76
\* @type: ($machine, $call, Set($failure), $walk, Set($failure), $machine) => $outcome;
Destruction(m, call, badInput, walk, badEntry, next) ==
    LET \* @type: $machine => $results;
        WithTop(after) ==
            [NoResults EXCEPT !.top = NextInUse(TableIn(after.tables, walk.table), walk, call.ipa)]
    IN  IF badInput # {} THEN Refused(m, badInput, [NoResults EXCEPT !.top = Page(0)])
        ELSE IF badEntry # {} THEN Refused(m, badEntry, WithTop(m))
        ELSE Done([WithTop(next) EXCEPT !.granule = Pa(walk.entry.granule)], next)

\* B4.3.16, A5.5.9
\* @type: ($machine, $call) => $outcome;
RttDestroy(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        child == walk.entry.granule
        live == HasLiveEntry(TableIn(m.tables, child)) /\ On("destroy_only_empty_table")
        ripas == IF IsProtected(stage2, call.ipa) /\ On("mark_destroyed_table")
                 THEN "DESTROYED" ELSE "EMPTY"
        unlinked == Unlinked(m, stage2, {[entry |-> walk.entry, level |-> walk.level, ipa |-> call.ipa]})
    IN  Destruction(m, call,
                    Then(RdFailures(m, call.rd, "RD"), EntryAddressFailures(stage2, call)), walk,
                    Then(WalkFailures(call, walk, walk.entry.hipas = "TABLE"),
                         Rtt(live, "rtt_live", call.level)),
                    WithEntry(Freed(unlinked, {child}), stage2, walk, call.ipa, Unassigned(ripas)))

FirstBlockLevel == 1

\* B4.3.17, A5.5.6
\* @type: ($machine, $call) => $outcome;
RttFold(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        child == TableIn(m.tables, walk.entry.granule)
        leaf == Folded(child)
        tooHigh == IsInUse(leaf) /\ walk.level < FirstBlockLevel
        uniform == /\ leaf.hipas # "TABLE" /\ ~tooHigh
                   /\ IsInUse(leaf) => StartsBlock(leaf.granule, leaf.pages)
                   /\ child = Unfolded(leaf)
        \* B4.3.17.2
        ofChild == Rtt(~uniform, "rtte_homo", IF tooHigh /\ Departs(call, "fold_names_parent") THEN walk.level ELSE call.level)
    IN  Unless(m, Then(Then(RdFailures(m, call.rd, "RD"), EntryAddressFailures(stage2, call)),
                       Then(WalkFailures(call, walk, walk.entry.hipas = "TABLE"), ofChild)),
               [NoResults EXCEPT !.granule = Pa(walk.entry.granule)],
               WithEntry(Freed(m, {walk.entry.granule}), stage2, walk, call.ipa, leaf))

\* B4.3.20
\* @type: ($machine, $call) => $outcome;
RttReadEntry(m, call) ==
    LET walk == WalkFor(m, call)
        entry == walk.entry
        descriptor == IF ~IsInUse(entry) THEN Pa(0)
                      ELSE [high |-> entry.high, granule |-> entry.granule, offset |-> entry.attributes]
    IN  Unless(m, Then(RdFailures(m, call.rd, "RD"), EntryAddressFailures(Stage2(m, call), call)),
               [NoResults EXCEPT !.level = walk.level, !.granule = descriptor, !.ripas = entry.ripas,
                                 !.hipas = IF entry.hipas = "ASSIGNED_NS" THEN "ASSIGNED" ELSE entry.hipas],
               m)
=============================================================================
