------------------------------ MODULE WellBehaved ------------------------------
(* The Host that OpenCCA relies on. It may make any call in any order, refused   *)
(* ones included, but treats no page as its own while another world has it.      *)
(* Each rule is a safeguard; without them it is the hostile Host of `rmm`.       *)
EXTENDS Calls

\* @type: ($machine, $pa) => Bool;
IsGivenAway(m, pa) == IsMemory(pa) /\ Gpi(m, pa.granule) # "ns"

\* @type: ($pa, Int) => Set($pa);
Block(pa, pages) == {[pa EXCEPT !.granule = Following(@, n)] : n \in 0..(pages - 1)}

\* The pages that a call offers as Non-secure memory.
\* @type: $call => Set($pa);
Offers(call) ==
    IF call.name # "RTT_MAP_UNPROTECTED" THEN {call.buffer}
    ELSE IF call.level \in 1..PageLevel /\ StartsBlock(call.descriptor.granule, Span(call.level))
    THEN Block(call.descriptor, Span(call.level)) ELSE {}

\* The Host's pages that the RMM or a Realm is still using: run pages, and unprotected mappings.
\* @type: $machine => Set($pa);
Lent(m) ==
    LET entries == {EntryOf(table, i) : table \in Values(m.tables), i \in 0..(Fanout - 1)} IN
    {Pa(m.recs[rec].run) : rec \in RunningRecs(m)}
    \union UNION {Block(Pa(entry.granule), entry.pages) : entry \in {e \in entries : e.hipas = "ASSIGNED_NS"}}

\* @type: ($machine, $call) => Bool;
IsWellBehaved(m, call) ==
    IF call.name \in {"HOST_READ", "HOST_WRITE"}
    THEN On("host_accesses_own_pages") => ~IsGivenAway(m, call.granule)
    ELSE IF call.name \in {"GRANULE_DELEGATE", "SECURE_DELEGATE"}
    THEN On("host_keeps_lent_pages") => call.granule \notin Lent(m)
    ELSE On("host_passes_own_pages") => \A pa \in Offers(call) : ~IsGivenAway(m, pa)
=============================================================================
