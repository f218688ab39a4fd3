------------------------------ MODULE PortalOnward ------------------------------
(* `portal`, offered a log's own requests too, for exploring on from that log.    *)
EXTENDS MCPortal

CONSTANT
    \* @type: Set($request);
    Logged

OnwardNext ==
    \/ Next
    \/ \E c \in Logged \ (Calls \union Accesses) :
          Possible(soc, c) /\ UNCHANGED <<script, depth>> /\ Happens(c, Answer(soc, c), FALSE)
=============================================================================
