----------------------------- MODULE NanoZoneOnward -----------------------------
(* `nanozone`, offered a log's own moves too, for exploring on from that log.     *)
EXTENDS MCNanoZone

CONSTANT
    \* @type: Set($move);
    Logged

OnwardNext ==
    \/ Next
    \/ \E c \in Logged \ AllMoves :
          Possible(nano, c) /\ UNCHANGED <<script, depth>> /\ Happens(c, Reply(nano, c), FALSE)
=============================================================================
