-------------------------- MODULE DelegationCoreProof --------------------------
(* Isolation in DelegationCore, and an inductive invariant that implies it.     *)
EXTENDS DelegationCore

\* No outsider's read, through the cache or past it, finds the secret.
Confidentiality ==
    \A g \in Granules, pas \in SpacesOf("secure") :
        MayPass(g, pas) => memory[g] # "secret" /\ CachedRead(g, pas) # "secret"

\* The Realm reads what it last wrote, or zero.
Integrity == \A g \in Granules : states[g] = "DATA" => CachedRead(g, "realm") = promised[g]

\* Outside a transition, nobody's access to a granule of their own can fault.
OwnerHasAccess ==
    /\ \A g \in Granules : gpt[g] \notin Spaces => During(g, Worlds, 1, 22)
    /\ \A old \in stale : Permits(old.gpi, gpt[old.granule]) \/ During(old.granule, Worlds, 1, 22)

-------------------------------------------------------------------------------
\* Each variable first appears with the set that it is drawn from.

OneAtATime ==
    /\ counter \in [Cpus -> (0..8) \union (11..22)]
    /\ \A a, b \in Cpus : counter[a] \in Locked /\ counter[b] \in Locked => a = b
    /\ caller \in [Cpus -> Worlds \union {""}]
    /\ subject \in [Cpus -> Granules \union {Idle}]
    /\ \A cpu \in Cpus : /\ counter[cpu] = Idle <=> caller[cpu] = ""
                         /\ counter[cpu] = Idle <=> subject[cpu] = Idle

GptFollowsProgram ==
    /\ gpt \in [Granules -> Spaces \union {"none"}]
    /\ \A g \in Granules :
          /\ gpt[g] = "none" <=> During(g, Worlds, 14, 17)
          /\ During(g, Worlds, 3, 4) \/ During(g, Worlds, 18, 19) => gpt[g] = "ns"
          /\ \A world \in Worlds : During(g, {world}, 5, 7) \/ During(g, {world}, 13, 13) => gpt[g] = world

\* An entry is stale only between a write and the invalidation that follows it.
\* @type: Str => Str;
Overwritten(cpu) == IF counter[cpu] = 5 THEN "ns" ELSE IF counter[cpu] = 14 THEN caller[cpu] ELSE "none"

StaleUntilInvalidated ==
    stale = {[granule |-> subject[cpu], gpi |-> Overwritten(cpu)] : cpu \in {c \in Cpus : counter[c] \in {5, 14, 18}}}

RecordsFollowGpt ==
    /\ states \in [Granules -> {"UNDELEGATED", "DELEGATED", "DATA"}]
    /\ \A a, b \in Cpus : caller[a] = "realm" /\ caller[b] = "realm" /\ subject[a] = subject[b] => a = b
    /\ \A g \in Granules :
          /\ During(g, {"realm"}, 1, 8) \/ During(g, {"realm"}, 21, 22) => states[g] = "UNDELEGATED"
          /\ During(g, {"realm"}, 11, 20) => states[g] = "DELEGATED"
          /\ gpt[g] = "realm" <=> \/ states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, 14, 20)
                                  \/ During(g, {"realm"}, 5, 8)
    /\ promised \in [Granules -> {"zero", "secret"}]
    /\ \A g \in Granules : states[g] # "DATA" => promised[g] = "zero"

\* From the RMM's scrub until EL3 flushes the Realm line.
\* @type: Int => Bool;
IsPrivate(g) == states[g] # "UNDELEGATED" /\ ~During(g, {"realm"}, 16, 20)

\* No write-back comes from a space that has lost the granule.
DirtyOnlyForOwner ==
    /\ dirty \in [Lines -> BOOLEAN]
    /\ \A g \in Granules :
          /\ dirty[g, "ns"] => gpt[g] = "ns" \/ During(g, Worlds, 5, 6)
          /\ dirty[g, "secure"] => gpt[g] = "secure" \/ During(g, {"secure"}, 14, 15)
          /\ dirty[g, "realm"] => IsPrivate(g)

(* A prefetch can copy the secret into any line. The Non-secure one is flushed as *)
(* the granule leaves; the Secure one stays until the Secure world gets it.       *)
SecretsStayInside ==
    /\ memory \in [Granules -> Words]
    /\ \A g \in Granules : memory[g] = "secret" => IsPrivate(g)
    /\ line \in [Lines -> Words \union {"absent"}]
    /\ \A l \in Lines : dirty[l] => line[l] # "absent"
    /\ \A g \in Granules :
          /\ line[g, "ns"] = "secret" => IsPrivate(g) \/ During(g, {"realm"}, 16, 16)
          /\ line[g, "secure"] = "secret" =>
                gpt[g] # "secure" /\ ~During(g, {"secure"}, 4, 4) /\ ~During(g, {"secure"}, 14, 15)

RealmSeesItsOwn ==
    \A g \in Granules :
        IsPrivate(g) => CachedRead(g, "realm") = promised[g] /\ (dirty[g, "realm"] \/ memory[g] = promised[g])

Inductive ==
    /\ OneAtATime /\ GptFollowsProgram /\ StaleUntilInvalidated /\ RecordsFollowGpt
    /\ DirtyOnlyForOwner /\ SecretsStayInside /\ RealmSeesItsOwn

\* A stale GPT entry goes, with every CPU in EL3 and a secret in memory.
Witness ==
    /\ \A cpu \in Cpus : counter[cpu] # Idle
    /\ \E g \in Granules : memory[g] = "secret"
    /\ stale # {} /\ stale' = {}
=============================================================================
