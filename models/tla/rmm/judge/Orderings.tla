------------------------------- MODULE Orderings -------------------------------
(* For coverage only. Where two conditions hold and the first must be reported, *)
(* `rmm` does not evaluate the second; this says which of those hold.           *)
EXTENDS Commands

\* @type: ($machine, $call, Set(Str)) => Set(Str);
Outranked(m, call, failed) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        fits == CASE call.name \in {"DATA_CREATE", "DATA_CREATE_UNKNOWN"} -> ~IsInUse(walk.entry)
                  [] call.name = "DATA_DESTROY" -> walk.entry.hipas = "ASSIGNED"
                  [] call.name \in {"RTT_FOLD", "RTT_DESTROY"} -> walk.entry.hipas = "TABLE"
                  [] call.name = "RTT_CREATE" -> walk.entry.hipas # "TABLE"
                  [] call.name = "RTT_MAP_UNPROTECTED" -> ~IsInUse(walk.entry)
                  [] call.name = "RTT_UNMAP_UNPROTECTED" -> walk.entry.hipas = "ASSIGNED_NS"
                  [] OTHER -> TRUE
        isRange == call.name \in {"RTT_INIT_RIPAS", "RTT_SET_RIPAS"}
        \* @type: Set($failure) => Set(Str);
        Names(failures) == {failure.name : failure \in failures}
    IN  IF call.name = "REC_ENTER"
        THEN IF IsMemory(call.rec) /\ Is(m, call.rec, "REC") THEN Names(Running(RecOf(m, call)) \union EntryFailures(m, call))
             ELSE When(~call.entry.gicValid, "rec_gicv3")
        ELSE IF failed \intersect {"ipa_bound", "level_bound", "top_gran_align", "base_bound"} = {} THEN {}
        ELSE IF RdFailures(m, call.rd, "RD") # {} \/ ~InRange(stage2, call.ipa) THEN {}
        ELSE IF ~isRange THEN Names(WalkFailures(call, walk, fits))
        ELSE Names(BaseUnaligned(call, walk))
             \union When(Before(call.top, EntryStart(call.ipa, walk.level, walk.index + 1)), "no_progress")
=============================================================================
