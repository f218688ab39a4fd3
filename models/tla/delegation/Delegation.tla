------------------------------ MODULE Delegation ------------------------------
(* Granules move between address spaces step by step, on several CPUs, while   *)
(* the Host, the Secure world and DMA devices access them through cached GPT   *)
(* entries and cache lines. The RMM appears only as the owner of the granule   *)
(* state, and there is one Realm.                                              *)
EXTENDS FiniteSets, Hardware, El3, Toolkit

CONSTANTS
    \* @type: Set(Int);
    Granules,
    \* @type: Set(Str);
    Cpus,
    \* @type: Set(Str);
    Devices

(* @typeAlias: transition = { world: Str, direction: Str, granule: Int, todo: Seq($instruction),
                              ok: Bool, atomicOk: Bool };
*)
DelegationTypes == TRUE

VARIABLES
    \* @type: Int -> Str;
    gpt,
    \* GPT entries that an agent may still have cached.
    \* @type: Set({ key: { agent: Str, granule: Int }, value: Str });
    stale,
    \* @type: Int -> $location;
    locations,
    \* The RMM's record: UNDELEGATED, DELEGATED, or DATA while the Realm has it.
    \* @type: Int -> Str;
    states,
    \* The transition that each busy CPU is in.
    \* @type: Str -> $transition;
    busy,
    \* The CPU that holds EL3's lock, if any.
    \* @type: Set(Str);
    holder,
    \* History, read only by invariants: what the Realm may expect in each DATA granule,
    \* @type: Int -> $word;
    promised,
    \* and the GPT if every transition were the one step that `rmm` takes it for.
    \* @type: Int -> Str;
    atomicGpt

vars == <<gpt, stale, locations, states, busy, holder, promised, atomicGpt>>

TheRealm == 0
Agents == Cpus \union Devices
FreeCpus == Cpus \ DOMAIN busy

\* @type: (Str, Int) => { agent: Str, granule: Int };
Key(agent, g) == [agent |-> agent, granule |-> g]

\* @type: (Str, Int) => Set(Str);
GpisSeenBy(agent, g) == {gpt[g]} \union StaleValues(stale, Key(agent, g))

\* @type: (Str, Int, Str) => Bool;
MayPass(agent, g, pas) == \E gpi \in GpisSeenBy(agent, g) : Permits(gpi, pas)

\* The RMM holds a granule's lock for the whole of a command.
\* @type: Int => Bool;
RmmIsBusyWith(g) == \E t \in Values(busy) : t.granule = g /\ t.world = "realm"

Init ==
    /\ gpt = PutAll(Empty, Granules, "ns")
    /\ stale = {}
    /\ locations = PutAll(Empty, Granules, Uncached(Zero))
    /\ states = PutAll(Empty, Granules, "UNDELEGATED")
    /\ busy = Empty
    /\ holder = {}
    /\ promised = Empty
    /\ atomicGpt = gpt

-------------------------------------------------------------------------------
\* EL3

\* @type: (Str, Str, Str, Int) => Bool;
Call(cpu, world, direction, g) ==
    /\ world = "realm" =>
          /\ ~RmmIsBusyWith(g)
          /\ states[g] = IF direction = "delegate" THEN "UNDELEGATED" ELSE "DELEGATED"
    /\ busy' = Put(busy, cpu, [world |-> world, direction |-> direction, granule |-> g,
                               todo |-> Program(world, direction),
                               ok |-> TRUE, atomicOk |-> TRUE])
    /\ UNCHANGED <<gpt, stale, locations, states, holder, promised, atomicGpt>>
    /\ Announce([action |-> "EL3_CALL",
                 args |-> [cpu |-> cpu, world |-> world, direction |-> direction, granule |-> g]])

\* @type: (Str, Str) => Bool;
At(cpu, op) == busy[cpu].todo # <<>> /\ Head(busy[cpu].todo).op = op

\* @type: Str => Str;
Operand(cpu) == Head(busy[cpu].todo).space

\* The one-step transition is taken to happen at the last instruction.
\* @type: (Str, $transition) => Bool;
Continue(cpu, t) ==
    LET atomic == Transition(atomicGpt[t.granule], t.world, t.direction) IN
    IF t.todo # <<>> THEN busy' = Put(busy, cpu, t) /\ UNCHANGED atomicGpt
    ELSE /\ busy' = Put(busy, cpu, [t EXCEPT !.atomicOk = atomic.ok])
         /\ atomicGpt' = Put(atomicGpt, t.granule, atomic.gpi)

\* @type: Str => Bool;
Advance(cpu) == Continue(cpu, [busy[cpu] EXCEPT !.todo = Tail(@)])

\* @type: (Str, Str) => Bool;
Did(cpu, action) ==
    Announce([action |-> action,
              args |-> [cpu |-> cpu, granule |-> busy[cpu].granule, space |-> Operand(cpu)]])

\* @type: Str => Bool;
Lock(cpu) ==
    /\ At(cpu, "lock") /\ holder = {}
    /\ holder' = {cpu}
    /\ Advance(cpu)
    /\ UNCHANGED <<gpt, stale, locations, states, promised>>
    /\ Did(cpu, "GPT_LOCK")

\* @type: Str => Bool;
Check(cpu) ==
    /\ At(cpu, "check")
    /\ LET found == gpt[busy[cpu].granule] IN
       /\ IF found = Operand(cpu) THEN Advance(cpu)
          ELSE Continue(cpu, [busy[cpu] EXCEPT !.todo = Unlocking, !.ok = FALSE])
       /\ UNCHANGED <<gpt, stale, locations, states, holder, promised>>
       /\ Announce([action |-> "GPT_CHECK",
                    args |-> [cpu |-> cpu, granule |-> busy[cpu].granule, space |-> Operand(cpu)],
                    result |-> [found |-> found],
                    failed |-> When(found # Operand(cpu), "gran_gpt")])

\* @type: Str => Bool;
Write(cpu) ==
    /\ At(cpu, "write")
    /\ LET g == busy[cpu].granule IN
       /\ gpt' = Put(gpt, g, Operand(cpu))
       /\ stale' = Outdate(stale, {Key(agent, g) : agent \in Agents}, gpt[g])
    /\ Advance(cpu)
    /\ UNCHANGED <<locations, states, holder, promised>>
    /\ Did(cpu, "GPT_WRITE")

\* @type: Str => Bool;
InvalidateTlbs(cpu) ==
    /\ At(cpu, "invalidate")
    /\ LET reached == {cpu} \union (IF On("invalidate_other_cpus") THEN Cpus ELSE {})
                            \union (IF On("invalidate_devices") THEN Devices ELSE {})
       IN  stale' = Invalidate(stale, {Key(agent, busy[cpu].granule) : agent \in reached})
    /\ Advance(cpu)
    /\ UNCHANGED <<gpt, locations, states, holder, promised>>
    /\ Did(cpu, "GPT_TLBI")

\* @type: Str => Bool;
Flush(cpu) ==
    /\ At(cpu, "flush")
    /\ LET g == busy[cpu].granule
       IN  locations' = Put(locations, g, Flushed(locations[g], Operand(cpu)))
    /\ Advance(cpu)
    /\ UNCHANGED <<gpt, stale, states, holder, promised>>
    /\ Did(cpu, "FLUSH")

\* @type: Str => Bool;
Unlock(cpu) ==
    /\ At(cpu, "unlock")
    /\ holder' = {}
    /\ Advance(cpu)
    /\ UNCHANGED <<gpt, stale, locations, states, promised>>
    /\ Did(cpu, "GPT_UNLOCK")

-------------------------------------------------------------------------------
\* The RMM and the Realm

\* @type: (Int, Str) => (Int -> $location);
Scrubbed(g, safeguard) ==
    IF On(safeguard) THEN Put(locations, g, CachedWrite(locations[g], "realm", Zero))
    ELSE locations

\* EL3 returns, and the RMM finishes its command.
\* @type: Str => Bool;
Return(cpu) ==
    /\ busy[cpu].todo = <<>>
    /\ LET t == busy[cpu]
           gained == t.world = "realm" /\ t.ok /\ t.direction = "delegate"
           lost == t.world = "realm" /\ t.ok /\ t.direction = "undelegate"
       IN  /\ states' = IF gained THEN Put(states, t.granule, "DELEGATED")
                        ELSE IF lost THEN Put(states, t.granule, "UNDELEGATED") ELSE states
           /\ locations' = IF gained THEN Scrubbed(t.granule, "scrub_new_granule") ELSE locations
           /\ busy' = Drop(busy, cpu)
           /\ UNCHANGED <<gpt, stale, holder, promised, atomicGpt>>
           /\ Announce([action |-> "EL3_RETURN",
                        args |-> [cpu |-> cpu, world |-> t.world, direction |-> t.direction,
                                  granule |-> t.granule],
                        result |-> [ok |-> t.ok]])

\* Stands for DATA_CREATE_UNKNOWN.
\* @type: Int => Bool;
Assign(g) ==
    /\ FreeCpus # {} /\ states[g] = "DELEGATED" /\ ~RmmIsBusyWith(g)
    /\ states' = Put(states, g, "DATA")
    /\ promised' = Put(promised, g, Zero)
    /\ UNCHANGED <<gpt, stale, locations, busy, holder, atomicGpt>>
    /\ Announce([action |-> "ASSIGN", args |-> [granule |-> g]])

\* Stands for DATA_DESTROY.
\* @type: Int => Bool;
Reclaim(g) ==
    /\ FreeCpus # {} /\ states[g] = "DATA"
    /\ states' = Put(states, g, "DELEGATED")
    /\ locations' = Scrubbed(g, "scrub_used_granule")
    /\ promised' = Drop(promised, g)
    /\ UNCHANGED <<gpt, stale, busy, holder, atomicGpt>>
    /\ Announce([action |-> "RECLAIM", args |-> [granule |-> g]])

\* @type: (Str, Int) => Bool;
RealmWrite(cpu, g) ==
    /\ states[g] = "DATA" /\ MayPass(cpu, g, "realm")
    /\ locations' = Put(locations, g, CachedWrite(locations[g], "realm", SecretOf(TheRealm)))
    /\ promised' = Put(promised, g, SecretOf(TheRealm))
    /\ UNCHANGED <<gpt, stale, states, busy, holder, atomicGpt>>
    /\ Announce([action |-> "REALM_WRITE", args |-> [agent |-> cpu, granule |-> g]])

-------------------------------------------------------------------------------
\* Everyone else. Reads change nothing, so they are the invariants' observations.

(* Every access that the Host, the Secure world or a device could make now.    *)
(* The Secure world's Non-secure accesses are the same as the Host's.          *)
OutsideAccesses ==
    {access \in [agent : FreeCpus, pas : SpacesOf("secure"), cached : BOOLEAN, granule : Granules]
                \union [agent : Devices, pas : {"ns"}, cached : BOOLEAN, granule : Granules] :
        MayPass(access.agent, access.granule, access.pas)}

\* @type: { agent: Str, pas: Str, cached: Bool, granule: Int } => Bool;
OutsideWrite(access) ==
    /\ LET location == locations[access.granule]
       IN  locations' = Put(locations, access.granule,
                            IF access.cached THEN CachedWrite(location, access.pas, Foreign)
                            ELSE [location EXCEPT !.memory = Foreign])
    /\ UNCHANGED <<gpt, stale, states, busy, holder, promised, atomicGpt>>
    /\ Announce([action |-> IF access.agent \in Devices THEN "DMA_WRITE" ELSE "WRITE",
                 args |-> access])

\* @type: (Int, Str) => Bool;
EvictOrPrefetch(g, pas) ==
    LET present == pas \in DOMAIN locations[g].lines IN
    /\ locations' = Put(locations, g, IF present THEN Flushed(locations[g], pas)
                                      ELSE Prefetched(locations[g], pas))
    /\ UNCHANGED <<gpt, stale, states, busy, holder, promised, atomicGpt>>
    /\ Announce([action |-> IF present THEN "EVICT" ELSE "PREFETCH",
                 args |-> [granule |-> g, space |-> pas]])

-------------------------------------------------------------------------------

Transitions ==
    \/ \E cpu \in FreeCpus, world \in {"realm", "secure"},
          direction \in {"delegate", "undelegate"}, g \in Granules : Call(cpu, world, direction, g)
    \/ \E cpu \in DOMAIN busy :
          \/ Lock(cpu) \/ Check(cpu) \/ Write(cpu) \/ InvalidateTlbs(cpu)
          \/ Flush(cpu) \/ Unlock(cpu) \/ Return(cpu)

Next ==
    \/ Transitions
    \/ \E g \in Granules : Assign(g) \/ Reclaim(g) \/ \E cpu \in FreeCpus : RealmWrite(cpu, g)
    \/ \E access \in OutsideAccesses : OutsideWrite(access)
    \/ \E g \in Granules, pas \in {"ns", "secure", "realm"} : EvictOrPrefetch(g, pas)
=============================================================================
