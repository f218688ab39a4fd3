------------------------------- MODULE Verdicts -------------------------------
(* Says whether the models allow what a firmware did, at real sizes. The log  *)
(* so far may have several explanations, and an operator here takes one of    *)
(* them, `j`, to the set of those that follow from it.                        *)
EXTENDS Independence

\* Rulings.tla explains the fields.
(* @typeAlias: exchange = { name: Str, cpu: Int, args: Str -> Str, access: Str, answer: Str,
                            x: Seq(Str), set: Seq(Str), pc: Str, el1: Seq(Str) };
*)
(* `refused` is "" or the part that the model refuses: "access", "answer",    *)
(* "digest", "place", or with a `why` "rule" or "doubt". `omitted` counts     *)
(* results that the log leaves out, and `open` what it shows but the model    *)
(* does not define. `needs` has the allowances that it took, or that would    *)
(* turn a refusal. `token` is one that is due to be decoded and put as TOKEN. *)
(* @typeAlias: ruling = { refused: Str, why: Str, token: Set($bytes), allowed: Set($allowed), failed: Set(Str), outranked: Set(Str),
                          omitted: Int, open: Int, due: Seq($instruction), places: Set($place),
                          needs: Set(Str), next: Set($judged) };
*)
\* @type: Set($judged) => $ruling;
Accepted(next) ==
    [refused |-> "", why |-> "", token |-> {}, allowed |-> {}, failed |-> {}, outranked |-> {}, omitted |-> 0, open |-> 0, due |-> <<>>,
     places |-> {}, needs |-> {}, next |-> next]

\* What lies outside the declared memory is the platform's business.
\* @type: $judged => $ruling;
Open(j) == [Accepted({j}) EXCEPT !.open = 1]

\* @type: $exchange => Bool;
IsBeyondMemory(e) == e.name \in {"HOST_READ", "HOST_WRITE"} /\ ~IsMemory(AsPa(e.args["granule"]))

-------------------------------------------------------------------------------
\* Calls of `rmm`

\* @type: ($exchange, $allowed) => Str;
AccessExcuse(e, allowed) ==
    IF e.access \in {"", allowed.access} \/ (e.access = "done" /\ allowed.access # "fault") THEN ""
    ELSE IF e.access = "fault" THEN Never ELSE Excuse(allowed.access, e.access)

\* The allowances that it takes for an exchange to be as `allowed` has it; Never if none will do.
\* @type: ($exchange, $allowed) => Set(Str);
Needs(e, allowed) ==
    LET shown == 0..(Len(e.x) - 1)
        unzeroed == {i \in allowed.firstZero..Least({allowed.lastZero, Len(e.x) - 1}) : e.x[i + 1] # Zero.value}
        lost == \E i \in allowed.firstKept..(Len(e.x) - 1) :
                    i \in DOMAIN allowed.kept /\ allowed.kept[i] # e.x[i + 1] /\ i \notin DOMAIN allowed.x
    IN  (allowed.needs \union {AccessExcuse(e, allowed), IF e.answer \in {"", allowed.answer} /\ ~lost THEN "" ELSE Never}
         \union {Excuse(allowed.x[i], e.x[i + 1]) : i \in DOMAIN allowed.x \intersect shown}
         \union {IF Get(allowed.kept, i, e.x[i + 1]) = e.x[i + 1] THEN allowed.keeps ELSE Never : i \in unzeroed}) \ {""}

\* The log may show only the first few words.
\* @type: $exchange => (Int -> Str);
DigestIn(e) == TLCEval([i \in {n \in DigestWords : n < Len(e.x)} |-> e.x[i + 1]])

\* @type: ($judged, $task, $exchange, $allowed) => Bool;
ShowsWipe(j, task, e, allowed) ==
    /\ allowed.access = Zero.value /\ task.call.name \in AccessNames
    /\ MayBeWiped(j.wipes, j.machine, task.call, e.access,
                  UNION {Values(each) : each \in Values(j.registers) \union Values(j.initial) \union Values(j.digests.shown)})

\* With what the exchange shows in place of what a firmware may choose.
\* @type: ($judged, $task, $exchange, $allowed) => $allowed;
AsChosen(j, task, e, allowed) ==
    IF ShowsWipe(j, task, e, allowed) THEN [allowed EXCEPT !.access = e.access]
    ELSE IF e.answer # allowed.answer THEN allowed
    ELSE IF TellsAuxCount(j.traits, task.call, task.failed, e.x) THEN [allowed EXCEPT !.x = Put(@, 1, e.x[2])]
    ELSE [allowed EXCEPT !.x = ChosenResults(j.machine, task.call, task.failed, e.x) @@ @]

\* @type: ($judged, $task, $exchange) => Bool;
GivesPiece(j, task, e) ==
    task.call.name = "ATTESTATION_TOKEN_CONTINUE" /\ task.failed = {} /\ e.answer = "realm" /\ task.call.rec.granule \in DOMAIN j.tokens

\* What is wrong with results that no single value describes.
\* @type: ($judged, $task, $exchange) => Str;
Objection(j, task, e) ==
    IF task.objection # "" THEN task.objection
    ELSE IF GivesPiece(j, task, e) THEN LengthObjection(j.tokens[task.call.rec.granule], task.call, e.x)
    ELSE IF task.call.name = "FEATURES" /\ task.call.number = 0 /\ Len(e.x) > 1 THEN FeaturesObjection
    ELSE ""

\* With what the exchange tells of the firmware's choices.
\* @type: ($judged, $task, $exchange, $allowed) => $judged;
Learnt(j, task, e, allowed) ==
    LET call == task.call
        m == j.machine
        rec == call.rec.granule
        pa == Reached(m, call)
        \* The page may have gone since, if calls overlap.
        isThere == IsUsable(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry)
        isWord == call.name \in {"HOST_READ", "REALM_READ"} /\ IsKnown(e.access) /\ (call.name = "REALM_READ" => isThere)
    IN  IF allowed.hash # Blank /\ allowed.history = UnknownHistory /\ call.number = 0 /\ Len(e.x) > 8 /\ rec \in DOMAIN m.recs
        THEN [j EXCEPT !.initial = Put(@, m.recs[rec].rd, TLCEval([n \in 0..7 |-> e.x[n + 2]]))]
        ELSE IF allowed.hash # Blank THEN [j EXCEPT !.digests = WithDigest(@, m, DigestIn(e), allowed.history)]
        ELSE IF isWord /\ allowed.access = Unspecified.value THEN [j EXCEPT !.tokens = WithWordRead(@, pa, e.access)]
        ELSE IF isWord /\ e.access # Zero.value /\ Load(m, pa.granule, pa.offset) = Zero
        THEN [j EXCEPT !.wipes = Seeing(@, pa, e.access)]
        ELSE IF TellsAuxCount(j.traits, call, task.failed, e.x)
        THEN [j EXCEPT !.traits = [@ EXCEPT !.aux = Put(@, call.rd.granule, Signed(e.x[2]))]]
        ELSE IF call.name = "ATTESTATION_TOKEN_INIT" THEN [j EXCEPT !.tokens = Put(@, rec, Begun(m, call, e.x))]
        ELSE IF ~GivesPiece(j, task, e) THEN j
        ELSE IF Len(e.x) < 2 \/ ~isThere
        THEN [j EXCEPT !.tokens = TLCEval([each \in DOMAIN j.tokens |-> Lost(j.tokens[each])])]
        ELSE [j EXCEPT !.tokens = WithPiece(@, call, pa.granule, Signed(e.x[2])),
                       !.machine = WithRestOfBuffer(@, call, pa.granule, Signed(e.x[2]), task.buffer)]

\* @type: ($judged, $task, $exchange) => $judged;
Ended(j, task, e) ==
    [j EXCEPT !.registers = IF e.answer = "realm" THEN WithShown(@, task.call.rec.granule, e.x) ELSE @,
              !.machine = AllReleased(@, task.claims), !.tasks = Drop(@, e.cpu)]

(* One way in which a task may have ended. `needs` is what that takes, and       *)
(* `before` what it takes but for the Realm's place.                             *)
(* @typeAlias: account = { next: $judged, task: $task, allowed: $allowed, place: $place,
                           before: Set(Str), needs: Set(Str) };
*)
\* @type: ($judged, $task, $exchange) => Set($account);
Accounts(j, task, e) ==
    LET place == Get(j.places, task.call.rec.granule, StartingAt({}))
        \* @type: $allowed => $account;
        Of(allowed) ==
            LET before == Needs(e, allowed) \union When(Objection(j, task, e) # "", "rule")
                          \union When(allowed.hash # Blank /\ ~DigestFits(j.digests, DigestIn(e), allowed.history, allowed.hash), "digest")
            IN
            [next |-> j, task |-> task, allowed |-> allowed, place |-> place, before |-> before,
             needs |-> before \union ({PlaceExcuse(place, e.pc, e.el1)} \ {""})]
    IN  {Of(allowed) : allowed \in {AsChosen(j, task, e, each) : each \in task.allowed}}

\* @type: Set($account) => Set($account);
Cheapest(accounts) == {a \in accounts : \A other \in accounts : Cardinality(a.needs) <= Cardinality(other.needs)}

\* @type: (Set($account), $exchange) => $ruling;
Refusal(accounts, e) ==
    LET usable == {a \in accounts : AreAllowed(a.allowed.needs)}
        answered == {a \in usable : AreAllowed(a.before)}
        objections == {Objection(a.next, a.task, e) : a \in {each \in usable : AreAllowed(each.before \ {"rule"})}}
        excusable == Cheapest({a \in accounts : a.needs \subseteq Interface.allowances})
    IN  [Accepted({}) EXCEPT
            !.places = {a.place : a \in answered},
            !.why = IF objections = {} THEN "" ELSE CHOOSE why \in objections : TRUE,
            !.refused = IF answered # {} THEN "place"
                        ELSE IF objections # {} THEN "rule"
                        ELSE IF \E a \in usable : AreAllowed(a.before \ {"digest"}) THEN "digest"
                        ELSE IF \E a \in usable : AreAllowed({AccessExcuse(e, a.allowed)} \ {""}) THEN "answer" ELSE "access",
            !.allowed = {a.allowed : a \in usable}, !.failed = UNION {a.task.failed : a \in usable},
            !.needs = IF excusable = {} THEN {} ELSE (CHOOSE a \in excusable : TRUE).needs \ Interface.allowed]

\* @type: (Set($account), $exchange) => $ruling;
Acceptance(fitting, e) ==
    LET best == Cheapest(fitting)
        \* Coverage counts only what holds under every reading.
        Common(sets) == {name \in UNION sets : \A set \in sets : name \in set}
        chosen == CHOOSE a \in best : TRUE
        fit == chosen.allowed
        due == DOMAIN fit.x \union (DOMAIN fit.kept \intersect fit.firstKept..8) \union IF fit.hash = Blank THEN {} ELSE DigestWords
        isUnmeasured == fit.hash # Blank /\ chosen.task.call.number = 0
        next == TLCEval({Ended(Learnt(a.next, a.task, e, a.allowed), a.task, e) : a \in fitting})
        tokens == (CHOOSE j \in next : TRUE).tokens
        omitted == (IF fit.optional THEN 0 ELSE Cardinality({i \in due : i >= Len(e.x)}))
                   + (IF fit.access \notin {"", e.access} /\ e.access \in {"", "done"} THEN 1 ELSE 0)
    IN  [Accepted(next)
         EXCEPT !.token = IF ShownInFull(tokens) = {} THEN {} ELSE tokens[Least(ShownInFull(tokens))].read,
                !.allowed = When(omitted > 0, fit), !.needs = chosen.needs, !.failed = Common({a.task.failed : a \in best}),
                !.outranked = Common({a.task.outranked : a \in best}),
                !.omitted = omitted,
                !.open = IF \/ fit.access = Unspecified.value /\ tokens = chosen.next.tokens
                            \/ isUnmeasured \/ chosen.task.call.latitude \in {"last", "lacks geometry"} THEN 1 ELSE 0]

\* Holds an exchange against each way in which its task may have ended.
\* @type: (Set($ending), $exchange) => $ruling;
Verdict(endings, e) ==
    LET accounts == TLCEval(UNION {Accounts(ending.next, ending.task, e) : ending \in endings})
        fitting == TLCEval({a \in accounts : AreAllowed(a.needs)})
    IN  IF fitting # {} THEN Acceptance(fitting, e)
        ELSE IF \E ending \in endings : MayReadRemnants(ending.next.wipes, ending.task.call)
        THEN [Accepted({}) EXCEPT !.refused = "doubt", !.why = "its buffer may still have what a wipe left there"]
        ELSE Refusal(accounts, e)

\* A call that nothing overlaps is one step.
\* @type: ($judged, $exchange) => $ruling;
JudgeCall(j, e) ==
    Verdict(UNION {{Committed(j, e.cpu, task, call) : call \in CallsOf(j, task)} :
                      task \in NewTasks(j, e.cpu, e.name, e.args, e.set)}, e)

\* Most exchanges are the Host's accesses, and one that is just as the model has it needs no task.
\* @type: ($judged, $exchange) => $ruling;
JudgeHostAccess(j, e) ==
    LET pa == AsPa(e.args["granule"])
        outcome == IF e.name = "HOST_READ" THEN HostRead(j.machine, [NoCall EXCEPT !.granule = pa])
                   ELSE HostWrite(j.machine, [NoCall EXCEPT !.granule = pa, !.word = Public(e.args["word"])])
    IN  IF ~IsMemory(pa) THEN Open(j)
        ELSE IF e.access = AccessShown(outcome.results)
        THEN Accepted({[j EXCEPT !.machine = outcome.next,
                                 !.wipes = IF e.access = "done" THEN Written(@, pa, Public(e.args["word"])) ELSE @]})
        ELSE JudgeCall(j, e)

\* The log goes on after a wrong token. One was counted as open at its last piece, until it could be judged.
\* @type: ($judged, $exchange) => $ruling;
JudgeToken(j, e) ==
    LET rec == Least(ShownInFull(j.tokens))
        token == j.tokens[rec]
        why == ClaimsObjection(j.digests, j.machine, token, Get(j.initial, token.rd, Empty), e.args)
        after == [j EXCEPT !.tokens = Drop(@, rec)]
        possible == WithClaimedExtensions(j.digests, j.machine, token, e.args)
    IN  IF ShownInFull(j.tokens) = {} THEN Accepted({j})
        ELSE IF why # "" THEN [Accepted({after}) EXCEPT !.refused = "rule", !.why = why]
        ELSE [Accepted({[after EXCEPT !.digests = IF Cardinality(possible) = 1 THEN CHOOSE d \in possible : TRUE ELSE @]})
              EXCEPT !.open = -1]

\* A call that others overlap is answered.
\* @type: ($judged, $exchange) => $ruling;
Finish(j, e) == Verdict(When(j.tasks[e.cpu].stage = "done", [next |-> j, task |-> j.tasks[e.cpu]]), e)

-------------------------------------------------------------------------------
\* The monitor

\* @type: ($judged, Bool, $judged, Str) => $ruling;
Ruled(j, ok, next, expected) ==
    IF ok THEN Accepted({next})
    ELSE [Accepted({}) EXCEPT
             !.refused = "access", !.due = j.el3.todo,
             !.allowed = When(expected # "", OnlyAccess(expected))]

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Call(j, e) ==
    LET pa == AsPa(e.args["pa"])
        call == El3Begun(j.machine, e.args["world"], e.args["direction"], pa)
        after == Transition(Gpi(j.machine, pa.granule), e.args["world"], e.args["direction"]).gpi
    IN  Accepted({[j EXCEPT !.el3 = call,
                            !.machine = IF call.ok THEN WithGpi(@, pa.granule, after) ELSE @]})

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Step(j, e) ==
    LET op == e.args["op"]
        due == IsNextStep(j.el3, op, e.args["space"], e.args["pa"], e.args["size"])
    IN  Ruled(j, due \/ IsHarmless(j.el3, op),
              IF due THEN [j EXCEPT !.el3 = [@ EXCEPT !.todo = Tail(@)]] ELSE j, "")

\* @type: ($judged, $exchange) => $ruling;
JudgeEl3Return(j, e) ==
    LET rightResult == (e.x[1] = Zero.value) = j.el3.ok
        ruling == Ruled(j, rightResult /\ j.el3.todo = <<>>, [j EXCEPT !.el3 = NoEl3Call],
                        IF rightResult THEN "" ELSE IF j.el3.ok THEN "success" ELSE "a refusal")
    IN  [ruling EXCEPT !.failed = When(~j.el3.ok, IF j.el3.valid THEN "gran_gpt" ELSE "gran_address")]

\* @type: ($judged, $exchange) => $ruling;
JudgeProbe(j, e) ==
    LET pa == AsPa(e.args["pa"])
        expected == IF Accessible(j.machine, pa, e.args["pas"]) THEN "done" ELSE "fault"
    IN  IF ~IsMemory(pa) THEN Open(j)
        ELSE IF e.access = "" THEN [Accepted({j}) EXCEPT !.omitted = 1]
        ELSE Ruled(j, e.access = expected, j, expected)

\* @type: ($judged, $exchange) => $ruling;
JudgeWhole(j, e) ==
    CASE e.name = "EL3_CALL" -> JudgeEl3Call(j, e)
      [] e.name = "EL3_STEP" -> JudgeEl3Step(j, e)
      [] e.name = "EL3_RETURN" -> JudgeEl3Return(j, e)
      [] e.name = "TOKEN" -> JudgeToken(j, e)
      [] e.name = "PROBE" -> JudgeProbe(j, e)
      [] e.name \in {"HOST_READ", "HOST_WRITE"} -> JudgeHostAccess(j, e)
      [] OTHER -> JudgeCall(j, e)
=============================================================================
