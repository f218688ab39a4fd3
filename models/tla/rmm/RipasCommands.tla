--------------------------- MODULE RipasCommands ----------------------------
(* The range commands stay within one table, and stop at the first entry that *)
(* they cannot change or that crosses `top`. Any progress is success.         *)
EXTENDS TableCommands

\* @type: ($machine, $call, $walk, $entry => Bool) => Int;
RangeEnd(m, call, walk, Blocks(_)) ==
    LET sameTable == Floor(call.top, walk.level - 1) = Floor(call.ipa, walk.level - 1)
    IN  Least({FirstWhere(TableIn(m.tables, walk.table), walk.index, Blocks),
               IF sameTable THEN Index(call.top, walk.level) ELSE Fanout})

\* @type: $call => Set($failure);
RangeFailures(call) ==
    Input(~Before(call.ipa, call.top), "size_valid")
    \union Input(call.top.offset # 0 /\ On("top_is_whole_page"), "top_gran_align")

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
        Blocks(entry) == IsInUse(entry) \/ entry.ripas = "DESTROYED"
        end == RangeEnd(m, call, walk, Blocks)
        badRange == RangeFailures(call)
                    \union Input(Before(ProtectedEnd(Stage2(m, call)), call.top), "top_bound")
        ofWalk == Then(BaseUnaligned(call, walk) \union Rtt(Blocks(walk.entry), "rtte_state", walk.level),
                       Rtt(end = walk.index, "no_progress", walk.level))
        active == IF On("init_ripas_only_when_new") THEN NotNew(RealmOf(m, call)) ELSE {}
        reached == EntryStart(call.ipa, walk.level, end)
        realm == [RealmOf(m, call) EXCEPT !.initial = WithRange(@, call.ipa, reached, walk.level)]
        \* The compliance suite tries only whole pages, and TF-RMM takes less for bad input.
        withinPage == Input(call.ipa.offset # 0, "base_align")
    IN  Unless(m, Then(RdFailures(m, call.rd, "RD"), active \union withinPage \union Then(badRange, ofWalk)),
               [NoResults EXCEPT !.top = reached],
               WithRealm(WithRipas(m, call, walk, end, "RAM"), call.rd.granule, realm))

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
        ofObjects == Then(RdFailures(m, call.rd, "RD") \union RecFailures(m, call.rec),
                          badRec \union unasked)
    IN  Unless(m, Then(RangeFailures(call) \union ofObjects, ofWalk),
               [NoResults EXCEPT !.top = reached],
               WithRec(WithRipas(m, call, walk, end, request.ripas), call.rec.granule,
                       [rec EXCEPT !.request = [request EXCEPT !.next = reached]]))
=============================================================================
