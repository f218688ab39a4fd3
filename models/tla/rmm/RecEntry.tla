-------------------------------- MODULE RecEntry --------------------------------
(* REC_ENTER up to the Realm's first instruction: the checks, and the Host's     *)
(* answer to the last exit.                                                      *)
EXTENDS Exits

\* B4.3.14.2
\* @type: ($machine, $call) => Set($failure);
EntryFailures(m, call) ==
    LET rec == RecOf(m, call)
        state == IF rec.rd \in DOMAIN m.realms THEN m.realms[rec.rd].state ELSE ""
        Rec(holds, name) == Fails(holds, name, "ERROR_REC", 0)
        isOff == state \in {"SYSTEM_OFF", "ZOMBIE"} /\ On("stay_off_after_system_off")
    IN  (IF IsRmm2 THEN Fails(state = "NEW" \/ isOff, "realm_state", "ERROR_REALM", 0)
         ELSE Fails(state = "NEW", "realm_new", "ERROR_REALM", 0) \union Fails(isOff, "system_off", "ERROR_REALM", 1))
        \union Rec(~rec.runnable /\ On("enter_only_runnable"), "rec_runnable")
        \union Rec(call.entry.emulated /\ rec.abort.kind # "emulatable", "rec_mmio")
        \union Rec(rec.pending.name \in {"CPU_ON", "AFFINITY_INFO"}, "rec_psci")
        \union Rec(~call.entry.gicValid, "rec_gicv3")

\* The Host may decline to provide memory, but not to take it back.
\* A5.4
\* @type: ($request, $entryFlags) => $results;
RipasAnswer(request, entry) ==
    LET rejected == entry.reject /\ request.ripas = "RAM" /\ request.next # request.top IN
    [Resumed EXCEPT !.answers = "IPA_STATE_SET", !.status = "SUCCESS", !.base = request.next,
                    !.response = IF rejected THEN "REJECT" ELSE "ACCEPT"]

(* The Host's registers go into the block, if the Realm still has that page.     *)
(* If it has given the page up, they are dropped, and x0 is not defined.         *)
\* A4.2.2
\* @type: ($machine, $call, $rec, $rec) => $outcome;
HostCallAnswer(m, call, rec, entered) ==
    LET block == rec.pending.block
        walk == LeafWalk(m, rec.stage2, block)
        pa == MappedPa(walk.entry, block)
        first == Least(Platform.hostCallWords)
        reply == TLCEval([offset \in {pa.offset + 8 * n : n \in Platform.hostCallWords} |->
                             Get(call.words, (offset - pa.offset) \div 8 - first, Zero)])
        running == WithRec(m, call.rec.granule, entered)
    IN  IF IsRam(walk.entry) THEN Done([Resumed EXCEPT !.status = "SUCCESS"], StoredAll(running, pa.granule, reply))
        ELSE IF walk.entry.ripas \in {"EMPTY", "DEV"} THEN Done(Resumed, running)
        ELSE PageWanted(m, call, [entered EXCEPT !.pending = rec.pending], block, walk)

\* A4.2.2, A4.2.3
\* @type: ($machine, $call) => $outcome;
Entered(m, call) ==
    LET rec == RecOf(m, call)
        entered == [rec EXCEPT !.run = call.buffer.granule, !.request = NoRequest, !.pending = NothingPending,
                               !.abort = NoAbort, !.starts = Empty, !.reply = ""]
        \* @type: ($results, $rec) => $outcome;
        Runs(results, as) == Done(results, WithRec(m, call.rec.granule, as))
        loaded == Get(call.words, 0, Zero)
    IN  IF rec.pending.name = "HOST_CALL" THEN HostCallAnswer(m, call, rec, entered)
        ELSE IF rec.request # NoRequest THEN Runs(RipasAnswer(rec.request, call.entry), entered)
        ELSE IF call.entry.emulated /\ ~call.entry.inject /\ rec.abort.access = "load"
        THEN Runs([Resumed EXCEPT !.word = loaded],
                  [entered EXCEPT !.register = [word |-> loaded, from |-> rec.abort.ipa]])
        ELSE Runs([Resumed EXCEPT !.status = rec.reply, !.registers = rec.starts], entered)

\* B4.3.14.2.1 has the order. An interrupt may come before the entry (A4.1).
\* @type: ($machine, $call) => $outcome;
RecEnter(m, call) ==
    LET failed == Then(BufferFailures(m, call) \union RecFailures(m, call.rec),
                       Running(RecOf(m, call)) \union EntryFailures(m, call))
    IN  IF failed # {} THEN Refused(m, failed, NoResults)
        ELSE IF call.latitude = "interrupted"
        THEN Exit(m, call, [RecOf(m, call) EXCEPT !.run = call.buffer.granule], [NoResults EXCEPT !.exit = "IRQ"])
        ELSE Entered(m, call)
=============================================================================
