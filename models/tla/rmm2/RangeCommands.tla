----------------------------- MODULE RangeCommands ----------------------------
(* The commands on a range from `ipa` to `top`. Any progress is success, and other CPUs may   *)
(* come between two granules or entries. So each gets one step far here, to the result `top`, *)
(* and one that gets further is that many of these.                                           *)
(* The physical addresses are `size` adjacent granules from `granule` on, which a descriptor  *)
(* or a list begins with. `flags` says which.                                                 *)
EXTENDS Globals

NoAddresses == 0
OneDescriptor == 1
AddressList == 2

\* @type: ($ipa, $walk) => $ipa;
EntryEnd(ipa, walk) == EntryStart(ipa, walk.level, walk.index + 1)

\* @type: $ipa => $results;
Reaching(top) == [NoResults EXCEPT !.top = top]

\* @type: ($call, Str) => Set($failure);
ExtentFailures(call, empty) ==
    Input(call.ipa.offset # 0, "base_align") \union Input(call.top.offset # 0, "top_align")
    \union Input(~Before(call.ipa, call.top), empty)

-------------------------------------------------------------------------------
\* Delegation. The range is one of physical addresses, and `granule` its first.

\* @type: ($machine, $call, Bool) => Set($failure);
SourceStateFailures(m, call, fits) ==
    ExtentFailures(call, "top_bound") \union Then(Input(~IsMemory(call.granule), "tracking"), Input(~fits, "state"))

\* @type: $call => $results;
OneGranuleOn(call) == Reaching(EntryStart(call.ipa, PageLevel, Index(call.ipa, PageLevel) + 1))

\* B4.5.17. It wipes nothing.
\* @type: ($machine, $rmm, $call) => $attempt;
RangeDelegate(m, rmm, call) ==
    LET g == call.granule.granule
        el3 == Transition(Gpi(m, g), "realm", "delegate")
        failed == Global(~rmm.active, "rmm_state")
                  \union Then(SourceStateFailures(m, call, Is(m, call.granule, "UNDELEGATED")),
                              Input(~el3.ok /\ On("heed_el3_refusal"), "gran_gpt"))
    IN  Attempted([call EXCEPT !.name = "GRANULE_DELEGATE", !.size = 1],
                  Unless(m, failed, OneGranuleOn(call), WithState(WithGpi(m, g, el3.gpi), g, "DELEGATED")), rmm)

\* @type: ($machine, Int, Str) => $machine;
GivenToHost(m, g, safeguard) ==
    WithState(WithGpi(Wiped(m, {g}, safeguard), g, Transition(Gpi(m, g), "realm", "undelegate").gpi), g, "UNDELEGATED")

\* B4.5.18, A2.3.8
\* @type: ($machine, $rmm, $call) => $attempt;
RangeUndelegate(m, rmm, call) ==
    LET unused == Is(m, call.granule, "DELEGATED") \/ ~On("undelegate_only_unused") IN
    Attempted([call EXCEPT !.name = "GRANULE_UNDELEGATE", !.size = 1],
              Unless(m, SourceStateFailures(m, call, unused), OneGranuleOn(call),
                     GivenToHost(m, call.granule.granule, "wipe_on_undelegate")), rmm)

-------------------------------------------------------------------------------
\* Mapping and unmapping (A5.3.3). No condition outranks another.

\* @type: ($machine, $call, Set(Int)) => Set($failure);
AddressSetFailures(m, call, forms) ==
    Input(call.flags \notin forms, "oaddr_type") \union IF call.flags = AddressList THEN ListFailures(m, call) ELSE {}

\* @type: ($call, $walk) => Set($failure);
FitFailures(call, walk) ==
    Rtt(Floor(call.ipa, walk.level) # [call.ipa EXCEPT !.offset = 0], "rtte_align", walk.level)
    \union Rtt(Before(call.top, EntryEnd(Floor(call.ipa, walk.level), walk)) /\ On("only_whole_entries"), "rtte_size", walk.level)

\* @type: ($machine, $call, Set(Int), Bool, Set($failure)) => Set($failure);
RangeCommandFailures(m, call, forms, isProtected, ofEntry) ==
    LET stage2 == Stage2(m, call)
        isInHalf == IF isProtected THEN ~Before(ProtectedEnd(stage2), call.top)
                    ELSE ~IsProtected(stage2, call.ipa) /\ InRange(stage2, call.ipa)
    IN  ExtentFailures(call, "size_valid") \union AddressSetFailures(m, call, forms)
        \union Then(RdFailures(m, call.rd, "RD"),
                    Input(~isInHalf, "ipa_bound") \union IF InRange(stage2, call.ipa) THEN ofEntry ELSE {})

\* The draft has no conditions for addresses that are too few or misaligned; see Latitude.tla.
\* @type: ($call, $walk, Set($failure)) => Set($failure);
MappingFailures(call, walk, ofGranules) ==
    Rtt(IsInUse(walk.entry), "rtte_state", walk.level) \union FitFailures(call, walk)
    \union Then(Rtt(walk.level < FirstBlockLevel, "rtte_size", walk.level),
                Then(Input(call.size < Span(walk.level), "oaddr_size")
                     \union Input(call.size > 0 /\ ~StartsBlock(call.granule.granule, Span(walk.level)), "oaddr_align"),
                     ofGranules))

\* @type: ($call, $walk, $entry) => Bool;
IsMappedAlready(call, walk, entry) == Departs(call, "remap_succeeds") /\ walk.level >= FirstBlockLevel /\ walk.entry = entry

\* B4.5.65
\* @type: ($machine, $rmm, $call) => $attempt;
DataMap(m, rmm, call) ==
    LET walk == WalkFor(m, call)
        first == call.granule.granule
        pages == Span(walk.level)
        checked == IF On("check_whole_block") THEN pages ELSE 1
        ofGranules == Then(Input(\E g \in Run(first, pages) : ~IsMemory([call.granule EXCEPT !.granule = g]), "trk_untracked"),
                           Input(On("data_must_be_unused") /\ \E g \in Run(first, checked) : StateOf(m, g) # "DELEGATED", "gran_state")
                           \union Blocked(rmm, Run(first, pages)))
        entry == [Assigned(first, IF On("unknown_data_keeps_ripas") THEN walk.entry.ripas ELSE "RAM") EXCEPT !.pages = pages]
        again == IsMappedAlready(call, walk, entry) /\ call.size >= pages
        failed == RangeCommandFailures(m, call, {OneDescriptor, AddressList}, TRUE,
                                       IF again THEN FitFailures(call, walk) ELSE MappingFailures(call, walk, ofGranules))
        mapped == WithEntry(WithStates(Wiped(m, Run(first, pages), "wipe_on_map"), Run(first, pages), "DATA"),
                            Stage2(m, call), walk, call.ipa, entry)
    IN  Attempted(IF failed # {} THEN call
                  ELSE [call EXCEPT !.name = IF again THEN @ ELSE "DATA_CREATE_UNKNOWN", !.size = pages],
                  Unless(m, failed, Reaching(EntryEnd(call.ipa, walk)), IF again THEN m ELSE mapped), rmm)

\* B4.5.77. `descriptor` has the attributes as its offset, where a table entry has them.
\* @type: ($machine, $rmm, $call) => $attempt;
UnprotMap(m, rmm, call) ==
    LET walk == WalkFor(m, call)
        entry == [hipas |-> "ASSIGNED_NS", ripas |-> "EMPTY", granule |-> call.granule.granule, pages |-> Span(walk.level),
                  high |-> call.granule.high, attributes |-> call.descriptor.offset]
        tooHigh == Input(Needs52Bits(call.granule) /\ ~Stage2(m, call).lpa2, "oaddr_bound")
        again == IsMappedAlready(call, walk, entry) /\ call.size >= entry.pages
        failed == RangeCommandFailures(m, call, {OneDescriptor, AddressList}, FALSE,
                                       IF again THEN FitFailures(call, walk) ELSE MappingFailures(call, walk, tooHigh))
    IN  Attempted(IF failed # {} THEN call ELSE [call EXCEPT !.size = entry.pages],
                  Unless(m, failed, Reaching(EntryEnd(call.ipa, walk)), WithEntry(m, Stage2(m, call), walk, call.ipa, entry)), rmm)

\* RAM without a page becomes DESTROYED by B4.5.67.3, and stays by A5.3.19. A firmware may do either.
\* @type: ($call, $entry) => Bool;
UnmapChanges(call, entry) == IsInUse(entry) \/ (call.access = "destroys_holes" /\ entry.ripas = "RAM")

\* One step takes all the entries that follow in a table, and stay as they are.
\* @type: ($machine, $call, $walk) => $outcome;
Skipped(m, call, walk) ==
    LET next == EntryStart(call.ipa, walk.level, FirstWhere(TableIn(m.tables, walk.table), walk.index, LAMBDA entry : UnmapChanges(call, entry)))
    IN  Done(Reaching(IF Before(call.top, next) /\ On("stop_at_top") THEN call.top ELSE next), m)

\* The results say which `count` granules the entry mapped.
\* @type: ($machine, $call, $walk, Str) => $outcome;
Unmapped(m, call, walk, ripas) ==
    LET cleared == WithEntry(m, Stage2(m, call), walk, call.ipa, Unassigned(ripas)) IN
    Done([Reaching(EntryEnd(call.ipa, walk)) EXCEPT !.count = walk.entry.pages,
                                                    !.granule = [Pa(walk.entry.granule) EXCEPT !.high = walk.entry.high]],
         IF call.flags = AddressList THEN WithListWritten(cleared, call) ELSE cleared)

EveryForm == {NoAddresses, OneDescriptor, AddressList}

\* B4.5.67. It wipes nothing.
\* @type: ($machine, $rmm, $call) => $attempt;
DataUnmap(m, rmm, call) ==
    LET walk == WalkFor(m, call)
        entry == walk.entry
        failed == RangeCommandFailures(m, call, EveryForm, TRUE,
                                       Rtt(entry.hipas = "ASSIGNED_DEV", "rtte_state", walk.level)
                                       \union IF UnmapChanges(call, entry) THEN FitFailures(call, walk) ELSE {})
        ripas == IF entry.ripas = "RAM" /\ On("mark_destroyed_page") THEN "DESTROYED" ELSE entry.ripas
    IN  IF failed # {} THEN Attempted(call, Refused(m, failed, NoResults), rmm)
        ELSE IF ~UnmapChanges(call, entry) THEN Attempted(call, Skipped(m, call, walk), rmm)
        ELSE IF ~IsInUse(entry)
        THEN Attempted(call, Done(Reaching(EntryEnd(call.ipa, walk)), WithEntry(m, Stage2(m, call), walk, call.ipa, Unassigned(ripas))), rmm)
        ELSE Attempted([call EXCEPT !.name = "DATA_DESTROY", !.size = entry.pages],
                       Unmapped(WithStates(m, Run(entry.granule, entry.pages), "DELEGATED"), call, walk, ripas), rmm)

\* B4.5.78
\* @type: ($machine, $rmm, $call) => $attempt;
UnprotUnmap(m, rmm, call) ==
    LET walk == WalkFor(m, call)
        ofEntry == IF IsInUse(walk.entry) THEN FitFailures(call, walk)
                   ELSE Rtt(~Departs(call, "unprot_unmap_skips_holes"), "rtte_state", walk.level)
        failed == RangeCommandFailures(m, call, EveryForm, FALSE, ofEntry)
    IN  Attempted(call, IF failed # {} THEN Refused(m, failed, NoResults)
                        ELSE IF IsInUse(walk.entry) THEN Unmapped(m, call, walk, "EMPTY") ELSE Skipped(m, call, walk), rmm)
===============================================================================
