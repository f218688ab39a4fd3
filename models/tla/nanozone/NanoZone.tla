-------------------------------- MODULE NanoZone --------------------------------
(* Every step of NanoZone as a move with one reply. The attackers are the OS with *)
(* its devices, the other worlds, untrusted code in the process, and any domain.  *)
EXTENDS NanoPointers

\* Whether the actor is there to make the move. What comes of it is for Outcome to say.
\* @type: ($nano, $move) => Bool;
Possible(m, c) ==
    LET user == InUser(m, c.core)
        kernel == c.core \in Cores /\ ~user /\ c.core \notin DOMAIN m.claims
        alive == m.loading = <<>>
        known == c.domain \in DOMAIN m.domains
    IN
    CASE c.name \in {"READ", "WRITE"} -> c.core \notin DOMAIN m.claims
      [] c.name \in {"LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY"} -> ~alive /\ Head(m.loading) = c.name
      [] c.name = "ZONE_CHECK" -> alive /\ kernel /\ GptLockIsFree(m)
      [] c.name = "ZONE_DELEGATE" -> c.core \in DOMAIN m.claims
      [] c.name = "DELEGATE_ELSEWHERE" ->
            GptLockIsFree(m) /\ c.page \in DOMAIN ZonePages \union {"near", "far"}
      [] c.name = "ALLOCATE" -> user /\ c.zone \in DOMAIN m.zones /\ c.domain \notin m.allocated
      [] c.name \in {"FREE", "ENTER", "FORGE_RECORD", "CALL", "RETURN", "RUN_INSTRUCTION"} -> user /\ known
      [] c.name \in {"LEAVE", "STORE_SECRET"} -> user /\ ActorOn(m, c.core) # Nobody
      [] c.name = "INTERRUPT" -> user
      [] c.name = "TAMPER" -> kernel
      [] c.name = "KERNEL_TRAP" -> kernel /\ known
      [] c.name = "RESUME" -> alive /\ kernel /\ \A other \in Cores : CoreOf(m, other).thread # c.thread
      [] c.name = "END_PROCESS" -> alive /\ DOMAIN m.claims = {}
      [] c.name = "MAP" -> alive
      [] c.name = "REMAP" -> known
      [] c.name = "RESERVE_SLOT" -> user /\ ThreadOn(m, c.core).reserved = None
      [] c.name = "BACK_UP" -> user /\ ThreadOn(m, c.core).reserved # None
      [] OTHER -> TRUE

\* @type: ($nano, $move) => $reply;
BaseOutcome(m, c) ==
    CASE c.name = "READ" -> Unless(m, AccessFailures(m, c.core, c.page, "r"), m)
      [] c.name = "WRITE" -> Write(m, c)
      [] c.name = "STORE_SECRET" -> StoreSecret(m, c)
      [] c.name \in {"LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY"} -> Load(m, c.name)
      [] c.name = "ZONE_CHECK" -> CheckZone(m, c)
      [] c.name = "ZONE_DELEGATE" -> Always(ZoneDelegated(m, c.core))
      [] c.name = "DELEGATE_ELSEWHERE" -> DelegateElsewhere(m, c)
      [] c.name = "ALLOCATE" -> Allocate(m, c)
      [] c.name = "FREE" -> FreeDomain(m, c)
      [] c.name = "END_PROCESS" -> EndProcess(m)
      [] c.name = "MAP" -> MapPage(m, c)
      [] c.name = "REMAP" -> Remap(m, c)
      [] c.name = "ENTER" -> Always(Entered(m, c.core, c.domain))
      [] c.name = "LEAVE" -> Always(Left(m, c.core))
      [] c.name = "FORGE_RECORD" -> ForgeRecord(m, c)
      [] c.name = "KERNEL_TRAP" -> KernelTrap(m, c)
      [] c.name = "INTERRUPT" -> Always(Interrupted(m, c.core))
      [] c.name = "TAMPER" -> Always(Tamper(m, c))
      [] c.name = "RESUME" -> Always(Resumed(m, c))
      [] c.name = "RESERVE_SLOT" -> ReserveSlot(m, c)
      [] c.name = "BACK_UP" -> Always(BackedUp(m, c))
      [] c.name = "CALL" -> Call(m, c)
      [] c.name = "RETURN" -> ReturnToGate(m, c)
      [] c.name = "RUN_INSTRUCTION" -> RunInstruction(m, c)

\* @type: ($nano, $move) => $reply;
Outcome(m, c) == BaseOutcome(m, c)

\* @type: $nano => Set($move);
AddedCalls(m) == {}

VARIABLE
    \* @type: $nano;
    nano

\* @type: ($move, $reply, Bool) => Bool;
Happens(c, reply, setup) ==
    /\ nano' = reply.next
    /\ Announce([action |-> c.name, args |-> Given([c EXCEPT !.name = ""], NoMove),
                 failed |-> reply.failed, setup |-> setup])

-------------------------------------------------------------------------------
(* Honest use, as scripts. They prepare the states that searches start from, and *)
(* every move in them must succeed, so no design passes by refusing.             *)

\* @type: (Str, Int) => $move;
OnCore(name, core) == [NoMove EXCEPT !.name = name, !.core = core]
\* @type: (Str, Int, Int) => $move;
OnDomain(name, core, domain) == [OnCore(name, core) EXCEPT !.domain = domain]

\* @type: $move => Seq($move);
Just(move) == <<move>>

Loaded == LET \* @type: Int => $move;
              Step(i) == OnCore(LoadSteps[i], Nobody)
          IN  Sequence(Len(LoadSteps), Step)
\* @type: Int => Seq($move);
Zone(zone) == <<[OnCore("ZONE_CHECK", 1) EXCEPT !.zone = zone, !.gigabyte = zone, !.whole = TRUE],
                OnCore("ZONE_DELEGATE", 1)>>
\* @type: (Int, Int) => Seq($move);
Resume(core, thread) == Just([OnCore("RESUME", core) EXCEPT !.thread = thread])
\* @type: (Int, Int) => Seq($move);
Domain(domain, zone) == Just([OnDomain("ALLOCATE", 1, domain) EXCEPT !.zone = zone])
\* @type: Int => Seq($move);
Visit(domain) == <<OnDomain("ENTER", 1, domain), OnCore("STORE_SECRET", 1), OnCore("LEAVE", 1)>>

\* Domain 2 differs from domain 1 in its POE index, domain 3 in its PIE index, and domain 4 in its zone.
FourDomains ==
    Loaded \o Zone(1) \o Zone(2) \o Resume(1, 1) \o Domain(1, 1) \o Domain(2, 1) \o Domain(3, 1) \o Domain(4, 2)

\* @type: Str => Seq($move);
Script(name) ==
    CASE name = "boot" -> <<>>
      [] name = "loaded" -> Loaded
      [] name = "one_zone" -> Loaded \o Zone(1) \o Resume(1, 1)
      [] name = "domains" -> FourDomains
      [] name = "secret" -> FourDomains \o Visit(1)
      \* Each kind of switch, a migration inside a domain, and a checked call on another thread.
      [] name = "served" ->
            FourDomains \o Visit(1) \o Visit(2) \o Visit(3)
            \o <<OnCore("RESERVE_SLOT", 1), [OnCore("BACK_UP", 1) EXCEPT !.what = "callback", !.target = "serve"],
                 OnDomain("ENTER", 1, 4), OnCore("INTERRUPT", 1)>>
            \o Resume(2, 1) \o Just(OnCore("STORE_SECRET", 2)) \o Resume(1, 2)
            \o Just([OnDomain("CALL", 1, 1) EXCEPT !.target = "serve", !.index = 1])
=============================================================================
