------------------------------- MODULE Effects -------------------------------
(* All that the judge knows of a firmware, and how one call changes it. *)
EXTENDS Registers, Claims, Orderings, Resumption, InitialMeasurement, Wipes, Tokens, El3Judge

(* `stage` is "issued", "fetched" or "done". A task that is done remembers what *)
(* the log may show of it, which conditions held, and what a token's buffer had. *)
(* `span` has the granules of a range that it crosses, if those are known.      *)
(* One that is `wide` may reach granules that its call does not name. With an   *)
(* `objection`, no answer is right.                                             *)
(* @typeAlias: task = { stage: Str, call: $call, args: Str -> Str, set: Seq(Str), claims: $claims,
                        allowed: Set($allowed), failed: Set(Str), outranked: Set(Str), buffer: Int -> $word,
                        wide: Bool, span: Set(Int), objection: Str };
*)
(* `running` is the REC on each CPU that is in a Realm, and `entered` the Host's *)
(* registers there. `initial` has each Realm's initial measurement. If the log's *)
(* Realms do nothing but its stimuli, `places` has where each REC resumes, and   *)
(* `gics` the GIC state that each running REC will hand back.                    *)
(* @typeAlias: judged = { machine: $machine, running: Int -> Int, entered: Int -> Seq(Str), tasks: Int -> $task,
                          el3: $el3Call, traits: $traits, wipes: $wipes,
                          digests: $digests, initial: Int -> (Int -> Str), tokens: Int -> $token,
                          registers: $registers, processors: Int -> $processor,
                          places: Int -> $place, gics: Int -> (Int -> $word) };
*)
\* @type: $judged;
NothingRead ==
    [machine |-> Boot, running |-> Empty, entered |-> Empty, tasks |-> Empty, el3 |-> NoEl3Call,
     traits |-> NoTraits, wipes |-> NoWipes, digests |-> NoDigests, initial |-> Empty, tokens |-> Empty,
     registers |-> Empty, processors |-> Empty, places |-> Empty, gics |-> Empty]

\* @type: ($judged, $call) => $processor;
ProcessorOf(j, call) == Get(j.processors, call.rec.granule, NewProcessor)

\* @type: ($judged, Int, Str, Str -> Str, Seq(Str)) => Set($task);
NewTasks(j, cpu, name, args, set) ==
    {[stage |-> "issued", args |-> args, set |-> set, claims |-> NoClaims,
      allowed |-> {}, failed |-> {}, outranked |-> {}, buffer |-> Empty, wide |-> FALSE, span |-> {}, objection |-> "",
      call |-> IF name \in ByRealms THEN WithStoredWord(j.registers, [call EXCEPT !.rec = Pa(j.running[cpu])]) ELSE call] :
        call \in Readings(name, args)}

\* Every call that a task may stand for, with what its buffer holds now.
\* @type: ($judged, $task) => Set($call);
PlainCallsOf(j, task) ==
    LET m == j.machine
        readings == UNION {{call} \union OtherReadings(m, call, task.args) \union Departures(m, call) :
                              call \in WithBuffer(m, task.call)}
    IN  IF task.call.name = "INSTRUCTION"
        THEN {[task.call EXCEPT !.latitude = fate] : fate \in Fates(ProcessorOf(j, task.call), task.call)}
        ELSE IF task.call.name \notin {"REALM_CREATE", "REC_CREATE", "REC_AUX_COUNT"} THEN readings
        ELSE {WithMeasuredParams(m, call) : call \in UNION {WithTraits(j.traits, m, each) : each \in readings}}

\* The judge of devices replaces this.
\* @type: ($judged, $task) => Set($call);
CallsOf(j, task) == PlainCallsOf(j, task)

\* With the results that only the judge can give.
\* @type: ($judged, $call, $outcome, $allowed) => $allowed;
WithKnownResults(j, call, outcome, allowed) ==
    LET rec == RecOf(j.machine, call)
        digest == Get(j.initial, rec.rd, Empty)
    IN  IF call.name = "MEASUREMENT_READ" /\ call.number = 0 /\ outcome.failed = {} /\ DOMAIN digest # {}
        THEN [allowed EXCEPT !.x = @ @@ TLCEval([n \in 1..8 |-> digest[n - 1]]), !.history = "", !.hash = Blank]
        ELSE IF call.name = "INSTRUCTION" /\ IsRead(call) /\ Operand(call) # 31 /\ call.latitude \notin {"undefined", "exits"}
        THEN [allowed EXCEPT !.x = Operand(call) :> WordRead(ProcessorOf(j, call), j.traits.features[rec.rd], rec, call)]
        ELSE allowed

\* With what the RMM has written for the Host or the Realm.
\* @type: ($judged, $task, $call, $outcome) => $machine;
WithPagesWritten(j, task, call, outcome) ==
    LET m == j.machine
        results == outcome.results
        config == Reached(m, call).granule
        run == IF call.name = "REC_ENTER" THEN call.buffer.granule ELSE RecOf(m, call).run
        shown == Get(j.gics, call.rec.granule, Empty) @@ RegistersShown(ProcessorOf(j, call))
    IN  IF call.name = "REALM_CONFIG" /\ results.exit = ""
        THEN StoredAll(outcome.next, config, ConfigPage(Contents(m, config), CallingRealm(m, call).config))
        ELSE IF results.exit = "" \/ results.exitLost THEN outcome.next
        ELSE StoredAll(WithExitRecord(m, call, task.args, outcome), run, shown)

\* After a call that has succeeded.
\* @type: ($judged, Int, $task, $call, $outcome) => $judged;
Succeeded(j, cpu, task, call, outcome) ==
    LET m == j.machine
        rec == call.rec.granule
        results == outcome.results
        exits == results.exit # ""
        enters == call.name = "REC_ENTER" /\ ~exits
        \* It may end an interrupt, or take one.
        usesGic == call.name = "INSTRUCTION" /\ RegisterOf(call) \in {"other", "ICC_DIR_EL1"} /\ ~exits
        \* A page that is as a wipe left it has contents that the log does not show.
        isUnseen == call.name = "DATA_CREATE" /\ call.flags = 1 /\ call.buffer.granule \in DOMAIN j.wipes.open
    IN  [j EXCEPT
            !.machine = WithPagesWritten(j, task, call, outcome),
            !.running = IF exits THEN Drop(@, cpu) ELSE IF enters THEN Put(@, cpu, rec) ELSE @,
            !.entered = IF exits THEN Drop(@, cpu) ELSE IF enters THEN PutUnless(@, cpu, task.set, <<>>) ELSE @,
            \* A buffer that was read in an earlier step may have changed since.
            !.gics = IF exits \/ usesGic THEN Drop(@, rec)
                     ELSE IF Interface.keepsRegisters /\ enters /\ task.stage = "issued" THEN Put(@, rec, GicHandedBack(m, call)) ELSE @,
            !.registers = RegistersAfter(@, call, results),
            !.processors = IF call.rec = NoPa THEN @ ELSE ProcessorsAfter(@, m, call, outcome.next, Excepts(j.places, m, call, results)),
            !.initial = IF isUnseen THEN Drop(@, call.rd.granule) ELSE DigestsAfter(@, m, call, outcome.next),
            !.digests = IF call.name = "MEASUREMENT_EXTEND" THEN WithExtension(@, m, call, outcome.next) ELSE @,
            !.tokens = IF DOMAIN @ = {} THEN @ ELSE TokensAfter(@, call, outcome),
            !.wipes = WipesAfter(@, m, call, outcome, Values(Get(j.registers, rec, Empty)))]

\* The command has had the effect `commit`. The task is not stored: the caller does that, or ends it.
\* @typeAlias: ending = { next: $judged, task: $task };
\* @type: ($judged, Int, $task, $call, { outcome: $outcome, claims: $claims }) => $ending;
Concluded(before, cpu, task, call, commit) ==
    LET byRealm == call.name \in ByRealms
        j == IF byRealm /\ task.set # <<>> THEN [before EXCEPT !.registers = WithShown(@, call.rec.granule, task.set)] ELSE before
        m == j.machine
        outcome == commit.outcome
        failed == FailedNames(outcome)
        next == IF failed = {} THEN Succeeded(j, cpu, task, call, outcome) ELSE [j EXCEPT !.machine = outcome.next]
        \* An operation of 2.0 may have read its buffer at an earlier call.
        pc == IF IsRmm2 /\ call.name = "REC_CREATE" THEN {call.words[at].value : at \in {Interface.offsets["pc"]} \intersect DOMAIN call.words}
              ELSE When(task.stage = "issued", Item(m, call, "pc", 0))
        outcomes == {outcome} \union IF failed = {} THEN {} ELSE Unordered(m, call, failed)
        kept == IF call.name \in AccessNames THEN next.registers ELSE j.registers
        \* @type: $allowed => $allowed;
        InFull(allowed) ==
            WithHostRegisters(IF byRealm THEN Get(j.entered, cpu, <<>>) ELSE task.set,
                              WithKeptRegisters(kept, call, outcome.results, WithKnownResults(j, call, outcome, allowed)))
        isPiece == call.name = "ATTESTATION_TOKEN_CONTINUE" /\ failed = {} /\ outcome.results.runs
    IN  [next |-> [next EXCEPT !.traits = TraitsAfter(@, call, failed),
                               !.places = IF Interface.keepsRegisters /\ call.rec # NoPa
                                          THEN PlacesAfter(@, m, call, pc, Vectors(ProcessorOf(j, call)), outcome) ELSE @],
         task |-> [task EXCEPT !.stage = "done", !.call = call, !.claims = commit.claims, !.failed = failed,
                               !.allowed = {InFull(a) : a \in UNION {Observable(m, call, task.args, o) : o \in outcomes}},
                               !.outranked = IF failed = {} THEN {} ELSE Outranked(m, call, failed),
                               !.buffer = IF isPiece THEN Contents(m, Reached(m, call).granule) ELSE @]]

\* @type: ($judged, Int, $task, $call) => $ending;
Committed(j, cpu, task, call) == Concluded(j, cpu, task, call, Commit(j.machine, task.claims, call))
=============================================================================
