------------------------- MODULE DelegationInvariants -------------------------
EXTENDS Delegation, Isolation

Observations ==
    {[action |-> "READ", args |-> access, realm |-> Nobody, promised |-> AnyWord,
      word |-> IF access.cached THEN CachedRead(locations[access.granule], access.pas)
               ELSE locations[access.granule].memory] : access \in OutsideAccesses}
    \union
    {[action |-> "READ", args |-> access, realm |-> TheRealm, promised |-> Get(promised, access.granule, Public("no RAM")),
      word |-> CachedRead(locations[access.granule], "realm")] :
        access \in {a \in [agent : FreeCpus, pas : {"realm"}, cached : {TRUE}, granule : Granules] :
                        (states[a.granule] = "DATA" \/ a.granule \in DOMAIN promised) /\ MayPass(a.agent, a.granule, "realm")}}

Leaks == {observation \in Observations : IsLeak(observation)}
Confidentiality == Leaks = {}

Tamperings == {observation \in Observations : IsTampered(observation)}
Integrity == Tamperings = {}

Settled == {g \in Granules : \A t \in Values(busy) : t.granule # g}

\* Outside a transition, the RMM has exactly the granules of the Realm address space.
GptAgrees == \A g \in Settled : (states[g] = "UNDELEGATED") <=> (gpt[g] # "realm")

\* Outside a transition, nobody's access to a granule of their own can fault.
Lockouts ==
    {[action |-> "FAULT", args |-> [agent |-> key.agent, granule |-> key.granule,
                                    pas |-> gpt[key.granule]]] :
        key \in {k \in [agent : FreeCpus, granule : Settled] :
                    \E gpi \in GpisSeenBy(k.agent, k.granule) : ~Permits(gpi, gpt[k.granule])}}
OwnerHasAccess == Lockouts = {}

\* Together these refine the one-step transition of `rmm`: the same results, and the same GPT.
WrongReturns ==
    {[action |-> "WRONG_RETURN", args |-> [cpu |-> cpu, world |-> busy[cpu].world, ok |-> busy[cpu].ok]] :
        cpu \in {c \in DOMAIN busy : busy[c].todo = <<>> /\ busy[c].ok # busy[c].atomicOk}}
ReturnsAsOneStep == WrongReturns = {}
GptAsOneStep ==
    LET midway == {t \in Values(busy) : t.todo \notin {<<>>, Program(t.world, t.direction)}}
    IN  \A g \in Granules \ {t.granule : t \in midway} : gpt[g] = atomicGpt[g]
=============================================================================
