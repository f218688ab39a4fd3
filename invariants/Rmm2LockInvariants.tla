-------------------------- MODULE Rmm2LockInvariants --------------------------
(* For `rmm2-locks`, in addition to those of `rmm-locks`. *)
EXTENDS Rmm2Locks, LockInvariants, OperationInvariants

\* Every return but BUSY, which changes nothing, and every effect is one that `rmm2` allows.
RefinesRmm2 == ~unexplained
===============================================================================
