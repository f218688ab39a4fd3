---------------------------- MODULE DelegationProof ----------------------------
EXTENDS MCDelegation, DelegationInduction
=============================================================================
