-------------------------------- MODULE MCRmm --------------------------------
EXTENDS SequentialInvariants, SmallMachine

CONSTANTS
    \* Interchangeable names.
    \* @type: Seq(Int);
    Granules,
    \* How many steps may change the state after the script; 0 is no limit.
    \* @type: Int;
    Depth

VARIABLE
    \* @type: Int;
    depth

GranuleNames == Granules

MCInit == Init /\ depth = 0

MCNext ==
    /\ (Depth > 0 => depth < Depth)
    /\ Next
    /\ depth' = IF Depth = 0 \/ script # <<>> \/ machine' = machine THEN depth ELSE depth + 1

View == Canonical(<<vars, depth>>)
=============================================================================
