------------------------------ MODULE PortalJudge ------------------------------
(* What `portal` says of one exchange of a log. Where one request of the model  *)
(* is several calls of a firmware, this module takes the request apart.         *)
EXTENDS PortalWalks

(* `uses` has the IPAs at which a Realm has had a page, in order. `replies` is  *)
(* what the RSI_HOST_CALL of each Realm was last answered, once it is no longer *)
(* `calling`; "" for any word. `digests` has each Realm's device log as it last *)
(* read it, and `changed` those whose log has changed since. `stillborn` says   *)
(* that the last creation was refused, and `pieces` has the Realms that a       *)
(* refused destruction has left so, where the model has them whole.             *)
(* @typeAlias: judged = { soc: $soc, uses: { realm: Int, page: Str } -> Seq(Int), calling: Set(Int),
                          replies: Int -> Str, digests: Int -> Seq(Str), changed: Set(Int),
                          stillborn: Bool, pieces: Set(Int) };
   @typeAlias: exchange = { name: Str, cpu: Int, args: { call: $request, more: Str -> Int, stored: Str },
                            access: Str, answer: Str, x: Seq(Str), set: Seq(Str), pc: Str, el1: Seq(Str) };
   @typeAlias: ruling = { refused: Str, why: Str, got: Str, expected: Str, failed: Set(Str),
                          outranked: Set(Str), omitted: Int, open: Int, next: Set($judged) };
   @type: $judged;
*)
Unread == [soc |-> Boot, uses |-> Empty, calling |-> {}, replies |-> Empty, digests |-> Empty, changed |-> {},
           stillborn |-> FALSE, pieces |-> {}]

\* Delegated, and no Realm's: the model passes through this state within one step.
\* @type: ($soc, Str) => Bool;
IsLoose(m, page) == GpiIn(m, "normal", page) = "realm" /\ page \notin DOMAIN m.granules

\* @type: ($soc, Str) => $answer;
Delegated(m, page) ==
    LET moved == Moved(m, page, "realm", "delegate") IN
    Unless(m, moved.failed \union When(page \notin Pages, "not_memory"), Stored(moved.next, page, Zero))

\* @type: ($soc, $request) => $answer;
Piecewise(m, c) ==
    CASE c.name = "GRANULE_DELEGATE" -> Delegated(m, c.page)
      [] c.name = "GRANULE_UNDELEGATE" -> Unless(m, When(~IsLoose(m, c.page), "granule_state"), Returned(m, c.page))
      [] c.name = "DATA_CREATE" ->
            LET answer == Asked(IF IsLoose(m, c.page) THEN Returned(m, c.page) ELSE m, c) IN
            Unless(m, IF answer.failed = {} THEN When(~IsLoose(m, c.page), "not_delegated") ELSE answer.failed,
                   answer.next)
      [] c.name = "DATA_DESTROY" ->
            LET answer == Asked(m, c) IN
            IF c.realm \in DOMAIN m.realms /\ Stage2Spaces(m, c.realm, "protected", c.page) # {}
            THEN Unless(m, answer.failed, Delegated(answer.next, c.page).next)
            ELSE Unless(m, {"not_mapped_there"}, m)
      [] c.name = "RSI_DEV_MNG_DONE" /\ c.realm = Nobody -> Asked(m, [c EXCEPT !.realm = m.system])
      \* The model's log changes only with an owner.
      [] c.name \in {"READ_LOG", "EXTEND_LOG"} -> Unless(m, When(c.name = "EXTEND_LOG", "device_log"), m)
      [] OTHER -> Asked(m, c)

\* Hardware need not cache anything, and a table that the attacker wrote may be nonsense.
\* @type: $soc => $soc;
Certain(m) ==
    [m EXCEPT !.staleGpis = {}, !.staleStage2 = {}, !.staleStreams = {}, !.staleDma = {},
              !.memory = DropAll(@, Locations \ (Pages \union Devices))]

\* The Realm that leaves the CPU finds its run page, unless that is no longer one.
\* @type: ($soc, $judged, $exchange) => $ruling;
OnExit(before, j, e) ==
    LET run == CoreOf(before, e.cpu).run
        writes == run = "" \/ RunPageUsable(before, e.cpu, run, Repair("check_run_page_on_exit"))
    IN  IF (e.x[1] = Zero.value) = writes THEN Allowed([j EXCEPT !.calling = @ \union When(e.name = "HOST_CALL", e.cpu)])
        ELSE IF writes THEN Wrong("does not write the run page, unlike in the model")
        ELSE Wrong("writes the run page, unlike in the model")

\* A Realm with a queue finds in x8 a bit for each device that it should give up.
\* @type: ($soc, $judged, $request, $exchange) => $ruling;
OnEntry(before, j, c, e) ==
    LET reply == IF c.page \in Pages \union {""} /\ WordAt(before, c.page) # Foreign THEN WordAt(before, c.page).value ELSE ""
        next == IF c.realm \notin j.calling THEN j
                ELSE [j EXCEPT !.calling = @ \ {c.realm}, !.replies = Put(@, c.realm, reply)]
        Bit(device, value) == IF device \in DevicesWanted(before, c.realm) THEN value ELSE 0
        ruling == Showing(next, IF Len(e.x) > 8 THEN e.x[9] ELSE "", SmallWord(Bit("gpu", 1) + Bit("npu", 2)))
    IN  IF ~before.realms[c.realm].queue THEN Allowed(next)
        ELSE IF ruling.refused = "" THEN ruling
        ELSE [ruling EXCEPT !.why = "gives the notices {got}, but the model has {expected}"]

\* A Realm's measurement changes exactly when the model's log does.
\* @type: ($judged, Int, $exchange) => $ruling;
OnLogRead(j, realm, e) ==
    LET digest == SubSeq(e.x, 2, 5)
        differs == digest # Get(j.digests, realm, Times(4, Zero.value))
    IN  IF Len(e.x) < 5 THEN [Allowed(j) EXCEPT !.omitted = 1]
        ELSE IF differs = (realm \in j.changed)
        THEN Allowed([j EXCEPT !.digests = Put(@, realm, digest), !.changed = @ \ {realm}])
        ELSE IF differs THEN Wrong("gives a new measurement, but the model's log has not changed")
        ELSE Wrong("gives the same measurement as before, but the model's log has changed")

\* A logged word is labelled with HostVmid, which keeps it apart from the model's own.
\* @type: ($judged, $request, $exchange, Bool) => $ruling;
Requested(j, c, e, granted) ==
    LET m == j.soc
        answer == Piecewise(m, c)
        stored == IF e.args.stored = Zero.value THEN Zero ELSE [value |-> e.args.stored, owner |-> HostVmid]
        after == IF c.name = "WRITE" /\ answer.failed = {} THEN Stored(answer.next, c.page, stored) ELSE answer.next
        \* The invariants' history would only keep equal states apart.
        next == [j EXCEPT !.soc = [after EXCEPT !.promised = Empty, !.waiting = {}],
                          !.changed = @ \union {t.realm : t \in (m.logged \ after.logged) \union (after.logged \ m.logged)},
                          !.stillborn = IF c.name = "REALM_CREATE" THEN ~granted ELSE @]
        place == [realm |-> c.realm, page |-> c.page]
    IN  IF granted /\ answer.failed = {"impossible"} /\ (c.name = "REALM_CREATE" \/ (e.cpu > 0 /\ c.name # "REC_ENTER"))
        THEN Doubted("in the model, nobody can ask for this here")
        ELSE OnOutcome(j, granted, answer.failed, next,
                 c.name \in {"READ", "WRITE", "SUBMIT", "DMA_ISSUE"} /\ Piecewise(Certain(m), c).failed # {},
                 \* An exit leaves Foreign in a run page, which stands for any word.
                 CASE c.name = "READ" -> Showing(next, e.access, IF WordAt(m, c.page) = Foreign THEN "" ELSE WordAt(m, c.page).value)
                   [] c.name = "READ_LOG" -> OnLogRead(next, c.realm, e)
                   [] c.name = "REC_ENTER" -> OnEntry(m, next, c, e)
                   [] c.name \in {"REC_EXIT", "RSI_ATTACH_DEV"} -> OnExit(m, next, e)
                   [] c.name = "REALM_DESTROY" -> Allowed([next EXCEPT !.pieces = @ \ {c.realm}])
                   [] c.name = "DATA_CREATE" /\ "use" \in DOMAIN e.args.more ->
                         Allowed([next EXCEPT !.uses = Put(@, place, Append(Get(@, place, <<>>), e.args.more["use"]))])
                   [] OTHER -> Allowed(next))

\* An IPA whose page the Realm has lost, or has never had, is no page of the model.
\* @type: ($judged, $exchange) => $request;
RequestIn(j, e) ==
    LET c == e.args.call
        uses == Get(j.uses, [realm |-> IF c.via = "" THEN c.realm ELSE c.agent, page |-> c.page], <<>>)
    IN  IF "use" \notin DOMAIN e.args.more \/ c.name = "DATA_CREATE" THEN c
        ELSE IF uses # <<>> /\ uses[Len(uses)] = e.args.more["use"] THEN c ELSE [c EXCEPT !.page = "nowhere"]

\* @type: ($judged, $exchange) => $ruling;
OnRequest(j, e) ==
    LET c == RequestIn(j, e)
        returned == e.answer = "return"
        stray == Wrong(IF returned THEN "goes to the Host, unlike in the model" ELSE "does not go to the Host, unlike in the model")
        Exit(from) == Requested(from, Of("REC_EXIT", e.cpu), e, TRUE)
        ruling == Requested(j, c, e, WentThrough(e))
        used == Items(Get(j.uses, [realm |-> c.realm, page |-> c.page], <<>>))
    IN  IF c.name \in {"REC_EXIT", "HOST_CALL"} THEN IF returned THEN Exit(j) ELSE stray
        ELSE IF c.name = "REC_ENTER"
        THEN IF returned /\ WentThrough(e) THEN Doubted("the log leaves out what the Realm did") ELSE Requested(j, c, e, ~returned)
        ELSE IF e.answer = "realm" /\ e.access = "" /\ e.x = <<>> THEN Doubted("the answer has no x0")
        ELSE IF c.name = "RSI_ATTACH_DEV" THEN IF ~returned /\ WentThrough(e) THEN stray ELSE Requested(j, c, e, returned)
        ELSE IF c.name = "REPLY"
        THEN IF WentThrough(e) THEN Showing(j, e.access, Get(j.replies, c.realm, Zero.value)) ELSE Doubted("the reply is gone")
        ELSE IF c.name = "DATA_CREATE" /\ Get(e.args.more, "use", -1) \in used
        THEN Doubted("the model has no RIPAS, so a page cannot return to the same IPA")
        ELSE IF c.name = "RSI_DEV_MNG_DONE" /\ c.realm \in DOMAIN j.soc.realms /\ j.soc.realms[c.realm].genuine
        THEN Doubted("the System Realm's steps are those of its agent")
        ELSE IF e.access = "fault" /\ returned /\ ruling.refused = ""
        THEN LET exit == Exit(CHOOSE from \in ruling.next : TRUE) IN
             IF exit.refused = "" THEN [exit EXCEPT !.failed = ruling.failed] ELSE exit
        ELSE IF e.access = "" /\ e.answer = (IF e.cpu > 0 THEN "return" ELSE "realm") THEN stray
        ELSE ruling

\* For exploring: the model's own steps that an exchange stands for.
\* @type: ($judged, $exchange) => Seq($request);
Steps(j, e) ==
    LET c == RequestIn(j, e)
        exit == IF e.answer = "return" /\ e.cpu > 0 THEN Just(Of("REC_EXIT", e.cpu)) ELSE <<>>
    IN  CASE c.name \in {"REC_EXIT", "HOST_CALL"} -> exit
          [] e.access = "fault" -> Just(c) \o exit
          [] c.name = "RSI_DEV_MNG_DONE" /\ c.realm = Nobody -> Just([c EXCEPT !.realm = j.soc.system])
          [] c.name = "DATA_DESTROY" -> Just([c EXCEPT !.realm = Nobody])
          [] OTHER -> Just(c)

\* The model does not see the stimuli that build a Realm, or take it apart.
\* @type: ($judged, $exchange) => $ruling;
Judge(j, e) ==
    LET due == e.name = "PREPARE" \/ ~j.stillborn
        ruling == OnRequest(j, e)
    IN  IF e.name = "DISMANTLE" THEN Allowed([j EXCEPT !.pieces = @ \union When(WentThrough(e), e.args.call.realm)])
        ELSE IF e.name \in {"PREPARE", "FURNISH"}
        THEN IF WentThrough(e) = due THEN Allowed(j)
             ELSE Wrong(IF due THEN "is refused, as a step in building a Realm" ELSE "succeeds for a Realm that was refused")
        ELSE IF ruling.refused # "" /\ j.pieces # {} /\ e.name # "REALM_DESTROY"
        THEN Doubted("a Realm is in pieces, and the model has it whole")
        ELSE ruling
=============================================================================
