------------------------ MODULE PortalMonitorInvariants ------------------------
EXTENDS PortalMonitor

Observations ==
    {[action |-> "READ", args |-> access, realm |-> Nobody, promised |-> AnyWord,
      word |-> IF access.cached THEN CachedRead(location, "ns") ELSE location.memory] : access \in OutsideAccesses}
    \union
    {[action |-> "READ", args |-> [table |-> "portal", cached |-> TRUE], realm |-> TheRealm, promised |-> expected,
      word |-> CachedRead(location, pas)] : pas \in RealmSpaces}

Leaks == {observation \in Observations : IsLeak(observation)}
Confidentiality == Leaks = {}

Tamperings == {observation \in Observations : IsTampered(observation)}
Integrity == Tamperings = {}

\* Between calls, the tables are as the one-step changes of `portal` leave them.
GptsAgree ==
    calls = Empty =>
        /\ staleGpis = {} /\ lockHolder = {}
        /\ IF use = "REGION" THEN gpis["normal"] = "root" /\ gpis["portal"] = "ns"
           ELSE gpis["normal"] = gpis["portal"] /\ (gpis["normal"] = "realm" <=> use = "DATA")
=============================================================================
