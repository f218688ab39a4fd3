-------------------------------- MODULE MCRmm2 --------------------------------
EXTENDS MCRmm, Rmm2Invariants, SmallRmm2

ASSUME Assert(Handles \in 0..3, "Handles is at most 3")

No == 0

MCInit2 == Init2 /\ depth = 0

MCNext2 ==
    /\ MayGoOn /\ Next2
    /\ depth' = IF Depth = 0 \/ script # <<>> \/ <<machine', rmm'>> = <<machine, rmm>> THEN depth ELSE depth + 1

View2 == Canonical(<<vars2, depth>>)
===============================================================================
