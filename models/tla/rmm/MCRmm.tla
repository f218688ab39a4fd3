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

ASSUME Assert(Numbered => Len(Granules) <= 16, "At most 16 Granules can be Numbered")

\* Numbered like this, the two pages of "two-pages" make a block.
GranuleNames == IF Numbered THEN Sequence(Len(Granules), LAMBDA n : n) ELSE Granules

MCInit == Init /\ depth = 0

MayGoOn == Depth > 0 => depth < Depth
Counted == depth' = IF Depth = 0 \/ script # <<>> \/ machine' = machine THEN depth ELSE depth + 1

MCNext == MayGoOn /\ Next /\ Counted

View == Canonical(<<vars, depth>>)
=============================================================================
