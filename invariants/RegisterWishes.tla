---------------------------- MODULE RegisterWishes ----------------------------
(* A command labels what it shows as public, so Confidentiality cannot tell     *)
(* whether it was right to.                                                     *)
EXTENDS RealmViews, Translation

\* The Host is shown only a store to the unprotected half, or the block of a host call (A4.3).
\* @type: ($machine, $call, $results) => Bool;
ShowsUnasked(m, call, results) ==
    LET stage2 == RecOf(m, call).stage2
        blocks == {MappedPa(entry, call.ipa) : entry \in Translations(m, stage2, call.ipa, "load")}
    IN  /\ DOMAIN results.shown # {} /\ call.name \in RealmNames \union ProcessorNames \union {"REC_ENTER"}
        /\ IF call.name = "HOST_CALL"
           THEN ~\E pa \in blocks : \A n \in DOMAIN results.shown :
                     results.shown[n].value = Load(m, pa.granule, pa.offset + 8 * n).value
           ELSE IsProtected(stage2, call.ipa) \/ ~(call.name = "REALM_WRITE" \/ call.access = "store")

\* Others change a REC's registers only by emulating its load, or by starting it with a CPU_ON's context.
\* @type: ($machine, $call, $machine) => Bool;
ChangesRegistersUnasked(m, call, next) ==
    \E g \in RecsThroughout(m, next) :
        LET old == m.recs[g]
            new == next.recs[g]
        IN  IF call.name = "PSCI_COMPLETE" /\ new.runnable /\ ~old.runnable
            THEN new.register.word # RecOf(m, call).register.word
            ELSE /\ new.register # old.register /\ ~IsStepOf(call, g)
                 /\ ~(call.name = "REC_ENTER" /\ call.rec.granule = g /\ old.abort.access = "load")

-------------------------------------------------------------------------------
(* The other wishes are read from what a REC has outstanding. That must be what its last   *)
(* step asked for, and must be gone when it runs again.                                    *)

\* @type: ($call, $rec) => Bool;
IsRecordOf(call, rec) ==
    LET access == IF call.name = "REALM_READ" THEN "load" ELSE IF call.name = "REALM_WRITE" THEN "store" ELSE call.access IN
    /\ call.name = "IPA_STATE_SET" =>
          rec.request = [next |-> call.ipa, top |-> call.top, ripas |-> call.ripas, consent |-> call.flags = 1]
    /\ rec.pending.name = "HOST_CALL" => call.name = "HOST_CALL" /\ rec.pending.block = call.ipa
    /\ rec.pending.name \in {"CPU_ON", "AFFINITY_INFO"} => call.name = rec.pending.name /\ rec.pending.target = call.number
    /\ rec.abort.kind # "" => ~IsProtected(rec.stage2, call.ipa)
    /\ rec.abort.kind = "emulatable" => rec.abort.ipa = call.ipa /\ rec.abort.access = access

\* @type: ($machine, $call, $machine) => Bool;
Misrecords(m, call, next) ==
    /\ call.rec.granule \in RecsThroughout(m, next)
    /\ LET old == RecOf(m, call)
           new == RecOf(next, call)
       IN  \/ IsRunning(new) /\ <<new.request, new.pending, new.abort, new.reply, DOMAIN new.starts>>
                                # <<NoRequest, NothingPending, NoAbort, "", {}>>
           \/ IF IsStepOf(call, call.rec.granule) THEN IsRunning(old) /\ ~IsRecordOf(call, new)
              ELSE new.request \notin {NoRequest, [old.request EXCEPT !.next = new.request.next]}
           \/ call.name = "PSCI_COMPLETE" /\ new.pending # NothingPending
=============================================================================
