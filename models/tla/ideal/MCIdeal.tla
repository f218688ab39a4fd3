-------------------------------- MODULE MCIdeal --------------------------------
EXTENDS SecurityInvariants, MCRmm

IdealInit == MCInit /\ BesideInit
IdealNext == MayGoOn /\ BesideNext /\ Counted
IdealView == Canonical(<<vars, besides, depth>>)
=============================================================================
