--------------------------- MODULE DelegationInduction ---------------------------
(* An inductive invariant of `delegation`. A counter names a CPU's next instruction:        *)
(*                                                                                          *)
(*               lock  check  write  tlbi  flush  flush  write  tlbi  flush  unlock  return *)
(*                            none         old    new                 old                   *)
(*   delegate     1      2                          3      4     5      6      7       8    *)
(*   undelegate  11     12     13     14    15     16     17    18            19      20    *)
(*   refused                                                                  21      22    *)
EXTENDS DelegationInvariants

Worlds == {"realm", "secure"}
Spaces == Worlds \union {"ns"}
Gpis == Spaces \union {"none"}

\* @type: Str => Int;
Counter(cpu) ==
    (IF ~busy[cpu].ok THEN 22 ELSE IF busy[cpu].direction = "delegate" THEN 8 ELSE 20) - Len(busy[cpu].todo)

\* @type: (Int, Set(Str), Int, Int) => Bool;
During(g, worlds, first, last) ==
    \E cpu \in DOMAIN busy : busy[cpu].granule = g /\ busy[cpu].world \in worlds /\ first <= Counter(cpu) /\ Counter(cpu) <= last

EveryGranuleIsThere ==
    /\ DOMAIN gpt = Granules /\ DOMAIN atomicGpt = Granules /\ DOMAIN locations = Granules /\ DOMAIN states = Granules
    /\ \A g \in Granules :
          /\ gpt[g] \in Gpis /\ states[g] \in {"UNDELEGATED", "DELEGATED", "DATA"}
          /\ DOMAIN locations[g].lines \subseteq Spaces
    /\ DOMAIN promised = {g \in Granules : states[g] = "DATA"}
    /\ \A g \in DOMAIN promised : promised[g] \in {Zero, SecretOf(TheRealm)}

CpusFollowTheirPrograms ==
    /\ DOMAIN busy \subseteq Cpus
    /\ \A cpu \in DOMAIN busy :
          LET t == busy[cpu]
              \* @type: Seq($instruction) => Bool;
              IsWithin(program) == \E done \in 0..Len(program) : t.todo = SubSeq(program, done + 1, Len(program))
          IN  /\ t.world \in Worlds /\ t.direction \in {"delegate", "undelegate"} /\ t.granule \in Granules
              /\ IF ~t.ok THEN IsWithin(Unlocking)
                 ELSE IF t.direction = "delegate" THEN IsWithin(Program(t.world, "delegate"))
                 ELSE IsWithin(Program(t.world, "undelegate"))

OneAtATime ==
    /\ holder = {cpu \in DOMAIN busy : Counter(cpu) \in (2..7) \union (12..19) \union {21}}
    /\ \A one, other \in holder : one = other

GptFollowsProgram ==
    /\ \A g \in Granules : gpt[g] = "none" => During(g, Worlds, 14, 17)
    /\ \A cpu \in holder :
          LET t == busy[cpu]
              at == Counter(cpu)
          IN  /\ at \in {3, 4, 18, 19} => gpt[t.granule] = "ns"
              /\ at \in {5, 6, 7, 13} => gpt[t.granule] = t.world
              /\ at \in 14..17 => gpt[t.granule] = "none"
              /\ at = 21 => ~Transition(gpt[t.granule], t.world, t.direction).ok

OneStepWouldDoTheSame ==
    /\ \A g \in Granules : atomicGpt[g] = gpt[g] \/ During(g, Worlds, 5, 7) \/ During(g, Worlds, 14, 19)
    /\ \A cpu \in DOMAIN busy :
          LET t == busy[cpu] IN
          /\ Counter(cpu) \in 5..7 => atomicGpt[t.granule] = "ns"
          /\ Counter(cpu) \in 14..19 => atomicGpt[t.granule] = t.world
          /\ Len(t.todo) = 0 => t.ok = t.atomicOk

\* An entry is stale only between a write and the invalidation that follows it.
StaleUntilInvalidated ==
    /\ stale \subseteq [key : [agent : Agents, granule : Granules], value : Gpis]
    /\ \A old \in stale : \E cpu \in holder :
          /\ busy[cpu].granule = old.key.granule
          /\ \/ Counter(cpu) = 5 /\ old.value = "ns"
             \/ Counter(cpu) = 14 /\ old.value = busy[cpu].world
             \/ Counter(cpu) = 18 /\ old.value = "none"

RecordsFollowGpt ==
    /\ \A one, other \in DOMAIN busy :
          busy[one].world = "realm" /\ busy[other].world = "realm" /\ busy[one].granule = busy[other].granule => one = other
    /\ \A cpu \in DOMAIN busy :
          busy[cpu].world = "realm" =>
              /\ states[busy[cpu].granule] = IF busy[cpu].direction = "delegate" THEN "UNDELEGATED" ELSE "DELEGATED"
              /\ busy[cpu].direction = "undelegate" => busy[cpu].ok
    /\ \A g \in Granules :
          gpt[g] = "realm" <=> \/ states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, 14, 20)
                               \/ During(g, {"realm"}, 5, 8)

\* From the RMM's scrub until EL3 flushes the Realm line.
\* @type: Int => Bool;
IsPrivate(g) == states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, 16, 20)

\* @type: (Int, Str) => Bool;
IsDirty(g, pas) == pas \in DOMAIN locations[g].lines /\ locations[g].lines[pas].dirty

\* No write-back comes from a space that has lost the granule.
DirtyOnlyForOwner ==
    \A g \in Granules :
        /\ IsDirty(g, "ns") => gpt[g] = "ns" \/ During(g, Worlds, 5, 6)
        /\ IsDirty(g, "secure") => gpt[g] = "secure" \/ During(g, {"secure"}, 14, 15)
        /\ IsDirty(g, "realm") => IsPrivate(g)

\* @type: (Int, Str) => Bool;
CachesSecret(g, pas) == pas \in DOMAIN locations[g].lines /\ locations[g].lines[pas].word.owner # Nobody

(* A prefetch can copy the secret into any line. The Non-secure one is flushed as *)
(* the granule leaves; the Secure one stays until the Secure world gets it.       *)
SecretsStayInside ==
    \A g \in Granules :
        /\ locations[g].memory.owner # Nobody => IsPrivate(g)
        /\ CachesSecret(g, "ns") => IsPrivate(g) \/ During(g, {"realm"}, 16, 16)
        /\ CachesSecret(g, "secure") =>
              gpt[g] # "secure" /\ ~During(g, {"secure"}, 4, 4) /\ ~During(g, {"secure"}, 14, 15)

RealmSeesItsOwn ==
    \A g \in Granules :
        LET own == Get(promised, g, Zero) IN
        IsPrivate(g) => CachedRead(locations[g], "realm") = own /\ (IsDirty(g, "realm") \/ locations[g].memory = own)

Inductive ==
    /\ EveryGranuleIsThere /\ CpusFollowTheirPrograms /\ OneAtATime /\ GptFollowsProgram /\ OneStepWouldDoTheSame
    /\ StaleUntilInvalidated /\ RecordsFollowGpt /\ DirtyOnlyForOwner /\ SecretsStayInside /\ RealmSeesItsOwn
=============================================================================
