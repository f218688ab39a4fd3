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

(* B4.3.18. The old RIPAS does not matter (A5.3.5). Whether a range goes on     *)
(* through an assigned entry is unsettled: B3.75 says so, and A5.3.5 does not.  *)
(* 2.0 takes one, and measures nothing, which is why `rmm2` needs a repair.     *)
\* @type: ($call, $entry) => Bool;
BarsInit(call, entry) ==
    \/ IF IsRmm2 THEN entry.hipas \in {"TABLE", "ASSIGNED_NS", "ASSIGNED_DEV"} ELSE IsInUse(entry)
    \/ entry.ripas = "DESTROYED" /\ (Departs(call, "init_ripas_spares_destroyed") \/ (IsRmm2 /\ On("destroyed_stays_while_new")))

\* @type: ($machine, $call, $walk) => Int;
InitEnd(m, call, walk) ==
    LET \* @type: $entry => Bool;
        Blocks(entry) == IF call.latitude = "through" /\ ~IsRmm2 THEN entry.hipas = "TABLE" ELSE BarsInit(call, entry)
    IN  RangeEnd(m, call, walk, Blocks)

\* @type: ($machine, $call, $walk) => Set($failure);
InitWalkFailures(m, call, walk) ==
    Then(BaseUnaligned(call, walk) \union Rtt(BarsInit(call, walk.entry), "rtte_state", walk.level),
         Rtt(InitEnd(m, call, walk) = walk.index, "no_progress", walk.level))

\* B4.3.18
\* @type: ($machine, $call) => $outcome;
RttInitRipas(m, call) ==
    LET walk == WalkFor(m, call)
        end == InitEnd(m, call, walk)
        badRange == RangeFailures(call)
                    \union Input(Before(ProtectedEnd(Stage2(m, call)), call.top), "top_bound")
        active == IF On("init_ripas_only_when_new") THEN NotNew(RealmOf(m, call)) ELSE {}
        reached == EntryStart(call.ipa, walk.level, end)
        realm == [RealmOf(m, call) EXCEPT !.initial = IF IsRmm2 THEN @ ELSE WithRange(@, call.ipa, reached, walk.level)]
        withinPage == Input(Departs(call, "init_ripas_base_is_input"), "base_align")
    IN  Unless(m, Then(RdFailures(m, call.rd, "RD"),
                       active \union withinPage \union Then(badRange, InitWalkFailures(m, call, walk))),
               [NoResults EXCEPT !.top = reached],
               WithRealm(WithRipas(m, call, walk, end, "RAM"), call.rd.granule, realm))

\* To change a DESTROYED page. 2.0 needs none to make it EMPTY.
\* @type: $request => Bool;
NeedsConsent(request) == ~request.consent /\ (IsRmm2 => request.ripas = "RAM")

\* B4.3.21
\* @type: ($machine, $call, $walk) => Int;
SetEnd(m, call, walk) ==
    LET \* @type: $entry => Bool;
        Blocks(entry) == \/ entry.hipas = "TABLE" \/ (entry.hipas = "ASSIGNED_DEV" /\ RecOf(m, call).request.ripas = "RAM")
                         \/ entry.ripas = "DESTROYED" /\ NeedsConsent(RecOf(m, call).request) /\ On("destroyed_needs_consent")
    IN  RangeEnd(m, call, walk, Blocks)

\* Part of an entry is no fault if the entry has the wanted RIPAS already (B4.3.21.2).
\* @type: ($machine, $call, $walk) => Set($failure);
SetWalkFailures(m, call, walk) ==
    IF walk.entry.ripas = RecOf(m, call).request.ripas /\ ~Departs(call, "set_ripas_needs_whole_entry") THEN {}
    ELSE Then(BaseUnaligned(call, walk), Rtt(SetEnd(m, call, walk) = walk.index, "no_progress", walk.level))

\* B4.3.21, A5.4
\* @type: ($machine, $call) => $outcome;
RttSetRipas(m, call) ==
    LET rec == RecOf(m, call)
        request == rec.request
        walk == WalkFor(m, call)
        end == SetEnd(m, call, walk)
        \* Within one entry, B4.3.21.3 read to the letter goes back to its start. A5.4 has progress.
        reached == IF end = walk.index /\ call.latitude # "rounded" THEN call.top ELSE EntryStart(call.ipa, walk.level, end)
        badRec == Running(rec) \union Fails(rec.rd # call.rd.granule /\ On("request_of_own_rec"),
                                            "rec_owner", "ERROR_REC", 0)
        unasked == Input(call.ipa # request.next /\ On("change_only_requested_range"), "base_bound")
                   \union Input(Before(request.top, call.top), "top_bound")
        ofObjects == Then(RdFailures(m, call.rd, "RD") \union RecFailures(m, call.rec),
                          badRec \union unasked)
    IN  Unless(m, Then(RangeFailures(call) \union ofObjects, SetWalkFailures(m, call, walk)),
               [NoResults EXCEPT !.top = reached],
               WithRec(WithRipas(m, call, walk, end, request.ripas), call.rec.granule,
                       [rec EXCEPT !.request = [request EXCEPT !.next = reached]]))
=============================================================================
