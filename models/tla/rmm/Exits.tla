--------------------------------- MODULE Exits ---------------------------------
(* How a step of a running REC (`call.rec`) ends: back in the Realm, or in the  *)
(* Host, which ends its REC_ENTER.                                              *)
EXTENDS Calls

Faulted == [NoResults EXCEPT !.fault = TRUE]
Resumed == [NoResults EXCEPT !.runs = TRUE]

\* @type: ($machine, Set($failure), $outcome) => $outcome;
Otherwise(m, failed, outcome) == IF failed # {} THEN Refused(m, failed, Resumed) ELSE outcome

\* @type: ($machine, $call) => $realm;
CallingRealm(m, call) == m.realms[RecOf(m, call).rd]

\* The calling REC, with its registers saved.
\* @type: ($machine, $call) => $rec;
Interrupted(m, call) ==
    LET rec == RecOf(m, call) IN [rec EXCEPT !.register = Holding([call.word EXCEPT !.owner = rec.rd])]

(* The Host may have given the run page away meanwhile. One word stands for the *)
(* exit record here; the judge lays out its fields.                             *)
\* A4.3.3
\* @type: ($machine, $call, $rec, $results) => $outcome;
Exit(m, call, rec, results) ==
    LET stopped == WithRec(m, call.rec.granule, [rec EXCEPT !.run = NoGranule])
        told == IF On("hide_registers_on_exit") THEN results
                ELSE [results EXCEPT !.shown = @ @@ (0 :> rec.register.word)]
    IN  IF Accessible(m, Pa(rec.run), "ns") \/ ~On("exit_only_to_non_secure")
        THEN Done(told, Stored(stopped, rec.run, Platform.exitOffset, Get(told.shown, 0, Foreign)))
        ELSE Done([told EXCEPT !.exitLost = TRUE], stopped)

\* A4.3.5, A4.3.6, A4.3.10
\* @type: ($machine, $call, Str) => $outcome;
Stopped(m, call, reason) == Exit(m, call, Interrupted(m, call), [NoResults EXCEPT !.exit = reason])

\* A4.3.4. Processor.tla says which instructions reach the Host.
\* @type: ($machine, $call) => $outcome;
RealmInstruction(m, call) == IF call.latitude = "exits" THEN Stopped(m, call, "SYNC") ELSE Done(Resumed, m)

\* The RMM needs a page of the Realm's that is unassigned RAM or DESTROYED, and asks the Host for it.
\* A5.2.9
\* @type: ($machine, $call, $rec, $ipa, $walk) => $outcome;
PageWanted(m, call, rec, ipa, walk) ==
    Exit(m, call, rec, [NoResults EXCEPT !.exit = "SYNC", !.base = ipa, !.level = walk.level])
=============================================================================
