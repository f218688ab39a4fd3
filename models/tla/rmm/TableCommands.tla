---------------------------- MODULE TableCommands ----------------------------
(* The commands that walk a Realm's tables. Conditions on the IPA and level   *)
(* come before the walk.                                                      *)
EXTENDS RecCommands

\* @type: ($machine, $call) => $stage2;
Stage2(m, call) == RealmOf(m, call).stage2

\* The level of the entry that a command works on. RTT_CREATE and RTT_DESTROY name its child.
\* @type: $call => Int;
EntryLevel(call) ==
    CASE call.name \in {"RTT_CREATE", "RTT_DESTROY"} -> call.level - 1
      [] call.name = "RTT_READ_ENTRY" -> call.level
      [] OTHER -> PageLevel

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

\* @type: ($machine, $call) => $outcome;
RttCreate(m, call) ==
    LET rtt == call.granule.granule
        walk == WalkFor(m, call)
        ofRealm == Then(EntryAddressFailures(Stage2(m, call), call),
                        WalkFailures(call, walk, walk.entry.hipas # "TABLE"))
        failed == RttFailures(m, call.granule) \union Input(Needs52Bits(call.granule), "rtt_bound2")
                  \union Then(RdFailures(m, call.rd, "RD"), ofRealm)
        filled == [WithState(m, rtt, "RTT") EXCEPT !.tables = Put(@, rtt, Uniform(walk.entry))]
    IN  Unless(m, failed, NoResults,
               WithEntry(filled, Stage2(m, call), walk, call.ipa, TableEntry(rtt)))

(* The two destroy commands give `top` whatever happens: 0 after bad input,   *)
(* and otherwise as the table stands afterwards.                              *)
\* @type: ($machine, $call, Set($failure), $walk, Set($failure), $machine) => $outcome;
Destruction(m, call, badInput, walk, badEntry, next) ==
    LET \* @type: $machine => $results;
        WithTop(after) ==
            [NoResults EXCEPT !.top = NextLive(TableIn(after.tables, walk.table), walk, call.ipa)]
    IN  IF badInput # {} THEN Refused(m, badInput, [NoResults EXCEPT !.top = Page(0)])
        ELSE IF badEntry # {} THEN Refused(m, badEntry, WithTop(m))
        ELSE Done([WithTop(next) EXCEPT !.granule = Pa(walk.entry.granule)], next)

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

\* @type: ($machine, $call) => $outcome;
RttReadEntry(m, call) ==
    LET walk == WalkFor(m, call) IN
    Unless(m, Then(RdFailures(m, call.rd, "RD"), EntryAddressFailures(Stage2(m, call), call)),
           [NoResults EXCEPT !.level = walk.level, !.hipas = walk.entry.hipas,
                             !.granule = Pa(IF IsLive(walk.entry) THEN walk.entry.granule ELSE 0),
                             !.ripas = walk.entry.ripas],
           m)

-------------------------------------------------------------------------------

\* @type: ($machine, $call, $walk, Set($failure)) => Set($failure);
DataCreationFailures(m, call, walk, ofRealm) ==
    DataFailures(m, call.granule) \union Input(Needs52Bits(call.granule), "data_bound2")
    \union Then(RdFailures(m, call.rd, "RD"),
                ofRealm \union Then(PageAddressFailures(Stage2(m, call), call.ipa),
                                    WalkFailures(call, walk, walk.entry.hipas = "UNASSIGNED")))

\* @type: ($machine, $call, $walk, Str) => $machine;
Mapped(m, call, walk, ripas) ==
    WithEntry(WithState(m, call.granule.granule, "DATA"), Stage2(m, call), walk, call.ipa,
              [hipas |-> "ASSIGNED", ripas |-> ripas, granule |-> call.granule.granule])

\* @type: ($machine, $call) => $outcome;
DataCreate(m, call) ==
    LET walk == WalkFor(m, call)
        active == IF On("load_data_only_when_new") THEN NotNew(RealmOf(m, call)) ELSE {}
        failed == BufferFailures(m, call) \union Input(call.flags \notin {0, 1}, "flags")
                  \union DataCreationFailures(m, call, walk, active)
        copied == WithContents(m, call.granule.granule, Contents(m, call.buffer.granule))
    IN  Unless(m, failed, NoResults, Mapped(copied, call, walk, "RAM"))

\* @type: ($machine, $call) => $outcome;
DataCreateUnknown(m, call) ==
    LET walk == WalkFor(m, call) IN
    Unless(m, DataCreationFailures(m, call, walk, {}), NoResults,
           Mapped(m, call, walk, IF On("unknown_data_keeps_ripas") THEN walk.entry.ripas ELSE "RAM"))

\* @type: ($machine, $call) => $outcome;
DataDestroy(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        data == walk.entry.granule
        ripas == IF walk.entry.ripas = "RAM" /\ On("mark_destroyed_page")
                 THEN "DESTROYED" ELSE walk.entry.ripas
        freed == Scrubbed(WithState(m, data, "DELEGATED"), data, "scrub_on_data_destroy")
    IN  Destruction(m, call,
                    Then(RdFailures(m, call.rd, "RD"), PageAddressFailures(stage2, call.ipa)), walk,
                    WalkFailures(call, walk, walk.entry.hipas = "ASSIGNED"),
                    WithEntry(freed, stage2, walk, call.ipa, Unassigned(ripas)))

-------------------------------------------------------------------------------
(* The range commands stay within one table, and stop at the first entry that *)
(* they cannot change or that crosses `top`. Any progress is success.         *)

\* @type: ($machine, $call, $walk, $entry => Bool) => Int;
RangeEnd(m, call, walk, Blocks(_)) ==
    LET sameTable == Floor(call.top, walk.level - 1) = Floor(call.ipa, walk.level - 1)
    IN  Least({FirstWhere(TableIn(m.tables, walk.table), walk.index, Blocks),
               IF sameTable THEN Index(call.top, walk.level) ELSE Fanout})

\* @type: $call => Set($failure);
RangeFailures(call) ==
    Input(~Before(call.ipa, call.top), "size_valid") \union Input(call.top.offset # 0, "top_gran_align")

\* @type: ($call, $walk) => Set($failure);
BaseUnaligned(call, walk) == Rtt(Floor(call.ipa, walk.level) # call.ipa, "base_align", walk.level)

\* @type: ($machine, $call, $walk, Int, Str) => $machine;
WithRipas(m, call, walk, end, ripas) ==
    LET \* @type: $entry => $entry;
        Change(entry) == [entry EXCEPT !.ripas = ripas]
    IN  WithEntries(m, Stage2(m, call), walk, call.ipa, end, Change)

\* @type: ($machine, $call) => $outcome;
RttInitRipas(m, call) ==
    LET walk == WalkFor(m, call)
        \* @type: $entry => Bool;
        Blocks(entry) == IsLive(entry) \/ entry.ripas = "DESTROYED"
        end == RangeEnd(m, call, walk, Blocks)
        badRange == RangeFailures(call)
                    \union Input(Before(ProtectedEnd(Stage2(m, call)), call.top), "top_bound")
        ofWalk == Then(BaseUnaligned(call, walk) \union Rtt(Blocks(walk.entry), "rtte_state", walk.level),
                       Rtt(end = walk.index, "no_progress", walk.level))
        active == IF On("init_ripas_only_when_new") THEN NotNew(RealmOf(m, call)) ELSE {}
        \* The compliance suite tries only whole pages, and TF-RMM takes less for bad input.
        withinPage == Input(call.ipa.offset # 0, "base_align")
    IN  Unless(m, Then(RdFailures(m, call.rd, "RD"), active \union withinPage \union Then(badRange, ofWalk)),
               [NoResults EXCEPT !.top = EntryStart(call.ipa, walk.level, end)],
               WithRipas(m, call, walk, end, "RAM"))

\* @type: ($machine, $call) => $outcome;
RttSetRipas(m, call) ==
    LET rec == RecOf(m, call)
        request == rec.request
        walk == WalkFor(m, call)
        \* @type: $entry => Bool;
        Blocks(entry) == \/ entry.hipas = "TABLE"
                         \/ entry.ripas = "DESTROYED" /\ ~request.consent /\ On("destroyed_needs_consent")
        end == RangeEnd(m, call, walk, Blocks)
        reached == EntryStart(call.ipa, walk.level, end)
        badRec == Running(rec) \union Fails(rec.rd # call.rd.granule /\ On("request_of_own_rec"),
                                            "rec_owner", "ERROR_REC", 0)
        unasked == Input(call.ipa # request.next /\ On("change_only_requested_range"), "base_bound")
                   \union Input(Before(request.top, call.top), "top_bound")
        ofWalk == Then(BaseUnaligned(call, walk), Rtt(end = walk.index, "no_progress", walk.level))
        ofObjects == Then(RdFailures(m, call.rd, "RD") \union RecFailures(m, call.rec, "REC"),
                          badRec \union unasked)
    IN  Unless(m, Then(RangeFailures(call) \union ofObjects, ofWalk),
               [NoResults EXCEPT !.top = reached],
               WithRec(WithRipas(m, call, walk, end, request.ripas), call.rec.granule,
                       [rec EXCEPT !.request = [request EXCEPT !.next = reached]]))
=============================================================================
