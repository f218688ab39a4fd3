---------------------------- MODULE DelegationProof ----------------------------
(* An inductive invariant of `delegation` itself, with nothing left out.        *)
(* A transition's place in its program is the number of instructions left:      *)
(*                                                                              *)
(*   left        9     8      7      6      5      4      3      2      1       *)
(*   delegate                 lock   check  flush  write  tlbi   flush  unlock  *)
(*   undelegate  lock  check  write  tlbi   flush  flush  write  tlbi   unlock  *)
EXTENDS MCDelegation

Worlds == {"realm", "secure"}
Directions == {"delegate", "undelegate"}
Spaces == {"ns", "secure", "realm"}
Gpis == Spaces \union {"none"}
States == {"UNDELEGATED", "DELEGATED", "DATA"}
Secret == SecretOf(TheRealm)
Words == {Zero, Foreign, Secret}

\* @type: $transition => Int;
Left(t) == Len(t.todo)

\* @type: (Str, Str, Int) => Seq($instruction);
Rest(world, direction, left) ==
    LET program == Program(world, direction) IN SubSeq(program, Len(program) - left + 1, Len(program))

\* @type: Str => Int;
Length(direction) == IF direction = "delegate" THEN 7 ELSE 9

\* @type: ($transition, Str, Int, Int) => Bool;
Between(t, direction, most, least) == t.ok /\ t.direction = direction /\ least <= Left(t) /\ Left(t) <= most

\* Whether some CPU is that far with a transition of `g` for one of these worlds.
\* @type: (Int, Set(Str), Str, Int, Int) => Bool;
During(g, worlds, direction, most, least) ==
    \E cpu \in DOMAIN busy :
        busy[cpu].granule = g /\ busy[cpu].world \in worlds /\ Between(busy[cpu], direction, most, least)

-------------------------------------------------------------------------------
\* EL3

CallsAreTyped ==
    /\ DOMAIN busy \subseteq Cpus
    /\ \A cpu \in DOMAIN busy :
          LET t == busy[cpu] IN
          /\ t.world \in Worlds /\ t.direction \in Directions /\ t.granule \in Granules
          /\ Left(t) <= Length(t.direction) /\ t.todo = Rest(t.world, t.direction, Left(t))
          /\ t.atomicOk = (t.ok \/ Left(t) > 0)

Locked == {cpu \in DOMAIN busy : 0 < Left(busy[cpu]) /\ Left(busy[cpu]) < Length(busy[cpu].direction)}

OneAtATime ==
    /\ holder = Locked
    /\ \A a, b \in holder : a = b

\* @type: $transition => Str;
Source(t) == IF t.direction = "delegate" THEN "ns" ELSE t.world

GptFollowsProgram ==
    /\ gpt \in [Granules -> Gpis]
    /\ \A g \in Granules : gpt[g] = "none" <=> During(g, Worlds, "undelegate", 6, 3)
    /\ \A cpu \in DOMAIN busy :
          LET t == busy[cpu] IN
          /\ Between(t, "delegate", 5, 4) \/ Between(t, "undelegate", 2, 1) => gpt[t.granule] = "ns"
          /\ Between(t, "delegate", 3, 1) \/ Between(t, "undelegate", 7, 7) => gpt[t.granule] = t.world
          /\ ~t.ok => Left(t) = 0 \/ (Left(t) = 1 /\ gpt[t.granule] # Source(t))

\* An entry is stale only between a write and the invalidation that follows it.
\* @type: (Int, Str) => Bool;
WasJust(g, gpi) ==
    \/ gpi = "ns" /\ During(g, Worlds, "delegate", 3, 3)
    \/ gpi = "none" /\ During(g, Worlds, "undelegate", 2, 2)
    \/ During(g, {gpi}, "undelegate", 6, 6)

StaleUntilInvalidated ==
    stale = {[key |-> Key(agent, old.granule), value |-> old.gpi] :
                agent \in Agents, old \in {o \in [granule : Granules, gpi : Gpis] : WasJust(o.granule, o.gpi)}}

\* @type: Int => Str;
BeforeTransition(g) ==
    IF During(g, Worlds, "delegate", 5, 1) THEN "ns"
    ELSE IF During(g, {"realm"}, "undelegate", 7, 1) THEN "realm"
    ELSE IF During(g, {"secure"}, "undelegate", 7, 1) THEN "secure" ELSE gpt[g]

AtomicAtUnlock == atomicGpt = TLCEval([g \in Granules |-> BeforeTransition(g)])

-------------------------------------------------------------------------------
\* The RMM

RecordsFollowGpt ==
    /\ states \in [Granules -> States]
    /\ \A cpu \in DOMAIN busy :
          LET t == busy[cpu] IN
          t.world = "realm" =>
              /\ IF t.direction = "delegate" THEN states[t.granule] = "UNDELEGATED"
                 ELSE states[t.granule] = "DELEGATED" /\ t.ok
              /\ \A other \in DOMAIN busy :
                    busy[other].world = "realm" /\ busy[other].granule = t.granule => other = cpu
    /\ \A g \in Granules :
          gpt[g] = "realm" <=> \/ states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, "undelegate", 6, 0)
                               \/ During(g, {"realm"}, "delegate", 3, 0)

OnlyDataIsPromised == promised \in [{g \in Granules : states[g] = "DATA"} -> {Zero, Secret}]

-------------------------------------------------------------------------------
\* Memory and its cache lines

MemoryIsTyped ==
    /\ DOMAIN locations = Granules
    /\ \A g \in Granules :
          /\ locations[g].memory \in Words /\ DOMAIN locations[g].lines \subseteq Spaces
          /\ \A pas \in DOMAIN locations[g].lines : locations[g].lines[pas].word \in Words

\* @type: (Int, Str) => Bool;
IsDirty(g, pas) == pas \in DOMAIN locations[g].lines /\ locations[g].lines[pas].dirty

\* @type: (Int, Str) => Bool;
HasSecret(g, pas) == pas \in DOMAIN locations[g].lines /\ locations[g].lines[pas].word = Secret

\* From the RMM's scrub until EL3 flushes the Realm line.
\* @type: Int => Bool;
IsPrivate(g) == states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, "undelegate", 4, 0)

\* No write-back comes from a space that has lost the granule.
DirtyOnlyForOwner ==
    \A g \in Granules :
        /\ IsDirty(g, "ns") => gpt[g] = "ns" \/ During(g, Worlds, "delegate", 3, 2)
        /\ IsDirty(g, "secure") => gpt[g] = "secure" \/ During(g, {"secure"}, "undelegate", 6, 5)
        /\ IsDirty(g, "realm") => IsPrivate(g)

RealmSeesItsOwn ==
    \A g \in Granules :
        IsPrivate(g) =>
            /\ CachedRead(locations[g], "realm") = IF states[g] = "DATA" THEN promised[g] ELSE Zero
            /\ ~IsDirty(g, "realm") => CachedRead(locations[g], "realm") = locations[g].memory

(* A prefetch can copy the secret into any line. The Non-secure one is flushed as *)
(* the granule leaves; the Secure one stays until the Secure world gets it.       *)
SecretsStayInside ==
    \A g \in Granules :
        /\ locations[g].memory = Secret => IsPrivate(g)
        /\ HasSecret(g, "ns") => IsPrivate(g) \/ During(g, {"realm"}, "undelegate", 4, 4)
        /\ HasSecret(g, "secure") => /\ gpt[g] # "secure" /\ ~During(g, {"secure"}, "delegate", 4, 4)
                                     /\ ~During(g, {"secure"}, "undelegate", 6, 5)

-------------------------------------------------------------------------------

El3IsSound ==
    /\ CallsAreTyped /\ OneAtATime /\ GptFollowsProgram /\ StaleUntilInvalidated /\ AtomicAtUnlock
    /\ RecordsFollowGpt /\ OnlyDataIsPromised

Inductive == El3IsSound /\ MemoryIsTyped /\ DirtyOnlyForOwner /\ RealmSeesItsOwn /\ SecretsStayInside

(* CallsAreTyped and MemoryIsTyped give a tool no way to make up a value. These *)
(* two say the same in a form that does, and the proof relies on that.          *)
AnyCalls ==
    \E used \in SUBSET Cpus :
    \E world \in [used -> Worlds], direction \in [used -> Directions], granule \in [used -> Granules],
       left \in [used -> 0..9], refused \in SUBSET used :
        /\ \A cpu \in used : left[cpu] <= Length(direction[cpu])
        /\ busy = TLCEval([cpu \in used |->
                      [world |-> world[cpu], direction |-> direction[cpu], granule |-> granule[cpu],
                       todo |-> Rest(world[cpu], direction[cpu], left[cpu]), ok |-> cpu \notin refused,
                       atomicOk |-> cpu \notin refused \/ left[cpu] > 0]])

AnyMemory ==
    \E memory \in [Granules -> Words], cached \in SUBSET (Granules \X Spaces) :
    \E words \in [cached -> Words], dirty \in SUBSET cached :
        locations = TLCEval([g \in Granules |->
            [memory |-> memory[g],
             lines |-> TLCEval([pas \in {space \in Spaces : <<g, space>> \in cached} |->
                                   [word |-> words[g, pas], dirty |-> <<g, pas>> \in dirty]])]])

AnyState == AnyCalls /\ El3IsSound /\ AnyMemory

\* A step with every CPU in EL3, a stale GPT entry about, and a secret in memory.
Witness ==
    /\ FreeCpus = {} /\ stale # {} /\ \E g \in Granules : locations[g].memory = Secret
    /\ stale' = {}
=============================================================================
