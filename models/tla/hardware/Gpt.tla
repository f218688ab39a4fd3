--------------------------------- MODULE Gpt ---------------------------------
(* The granule protection check, over any table from granules to GPIs.        *)
(* A GPI is "ns", "secure", "realm", "root", "any" or "none"; an address      *)
(* space (PAS) and a world are each one of the first four.                    *)

\* The GPI is compared with the address space of the access, not with the world.
\* @type: (Str, Str) => Bool;
Permits(gpi, pas) == gpi = pas \/ gpi = "any"

\* @type: Str => Set(Str);
SpacesOf(world) ==
    IF world = "root" THEN {"ns", "secure", "realm", "root"} ELSE {"ns", world}

(* A transition as one step: what EL3 promises the Realm and Secure worlds.   *)
(* `rmm` is built on it, and `delegation` is checked to implement it.         *)
\* @type: (Str, Str, Str) => { ok: Bool, gpi: Str };
Transition(gpi, world, direction) ==
    LET from == IF direction = "delegate" THEN "ns" ELSE world
        to == IF direction = "delegate" THEN world ELSE "ns"
    IN  [ok |-> gpi = from, gpi |-> IF gpi = from THEN to ELSE gpi]
=============================================================================
