------------------------------ MODULE Operations ------------------------------
(* Stateful operations (B4.3.2). A command may answer INCOMPLETE with a handle, and take    *)
(* effect at any later call on that handle. What it demands meanwhile, and when it ends, is *)
(* the firmware's to choose.                                                                *)
EXTENDS Commands2

AddedCreators == {}
AddedDestroyers == {}
AddedNames == {}
Creators == {"RMM_ACTIVATE", "REALM_CREATE", "REC_CREATE"} \union AddedCreators
Destroyers == {"REALM_DESTROY", "REC_DESTROY"} \union AddedDestroyers
Transferring == Creators \union Destroyers
Stateful == Transferring \union RangeNames
            \union {"REALM_TERMINATE", "RTT_CREATE", "RTT_DESTROY", "RTT_FOLD", "RTT_INIT_RIPAS", "RTT_SET_RIPAS", "DATA_CREATE"}
            \union (AddedNames \intersect {"RTT_DEV_VALIDATE"})
OperationNames == {"OP_CONTINUE", "OP_MEM_DONATE", "OP_MEM_RECLAIM", "OP_CANCEL"}

\* @type: Str => $demand;
Due(what) == [due |-> what, pages |-> 0, block |-> 1, contiguous |-> FALSE, delegated |-> TRUE, cancellable |-> FALSE]

\* @type: ($rmm, Str, $operation) => $rmm;
WithOperation(rmm, handle, operation) == [rmm EXCEPT !.operations = Put(@, handle, operation)]

\* @type: ($rmm, Str, $demand) => $rmm;
Demanding(rmm, handle, demand) == WithOperation(rmm, handle, [rmm.operations[handle] EXCEPT !.demand = demand])

\* @type: ($rmm, Str) => Set(Int);
LentTo(rmm, handle) == {g \in DOMAIN rmm.loans : rmm.loans[g].handle = handle}

\* @type: ($rmm, Set(Int), Str, Int) => $rmm;
WithLoansMoved(rmm, granules, handle, object) ==
    [rmm EXCEPT !.loans = TLCEval([g \in granules |-> [rmm.loans[g] EXCEPT !.handle = handle, !.object = object]]) @@ @]

\* @type: $call => Int;
AddedHead(call) == NoGranule

\* What a command creates, destroys or ends.
\* @type: $call => Int;
HeadGranule(call) ==
    CASE call.name \in {"REC_CREATE", "REC_DESTROY"} -> call.rec.granule
      [] call.name \in {"REALM_CREATE", "REALM_DESTROY", "REALM_TERMINATE"} -> call.rd.granule
      [] call.name \in Delegations -> call.granule.granule
      [] OTHER -> AddedHead(call)

\* The DELEGATED granules that an effect uses up.
\* @type: $call => Set(Int);
UsedUpBy(effect) ==
    CASE effect.name = "REALM_CREATE" -> {effect.rd.granule} \union Roots(Stage2Of(effect.realmParams))
      [] effect.name = "REC_CREATE" -> {effect.rec.granule}
      [] effect.name \in {"RTT_CREATE", "DATA_CREATE", "GRANULE_UNDELEGATE", "PDEV_CREATE", "VDEV_CREATE"} -> {effect.granule.granule}
      [] effect.name = "DATA_CREATE_UNKNOWN" -> Run(effect.granule.granule, effect.size)
      [] OTHER -> {}

\* A command answers INCOMPLETE, and has checked its new granules for good. One that would fail now holds nothing.
\* @type: ($machine, $rmm, Str, $call, $demand) => $attempt;
Suspended(m, rmm, handle, issued, demand) ==
    LET call == AsIn1(issued)
        now == Attempt2(m, rmm, call)
        takes == IF now.outcome.failed = {} THEN UsedUpBy(now.effect) ELSE {}
        held == IF On("hold_new_granules") THEN takes ELSE {}
        head == IF now.outcome.failed = {} THEN {HeadGranule(call)} \ (takes \union {NoGranule}) ELSE {}
    IN  Attempted(NoCall, Done(NoResults, WithStates(m, held, "PARTIAL")),
                  WithOperation(rmm, handle, [call |-> call, stage |-> "begun", demand |-> demand, takes |-> takes,
                                              holds |-> held \union head]))

\* The machine and the RMM as an operation's own command finds them.
\* @type: ($machine, $rmm, Str) => $machine;
WithTakenBack(m, rmm, handle) == WithStates(m, rmm.operations[handle].takes, "DELEGATED")

\* @type: ($rmm, Str) => $rmm;
HoldingNothing(rmm, handle) == WithOperation(rmm, handle, [rmm.operations[handle] EXCEPT !.takes = {}, !.holds = {}])

\* Its command, which by now is `call`, takes effect or fails. An object that is destroyed leaves it its loans.
\* @type: ($machine, $rmm, Str, $call) => $attempt;
Performed(m, rmm, handle, call) ==
    LET operation == rmm.operations[handle]
        attempt == Attempt2(WithTakenBack(m, rmm, handle), HoldingNothing(rmm, handle), call)
        \* Also if it would have failed at first, and so has held nothing until now.
        held == IF call.name \in RangeNames THEN {} ELSE operation.holds \union ({HeadGranule(call)} \ {NoGranule})
        done == WithOperation(attempt.rmm, handle, [operation EXCEPT !.stage = "done", !.takes = {}, !.holds = held])
    IN  IF attempt.outcome.failed # {}
        THEN Attempted(call, [attempt.outcome EXCEPT !.next = m], WithOperation(rmm, handle, [operation EXCEPT !.stage = "failed"]))
        ELSE [attempt EXCEPT !.rmm = IF call.name \notin Destroyers THEN done
                                     ELSE WithLoansMoved(done, KeptBy(rmm, HeadGranule(call)), handle, NoGranule)]

\* B4.3.4: what was donated for an object is reclaimed when that is destroyed.
\* @type: ($rmm, $call) => Bool;
MayEndAtOnce(rmm, call) ==
    call.name \in Destroyers /\ On("return_donations_on_destroy") => KeptBy(rmm, HeadGranule(call)) = {}

\* Only an object that has been created may keep what was donated.
\* @type: ($rmm, Str) => Bool;
MayEnd(rmm, handle) ==
    LET operation == rmm.operations[handle] IN
    \/ LentTo(rmm, handle) = {} \/ ~On("return_donations_before_ending")
    \/ operation.stage = "done" /\ operation.call.name \in Creators

\* @type: ($machine, $rmm, Str) => $attempt;
Released2(m, rmm, handle) ==
    Attempted(NoCall, Done(NoResults, WithTakenBack(m, rmm, handle)),
              [WithLoansMoved(rmm, LentTo(rmm, handle), "", HeadGranule(rmm.operations[handle].call)) EXCEPT
                  !.operations = Drop(@, handle)])

-------------------------------------------------------------------------------
\* The Host's calls on a handle, which is their `word`

\* @type: $call => Str;
HandleOf(call) == call.word.value

\* The draft says only which call is required, so any other counts as invalid input.
\* @type: ($rmm, $call, Str) => Set($failure);
TurnFailures(rmm, call, what) ==
    Then(Input(HandleOf(call) \notin DOMAIN rmm.operations, "complete"),
         Input(rmm.operations[HandleOf(call)].demand.due # what, "out_of_turn"))

\* B4.5.23, of `size` adjacent granules from `granule` on. `flags` is 1 if the list has others that are not adjacent.
\* @type: ($machine, $rmm, $call) => Set($failure);
DonationFailures(m, rmm, call) ==
    LET demand == rmm.operations[HandleOf(call)].demand
        granules == Run(call.granule.granule, call.size)
        \* @type: Int => Bool;
        IsFit(g) == IF demand.delegated THEN StateOf(m, g) = "DELEGATED" ELSE Gpi(m, g) = "ns"
    IN  Input(call.flags = 1 /\ demand.contiguous, "mem_contig")
        \union Input(~StartsBlock(call.granule.granule, demand.block) \/ call.size % demand.block # 0, "mem_align")
        \union Then(Input(call.size > demand.pages, "mem_gt"),
                    Then(Blocked(rmm, granules),
                         Input(\E g \in granules : ~IsMemory([call.granule EXCEPT !.granule = g])
                                                   \/ (~IsFit(g) /\ On("donate_only_unused")), "mem_state")))

\* Granules that are not DELEGATED are taken from the Host.
\* @type: ($machine, $rmm, Str, Set(Int)) => $attempt;
Lent(m, rmm, handle, granules) ==
    LET delegated == rmm.operations[handle].demand.delegated
        taken == IF delegated THEN m ELSE [m EXCEPT !.gpt = PutAll(@, granules, "realm")]
    IN  Attempted(NoCall, Done(NoResults, WithStates(taken, granules, "INTERNAL")),
                  [rmm EXCEPT !.loans = PutAll(@, granules, [handle |-> handle, object |-> NoGranule, delegated |-> delegated])])

\* With a list that has only those granules.
\* @type: ($machine, $rmm, $call) => $attempt;
Donated(m, rmm, call) ==
    LET failed == Then(TurnFailures(rmm, call, "donate") \union ListFailures(m, call), DonationFailures(m, rmm, call))
        lent == Lent(m, rmm, HandleOf(call), Run(call.granule.granule, call.size))
    IN  Attempted(call, Unless(m, failed, [NoResults EXCEPT !.count = ListLength(call)], lent.outcome.next),
                  IF failed # {} THEN rmm ELSE lent.rmm)

\* A donated granule becomes what it was before.
\* @type: ($machine, $rmm, Int) => $attempt;
Returned(m, rmm, g) ==
    LET isDelegated == rmm.loans[g].delegated IN
    Attempted(IF isDelegated THEN NoCall ELSE [Named("GRANULE_UNDELEGATE") EXCEPT !.granule = Pa(g)],
              Done(NoResults, IF isDelegated THEN WithState(m, g, "DELEGATED") ELSE GivenToHost(m, g, "wipe_on_reclaim")),
              [rmm EXCEPT !.loans = Drop(@, g)])

\* B4.5.24
\* @type: ($machine, $rmm, $call) => Set($failure);
ReclaimFailures(m, rmm, call) == TurnFailures(rmm, call, "reclaim") \union ListFailures(m, call)

\* B4.5.21. What has taken effect is not undone.
\* @type: ($machine, $rmm, $call) => $attempt;
Cancelled(m, rmm, call) ==
    LET operation == rmm.operations[HandleOf(call)]
        failed == Then(Input(HandleOf(call) \notin DOMAIN rmm.operations, "complete"), Input(~operation.demand.cancellable, "can_cancel"))
    IN  Attempted(call, Unless(m, failed, NoResults, m),
                  IF failed # {} \/ operation.stage # "begun" THEN rmm
                  ELSE WithOperation(rmm, HandleOf(call), [operation EXCEPT !.stage = "cancelled"]))
===============================================================================
