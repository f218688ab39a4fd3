------------------------------- MODULE Accesses -------------------------------
(* Everything that is not an RMI command: the Host's loads and stores, the     *)
(* Secure world's calls to EL3, and what a running REC (`call.rec`) does.      *)
EXTENDS RecCommands

Faulted == [NoResults EXCEPT !.fault = TRUE]

\* @type: ($machine, $call) => $outcome;
HostRead(m, call) ==
    LET pa == call.granule IN
    IF Accessible(m, pa, "ns") THEN Done([NoResults EXCEPT !.word = Load(m, pa.granule, pa.offset)], m)
    ELSE Done(Faulted, m)

\* @type: ($machine, $call) => $outcome;
HostWrite(m, call) ==
    LET pa == call.granule IN
    IF Accessible(m, pa, "ns") THEN Done(NoResults, Stored(m, pa.granule, pa.offset, call.word))
    ELSE Done(Faulted, m)

\* @type: ($machine, $call, Str) => $outcome;
SecureTransition(m, call, direction) ==
    LET g == call.granule.granule
        el3 == Transition(Gpi(m, g), "secure", direction)
    IN  Unless(m, AddressFailures(call.granule, el3.ok, "gran_align", "gran_bound", "gran_gpt"),
               NoResults, WithGpi(m, g, el3.gpi))

-------------------------------------------------------------------------------

(* The end of REC_ENTER. The Host may have given the run page away meanwhile.  *)
(* One word stands for the exit record here; the judge lays out its fields.    *)
\* @type: ($machine, $call, $rec, $results) => $outcome;
Exit(m, call, rec, results) ==
    LET stopped == WithRec(m, call.rec.granule, [rec EXCEPT !.run = NoGranule])
    IN  IF Accessible(m, Pa(rec.run), "ns") \/ ~On("exit_only_to_non_secure")
        THEN Done(results, Stored(stopped, rec.run, Platform.exitOffset, Foreign))
        ELSE Done([results EXCEPT !.exitLost = TRUE], stopped)

\* @type: ($machine, $call) => $outcome;
Irq(m, call) == Exit(m, call, RecOf(m, call), [NoResults EXCEPT !.exit = "IRQ"])

(* A stage-2 data abort. Where the Realm has no memory it takes the abort      *)
(* itself; otherwise the Host is told, and may emulate only an unprotected     *)
(* access whose syndrome is valid.                                             *)
\* @type: ($machine, $call, Bool) => $outcome;
Abort(m, call, syndromeValid) ==
    LET rec == RecOf(m, call)
        protected == IsProtected(rec.stage2, call.ipa)
        noMemory == \/ ~InRange(rec.stage2, call.ipa)
                    \/ protected /\ Walk(m.tables, rec.stage2, call.ipa, PageLevel).entry.ripas = "EMPTY"
        abort == IF protected THEN "" ELSE IF syndromeValid THEN "emulatable" ELSE "unprotected"
    IN  IF noMemory THEN Done([Faulted EXCEPT !.runs = TRUE], m)
        ELSE Exit(m, call, [rec EXCEPT !.abort = abort], [Faulted EXCEPT !.exit = "SYNC"])

\* With every safeguard on there is at most one translation, so CHOOSE loses nothing.
\* @type: ($machine, $call) => $outcome;
RealmAccess(m, call) ==
    LET rec == RecOf(m, call)
        granules == Translations(m, rec.stage2, call.ipa)
        g == CHOOSE granule \in granules : TRUE
    IN  IF granules = {} THEN Abort(m, call, TRUE)
        ELSE IF call.name = "REALM_READ"
        THEN Done([NoResults EXCEPT !.word = Load(m, g, call.ipa.offset)], m)
        ELSE Done(NoResults, Stored(m, g, call.ipa.offset, [call.word EXCEPT !.owner = rec.rd]))

\* @type: ($machine, $call) => $outcome;
IpaStateSet(m, call) ==
    LET rec == RecOf(m, call)
        Rsi(holds, name) == Fails(holds, name, "RSI_ERROR_INPUT", 0)
        failed == Rsi(call.ipa.offset # 0, "base_align") \union Rsi(call.top.offset # 0, "top_align")
                  \union Rsi(~Before(call.ipa, call.top), "size_valid")
                  \union Rsi(Before(ProtectedEnd(rec.stage2), call.top), "rgn_bound")
                  \union Rsi(call.ripas \notin {"EMPTY", "RAM"}, "ripas_valid")
        request == [next |-> call.ipa, top |-> call.top, ripas |-> call.ripas,
                    consent |-> call.flags % 2 = 1]
    IN  IF failed # {} THEN Refused(m, failed, [NoResults EXCEPT !.runs = TRUE])
        ELSE Exit(m, call, [rec EXCEPT !.request = request],
                  [NoResults EXCEPT !.exit = "RIPAS_CHANGE", !.base = call.ipa, !.top = call.top,
                                    !.ripas = call.ripas])
=============================================================================
