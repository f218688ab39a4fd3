----------------------------- MODULE PortalMonitor -----------------------------
(* One page on its way from the Host to a Realm, into a PORTAL region and back,  *)
(* step by step: the changes that `portal` takes for one step each. There are    *)
(* two GPTs, cached entries of each, and a cache line in each address space.     *)
EXTENDS Isolation, El3, Toolkit

\* FALSE for the design as published, which gives no order and no cache maintenance.
CONSTANT
    \* @type: Bool;
    Repaired

\* @type: (Str, Seq($instruction)) => Seq($instruction);
Repairing(safeguard, instructions) == IF Repaired THEN Guarded(safeguard, instructions) ELSE <<>>

VARIABLES
    \* The page's GPI in the "normal" and the "portal" table.
    \* @type: Str -> Str;
    gpis,
    \* @type: Set({ key: Str, value: Str });
    staleGpis,
    \* @type: $location;
    location,
    \* The RMM's record: UNDELEGATED, DATA or REGION.
    \* @type: Str;
    use,
    \* The address space in which the Realm has the page mapped, if it has.
    \* @type: Set(Str);
    mapped,
    \* What the RMM ("realm") and the Secure world have called the Monitor for, and what is left of it.
    \* @type: Str -> { change: Str, todo: Seq($instruction) };
    calls,
    \* @type: Set(Str);
    lockHolder,
    \* History, read only by invariants: what the Realm may expect in the page.
    \* @type: $word;
    expected

TheRealm == 0
Tables == {"normal", "portal"}

(* "write" is for both tables, the N-GPT first. "scrub", "unmap" and "record"   *)
(* are the RMM's, around its call.                                              *)
\* @type: (Str, Str) => Seq($instruction);
Steps(world, change) ==
    CASE world = "secure" -> Program(world, change)
      [] world = "realm" /\ change = "delegate" ->
            Program(world, change) \o Instruction("scrub", "realm") \o Instruction("record", "DATA")
      [] world = "realm" /\ change = "undelegate" ->
            Instruction("scrub", "realm") \o Program(world, change) \o Instruction("record", "UNDELEGATED")
      [] world = "realm" /\ change = "set_portal" ->
               Locking
            \o Repairing("no_access_before_region", Instruction("write", "none"))
            \o Repairing("invalidate_before_region", Instruction("invalidate", ""))
            \o Repairing("flush_realm_line_for_region", Instruction("flush", "realm"))
            \o Instruction("write_normal", "root") \o Instruction("write_portal", "ns")
            \o Instruction("invalidate", "") \o Unlocking
            \o Instruction("unmap", "") \o Instruction("scrub", "ns") \o Instruction("record", "REGION")
      [] world = "realm" /\ change = "release" ->
               Instruction("scrub", "ns") \o Locking
            \o Repairing("flush_released_region", Instruction("flush", "ns"))
            \o Instruction("write", "ns") \o Instruction("invalidate", "") \o Unlocking
            \o Instruction("record", "UNDELEGATED")

\* @type: Str => Set(Str);
ChangesFrom(world) ==
    CASE world = "secure" -> {"delegate", "undelegate"}
      [] world = "realm" /\ use = "UNDELEGATED" -> {"delegate"}
      [] world = "realm" /\ use = "DATA" -> {"undelegate", "set_portal"}
      [] world = "realm" /\ use = "REGION" -> {"release"}

Init ==
    /\ gpis = PutAll(Empty, Tables, "ns") /\ staleGpis = {}
    /\ location = Uncached(Zero) /\ use = "UNDELEGATED" /\ mapped = {}
    /\ calls = Empty /\ lockHolder = {} /\ expected = AnyWord

\* The RMM unmaps a page before it gives it back. A Realm that asks for a region may run on elsewhere.
\* @type: (Str, Str) => Bool;
Begin(world, change) ==
    /\ calls' = Put(calls, world, [change |-> change, todo |-> Steps(world, change)])
    /\ IF world = "realm" /\ change # "set_portal" THEN mapped' = {} /\ expected' = AnyWord
       ELSE UNCHANGED <<mapped, expected>>
    /\ UNCHANGED <<gpis, staleGpis, location, use, lockHolder>>
    /\ Announce([action |-> "CALL", args |-> [world |-> world, change |-> change]])

\* @type: Str => Bool;
Execute(world) ==
    LET next == Head(calls[world].todo)
        rest == Tail(calls[world].todo)
        op == IF next.op = "write" THEN "write_normal" ELSE next.op
        refused == op = "check" /\ gpis["normal"] # next.space
        todo == CASE refused -> Unlocking
                  [] next.op = "write" -> Instruction("write_portal", next.space) \o rest
                  [] OTHER -> rest
        table == CASE op = "write_normal" -> {"normal"} [] op = "write_portal" -> {"portal"} [] OTHER -> {}
        stockIsDone == op = "write_normal" /\ \A i \in DOMAIN rest : rest[i].op # "write"
    IN
    /\ op = "lock" => lockHolder = {}
    /\ calls' = IF todo = <<>> THEN Drop(calls, world) ELSE Put(calls, world, [calls[world] EXCEPT !.todo = todo])
    /\ lockHolder' = CASE op = "lock" -> {world}
                       [] op = "unlock" \/ (stockIsDone /\ ~On("one_lock_for_both_gpts")) -> lockHolder \ {world}
                       [] OTHER -> lockHolder
    /\ gpis' = PutAll(gpis, table, next.space)
    /\ staleGpis' = IF op = "invalidate" THEN Invalidate(staleGpis, Tables)
                    ELSE staleGpis \union {[key |-> t, value |-> gpis[t]] : t \in table}
    /\ location' = CASE op = "flush" -> Flushed(location, next.space)
                     [] op = "scrub" -> CachedWrite(location, next.space, Zero)
                     [] OTHER -> location
    /\ use' = IF op = "record" THEN next.space ELSE use
    /\ mapped' = CASE op = "unmap" -> {}
                   [] op = "record" -> When(next.space = "DATA", "realm") \union When(next.space = "REGION", "ns")
                   [] OTHER -> mapped
    /\ expected' = IF op = "record" /\ next.space # "UNDELEGATED" THEN Zero ELSE expected
    /\ Announce([action |-> "STEP", args |-> [world |-> world, op |-> op, space |-> next.space],
                 failed |-> When(refused, "gran_gpt")])

\* @type: (Str, Str) => Bool;
MayPass(table, pas) == \E gpi \in {gpis[table]} \union StaleValues(staleGpis, table) : Permits(gpi, pas)

RealmSpaces == {pas \in mapped : MayPass("portal", pas)}

(* The Host has the N-GPT. Its devices and its Realms have the P-GPT, and only stage 2 *)
(* keeps them from a region: `portal` checks that it does from the call onwards.       *)
OutsideAccesses ==
    LET fenced == use = "REGION" \/ ("realm" \in DOMAIN calls /\ calls["realm"].change = "set_portal") IN
    {a \in [table : Tables \ When(fenced, "portal"), cached : BOOLEAN] : MayPass(a.table, "ns")}

Monitor == <<gpis, staleGpis, use, mapped, calls, lockHolder>>

\* @type: Str => Bool;
RealmWrite(pas) ==
    /\ location' = CachedWrite(location, pas, SecretOf(TheRealm))
    /\ expected' = SecretOf(TheRealm)
    /\ UNCHANGED Monitor
    /\ Announce([action |-> "REALM_WRITE", args |-> [space |-> pas]])

\* @type: { table: Str, cached: Bool } => Bool;
OutsideWrite(access) ==
    /\ location' = IF access.cached THEN CachedWrite(location, "ns", Foreign) ELSE [location EXCEPT !.memory = Foreign]
    /\ UNCHANGED <<Monitor, expected>>
    /\ Announce([action |-> "WRITE", args |-> access])

\* @type: Str => Bool;
EvictOrPrefetch(pas) ==
    LET present == pas \in DOMAIN location.lines IN
    /\ location' = IF present THEN Flushed(location, pas) ELSE Prefetched(location, pas)
    /\ UNCHANGED <<Monitor, expected>>
    /\ Announce([action |-> IF present THEN "EVICT" ELSE "PREFETCH", args |-> [space |-> pas]])

Next ==
    \/ \E world \in {"realm", "secure"} \ DOMAIN calls : \E change \in ChangesFrom(world) : Begin(world, change)
    \/ \E world \in DOMAIN calls : Execute(world)
    \/ \E pas \in RealmSpaces : RealmWrite(pas)
    \/ \E access \in OutsideAccesses : OutsideWrite(access)
    \/ \E pas \in {"ns", "realm"} : EvictOrPrefetch(pas)
=============================================================================
