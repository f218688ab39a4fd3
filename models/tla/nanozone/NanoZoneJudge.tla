----------------------------- MODULE NanoZoneJudge -----------------------------
(* What `nanozone` says of one line of a log. Besides the model's moves, a log   *)
(* has what its invariants observe, and the store of the other process's secret. *)
EXTENDS MCNanoZone, Rulings

NoCall == NoMove

\* What nobody is there to do must not happen.
\* @type: ($nano, $move) => $reply;
Asked(m, c) == IF Possible(m, c) THEN Outcome(m, c) ELSE Unless(m, {"impossible"}, m)

\* @type: ($nano, Int) => Str;
PlaceOf(m, core) ==
    IF core \in DOMAIN m.claims THEN "monitor" ELSE IF ~InUser(m, core) THEN "kernel"
    ELSE IF ActorOn(m, core) = Nobody THEN "untrusted" ELSE "domain"

\* CALL_STORED is the call site, with the pointer that the program stored.
\* @type: ($nano, $move) => $move;
AsMove(m, c) ==
    LET pointer == Get(m.pointers, "callback", [target |-> "", index |-> 0]) IN
    IF c.name = "CALL_STORED" THEN [c EXCEPT !.name = "CALL", !.target = pointer.target, !.index = pointer.index] ELSE c

\* @type: ($nano, $move) => $reply;
AsLogged(m, c) ==
    CASE c.name \in {"WHERE", "PEER_STORE"} -> Always(m)
      [] c.name = "READ_REGISTER" -> Unless(m, When(PlaceOf(m, c.core) # "kernel", "impossible"), m)
      [] OTHER -> Asked(m, AsMove(m, c))

\* `stored` has the last word that the log has stored to each page.
\* @type: { nano: $nano, stored: Str -> Str };
Unread == [nano |-> Boot, stored |-> Empty]

\* What an observation gives, or "" for any word. The model's guarded control stack has no return addresses on it.
\* @type: ({ nano: $nano, stored: Str -> Str }, $move) => Str;
Seen(j, c) ==
    LET m == j.nano
        place == PlaceOf(m, c.core)
    IN  IF c.name = "WHERE"
        THEN CASE place = "kernel" -> "0xe1" [] place = "monitor" -> "0xe3" [] place = "untrusted" -> Zero.value
               [] OTHER -> SmallWord(ActorOn(m, c.core))
        ELSE IF (IF c.name = "READ" THEN WordAt(m, c.page) ELSE CoreOf(m, c.core).register) # Zero
        THEN Get(j.stored, c.page, "")
        ELSE IF c.page = "gcs" THEN "" ELSE Zero.value

(* @type: ({ nano: $nano, stored: Str -> Str }, { args: { call: $move, stored: Str, a }, access: Str, x: Seq(Str), b }) =>
       { refused: Str, why: Str, got: Str, expected: Str, failed: Set(Str), outranked: Set(Str), omitted: Int,
         open: Int, next: Set({ nano: $nano, stored: Str -> Str }) };
*)
Judge(j, e) ==
    LET m == j.nano
        c == e.args.call
        reply == AsLogged(m, c)
        page == CASE c.name = "STORE_SECRET" -> m.domains[ActorOn(m, c.core)].page
                  [] c.name = "PEER_STORE" -> "peer"
                  [] OTHER -> c.page
        \* The invariants' history would only keep equal states apart.
        next == [nano |-> [reply.next EXCEPT !.promised = Empty],
                 stored |-> IF e.args.stored # "" /\ reply.failed = {} THEN Put(j.stored, page, e.args.stored) ELSE j.stored]
    IN  IF c.name = "WRITE" /\ c.page = "code" /\ e.args.stored = Zero.value
        THEN Doubted("in the model, every write changes the code")
        ELSE OnOutcome(j, WentThrough(e), reply.failed, next, AsLogged([m EXCEPT !.staleGpis = {}], c).failed # {},
                       IF c.name \in {"READ", "READ_REGISTER", "WHERE"} THEN Showing(next, e.access, Seen(j, c))
                       ELSE Allowed(next))

-------------------------------------------------------------------------------
(* For walks. No verdict rests on the rest. *)

\* Which of the three tiers an entry crosses.
\* @type: ($nano, $move) => Str;
TierOf(m, c) ==
    IF c.domain \notin DOMAIN m.domains \/ ~InUser(m, c.core) THEN ""
    ELSE LET open == ThreadOn(m, c.core).believed
             wanted == TiersOf(m, c.domain)
         IN  IF open = wanted THEN "L1" ELSE IF open.zone = wanted.zone THEN "L2"
             ELSE IF open.pie = wanted.pie THEN "L3" ELSE "both"

\* @type: ($nano, $move) => { failed: Set(Str), next: $nano, situation: Seq(Str), pointless: Bool, final: Bool };
Try(m, c) ==
    LET reply == AsLogged(m, c)
        \* @type: Seq(Str);
        situation == <<c.what, c.target, c.page, GpiIn(m, "os", c.page), PlaceOf(m, c.core),
                       IF c.name = "ENTER" THEN TierOf(m, c) ELSE "">>
    IN  [Attempt(reply, situation) EXCEPT !.pointless = c.domain \notin Domains \union {Nobody},
                                          !.final = c.name = "END_PROCESS" /\ reply.failed = {}]

\* @type: Set(Str) => Set($move);
ReadByAll(pages) == {[OnCore("READ", unit) EXCEPT !.page = page] : unit \in Cores \union {Smmu}, page \in pages}

\* Everyone reads what a move may have opened. No probe changes the model's state.
\* @type: ($nano, $move, Bool, Int) => Seq(Set($move));
Probes(m, c, refused, theme) ==
    LET opens == ~refused /\ c.name \notin {"MAP", "WRITE", "READ", "TAMPER", "RESERVE_SLOT", "BACK_UP"}
        resumes == opens /\ c.name = "RESUME"
    IN  <<ReadByAll(When(c.page # "", c.page) \union IF opens THEN DOMAIN ZonePages \union {"heap"} ELSE {}),
          When(opens /\ c.name = "INTERRUPT", OnCore("READ_REGISTER", c.core)),
          When(resumes, OnDomain("RETURN", c.core, 1)),
          When(resumes, [OnDomain("CALL", c.core, 1) EXCEPT !.target = "gate", !.index = 1])>>

\* @type: ($nano, Int) => Seq(Set($move));
Ending(m, theme) == <<ReadByAll(Locations)>>

\* For exploring: the model's own steps that an exchange stands for.
\* @type: ({ nano: $nano, stored: Str -> Str }, { args: { call: $move, a }, b }) => Seq($move);
Steps(j, e) == Just(AsMove(j.nano, e.args.call))

\* For exploring on from a log: its own moves, which are offered too.
\* @type: Set($move);
Logged == {}

OnwardNext ==
    \/ Next
    \/ \E c \in Logged \ (AllMoves \union AddedCalls(nano)) :
          c.name # "CALL_STORED" /\ Possible(nano, c) /\ UNCHANGED <<script, depth>>
          /\ Happens(c, Outcome(nano, c), FALSE)
=============================================================================
