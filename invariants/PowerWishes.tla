------------------------------ MODULE PowerWishes ------------------------------
EXTENDS RealmViews

(* An active Realm gets no further REC. One is turned on only by a CPU_ON that names it,  *)
(* and off only by itself. It is entered only while it and its Realm are on (B6.3), and   *)
(* then nothing but its own step stops it.                                                *)
\* @type: ($machine, $call, $machine) => Bool;
ChangesPowerUnasked(m, call, next) ==
    \/ \E g \in RunningRecs(next) : next.recs[g].rd \in DOMAIN next.realms /\ next.realms[next.recs[g].rd].state = "NEW"
    \/ \E g \in RunningRecs(m) \ RunningRecs(next) : ~IsStepOf(call, g)
    \/ \E rd \in ActiveThroughout(m, next) :
        LET own == {g \in DOMAIN m.recs : m.recs[g].rd = rd}
            \* @type: ($rec, $rec, Int) => Bool;
            IsAsAsked(old, new, g) ==
                /\ new.runnable /\ ~old.runnable =>
                      \E caller \in own : m.recs[caller].pending.name = "CPU_ON" /\ m.recs[caller].pending.target = old.index
                /\ old.runnable /\ ~new.runnable => call.name = "CPU_OFF" /\ call.rec.granule = g
                /\ IsRunning(new) /\ ~IsRunning(old) => old.runnable /\ m.realms[rd].state = "ACTIVE"
        IN  \/ \E g \in DOMAIN next.recs : next.recs[g].rd = rd /\ ~(g \in own /\ IsAsAsked(m.recs[g], next.recs[g], g))
            \/ /\ next.realms[rd].state # m.realms[rd].state
               /\ ~(call.name \in {"SYSTEM_OFF", "SYSTEM_RESET"} /\ call.rec.granule \in own)
               \* In 2.0 the Host may end a Realm for good, while none of its RECs runs.
               /\ ~(next.realms[rd].state = "ZOMBIE" /\ own \intersect RunningRecs(next) = {})

\* @type: ($machine, Int, Int) => Set(Int);
RecsNumbered(m, rd, index) == {g \in DOMAIN m.recs : m.recs[g].rd = rd /\ m.recs[g].index = index}

\* Whether the answer to CPU_ON or AFFINITY_INFO is true of the caller's own REC of that index.
\* @type: ($machine, $machine, Int, Int, Str) => Bool;
IsTrueOfPower(m, next, rd, index, answer) ==
    LET \* @type: $machine => Bool;
        IsOn(state) == \E g \in RecsNumbered(state, rd, index) : state.recs[g].runnable
    IN  /\ answer \in {"IS_ON", "ALREADY_ON"} => IsOn(m)
        /\ answer \in {"IS_OFF", "DENIED"} => ~IsOn(next)
        /\ answer = "SUCCESS" => ~IsOn(m) /\ IsOn(next)

\* A call that succeeds has done what it says, a REC finds what a PSCI call has left for it, and its index names it alone.
\* @type: ($machine, $call, $outcome) => Bool;
MisstatesPower(m, call, outcome) ==
    LET next == outcome.next
        rec == RecOf(m, call)
    IN
    CASE call.name = "REC_ENTER" ->
            \/ IsRunning(rec) \/ rec.pending.name \in {"CPU_ON", "AFFINITY_INFO"}
            \/ outcome.results.runs /\ DOMAIN rec.starts # {} /\ outcome.results.registers # rec.starts
            \/ outcome.results.runs /\ rec.reply # "" /\ outcome.results.status # rec.reply
      [] call.name = "REC_CREATE" -> RecsNumbered(m, call.rd.granule, RecOf(next, call).index) # {}
      [] call.name = "CPU_OFF" -> RecOf(next, call).runnable \/ IsRunning(RecOf(next, call))
      [] call.name \in {"SYSTEM_OFF", "SYSTEM_RESET"} ->
            IsRunning(RecOf(next, call)) \/ (HasRealm(m, call) /\ next.realms[rec.rd].state # "SYSTEM_OFF")
      [] call.name \in {"CPU_ON", "AFFINITY_INFO"} -> ~IsTrueOfPower(m, next, rec.rd, call.number, outcome.results.status)
      [] call.name = "PSCI_COMPLETE" ->
            \/ rec.pending.name \notin {"CPU_ON", "AFFINITY_INFO"}
            \/ call.target.granule \notin RecsNumbered(m, rec.rd, rec.pending.target)
            \/ ~IsTrueOfPower(m, next, rec.rd, rec.pending.target, RecOf(next, call).reply)
      [] OTHER -> FALSE
=============================================================================
