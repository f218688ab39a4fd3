------------------------------ MODULE PortalJudge ------------------------------
(* What `portal` says of one exchange of a log. Where one request of the model  *)
(* is several calls of a firmware, this module takes the request apart.         *)
EXTENDS PortalScripts

Still == soc = Boot
Stay == UNCHANGED soc

\* Delegated, and no Realm's: the model passes through this state within one step.
\* @type: ($soc, Str) => Bool;
IsLoose(m, page) == GpiIn(m, "normal", page) = "realm" /\ page \notin DOMAIN m.granules

\* @type: ($soc, Str) => $answer;
Delegated(m, page) ==
    LET moved == Moved(m, page, "realm", "delegate") IN
    Unless(m, moved.failed \union When(page \notin Pages, "not_memory"), Stored(moved.next, page, Zero))

\* What nobody is there to ask for must not happen.
\* @type: ($soc, $request) => $answer;
Asked(m, c) == IF Possible(m, c) THEN Answer(m, c) ELSE Unless(m, {"impossible"}, m)

\* @type: ($soc, $request) => $answer;
Outcome(m, c) ==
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

(* `happened` is whether the firmware granted the request, and `value` what a WRITE stored. *)
(* A logged word is labelled with HostVmid, which keeps it apart from the model's own.      *)
(* @type: ($soc, $request, Bool, Str) =>
       { failed: Set(Str), mayRefuse: Bool, word: Str, notified: Bool, wanted: Set(Str),
         writesExit: Bool, logs: Set(Int), next: $soc };
*)
Ruling(m, c, happened, value) ==
    LET answer == Outcome(m, c)
        declined == answer.failed = {} /\ ~happened
        stored == IF value = Zero.value THEN Zero ELSE [value |-> value, owner |-> HostVmid]
        next == CASE declined -> m
                  [] c.name = "WRITE" /\ answer.failed = {} /\ happened -> Stored(answer.next, c.page, stored)
                  [] OTHER -> answer.next
        enters == c.name = "REC_ENTER" /\ answer.failed = {}
        run == CoreOf(m, c.realm).run
    IN  [failed |-> answer.failed,
         mayRefuse |-> declined /\ c.name \in {"READ", "WRITE", "SUBMIT", "DMA_ISSUE"}
                                /\ Outcome(Certain(m), c).failed # {},
         \* An exit leaves Foreign in a run page, which stands for any word.
         word |-> IF WordAt(m, c.page) = Foreign THEN "" ELSE WordAt(m, c.page).value,
         notified |-> enters /\ m.realms[c.realm].queue,
         wanted |-> IF enters THEN DevicesWanted(m, c.realm) ELSE {},
         writesExit |-> run = "" \/ RunPageUsable(m, c.realm, run, Repair("check_run_page_on_exit")),
         logs |-> {t.realm : t \in (m.logged \ next.logged) \union (next.logged \ m.logged)},
         \* The invariants' history would only keep equal states apart.
         next |-> [next EXCEPT !.promised = Empty, !.waiting = {}]]

-------------------------------------------------------------------------------
(* For walks. A request is worth trying again in another situation. *)

\* @type: ($soc, $request) => Seq(Str);
Situation(m, c) ==
    LET a == AssignmentOf(m, c.device) IN
    IF c.name \in {"DMA_ISSUE", "DMA_LAND"} \/ c.page = ""
    THEN <<a.state, IF c.device \in DOMAIN m.handovers THEN Head(m.handovers[c.device]) ELSE "",
           IF c.device \in DOMAIN m.flights THEN "in flight" ELSE "">>
    ELSE <<IF c.page \in Pages THEN "page" ELSE IF c.page \in Devices THEN "device" ELSE c.page,
           GpiIn(m, "normal", c.page), c.via>>

\* @type: ($soc, $request) => { failed: Set(Str), situation: Seq(Str), changes: Bool, next: $soc };
Try(m, c) ==
    LET answer == Asked(m, c) IN
    [failed |-> answer.failed, situation |-> Situation(m, c), changes |-> answer.next # m, next |-> answer.next]

\* The requests that carry on with what is under way, which chance alone would seldom finish.
\* @type: $soc => Set($request);
Onward(m) ==
    LET realms == DOMAIN m.realms
        wanting == {r \in realms : m.realms[r].wants # ""}
        requests ==
            {OnDevice(name, Nobody, d) : name \in HandoverSteps \union {"DMA_ISSUE", "DMA_LAND"}, d \in Devices}
            \union {OnDevice("RSI_DEV_MNG_DONE", m.system, d) : d \in DOMAIN m.handovers}
            \union UNION {{OnDevice("RSI_DEV_MNG_DETACH", r, d) : d \in DevicesWanted(m, r)} : r \in realms}
            \union {ForVmid(name, v) : name \in {"SYSTEM_CHECK", "SYSTEM_MAP"}, v \in DOMAIN m.queues}
            \union {Of(name, r) : name \in {"REC_ENTER", "SECURE_RETURN"}, r \in realms \ wanting}
            \union {OnPage("RMI_ATTACH_DEV", r, m.realms[r].wants) : r \in wanting}
    IN  {c \in requests : Asked(m, c).next # m}

\* Every agent, each way that it has of making an access.
\* @type: $soc => Set({ agent: Int, via: Str });
Ways(m) ==
    UNION {{[agent |-> agent, via |-> via] : via \in ViasOf(m, agent)} :
              agent \in DOMAIN m.realms \union {HostCore, Smmu, OtherDevice}}
=============================================================================
