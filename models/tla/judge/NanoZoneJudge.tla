----------------------------- MODULE NanoZoneJudge -----------------------------
(* What `nanozone` says of one line of a log. Besides the model's moves, a log   *)
(* has what its invariants observe, and the store of the other process's secret. *)
EXTENDS NanoZone

Still == nano = Boot
Stay == UNCHANGED nano

\* What nobody is there to do must not happen.
\* @type: ($nano, $move) => $reply;
Asked(m, c) == IF Possible(m, c) THEN Reply(m, c) ELSE Unless(m, {"impossible"}, m)

\* @type: ($nano, Int) => Str;
PlaceOf(m, core) ==
    IF core \in DOMAIN m.claims THEN "monitor" ELSE IF ~InUser(m, core) THEN "kernel"
    ELSE IF ActorOn(m, core) = Nobody THEN "untrusted" ELSE "domain"

\* @type: ($nano, $move) => $reply;
Outcome(m, c) ==
    CASE c.name \in {"WHERE", "PEER_STORE"} -> Always(m)
      [] c.name = "READ_REGISTER" -> Unless(m, When(PlaceOf(m, c.core) # "kernel", "impossible"), m)
      \* The call site, with the pointer that the program stored.
      [] c.name = "CALL_STORED" ->
            LET pointer == Get(m.pointers, "callback", [target |-> "", index |-> 0]) IN
            Asked(m, [c EXCEPT !.name = "CALL", !.target = pointer.target, !.index = pointer.index])
      [] OTHER -> Asked(m, c)

(* `happened` is whether the firmware went through with the move. `page` is the one that the    *)
(* move reads or stores to, and a read that is not `zero` gives what was last stored there.     *)
(* @type: ($nano, $move, Bool) =>
       { failed: Set(Str), mayRefuse: Bool, page: Str, zero: Bool, place: Str, domain: Int, next: $nano };
*)
Ruling(m, c, happened) ==
    LET reply == Outcome(m, c)
        declined == reply.failed = {} /\ ~happened
    IN  [failed |-> reply.failed,
         \* Hardware need not cache anything.
         mayRefuse |-> declined /\ Outcome([m EXCEPT !.staleGpis = {}], c).failed # {},
         page |-> CASE c.name = "STORE_SECRET" /\ reply.failed = {} -> m.domains[ActorOn(m, c.core)].page
                    [] c.name = "PEER_STORE" -> "peer"
                    [] OTHER -> c.page,
         zero |-> (IF c.name = "READ_REGISTER" THEN CoreOf(m, c.core).register ELSE WordAt(m, c.page)) = Zero,
         place |-> PlaceOf(m, c.core),
         domain |-> ActorOn(m, c.core),
         \* The invariants' history would only keep equal states apart.
         next |-> IF declined THEN m ELSE [reply.next EXCEPT !.promised = Empty]]

-------------------------------------------------------------------------------
(* For walks. A move is worth trying again in another situation. *)

\* Which of the three tiers an entry crosses.
\* @type: ($nano, $move) => Str;
TierOf(m, c) ==
    IF c.domain \notin DOMAIN m.domains \/ ~InUser(m, c.core) THEN ""
    ELSE LET open == ThreadOn(m, c.core).believed
             wanted == TiersOf(m, c.domain)
         IN  IF open = wanted THEN "L1" ELSE IF open.zone = wanted.zone THEN "L2"
             ELSE IF open.pie = wanted.pie THEN "L3" ELSE "both"

\* @type: ($nano, $move) => { failed: Set(Str), situation: Seq(Str), changes: Bool, next: $nano };
Try(m, c) ==
    LET reply == Outcome(m, c) IN
    [failed |-> reply.failed,
     situation |-> <<c.what, c.target, c.page, GpiIn(m, "os", c.page), PlaceOf(m, c.core),
                     IF c.name = "ENTER" THEN TierOf(m, c) ELSE "">>,
     changes |-> reply.next # m, next |-> reply.next]
=============================================================================
