----------------------------- MODULE Independence -----------------------------
(* Tasks that commute need no search: those that are unrelated to the one that   *)
(* the log now answers can wait. Too little conflict here could only lose an     *)
(* explanation, and never accept a log.                                          *)
EXTENDS Tasks

Everything == -2
TheVmids == -3

\* Of a Realm's tables, these read and change only what lies under the addresses that they name.
LocalUpToTop == {"RTT_INIT_RIPAS", "RTT_DATA_MAP", "RTT_UNPROT_MAP"}
Local == {"DATA_CREATE", "DATA_CREATE_UNKNOWN", "RTT_CREATE", "RTT_READ_ENTRY", "RTT_MAP_UNPROTECTED"} \union LocalUpToTop

\* A design that adds state may count or order them there, unless it names that state here.
\* @type: Set(Str);
AddedBystanders == {}

\* @type: ($machine, $call) => Bool;
IsLocal(m, call) == call.name \in Local /\ EntryLevel(call) \in (-1)..PageLevel /\ DOMAIN m \ AddedBystanders = DOMAIN Reset

(* A granule that an object has may be freed by a call that does not name it,    *)
(* and a Realm's access may reach any.                                           *)
\* @typeAlias: footprint = { changes: Set(Int), reads: Set(Int) };
\* @type: ($judged, $task) => $footprint;
Footprint(j, task) ==
    LET m == j.machine
        call == task.call
        named == NamedBy(task)
        unread == task.stage = "issued" /\ call.name \in {"REALM_CREATE", "REC_CREATE"}
        recs == {m.recs[g] : g \in named \intersect DOMAIN m.recs}
        reads == IF IsLocal(m, call) THEN {call.rd.granule, call.buffer.granule} \ {call.granule.granule, NoGranule} ELSE {}
    IN  [reads |-> reads,
         changes |-> (named \ reads) \union task.span \union (({rec.rd : rec \in recs} \union {rec.run : rec \in recs}) \ {NoGranule})
                     \union When(call.name \in {"REALM_CREATE", "REALM_DESTROY"}, TheVmids)
                     \union When(unread \/ task.wide \/ call.name \in {"REALM_READ", "REALM_WRITE"}
                                 \/ (\E g \in named : StateOf(m, g) \in {"DATA", "RTT", "REC_AUX"})
                                 \* A range makes DATA as it goes, and what frees that in 2.0 is wide itself.
                                 \/ \E g \in task.span : StateOf(m, g) \notin {"UNDELEGATED", "DELEGATED", "DATA"}, Everything)]

\* @type: ($call, $call) => Bool;
StartsBeforeEndOf(a, b) ==
    LET start == Floor(a.ipa, EntryLevel(a)) IN
    IF b.name \in LocalUpToTop THEN ~Before(b.ipa, start) \/ Before(start, b.top)
    ELSE ~Before(Floor(b.ipa, EntryLevel(b)), Floor(start, EntryLevel(b)))

\* @type: ($judged, $call) => Bool;
Measures(j, call) ==
    /\ call.name \in {"DATA_CREATE"} \union When(~IsRmm2, "RTT_INIT_RIPAS") /\ call.rd.granule \in DOMAIN j.machine.realms
    /\ RealmOf(j.machine, call).initial.history # UnknownHistory

\* @type: ($judged, $call, $call) => Bool;
MeetInRealm(j, a, b) ==
    /\ a.rd.granule = b.rd.granule /\ IsLocal(j.machine, a) /\ IsLocal(j.machine, b)
    /\ (Measures(j, a) /\ Measures(j, b)) \/ (StartsBeforeEndOf(a, b) /\ StartsBeforeEndOf(b, a))

\* @type: $judged => Set(Int);
Unfinished(j) == {cpu \in DOMAIN j.tasks : j.tasks[cpu].stage # "done" \/ j.tasks[cpu].claims # NoClaims}

\* Of an unfinished task, with itself.
\* @type: ($judged, Int) => Set(Int);
Related(j, cpu) ==
    LET cpus == Unfinished(j)
        prints == TLCEval([c \in cpus |-> Footprint(j, j.tasks[c])])
        Conflict(a, b) ==
            \/ prints[a].changes \intersect (prints[b].changes \union prints[b].reads) # {}
            \/ prints[b].changes \intersect prints[a].reads # {}
            \/ MeetInRealm(j, j.tasks[a].call, j.tasks[b].call)
        Grown(some) == some \union {c \in cpus \ some : \E each \in some : Conflict(each, c)}
        next == Grown({cpu})
        near == Grown(Grown(next))
    IN  IF \E c \in cpus : Everything \in prints[c].changes THEN cpus
        ELSE IF next = {cpu} THEN next ELSE IF Grown(near) # near THEN cpus ELSE near

(* Each order in which CPUs load a Realm gives it another measurement, and nothing shows   *)
(* which until it runs. When the orders are too many to follow, that measurement is left   *)
(* unknown. All else stays as exact as it was.                                             *)
\* @type: Set($judged) => { next: Set($judged) };
Coarsened(explanations) ==
    LET \* @type: ($judged, Int) => Bool;
        IsRacedFor(j, rd) ==
            Cardinality({c \in Unfinished(j) : Measures(j, j.tasks[c].call) /\ j.tasks[c].call.rd.granule = rd}) > 1
        \* @type: Int => Set($judged);
        WithThatRealm(rd) == {j \in explanations : rd \in DOMAIN j.machine.realms}
        doubtful == TLCEval({rd \in UNION {DOMAIN j.machine.realms : j \in explanations} :
                                \/ \E j \in explanations : IsRacedFor(j, rd)
                                \/ Cardinality({j.machine.realms[rd].initial : j \in WithThatRealm(rd)}) > 1})
        unknown == [Unmeasured EXCEPT !.history = UnknownHistory]
        \* @type: $judged => $judged;
        Forgetting(j) ==
            LET realms == j.machine.realms IN
            [j EXCEPT !.initial = DropAll(@, doubtful),
                      !.machine = [@ EXCEPT !.realms = TLCEval([rd \in doubtful \intersect DOMAIN realms |->
                                                                   [realms[rd] EXCEPT !.initial = unknown]]) @@ realms]]
    IN  [next |-> {Forgetting(j) : j \in explanations}]
=============================================================================
