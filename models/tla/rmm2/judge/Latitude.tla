------------------------------- MODULE Latitude -------------------------------
(* Refusals that the draft leaves to a firmware, and those that take an allowance. None *)
(* changes anything. The manifest has each allowance's section.                         *)
EXTENDS Courses

\* The granules that a course names, or has freed.
\* @type: ($course, Set(Int)) => Bool;
Involves(course, granules) ==
    LET call == course.call
        roots == IF call.name = "REALM_CREATE" /\ RootsFit(call.realmParams) THEN Roots(Stage2Of(call.realmParams)) ELSE {}
        \* @type: Int => Bool;
        IsInRange(g) == LET at == AsIpa(PaWord(Pa(g))) IN ~Before(at, call.ipa) /\ Before(at, call.top)
    IN  \/ ({call.rd.granule, call.rec.granule, call.target.granule, call.granule.granule} \union roots) \intersect granules # {}
        \/ Covers(course.runs \o course.freed, granules)
        \/ call.name \in Delegations /\ \E g \in granules : IsInRange(g)

\* Where a call begins its work.
\* @type: ($machine, $course) => Set(Int);
Touched(m, course) ==
    LET call == course.call
        first == {course.runs[i].first.granule : i \in DOMAIN course.runs}
        named == ObjectsOf(m, call) \union {call.rec.granule, call.granule.granule, call.buffer.granule} \union first
    IN  (named \union {m.recs[g].rd : g \in named \intersect DOMAIN m.recs}) \ {NoGranule}

Freeing == Unmaps \union Destroyers \union {"RTT_DESTROY", "RTT_FOLD"}

\* @type: ($call, $call) => Bool;
AddedMeeting(theirs, mine) == FALSE

\* Whether an operation may have something of a call's in an intermediate state, whose extent is UNKNOWN (B4.2).
\* @type: ($judged2, Str, $course) => Bool;
Meets(j, handle, course) ==
    LET touched == Touched(j.machine, course)
        pending == j.pending[handle]
        name == pending.task.call.name
    IN  \/ name = "RMM_ACTIVATE" \/ AddedMeeting(pending.task.call, course.call) \/ touched \intersect LentTo(j.rmm, handle) # {}
        \/ \E theirs \in pending.courses :
              \/ Involves(theirs, touched) \/ Involves(course, Touched(j.machine, theirs) \ {theirs.call.buffer.granule})
              \/ Touched(j.machine, theirs) \intersect touched \intersect DOMAIN j.machine.realms # {}
        \/ name \in Freeing /\ \E g \in touched : StateOf(j.machine, g) \in {"DATA", "DEV", "RTT", "INTERNAL"}
        \* What it has freed is not named, and is DELEGATED here.
        \/ \E done \in pending.answer : done.call.granule.granule \in touched

\* @type: ($judged2, Str, $course) => Set(Str);
Met(j, own, course) == {handle \in DOMAIN j.pending \ {own} : Meets(j, handle, course)}

\* @typeAlias: option = { failure: $failure, needs: Set(Str) };
\* @type: Set($failure) => Set($option);
May(failed) == {[failure |-> failure, needs |-> {}] : failure \in failed}

\* @type: (Str, Set($failure)) => Set($option);
MayUnder(allowance, failed) == {[failure |-> failure, needs |-> {allowance}] : failure \in failed}

\* @type: ($judged2, $course, Set(Str)) => Set($option);
MappingOptions(j, course, failed) ==
    LET m == j.machine
        call == course.call
        walk == WalkFor(m, call)
        end == IF call.name \notin {"RTT_UNPROT_MAP", "RTT_UNPROT_UNMAP"} THEN ProtectedEnd(Stage2(m, call)) ELSE PowerOfTwo(Stage2(m, call).ipaBits)
        pages == IF call.top.high - call.ipa.high > 3 THEN Countless ELSE (call.top.high - call.ipa.high) * PagesPerHigh + call.top.page - call.ipa.page
        isMap == call.name \in Maps
    IN  IF RdFailures(m, call.rd, "RD") # {} THEN {}
        \* A5.3.5, A5.3.11
        ELSE May(Fails(isMap /\ RealmOf(m, call).state \notin {"NEW", "ACTIVE"}, "realm_state", "ERROR_REALM", 0)
                 \union Input(Before(end, call.top), "ipa_bound")
                 \* A5.3.3.1
                 \union Input(isMap /\ Before(call.ipa, call.top) /\ Total(course.runs) # pages, "oaddr_size"))
             \union IF ~InRange(Stage2(m, call), call.ipa) THEN {}
                    \* A5.3.3.2, A5.3.3.3: an entry may be too large for a firmware, and an unused one may have to fit too.
                    ELSE May(Rtt(walk.level < PageLevel /\ (isMap \/ IsInUse(walk.entry)), "rtte_too_large", walk.level)
                             \union Rtt(failed \intersect {"oaddr_size", "oaddr_align"} # {}, "oaddr_size", walk.level)
                             \union FitFailures(call, walk))

\* Of a firmware that maps at the level of the first descriptor's blocks, wherever the walk ends.
\* @type: ($machine, $course) => Set($failure);
LevelFailures(m, course) ==
    LET call == course.call
        level == CHOOSE each \in 0..PageLevel : Fanout ^ (PageLevel - each) = course.runs[1].block
    IN  IF call.name \notin Maps \/ course.runs = <<>> \/ RdFailures(m, call.rd, "RD") # {} THEN {}
        ELSE Input(level < Greatest({FirstBlockLevel, Stage2(m, call).level}) \/ Floor(call.ipa, level) # call.ipa, "rtte_align")
             \union Rtt(InRange(Stage2(m, call), call.ipa) /\ level < WalkFor(m, call).level, "rtte_state", level)

\* @type: ($judged2, Str) => Set($option);
BeforeActivation(j, name) ==
    MayUnder("global_before_activation", Global(~j.rmm.active /\ name \notin {"VERSION", "FEATURES", "RMM_ACTIVATE", "RMM_CONFIG_SET"}, "rmm_state"))

\* @type: ($judged2, Str, $course, Set(Str)) => Set($option);
AddedOptions(j, own, course, failed) == {}

\* `failed` are the conditions that hold.
\* @type: ($judged2, Str, $course, Set(Str)) => Set($option);
Options(j, own, course, failed) ==
    LET m == j.machine
        call == course.call
        met == Met(j, own, course)
        open == Cardinality(DOMAIN j.pending)
        outside == {"tracking", "trk_untracked"} \union When(call.name = "DATA_CREATE", "data_bound")
        isInTables == \E handle \in met : j.pending[handle].task.call.name \in Maps \union Unmaps
        isLeaving == \E handle \in met : j.pending[handle].task.call.name \in {"REC_CREATE", "REC_DESTROY"}
    IN  \* B4.2, B4.3.2, B4.3.3
        May(Fails(own = "", "busy", "BUSY", 0) \union Fails(met # {}, "held", "BLOCKED", 0)
            \union Fails(own = "" /\ call.name \in Stateful /\ open > 0 /\ open >= j.mostOpen, "no_handle", "BLOCKED", 0)
            \union Global(\E handle \in met : j.pending[handle].task.call.name = "RMM_ACTIVATE", "rmm_state")
            \* A2.3.6.2 and A5.3.4 have another status than the commands' tables.
            \union UNION {Fails(TRUE, name, "ERROR_TRACKING", 0) : name \in failed \intersect outside}
            \union Input(course.odd, "reserved")
            \* A REC may count until its operation has ended.
            \union Fails(call.name \in {"REALM_DESTROY", "REC_CREATE"} /\ isLeaving, "realm_live", "ERROR_REALM", 0)
            \* The RMM may keep one VMID back. Without private contexts, asking for one is also unsupported.
            \union Global(call.name = "REALM_CREATE" /\ Cardinality(m.vmids) >= Platform.vmidCount - 1, "vmid")
            \union Input("mec_policy" \in failed /\ Offer.privateMecs = 0, "mec_policy"))
        \union (IF call.name \in Maps \union Unmaps THEN MappingOptions(j, course, failed) ELSE {})
        \union MayUnder("held_is_input", Input("held" \in failed \/ \E handle \in met : \E theirs \in j.pending[handle].courses :
                                                  Involves([theirs EXCEPT !.call = [@ EXCEPT !.rd = NoPa]], Touched(m, course)), "held"))
        \union MayUnder("held_is_input", Rtt(call.name \in {"RTT_DESTROY", "RTT_FOLD"} /\ isInTables, "held", call.level))
        \union AddedOptions(j, own, course, failed) \union BeforeActivation(j, call.name) \union MayUnder("descriptor_sets_level", LevelFailures(m, course))
        \union MayUnder("unmap_needs_list_length", Input(course.lacksLength, "list_length"))
        \union MayUnder("no_token_refresh", Fails(call.name = "ATTEST_PLAT_TOKEN_REFRESH", "absent", "NOT_SUPPORTED", 0))
===============================================================================
