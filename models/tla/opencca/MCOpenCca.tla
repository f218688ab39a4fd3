------------------------------- MODULE MCOpenCca -------------------------------
(* The bounds of `rmm`, as MCRmm explains them, and a number of cores.           *)
EXTENDS OpenCcaInvariants, SmallMachine

CONSTANTS
    \* @type: Seq(Int);
    Granules,
    \* @type: Seq(Str);
    CoreCount,
    \* @type: Int;
    Depth

VARIABLE
    \* @type: Int;
    depth

GranuleNames == IF Numbered THEN Sequence(Len(Granules), LAMBDA n : n) ELSE Granules
AllCores == Items(CoreCount)

MCInit == Init /\ depth = 0

MCNext ==
    /\ Depth > 0 => depth < Depth
    /\ Next
    /\ depth' = IF Depth = 0 \/ script # <<>> \/ machine' = machine THEN depth ELSE depth + 1

View == Canonical(<<vars, depth>>)
=============================================================================
